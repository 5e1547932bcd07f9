"""Pinning the parts of a wall, a bridge or a heap that are away from whatever moves."""

from collections.abc import Iterable

import numpy as np

from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.physics.dynamics.short_cuts.pinning.blows import Bodies, blows
from splash_sim.physics.model.body import TABLE
from splash_sim.physics.model.scenario import Scenario
from splash_sim.physics.tolerances import CREEP_MM, GRAVITY_MM_S2, TABLE_BLOW_MM_S


class StructurePinning:
    """A pinned piece is freed, with all that it carries, when a blow beside it could slide it."""

    def __init__(self, scenario: Scenario, restless: Iterable[int], bodies: Bodies, tick_s: float) -> None:
        tower, self._under = scenario.tower, scenario.supports.under
        self._upwards, self._bodies, self._tick_s = tower.upwards, bodies, tick_s
        self._table_blow = TABLE_BLOW_MM_S * scenario.root_scale
        self._bounds = np.array([body.bounds for body in tower.bodies])
        masses = bodies[0]
        carried = masses.copy()
        for index in reversed(tower.upwards):
            for lower in self._under[index] - {TABLE}:
                carried[lower] += carried[index] / len(self._under[index])
        friction = scenario.grip * min(tower.table_friction, *(body.piece.friction for body in tower.bodies))
        # The square of the impulse whose energy friction takes up within the engine's own creep.
        self._bearable = 2 * masses * friction * carried * GRAVITY_MM_S2 * CREEP_MM * scenario.scale
        self.pinned = list(tower.upwards)
        self.free({at for index in restless for at in (index, *self._under[index])} - {TABLE})

    def let_go(self, before: Floats, after: Floats, moving: Ints, tick: int) -> int | None:
        given = blows(before, after, moving, *self._bodies, self._tick_s, self._table_blow)
        centres, (low, high) = after[moving, None, :3], self._bounds[self.pinned].transpose(1, 0, 2)
        gaps = np.linalg.norm(np.maximum(np.maximum(low - centres, centres - high), 0), axis=2)
        beside = (gaps < self._bodies[2][moving, None]) & (given[:, 5:] >= 0)
        moved = (np.square(beside.T @ given[:, :2]).sum(axis=1) > self._bearable[self.pinned]).nonzero()[0]
        if not len(moved):
            return None
        self.free({self.pinned[at] for at in moved})
        return tick - 1

    def free(self, indices: set[int]) -> None:
        while more := {at for at in self.pinned if at not in indices and self._under[at] & indices}:
            indices |= more
        self.pinned = [index for index in self.pinned if index not in indices]
