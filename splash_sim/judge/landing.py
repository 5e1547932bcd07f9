"""A placement as far as it can be followed without an engine."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

from splash_sim.judge.falls import SplashFalls
from splash_sim.physics.model.perching import Ground, find_perch
from splash_sim.physics.model.placement import Placement, lowered, on_column, swing_mm
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.proof import prove
from splash_sim.physics.statics.rocking import only_rolls
from splash_sim.physics.statics.skip_rule import STANDS, UNDECIDED, Blow
from splash_sim.physics.tolerances import DROPPED_TURN_RAD


@dataclass(frozen=True, eq=False)
class Landing:
    tower: Tower
    placement: Placement
    rule: type[SplashFalls]
    top_only: bool
    anywhere: bool

    @property
    def perched(self) -> Tower | None:
        """The tower with the piece on its perch, if it has one that the rule allows."""
        return self._arrival[0]

    @property
    def outcome(self) -> int:
        """STANDS, FALLS or UNDECIDED."""
        perched, blow = self._arrival
        if perched is None:
            return UNDECIDED
        if not self.tower.bodies and only_rolls(perched.bodies[0], self.placement.pose, blow):
            return STANDS
        return prove(perched).after(blow)

    @property
    def margin_mm(self) -> float | None:
        if self.perched is None and self.falls.fouls:
            return None
        return prove(self.perched or self.falls.scenario.tower).statics.margin_mm

    @cached_property
    def falls(self) -> SplashFalls:
        """The start of a simulation, and how to read it."""
        return self.rule.of_placement(
            self.tower, self.placement, top_only=self.top_only, anywhere=self.anywhere
        )

    @cached_property
    def _arrival(self) -> tuple[Tower | None, Blow]:
        tower, placement, landed = self.tower, self.placement, self.placement.landed()
        swing = swing_mm(placement.resting_pose, math.hypot(*placement.tilt_deg))
        blow = Blow(float(placement.drop_mm), math.hypot(*placement.velocity_mm_s), swing)
        if (column := on_column(tower, landed)) is not None:
            return column, blow
        if self.falls.fouls:
            return None, blow
        if not tower.bodies and not placement.resting_pose.feet:
            return self.falls.scenario.tower, blow
        start = lowered(tower, replace(landed, tilt_deg=placement.tilt_deg))
        perch = find_perch(start, Ground.of(tower.bodies, tower.table_friction, start))
        if perch is None or perch.body.rotation[2] @ start.rotation[2] < math.cos(DROPPED_TURN_RAD):
            return None, blow
        perched, (x, y, z) = (
            tower.with_bodies((*tower.bodies, perch.body)),
            start.centre_mm - perch.body.centre_mm,
        )
        blow = Blow(blow.drop_mm + max(float(z), 0.0), blow.speed_mm_s, math.hypot(x, y))
        return None if self.falls.at_rest(perched.bodies) else perched, blow
