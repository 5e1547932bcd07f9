"""The start of a simulation: the bodies, what each one rests on, and how the newest is let go."""

from dataclasses import dataclass, replace
from functools import cached_property

from splash_sim.physics.model.body import TABLE, Body
from splash_sim.physics.model.contacts import UP, lift_to_clear
from splash_sim.physics.model.placement import flight_s
from splash_sim.physics.model.supports import Supports, supports_of
from splash_sim.physics.model.tower import Tower


@dataclass(frozen=True, eq=False)
class Scenario:
    """`tower` has every body where it would rest, and `starts` where it is at the start."""

    tower: Tower
    starts: tuple[Body, ...]
    supports: Supports
    velocity_mm_s: tuple[float, float] = (0.0, 0.0)  # of the last body
    before: Tower | None = None  # the tower without the newest body
    grip: float = 1.0  # scales all friction

    @property
    def spine(self) -> Tower | None:
        """All of the bodies, or all but the newest, if they are a column."""
        return next((part for part in (self.tower, self.before) if part and part.column is not None), None)

    @cached_property
    def drops_mm(self) -> list[float]:
        """How far each body starts above where it would rest."""
        pairs = zip(self.starts, self.tower.bodies, strict=True)
        return [float(start.position[2] - body.position[2]) for start, body in pairs]

    @cached_property
    def flight_s(self) -> float:
        """How long the pieces take to come down to where they would rest."""
        return flight_s(max(0.0, *self.drops_mm))

    @classmethod
    def at_rest(cls, tower: Tower) -> "Scenario":
        supports = supports_of(tower)
        if all(supports.under):
            return cls(tower, tower.bodies, supports)
        bodies = list(tower.bodies)
        for count, index in enumerate(tower.upwards):
            body, floor, under = bodies[index], bodies[index].bounds[1, 2], supports.under[index]
            if not under or any(bodies[at] is not tower.bodies[at] for at in under - {TABLE}):
                below = [bodies[at] for at in tower.upwards[:count] if bodies[at].bounds[1, 2] < floor]
                lift = min(lift_to_clear(body, below), 0.0)
                bodies[index] = replace(body, position=body.position + UP * lift)
        lowered = tower.with_bodies(bodies)
        return cls(lowered, tower.bodies, supports_of(lowered))
