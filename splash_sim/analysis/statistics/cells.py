"""One cell's share of a study's tables, with the seats of each game laid out as arrays.

Cells that differ only by their draw of the uncertain numbers count as one, under the first one's number.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from splash_sim.analysis.statistics.draws import pooled, pooled_assumptions, uncertain_paths
from splash_sim.analysis.statistics.estimates import REPEAT, Measure, proportion
from splash_sim.study.spec.cell import label_of
from splash_sim.study.store.layout import FOLDER_VERSION
from splash_sim.study.store.results import Results
from splash_sim.study.win_rates import win_ceiling, winning_seats

# What a player has that may win the game.
Factor = Literal["seat", "strategy", "hand"]
Integers = NDArray[np.int64]
Key = TypeVar("Key")
Value = TypeVar("Value")
_TABLES = ("games", "placements", "holdings")


def is_cooperative(settings: dict[str, Any]) -> bool:
    """Whether all players win or lose together, given a cell's resolved settings."""
    return "setup" in settings and settings["setup"]["mode"] == "coop"


@dataclass(frozen=True)
class Holders:
    """The values of one factor, and who had which."""

    labels: list[Any]
    seated: Integers  # (games, seats), as indices into `labels`


def _holders(by_seat: "pd.Series[Any]") -> Holders:
    codes, seatings = pd.factorize(by_seat)
    labels = sorted({label for seating in seatings for label in seating.split("|")})
    rows = [[labels.index(label) for label in seating.split("|")] for seating in seatings]
    return Holders(labels, np.array(rows, dtype=np.int64)[codes])


@dataclass(frozen=True, kw_only=True, eq=False)
class CellTables:
    number: int
    label: str
    settings: dict[str, Any]
    assumed: list[str]
    games: pd.DataFrame
    placements: pd.DataFrame
    holdings: pd.DataFrame
    draws: dict[int, int] = field(default_factory=dict)  # each draw's own cell in the study
    pooled: "CellTables | None" = None  # of which this is one draw
    format_version: int = FOLDER_VERSION
    _kept: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    def once(self, function: Callable[..., Value], *more: Any) -> Value:
        """`function(self, *more)`, worked out only the first time, since tables and findings share it."""
        if (key := (function, *more)) not in self._kept:
            self._kept[key] = function(self, *more)
        value: Value = self._kept[key]
        return value

    def measured(self, measures: Callable[..., Mapping[Key, Measure]], *more: Any) -> dict[Key, Measure]:
        """`measures(self, *more)`, each with its estimate in every draw that shows it."""
        each = {draw: cell.once(measures, *more) for draw, cell in self.by_draw.items()}
        return {
            key: replace(
                measure, by_draw={draw: own[key].estimate for draw, own in each.items() if key in own}
            )
            for key, measure in self.once(measures, *more).items()
        }

    @cached_property
    def by_draw(self) -> "dict[int, CellTables]":
        """Its draws, if it pools several."""
        if len(self.draws) < 2:
            return {}
        frames = {name: getattr(self, name) for name in _TABLES}
        rows = {name: frame.groupby("cell").indices for name, frame in frames.items()}
        return {
            draw: replace(
                self,
                **{name: frame.take(rows[name].get(cell, [])) for name, frame in frames.items()},
                draws={},
                pooled=self,
            )
            for draw, cell in self.draws.items()
            if cell in rows["games"]
        }

    @property
    def players(self) -> int:
        return int(self.settings["players"])

    @property
    def cooperative(self) -> bool:
        return is_cooperative(self.settings)

    @cached_property
    def blocks(self) -> Integers:
        return self.games["block"].to_numpy(dtype=np.int64)

    @property
    def deals(self) -> int:
        """Its independent games. That is all of them, unless its draws replay the same seeds."""
        return len(np.unique(self.blocks % REPEAT))

    @cached_property
    def holders(self) -> dict[Factor, Holders]:
        seats = np.arange(self.players)
        hands = self.games.get("hands")
        if hands is None or hands.isna().any() or (hands == "").any():
            hands = pd.Series(["|".join(self._fixed_hands())] * len(self.games))
        return {
            "seat": Holders(seats.tolist(), np.tile(seats, (len(self.games), 1))),
            "strategy": _holders(self.games["seating"]),
            "hand": _holders(hands),
        }

    def _fixed_hands(self) -> list[str]:
        """By seat, for games that do not record them. Different hands of one name are numbered."""
        hands = self.settings.get("hands") or [{"name": ""}] * self.players
        labels = []
        for hand in hands:
            namesakes = [other for other in hands if other["name"] == hand["name"]]
            distinct = [other for at, other in enumerate(namesakes) if other not in namesakes[:at]]
            number = f" {distinct.index(hand) + 1}" * (len(distinct) > 1)
            labels.append(hand["name"].replace("|", "/") + number)
        return labels

    @property
    def strategies(self) -> list[str]:
        """The labels that played, in alphabetical order."""
        return self.holders["strategy"].labels

    def tied_to(self, factor: Factor) -> list[Factor]:
        """The other factors that `factor` cannot be told from, since some of their values never met."""
        own = self.holders[factor]
        return [
            name
            for name, other in self.holders.items()
            if name != factor
            and len(np.unique(own.seated * len(other.labels) + other.seated))
            < len(own.labels) * len(other.labels)
        ]

    @cached_property
    def won(self) -> NDArray[np.bool_]:
        """(games, seats): whether that seat won."""
        codes, outcomes = pd.factorize(self.games["winners"])
        return np.array([np.isin(range(self.players), winning_seats(text)) for text in outcomes])[codes]

    def seats_and_wins(self, label: Any, factor: Factor = "strategy") -> tuple[Integers, Integers]:
        """In each game, how many seats had `label`, and how many of them won."""
        held = self.holders[factor].seated == self.holders[factor].labels.index(label)
        return held.sum(axis=1), (held & self.won).sum(axis=1)

    def win_rates(self, factor: Factor) -> dict[Any, Measure]:
        """The chance that one seat wins, for each value of `factor`."""
        side = int(self.won.sum(axis=1).max()) or self.players
        rates = {}
        for label in self.holders[factor].labels:
            seats, wins = self.seats_and_wins(label, factor)
            played = seats > 0
            rate = proportion(self.blocks[played], wins[played], seats[played])
            rate = replace(rate, ceiling=win_ceiling(int(seats.max()), side, rate.games, int(seats.sum())))
            if (seats[played] == self.players).all() and wins[played].all():
                # It met only itself, so its rate is arithmetic.
                rates[label] = rate.within(rate.estimate, rate.estimate)
            else:
                rates[label] = rate.within(0, np.minimum(seats, side).sum() / seats.sum())
        return rates

    @cached_property
    def wreckers(self) -> list[str]:
        """The strategies that clearly knock down more than half of the towers that they build on."""
        if self.pooled is not None:
            return self.pooled.wreckers
        if self.placements.empty:
            return []
        on_towers = self.placements[self.placements["tower_size"] > 0]
        return [
            str(strategy)
            for strategy, rows in on_towers.groupby("strategy", observed=True)
            if proportion(rows["block"], rows["collapsed"]).interval()[0] > 0.5
        ]

    @cached_property
    def attempts(self) -> pd.DataFrame:
        """The placements that tell of a piece's risk, with the builder's `hand` and the top's `laid_by`.

        They are on a tower, and no wrecker made them or laid its top or its base, unless all are wreckers.
        """
        if self.pooled is not None:
            rows = self.pooled.attempts
            return rows[rows["cell"].isin(self.games["cell"].unique())]
        rows = self.placements
        game = pd.Index(self.games["game"]).get_indexer(pd.Index(rows["game"]))
        hand = self.holders["hand"].seated[game, rows["seat"].to_numpy(dtype=int)]
        builder, names = pd.factorize(rows["strategy"])
        top, base = _tops_and_bases(rows)
        kept = rows["tower_size"].to_numpy() > 0
        if not set(self.strategies) <= set(self.wreckers):
            by_wrecker = np.append(names.isin(self.wreckers)[builder], False)
            kept &= ~(by_wrecker[:-1] | by_wrecker[top] | by_wrecker[base])
        return rows.assign(hand=hand, laid_by=np.append(builder, -1)[top])[kept]


def _tops_and_bases(placements: pd.DataFrame) -> tuple[Integers, Integers]:
    """For each placement, the rows that laid its tower's top piece and its base, or -1 if none did.

    The top is from the last to stand that shape at that level. A collapse can leave a piece at another level,
    and then it is from the last to place that shape.
    """
    count, game = len(placements), placements["game"].to_numpy()
    order, size = np.arange(count), placements["tower_size"].to_numpy(dtype=np.int64)
    shape, names = pd.factorize(placements["shape"])
    on_shape = pd.Index(names.astype(str)).get_indexer(pd.Index(placements["on_shape"]))

    def latest(keys: Integers, wanted: Integers, among: NDArray[np.bool_]) -> Integers:
        """The last earlier row of the same game, of those `among`, whose key is the one wanted."""
        marks = np.sort(np.append((keys * count + order)[among], -2 * count))
        key, row = np.divmod(marks[np.searchsorted(marks, wanted * count + order) - 1], max(count, 1))
        return np.where((key == wanted) & (game[row] == game), row, -1)

    every, stood = np.ones(count, dtype=bool), ~placements["collapsed"].to_numpy(dtype=bool)
    at_level = latest((size + 1) * len(names) + shape, size * len(names) + on_shape, stood)
    top = np.where(at_level >= 0, at_level, latest(shape, on_shape, every))
    return top, latest(size, np.zeros_like(size), every)


def swept_paths(results: Results) -> tuple[str, ...]:
    """The settings that the study varied on purpose."""
    drawn = {"draw", *uncertain_paths(results)}
    return tuple(path for path in results.manifest["swept"] if path not in drawn)


def cell_groups(results: Results) -> pd.DataFrame:
    """`Results.cells` with one row for all of a cell's draws. `members` lists the cells that a row holds."""
    cells = results.cells
    if not uncertain_paths(results):
        return cells.assign(members=cells["cell"].map(lambda cell: [cell]))
    groups, swept = cells.groupby("group", sort=False), swept_paths(results)
    values = {cell["cell"]: cell["values"] for cell in results.manifest["cells"]}
    first = cells.drop_duplicates("group").reset_index(drop=True)
    return first.assign(
        label=[label_of({k: v for k, v in values[cell].items() if k in swept}) for cell in first["cell"]],
        games=groups["games"].sum().to_numpy(),
        members=groups["cell"].agg(list).to_numpy(),
    )


def split_cells(results: Results) -> list[CellTables]:
    """The cells that have at least one game."""
    tables = {name: getattr(results, name) for name in _TABLES}
    rows = {name: frame.groupby("cell").indices for name, frame in tables.items()}
    draw_of = results.cells.set_index("cell")["draw"].to_dict() if uncertain_paths(results) else {}
    cells = []
    for group in cell_groups(results).to_dict("records"):
        if not (members := [member for member in group["members"] if member in rows["games"]]):
            continue
        frames = {
            name: frame.take(np.concatenate([rows[name].get(member, []) for member in members]).astype(int))
            for name, frame in tables.items()
        }
        draws = {int(draw_of[member]): member for member in members if draw_of}
        assumed = group["assumed"]
        if draws:
            frames = pooled(results, frames, members)
            assumed = pooled_assumptions({draw: results.cells["assumed"][at] for draw, at in draws.items()})
        cells.append(
            CellTables(
                number=group["cell"],
                label=group["label"],
                settings=group["settings"],
                assumed=assumed,
                draws=draws,
                format_version=results.manifest.get("format_version", FOLDER_VERSION),
                **frames,
            )
        )
    return cells
