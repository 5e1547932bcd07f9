"""What a change does to the measures that it was not made for."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from splash_sim.analysis.estimate import Estimate
from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.estimates import ALPHA, Measure, weighted_sum
from splash_sim.analysis.statistics.outcomes import course_measures, side_shares
from splash_sim.core.wording import Unit

FIRST_WINS = "first player's wins"
_WATCHED: dict[str, Unit] = {
    "minutes": "number",
    "turns": "number",
    "collapses": "number",
    "tallest tower (pieces)": "number",
    "win chance": "share",
    FIRST_WINS: "share",
    "unfinished": "share",
}


class SideEffect(NamedTuple):
    measure: str
    unit: Unit
    before: Estimate
    after: Estimate
    change: Estimate  # paired by game; the intervals of all the measures hold at once

    @property
    def is_clear(self) -> bool:
        return self.change.ci_low > 0 or self.change.ci_high < 0

    def to_dict(self) -> dict[str, Any]:
        estimates = {name: getattr(self, name).to_dict() for name in ("before", "after", "change")}
        return {"measure": self.measure, **estimates, "clear": self.is_clear}


def side_effects(
    before: Sequence[CellTables], after: Sequence[CellTables], but: Collection[str] = ()
) -> list[SideEffect]:
    """Each side may have several tables, which count alike. What is nothing on both sides is left out."""
    old, new = _measures(before), _measures(after)
    names = [
        name
        for name in _WATCHED
        if name in old and name in new and name not in but and (old[name].estimate or new[name].estimate)
    ]
    old_games, new_games = (sum(len(cell.games) for cell in side) for side in (before, after))
    return [
        SideEffect(
            name,
            _WATCHED[name],
            Estimate.of(old[name])._replace(games=old_games),
            Estimate.of(new[name])._replace(games=new_games),
            Estimate.of(new[name] - old[name], ALPHA / len(names))._replace(games=new_games),
        )
        for name in names
    ]


def average(measures: Sequence[Measure]) -> Measure:
    if len(measures) == 1:
        return measures[0]
    least, most = (end(one.bounds[at] for one in measures) for at, end in enumerate((min, max)))
    return weighted_sum(list(measures), np.full(len(measures), 1 / len(measures))).within(least, most)


def _measures(cells: Sequence[CellTables]) -> dict[str, Measure]:
    each = [
        course_measures(cell) | dict(zip([FIRST_WINS], side_shares(cell).values(), strict=False))
        for cell in cells
    ]
    shared = (name for name in _WATCHED if each and all(name in own for own in each))
    return {name: average([own[name] for own in each]) for name in shared}
