"""A placement as far as it can be followed without an engine."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

from splash_sim.judge.falls import SplashFalls, TableFalls, top_of
from splash_sim.physics.model.perching import Perch, perch_of, with_perched
from splash_sim.physics.model.placement import Placement, lowered, on_column, swing_mm
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.proof import prove
from splash_sim.physics.statics.rocking import only_rolls
from splash_sim.physics.statics.skip_rule import FALLS, STANDS, UNDECIDED, Blow
from splash_sim.physics.tolerances import DROPPED_TURN_RAD


@dataclass(frozen=True, eq=False)
class Landing:
    """A piece that is let go as it is held."""

    tower: Tower
    placement: Placement
    rule: type[SplashFalls]
    top_only: bool
    anywhere: bool

    @property
    def perched(self) -> Tower | None:
        """The tower with the piece on its perch, if it has one that the rule allows."""
        return self._arrival[0]

    @cached_property
    def outcome(self) -> int:
        """STANDS, FALLS or UNDECIDED."""
        perched, blow = self._arrival
        if perched is None:
            return UNDECIDED
        if not self.tower.bodies and only_rolls(perched.bodies[0], self.placement.pose, blow):
            return STANDS
        return prove(perched).after(blow)

    @property
    def topples(self) -> bool:
        """Whether a fall is all but sure. A piece that is set down brings little that could avert one."""
        if self.placement.is_set_down and (self.perched is None or prove(self.perched).stands is False):
            return True
        return self.outcome == FALLS

    @property
    def margin_mm(self) -> float | None:
        if self.perched is None and (self.placement.is_set_down or self.falls.fouls):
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
        if self.falls.fouls or placement.is_set_down:
            return None, blow
        if not tower.bodies and not placement.resting_pose.feet:
            return self.falls.scenario.tower, blow
        held = replace(landed, tilt_deg=placement.tilt_deg)
        start, perch = lowered(tower, held), perch_of(tower, held)
        if perch is None or perch.body.rotation[2] @ start.rotation[2] < math.cos(DROPPED_TURN_RAD):
            return None, blow
        perched, (x, y, z) = (
            with_perched(tower, held.pose, perch.body),
            start.centre_mm - perch.body.centre_mm,
        )
        blow = Blow(blow.drop_mm + max(float(z), 0.0), blow.speed_mm_s, math.hypot(x, y))
        return None if self.falls.at_rest(perched.bodies) else perched, blow


@dataclass(frozen=True, eq=False)
class SettingDown(Landing):
    """A piece that is guided to its perch, and brings only the hand's nudge."""

    perch: Perch

    @cached_property
    def falls(self) -> SplashFalls:
        return self.rule.of_perched(self.tower, self._arrival[0], self.placement, top_only=self.top_only)

    @cached_property
    def _arrival(self) -> tuple[Tower, Blow]:
        nudge = Blow(speed_mm_s=math.hypot(*self.placement.velocity_mm_s))
        return with_perched(self.tower, self.placement.pose, self.perch.body), nudge


def landing_of(
    tower: Tower, placement: Placement, rule: type[SplashFalls], *, top_only: bool, anywhere: bool
) -> Landing:
    """A piece that is set down, and finds no perch that the rule allows, is let go where it first touches."""
    perch, is_open = placement.is_set_down and perch_of(tower, placement), anywhere or rule is TableFalls
    if perch and perch.is_allowed(top_of(tower), top_only=top_only, anywhere=is_open):
        return SettingDown(tower, placement, rule, top_only, anywhere, perch)
    return Landing(tower, placement, rule, top_only, anywhere)
