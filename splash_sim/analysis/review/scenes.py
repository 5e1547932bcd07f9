"""The towers and the collapse that a review shows, chosen from its games and played again."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from splash_sim.analysis.review.design import Design
from splash_sim.analysis.review.estimate import Estimate
from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.estimates import mean
from splash_sim.game.match import Step
from splash_sim.game.record import GameRecord
from splash_sim.hands.hand import Hand
from splash_sim.judge.judge import Judge
from splash_sim.physics.dynamics.trajectory import Trajectory
from splash_sim.study.run.replay import replay


class Moment(NamedTuple):
    """Just before one placement of a stored game."""

    folder: Path
    cell: int
    game: int
    turn: int  # from 0


@dataclass(frozen=True, kw_only=True)
class Moments:
    players: int
    games: int
    typical: Moment
    tallest: Moment
    collapse: Moment | None
    size_at_collapse: Estimate | None  # in pieces


def choose_moments(folder: Path, cell: CellTables) -> Moments | None:
    """A typical tower has the median count of pieces when it falls. At most two games need a replay."""
    rows = cell.placements[cell.placements["tower_size"] > 0]
    if rows.empty:
        return None
    tallest = _first(rows.assign(low=-rows["tower_height_mm"]), "low")
    falls = rows[rows["collapsed"]]
    among = falls if len(falls) else rows
    size, height = (among[column].quantile(0.5, "nearest") for column in ("tower_size", "tower_height_mm"))
    near = among.assign(
        off=(among["tower_size"] - size).abs(),
        same=among["game"].eq(tallest.game) & among["turn"].eq(tallest.turn),
        off_mm=(among["tower_height_mm"] - height).abs().round(-1),
    )
    typical = _first(near, "off", "same", "off_mm")
    shown = falls[falls["game"].isin([tallest.game, typical.game])]

    def moment(row: Any) -> Moment:
        return Moment(folder, cell.number, int(row.game), int(row.turn))

    return Moments(
        players=cell.players,
        games=len(cell.games),
        typical=moment(typical),
        tallest=moment(tallest),
        collapse=moment(_first(shown.assign(few=-shown["fallen"]), "few")) if len(shown) else None,
        size_at_collapse=Estimate.of(mean(falls["block"], falls["tower_size"]).within(1))
        if len(falls)
        else None,
    )


def _first(rows: pd.DataFrame, *by: str) -> Any:
    return next(rows.sort_values([*by, "game", "turn"]).itertuples())


class Replays:
    """Plays each game again at most once."""

    def __init__(self, design: Design) -> None:
        # A folder's stored code is run only if the caller's own hand is such code.
        self._trust = type(design.hands[0]) is not Hand
        self._records: dict[tuple[Path, int, int], GameRecord] = {}

    def record(self, moment: Moment) -> GameRecord:
        key = moment.folder, moment.cell, moment.game
        if key not in self._records:
            self._records[key] = replay(moment.folder, cell=moment.cell, game=moment.game, trust=self._trust)
        return self._records[key]

    def step(self, moment: Moment) -> Step:
        return self.record(moment).steps[moment.turn]

    def motion(self, moment: Moment) -> Trajectory:
        step, judge = self.step(moment), Judge(engine=self.record(moment).engine)
        return judge.film(step.tower, step.placement, top_only=step.top_only)[1]
