"""The start of a simulation: the bodies, what each one rests on, and how the newest is let go."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from splash_sim.physics.dynamics.pybullet import Scene
from splash_sim.physics.model.body import Body
from splash_sim.physics.model.contacts import UP, find_contacts, lift_to_clear
from splash_sim.physics.model.placement import Placement, flight_s, held_at, is_over_top, stacked
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.tolerances import TABLE

_HOVER_MM = 1.0  # a piece of a tower file may hang this far above its support, and settle


@dataclass(frozen=True, eq=False)
class Setting:
    """`tower` has every body where it would rest, and `starts` where it is at the start."""

    tower: Tower
    starts: tuple[Body, ...]
    supports: tuple[frozenset[int], ...]
    unseated: dict[int, set[int]]  # the bodies that lie on no face yet, and what each leans on
    fouls: frozenset[int] = frozenset()  # bodies that count as fallen, whatever they do
    velocity_mm_s: tuple[float, float] = (0.0, 0.0)  # of the last body
    only_on: int | None = None  # the one body that the last may touch
    under: Tower | None = None  # the tower before the placement
    grip: float = 1.0  # scales all friction

    @property
    def spine(self) -> Tower | None:
        """All of the bodies, or all but the newest, if they are a column."""
        return next((part for part in (self.tower, self.under) if part and part.column is not None), None)

    @cached_property
    def flight_s(self) -> float:
        """How long the pieces take to come down to where they would rest."""
        pairs = zip(self.starts, self.tower.bodies, strict=True)
        return flight_s(max(0.0, *(float(start.position[2] - body.position[2]) for start, body in pairs)))

    @classmethod
    def at_rest(cls, tower: Tower) -> "Setting":
        supports, unseated = _supports(tower)
        if all(supports):
            return cls(tower, tower.bodies, supports, unseated)
        bodies, fouls = list(tower.bodies), set()
        for count, index in enumerate(tower.upwards):
            body, floor = bodies[index], bodies[index].bounds[1, 2]
            if not supports[index] or any(
                bodies[at] is not tower.bodies[at] for at in supports[index] - {TABLE}
            ):
                below = [bodies[at] for at in tower.upwards[:count] if bodies[at].bounds[1, 2] < floor]
                lift = min(lift_to_clear(body, below), 0.0)
                bodies[index] = replace(body, position=body.position + UP * lift)
                if lift < -_HOVER_MM:
                    fouls.add(index)
        lowered = tower.with_bodies(bodies)
        return cls(lowered, tower.bodies, *_supports(lowered), frozenset(fouls))

    @classmethod
    def of_placement(cls, tower: Tower, placement: Placement, *, top_only: bool = False) -> "Setting":
        landed, last = placement.landed(), len(tower)
        if is_over_top(tower, landed):
            rested = stacked(tower, landed)
            supports, unseated = _supports(rested)
        else:
            rested = tower.with_bodies((*tower.bodies, held_at(landed, tower.height_mm)))
            supports, unseated = _supports(tower)
            supports += (frozenset(),)
        top = TABLE if tower.top is None else tower.bodies.index(tower.top)
        on_top = top in supports[last] and (top == TABLE or TABLE not in supports[last])
        fouls = frozenset() if on_top else frozenset({last})
        # A piece that misses, or drifts off as it drops, is still let go from where it was meant to land.
        floor = tower.height_mm if fouls else float(rested.bodies[last].bounds[0, 2])
        starts = (*tower.bodies, held_at(placement, floor + placement.drop_mm))
        if rested.column is None and not fouls:
            clear = lift_to_clear(starts[last], tower.bodies) + placement.drop_mm
            starts = (*tower.bodies, held_at(placement, floor + placement.drop_mm + max(clear, 0.0)))
        return cls(
            rested,
            starts,
            supports,
            unseated,
            fouls,
            placement.velocity_mm_s,
            top if top_only else None,
            tower,
        )

    def build(self, scene: Scene, pinned: Collection[int] = ()) -> None:
        for number, body in enumerate(self.starts):
            scene.add(number, body, fixed=number in pinned)
        if any(self.velocity_mm_s):
            scene.set_motion(len(self.starts) - 1, np.array([*self.velocity_mm_s, 0.0]), np.zeros(3))


def _supports(tower: Tower) -> tuple[tuple[frozenset[int], ...], dict[int, set[int]]]:
    supports: list[set[int]] = [set() for _ in tower.bodies]
    if tower.column is not None:
        for lower, upper in zip([TABLE, *tower.upwards], tower.upwards, strict=False):
            supports[upper].add(lower)
        return tuple(map(frozenset, supports)), {}
    unseated: dict[int, set[int]] = {index: set() for index in range(len(tower))}
    for contact in find_contacts(tower.bodies):
        if contact.supports:
            supports[contact.upper].add(contact.lower)
            if contact.is_flat:
                unseated.pop(contact.upper, None)
        else:
            unseated.get(contact.lower, set()).add(contact.upper)
        unseated.get(contact.upper, set()).add(contact.lower)
    return tuple(map(frozenset, supports)), unseated
