"""Pieces that statics holds are pinned, which costs the engine nothing, until something would move them."""

from itertools import takewhile
from typing import Protocol

from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.physics.dynamics.short_cuts.pinning.blows import Bodies
from splash_sim.physics.dynamics.short_cuts.pinning.column import ColumnPinning
from splash_sim.physics.dynamics.short_cuts.pinning.structure import StructurePinning
from splash_sim.physics.model.scenario import Scenario
from splash_sim.physics.statics.analysis import mechanism, moved_by, stands
from splash_sim.physics.statics.chain import foot_of
from splash_sim.physics.tolerances import (
    DELICATE_IN_DOUBT,
    DELICATE_IN_FALL,
    LEAST_PINNED_STRUCTURE,
    LIGHT_SHARE,
    TOUCH_MM,
)


class Pinning(Protocol):
    pinned: list[int]

    def let_go(self, before: Floats, after: Floats, moving: Ints, tick: int) -> int | None:
        """Follow the step up to number `tick`. If pieces must be freed, gives the tick to go back to."""

    def free(self, indices: set[int]) -> None:
        """Let go of those pieces, and all that they carry."""


def pinning_for(scenario: Scenario, doomed: bool, bodies: Bodies, tick_s: float) -> Pinning | None:
    tower = scenario.tower
    released = [
        at for at, start in enumerate(scenario.starts) if start.is_moving or scenario.drops_mm[at] > TOUCH_MM
    ]
    restless = {*released, *([len(tower) - 1] if scenario.before else [])}
    foot = foot_of(tower)
    if len(tower) < LEAST_PINNED_STRUCTURE or len(tower) - len(foot.order) < LEAST_PINNED_STRUCTURE // 2:
        calm = len(list(takewhile(lambda index: index not in restless, foot.order)))
        most = min(calm, len(tower) - 1)
        delicate = len(tower) - (DELICATE_IN_FALL if doomed else DELICATE_IN_DOUBT)
        if tower.column is not None and not doomed:
            # A light piece gives under a flat landing by too little to see, and that changes close calls.
            light = bodies[0][foot.order] < LIGHT_SHARE * bodies[0][foot.order[-1]]
            most = next((row for row in range(max(delicate, 0), most) if light[row]), most)
        return ColumnPinning(scenario, foot, most, delicate, bodies, tick_s) if most > 0 else None
    if (balanced := stands(tower)) is None:
        return None
    if not balanced:
        if (motion := mechanism(tower)) is None:
            return None
        restless |= moved_by(motion)
    return StructurePinning(scenario, restless, bodies, tick_s)
