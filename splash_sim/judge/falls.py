"""Splash's two rules for what has fallen."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from splash_sim.geometry.arrays import Bools, Floats
from splash_sim.physics.dynamics.engine import body_at
from splash_sim.physics.dynamics.tidying import lean_rad
from splash_sim.physics.model.body import TABLE, Body
from splash_sim.physics.model.contacts import lift_to_clear, pushes_between
from splash_sim.physics.model.placement import Placement, held_at, is_over_top, stacked, swing_mm
from splash_sim.physics.model.scenario import Scenario
from splash_sim.physics.model.supports import supports_of
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.bases import base_of
from splash_sim.physics.tolerances import CREEP_MM, SAG_MM, TIPPED_RAD, UNPERCHED_RAD

OVERTURNED_RAD = math.radians(80)  # a piece that leans this far cannot come back
BEARING_NORMAL_Z = 0.3  # after a move, a piece is still on its support if the contact faces up this much
HOVER_MM = 1.0  # a piece of a tower file may hang this far above its support, and settle; never less


@dataclass(frozen=True, eq=False)
class SplashFalls:
    """A piece has fallen if it has tipped, left its support, or gone down with one that has."""

    scenario: Scenario
    fouls: frozenset[int] = frozenset()  # bodies that count as fallen, whatever they do
    only_on: int | None = None  # the one body that the last may touch

    @classmethod
    def of_tower(cls, tower: Tower) -> Self:
        scenario = Scenario.of_tower(tower)
        most = HOVER_MM * max(scenario.scale, 1.0)
        return cls(scenario, frozenset(at for at, drop in enumerate(scenario.drops_mm) if drop > most))

    @classmethod
    def of_placement(
        cls, tower: Tower, placement: Placement, *, top_only: bool = False, anywhere: bool = False
    ) -> Self:
        """The piece must come down on the top piece, and with `top_only` touch no other.

        With `anywhere`, it may come down on any pieces.
        """
        landed, last = placement.landed(), len(tower)
        if anywhere or is_over_top(tower, landed):
            rested = stacked(tower, landed)
            supports = supports_of(rested)
        else:
            rested = tower.with_bodies((*tower.bodies, held_at(landed, tower.height_mm)))
            supports = supports_of(tower)
            supports = supports._replace(under=(*supports.under, frozenset()))
        top = top_of(tower)
        under = supports.under[last]
        on_top = (anywhere or top in under) and (top == TABLE or TABLE not in under)
        # A piece that misses, or drifts off as it drops, is still let go from where it was meant to land.
        floor = float(rested.bodies[last].bounds[0, 2]) if on_top or anywhere else tower.height_mm
        start = held_at(placement, floor + placement.drop_mm)
        if on_top or anywhere:
            clear = lift_to_clear(start, tower.bodies) + placement.drop_mm
            # Its lowest corner may hang past the edge, below the top.
            swing = swing_mm(placement.resting_pose, math.hypot(*placement.tilt_deg))
            start = held_at(placement, floor + placement.drop_mm + max(clear, -swing))
        if any(placement.velocity_mm_s):
            start = replace(start, velocity_mm_s=(*placement.velocity_mm_s, 0.0))
        scenario = Scenario(rested, (*tower.bodies, start), supports, tower)
        return cls(scenario, frozenset() if on_top else frozenset({last}), top if top_only else None)

    @classmethod
    def of_perched(cls, tower: Tower, perched: Tower, placement: Placement, *, top_only: bool) -> Self:
        """The last piece of `perched` has been set down on `tower`, and is let go with the hand's nudge."""
        start = replace(perched.bodies[-1], velocity_mm_s=(*placement.velocity_mm_s, 0.0))
        scenario = Scenario(perched, (*tower.bodies, start), supports_of(perched), tower)
        return cls(scenario, frozenset(), top_of(tower) if top_only else None)

    @cached_property
    def _floors_mm(self) -> Floats:
        """For each body, the height of its centre below which it has left its place for good."""
        bodies, unperched = self.scenario.tower.bodies, self.scenario.supports.unperched
        sunk = self._centres_mm[:, 2] - SAG_MM * self.scenario.scale
        # On the table, a piece that lay on a face gets lower only by leaving it.
        on_face = [grounded and at not in unperched for at, grounded in enumerate(self._grounded)]
        return np.where(on_face, sunk, np.minimum(sunk, [body.bounds[0, 2] for body in bodies]))

    @cached_property
    def _has_base(self) -> bool:
        return base_of(self.scenario.tower) is not None

    @cached_property
    def _may_come_down_unsunk(self) -> bool:
        """A piece may roll off a thin tile or out of a low notch, and sink less than its own height."""
        return self._has_base or any(body.rolls for body in self.scenario.tower.bodies)

    @cached_property
    def _grounded(self) -> list[bool]:
        """Which bodies start on the table."""
        return [TABLE in under for under in self.scenario.supports.under]

    @cached_property
    def _low_mm(self) -> Floats:
        """For each body, the height of its centre below which it may reach the table."""
        near = CREEP_MM * self.scenario.scale
        return np.array(
            [
                -np.inf if grounded else np.linalg.norm(body.corners - body.centre_mm, axis=1).max() + near
                for body, grounded in zip(self.scenario.tower.bodies, self._grounded, strict=True)
            ]
        )

    @cached_property
    def _centres_mm(self) -> Floats:
        return np.array([body.centre_mm for body in self.scenario.tower.bodies])

    def _on_the_table(self, states: Floats, known: set[int]) -> list[int]:
        """The bodies that have come down to the table."""
        bodies, near = self.scenario.tower.bodies, CREEP_MM * self.scenario.scale
        moved = np.abs(states[:, :3] - self._centres_mm).max(axis=1) > near
        return [
            index
            for index in np.flatnonzero(moved & (states[:, 2] < self._low_mm)).tolist()
            if index not in known and body_at(bodies[index], states[index]).bounds[0, 2] < near / 2
        ]

    def _gone_over(self, states: Floats, leans_rad: Floats) -> Bools:
        return (states[:, 2] < self._floors_mm) | (leans_rad > OVERTURNED_RAD)

    def at_start(self) -> set[int]:
        return self.scenario.supports.with_dependants(self.fouls)

    def in_motion(self, states: Floats, leans_rad: Floats, known: set[int]) -> set[int]:
        lost = self._gone_over(states, leans_rad).nonzero()[0].tolist()
        if self._may_come_down_unsunk:
            lost += self._on_the_table(states, known)
        return known if known.issuperset(lost) else self.scenario.supports.with_dependants({*known, *lost})

    def at_rest(self, rest: Sequence[Body], known: Collection[int] = ()) -> set[int]:
        supports = self.scenario.supports
        fallen = supports.with_dependants({*known, *self.fouls})
        for index in self.scenario.tower.upwards:
            if index not in fallen and self._has_fallen(rest, index, fallen):
                fallen = supports.with_dependants({*fallen, index})
        return fallen

    def _has_fallen(self, rest: Sequence[Body], index: int, fallen: set[int]) -> bool:
        if index == 0 and self._has_base:
            return False
        return self._has_left_its_perch(rest, index, fallen) or self._is_out_of_bounds(rest, index, fallen)

    def _has_left_its_perch(self, rest: Sequence[Body], index: int, fallen: set[int]) -> bool:
        tower, (supports, unperched) = self.scenario.tower, self.scenario.supports
        before, after, under = tower.bodies[index], rest[index], supports[index]
        if after is before:
            return False
        lean, near = lean_rad(before, after), CREEP_MM * self.scenario.scale
        # A piece that started on no face may turn to find one, so long as it stays on all that it leant on.
        if lean > TIPPED_RAD and not (
            lean < UNPERCHED_RAD
            and index in unperched
            and all(other not in fallen and _touches(rest, index, other, near) for other in unperched[index])
        ):
            return True
        return abs(after.centre_mm[2] - before.centre_mm[2]) > near and not any(
            max(_touches(rest, index, other, near), default=0) > BEARING_NORMAL_Z for other in under - fallen
        )

    def _is_out_of_bounds(self, rest: Sequence[Body], index: int, fallen: set[int]) -> bool:
        tower, near = self.scenario.tower, CREEP_MM * self.scenario.scale
        if not self._grounded[index] and rest[index].bounds[0, 2] < near / 2:
            return True
        if index == len(tower) - 1 and self.only_on is not None:
            others = {TABLE, *range(index)} - {self.only_on} - fallen
            return any(_touches(rest, index, other, near / 2) for other in others)
        return False


class TableFalls(SplashFalls):
    """A piece has fallen only if it has come down to the table, or has tipped over there."""

    @classmethod
    def of_tower(cls, tower: Tower) -> Self:
        return cls(Scenario.of_tower(tower))

    @classmethod
    def of_placement(
        cls, tower: Tower, placement: Placement, *, top_only: bool = False, anywhere: bool = False
    ) -> Self:
        """A piece that misses the top piece may yet come to rest on another."""
        return super().of_placement(tower, placement, top_only=top_only, anywhere=True)

    def in_motion(self, states: Floats, leans_rad: Floats, known: set[int]) -> set[int]:
        overturned = np.flatnonzero(self._gone_over(states, leans_rad) & self._grounded).tolist()
        lost = [*overturned, *self._on_the_table(states, known)]
        return known if known.issuperset(lost) else {*known, *lost}

    def at_rest(self, rest: Sequence[Body], known: Collection[int] = ()) -> set[int]:
        fallen = {*known, *self.fouls}
        for index in self.scenario.tower.upwards:
            if index not in fallen and self._has_fallen(rest, index, fallen):
                fallen.add(index)
        return fallen

    def _has_left_its_perch(self, rest: Sequence[Body], index: int, fallen: set[int]) -> bool:
        return self._grounded[index] and super()._has_left_its_perch(rest, index, fallen)


def top_of(tower: Tower) -> int:
    return TABLE if tower.top is None else tower.bodies.index(tower.top)


def _touches(bodies: Sequence[Body], index: int, other: int, reach_mm: float) -> list[float]:
    return pushes_between(bodies[index], None if other == TABLE else bodies[other], reach_mm)


FALL_RULES = {"tipped": SplashFalls, "table": TableFalls}
