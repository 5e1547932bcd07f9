"""The start of a simulation: the bodies, what each one rests on, and how the newest is let go."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

from splash_sim.physics.model.body import TABLE, Body
from splash_sim.physics.model.contacts import UP, lift_to_clear
from splash_sim.physics.model.placement import flight_s
from splash_sim.physics.model.supports import Supports, supports_of
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.tolerances import GRAVITY_MM_S2, TOUCH_MM, TYPICAL_SIZE_MM


@dataclass(frozen=True, eq=False)
class Scenario:
    """`tower` has every body where it would rest, and `starts` where and how it is let go."""

    tower: Tower
    starts: tuple[Body, ...]
    supports: Supports
    before: Tower | None = None  # the tower without the newest body
    grip: float = 1.0  # scales all friction

    @cached_property
    def drops_mm(self) -> list[float]:
        """How far each body starts above where it would rest."""
        pairs = zip(self.starts, self.tower.bodies, strict=True)
        return [float(start.position[2] - body.position[2]) for start, body in pairs]

    @cached_property
    def flight_s(self) -> float:
        """How long the pieces take to come down to where they would rest."""
        rising = max(start.velocity_mm_s[2] for start in self.starts)
        return flight_s(max(0.0, *self.drops_mm)) + 2 * max(rising, 0.0) / GRAVITY_MM_S2

    @cached_property
    def free_fall_s(self) -> float:
        """How long the last body surely falls clear of all the others, if they are at rest."""
        *others, last = self.starts
        if any(last.spin_deg_s) or last.velocity_mm_s[2] or max(self.drops_mm[:-1], default=0) > 0:
            return 0.0
        if any(body.is_moving for body in others):
            return 0.0
        floor = self.before.height_mm if self.before else max((b.bounds[1, 2] for b in others), default=0.0)
        return flight_s(max(float(last.bounds[0, 2] - floor), 0.0))

    @cached_property
    def scale(self) -> float:
        """How many times the boxed set's size the pieces are, to the nearest power of 2.

        Motion under gravity is alike at all sizes, if times and speeds go as the root of the lengths.
        """
        octaves = sum(math.log2(body.piece.shape.volume_mm3) for body in self.starts) / (3 * len(self.starts))
        return math.ldexp(1.0, round(octaves - math.log2(TYPICAL_SIZE_MM)))

    @cached_property
    def root_scale(self) -> float:
        return math.sqrt(self.scale)

    @cached_property
    def is_bouncy(self) -> bool:
        return any(body.piece.restitution for body in self.starts)

    @classmethod
    def of_tower(cls, tower: Tower) -> "Scenario":
        """A piece that hangs in the air would rest on what is under it."""
        starts = tower.bodies
        if any(body.is_moving for body in starts):
            tower = tower.with_bodies(Body(body.piece, body.position, body.rotation) for body in starts)
        supports = supports_of(tower)
        if all(supports.under):
            return cls(tower, starts, supports)
        bodies = list(tower.bodies)
        for count, index in enumerate(tower.upwards):
            body, under = bodies[index], supports.under[index]
            if not under or any(bodies[at] is not tower.bodies[at] for at in under - {TABLE}):
                # What the piece would meet if it came from above is not in its way down.
                lifts = [lift_to_clear(body, [bodies[at]], graze_mm=TOUCH_MM) for at in tower.upwards[:count]]
                lift = min(max([-body.bounds[0, 2], *(up for up in lifts if up <= TOUCH_MM)]), 0.0)
                bodies[index] = replace(body, position=body.position + UP * lift)
        lowered = tower.with_bodies(bodies)
        return cls(lowered, starts, supports_of(lowered))
