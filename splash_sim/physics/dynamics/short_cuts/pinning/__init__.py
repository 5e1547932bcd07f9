"""Pieces that statics holds are pinned, which costs the engine nothing, until something would move them."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.physics.dynamics.short_cuts.pinning.blows import Bodies
from splash_sim.physics.dynamics.short_cuts.pinning.column import ColumnPinning
from splash_sim.physics.dynamics.short_cuts.pinning.structure import StructurePinning
from splash_sim.physics.model.body import Body
from splash_sim.physics.model.scenario import Scenario
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.analysis import mechanism, stands
from splash_sim.physics.tolerances import (
    FREE_IN_DOUBT,
    FREE_IN_FALL,
    LEAST_PINNED_STRUCTURE,
    MECHANISM_SHARE,
    TOUCH_MM,
)


class Pinning(Protocol):
    pinned: list[int]

    def let_go(self, before: Floats, after: Floats, moving: Ints, tick: int) -> int | None:
        """Follow the step up to number `tick`. If pieces must be freed, gives the tick to go back to."""


def pinning_for(scenario: Scenario, doomed: bool, bodies: Bodies, tick_s: float) -> Pinning | None:
    tower, spine = scenario.tower, scenario.spine
    riding: Sequence[Body] = ()
    released = [
        at for at, start in enumerate(scenario.starts) if start.is_moving or scenario.drops_mm[at] > TOUCH_MM
    ]
    if spine is None and (foot := _column_under_all(scenario)) is not None:
        spine, riding = foot, tower.bodies[len(foot) :]
    if spine is not None and spine.column is not None:
        rows = [spine.upwards.index(at) for at in released if at < len(spine)]
        most = min([len(tower) - (FREE_IN_FALL if doomed else FREE_IN_DOUBT), len(spine) - 1, *rows])
        return ColumnPinning(spine, riding, most, bodies, tick_s, scenario.scale) if most > 0 else None
    if len(tower) < LEAST_PINNED_STRUCTURE or (balanced := stands(tower)) is None:
        return None
    restless = {*released, *([len(tower) - 1] if scenario.before else [])}
    if not balanced:
        if (motion := mechanism(tower)) is None:
            return None
        paces = np.linalg.norm(motion, axis=1)
        restless |= set(np.flatnonzero(paces > MECHANISM_SHARE * paces.max()).tolist())
    return StructurePinning(scenario, restless, bodies, tick_s)


def _column_under_all(scenario: Scenario) -> Tower | None:
    """The most of the first bodies that are a column, with all the others borne by its top."""
    tower, under = scenario.tower, scenario.supports.under
    for count in range(len(tower) - 1, 2, -1):
        if all(min(own, default=count) >= count - 1 for own in under[count:]):
            foot = tower.with_bodies(tower.bodies[:count])
            if foot.upwards[-1] == count - 1 and foot.column is not None:
                return foot
    return None
