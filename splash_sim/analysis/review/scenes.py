"""The towers and the collapse that a review shows, chosen from its games and played again."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from splash_sim.analysis.estimate import Estimate
from splash_sim.analysis.review.design import HONEST, Design, changed
from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.estimates import mean
from splash_sim.game.match import Step
from splash_sim.game.play import play
from splash_sim.judge.judge import Judge
from splash_sim.judge.rules import judge_for
from splash_sim.physics.dynamics.trajectory import Trajectory


class Moment(NamedTuple):
    """One placement of a game."""

    players: int
    seed: int
    turn: int  # from 0


@dataclass(frozen=True, kw_only=True)
class Moments:
    players: int
    games: int
    typical: Moment  # the placement that completed it
    tallest: Moment  # likewise
    collapse: Moment | None
    size_at_collapse: Estimate | None  # in pieces


def choose_moments(cell: CellTables) -> Moments:
    """A typical tower has the median count of pieces when it falls, and of those about the median height."""
    rows, games = cell.placements, cell.games.set_index("game")

    def moment(game: int, turn: int) -> Moment:
        return Moment(cell.players, int(games["seed"].loc[game]), int(turn))

    # A row tells of the tower before its placement, so a game's last tower has none.
    record = int(games.index[int(games["max_height_mm"].argmax())])
    built_on = rows[
        (rows["game"] == record) & (rows["tower_height_mm"] >= games["max_height_mm"].max() - 0.01)
    ]
    top = moment(record, (built_on["turn"].min() if len(built_on) else games["turns"].loc[record]) - 1)
    top = top._replace(turn=max(top.turn, 0))  # nothing may ever have stood on a base
    falls = rows[rows["collapsed"] & (rows["tower_size"] > 0) & (rows["turn"] > 0)]
    if falls.empty:
        usual = _first(games.reset_index().assign(off=_off(games["max_height_mm"]).to_numpy()), "off")
        last = moment(usual.game, usual.turns - 1)
        return Moments(
            players=cell.players,
            games=len(games),
            typical=last,
            tallest=top,
            collapse=None,
            size_at_collapse=None,
        )
    near = falls.assign(off=_off(falls["tower_size"]), off_mm=_off(falls["tower_height_mm"]).round(-1))
    typical = _first(near, "off", "off_mm", "turn")
    # A film costs least early in a game, or where one must be played again anyway.
    reached = ~falls["game"].duplicated()
    reached |= (falls["game"] == typical.game) & (falls["turn"] <= typical.turn)
    reached |= (falls["game"] == record) & (falls["turn"] <= top.turn + 1)
    largest = _first(falls[reached].assign(few=-falls["fallen"][reached]), "few", "turn")
    return Moments(
        players=cell.players,
        games=len(games),
        typical=moment(typical.game, typical.turn - 1),
        tallest=top,
        collapse=moment(largest.game, largest.turn),
        size_at_collapse=Estimate.of(mean(falls["block"], falls["tower_size"]).within(1)),
    )


def _off(values: "pd.Series[Any]") -> "pd.Series[Any]":
    return values.sub(values.quantile(0.5, "nearest")).abs()


def _first(rows: pd.DataFrame, *by: str) -> Any:
    return next(rows.sort_values([*by, "game"]).itertuples())


class Replays:
    """Plays a game again only as far as it is needed, and remembers it."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self._steps: dict[tuple[int, int], tuple[Step, ...]] = {}

    def step(self, moment: Moment) -> Step:
        design, key = self._design, (moment.players, moment.seed)
        if len(self._steps.get(key, ())) <= moment.turn:
            record = play(
                players=moment.players,
                strategies=[HONEST],
                rules=changed(design.rules, {"max_turns": moment.turn + 1}),
                pieces=design.pieces,
                hand=design.hands[0],
                engine=design.engine,
                seed=moment.seed,
            )
            self._steps[key] = tuple(record.steps)
        return self._steps[key][moment.turn]

    def motion(self, moment: Moment) -> Trajectory:
        step = self.step(moment)
        judge = judge_for(self._design.rules, Judge(engine=self._design.engine))
        return judge.film(step.tower, step.placement, top_only=step.top_only)[1]
