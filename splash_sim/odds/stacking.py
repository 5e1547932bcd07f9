"""Pieces placed in order on a tower by one hand. It runs in bulk, or singly on the judge."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.hands.deviation import COLUMNS, X_MM, Y_MM, YAW_DEG
from splash_sim.hands.hand import Hand, deviated, deviation_between
from splash_sim.hands.model import LEAST_DRAWS
from splash_sim.judge.judge import Judge
from splash_sim.judge.rules import Rules, judge_for
from splash_sim.odds.aim_grid import AimGrid
from splash_sim.odds.sampling_kernel import (
    AT_BALANCE,
    AT_ORIGIN,
    UNRATED,
    Levels,
    build_columns,
)
from splash_sim.odds.targets import Target, aimed_at, careful_aim, centred, target_on
from splash_sim.physics.dynamics.engines import DEFAULT_ENGINE
from splash_sim.physics.model.column import Column, Patches, load_row, profile_of
from splash_sim.physics.model.placement import Placement, is_over_top, stacked, swing_mm
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.proof import prove
from splash_sim.physics.statics.skip_rule import FALLS, Blow
from splash_sim.pieces.shapes.shape import RestingPose

_LEAFLET = Rules()
_NUMBERS_A_CHUNK = 400_000
_RISK_OF_A_CONVEX_MISS = 0.95  # neither piece has a hollow in which the other could catch


@dataclass(frozen=True, eq=False)
class Stacking:
    """With `AT_ORIGIN` there is one placement, and it carries its own aim. Otherwise only poses count."""

    tower: Tower
    placements: tuple[Placement, ...]
    hand: Hand
    aiming: int
    engine: str = DEFAULT_ENGINE
    rules: Rules = _LEAFLET
    aims_mm: tuple[float, ...] = ()  # of a map: how far the one placement is moved, along x and along y

    @property
    def falls_are_sure(self) -> bool:
        """Whether a piece that misses the top piece, or tips off it, surely brings a collapse."""
        return (self.rules.falls_when, self.rules.place_on, self.rules.lone_fall) == (
            "tipped",
            "top",
            "collapse",
        )

    @cached_property
    def grid(self) -> AimGrid | None:
        spread = self.hand.spread_mm(self.tower.height_mm)
        return AimGrid(np.array(self.aims_mm), spread) if self.aims_mm else None

    @property
    def chunk_size(self) -> int:
        numbers = _NUMBERS_A_CHUNK // (100 if self.hand.has_own_release else 1)
        return max(numbers // (LEAST_DRAWS * len(self.placements) + len(self.aims_mm) ** 2 // 10), 1)

    @cached_property
    def floors_mm(self) -> Floats:
        """The tower's height before each piece."""
        heights = [step.resting_pose.height_mm for step in self.placements[:-1]]
        return np.cumsum([self.tower.height_mm, *heights])

    @cached_property
    def targets(self) -> list[Target]:
        """For each piece but the first, if they are aimed at the balance."""
        pairs = pairwise(self.placements) if self.aiming == AT_BALANCE else ()
        return [target_on(lower, upper, self.hand) for lower, upper in pairs]

    @cached_property
    def _plain_hand(self) -> Hand:
        keys = {key: getattr(self.hand, key) for key in Hand.model_fields}
        return Hand.parse(keys | {"release": "set_down" if self.hand.sets_down else "drop"}, "hand")

    def for_a_worker(self) -> "Stacking":
        """Its targets and deviations say all that the hand does, so a user's class need not travel."""
        bare = replace(self, hand=self._plain_hand)
        vars(bare)["targets"] = self.targets
        return bare

    def deviations(self, normals: Floats) -> Floats:
        """(samples, pieces, COLUMNS), from standard normal numbers."""
        return self.hand.deviations(normals, self.floors_mm)

    def released(self, rng: np.random.Generator, samples: int) -> Floats:
        """As `deviations`, by asking the hand's `release` about each piece over the tower built so far."""
        deviations = np.zeros((samples, len(self.placements), COLUMNS))
        for build in deviations:
            tower, below = self.tower, None
            for level in range(len(build)):
                intended = self._intended(level, tower, below)
                real = self.hand.release(intended, tower, rng)
                build[level], below = deviation_between(intended, real), real.landed()
                if level + 1 == len(build) or (self.falls_are_sure and not is_over_top(tower, below)):
                    break
                if _surely_falls(tower := stacked(tower, below), real) and self.falls_are_sure:
                    break
        return deviations

    def by_statics(self, deviations: Floats) -> tuple[Ints, Floats]:
        """See `build_columns`. Off a column, everything is in doubt from the start."""
        if (column := self.tower.column) is None:
            return np.zeros(len(deviations), np.int64), np.full(deviations.shape[:2], UNRATED)
        if self.aiming == AT_ORIGIN:
            (step,) = self.placements
            aim = np.zeros(COLUMNS)
            aim[[X_MM, Y_MM, YAW_DEG]] = step.x_mm, step.y_mm, step.yaw_deg
            deviations = deviations + aim
        ways = self.aiming, self.hand.sets_down, self.falls_are_sure
        return build_columns(*column.arrays, self._levels, deviations, *ways)

    def by_judge(self, deviations: Floats) -> int:
        """How many pieces stand before one brings a collapse, judged as in a game."""
        tower, below = self.tower, None
        for level, deviation in enumerate(deviations):
            real = deviated(self._intended(level, tower, below), deviation.tolist(), self.hand.sets_down)
            if (after := self._after(tower, real)) is None:
                return level
            tower, below = after, (real.landed() if len(after) > len(tower) else below)
        return len(self.placements)

    def _after(self, tower: Tower, real: Placement) -> Tower | None:
        """What a game would go on with, or None for a collapse."""
        rules = self.rules
        judge = judge_for(rules, Judge(engine=self.engine))
        if rules.is_collapse(
            [real.piece.id], real.piece.id
        ):  # then any fall is one, and need not be followed
            return judge.survivor(tower, real, top_only=rules.top_only)
        verdict = judge.place(tower, real, top_only=rules.top_only)
        return None if rules.is_collapse(verdict.fallen, real.piece.id) else verdict.tower

    def _intended(self, level: int, tower: Tower, below: Placement | None) -> Placement:
        step = self._steps[level]
        if below is None:
            return step
        if self.aiming != AT_BALANCE:
            return Placement(step.piece, step.pose, below.x_mm, below.y_mm, below.yaw_deg)
        if tower.top is None or tower.top.piece.id != below.piece.id:  # it has sunk into a hollow
            return centred(tower, step)
        if below.piece.id != self._steps[level - 1].piece.id:  # the last piece fell alone, and went back
            return careful_aim(tower, step, self._plain_hand)
        return aimed_at(self.targets[level - 1], tower, below.pose, step)

    @cached_property
    def _steps(self) -> list[Placement]:
        """The placements, with an id of its own for each piece."""
        return [
            replace(step, piece=replace(step.piece, id=f"{step.piece.id} (new, {level})"))
            for level, step in enumerate(self.placements)
        ]

    @cached_property
    def _levels(self) -> Levels:
        column = self.tower.column
        assert column is not None
        poses = [step.resting_pose for step in self.placements]
        profiles = [profile_of(step.piece.shape, step.resting_pose) for step in self.placements]
        loads, floor, friction = [], column.height_mm, column.friction
        for step, profile in zip(self.placements, profiles, strict=True):
            loads.append(load_row(step.piece, profile, 0.0, 0.0, floor, friction))
            floor, friction = floor + profile.height_mm, step.piece.friction
        feet = [pose.feet for pose in poses]
        tops = [_unpacked(column), *(pose.tops for pose in poses[:-1])]
        top = self.tower.top
        shadow = column.deck if top is None else top.shadow
        flat = [top is None or _fills(tops[0], shadow), *(_is_sheer(pose)[1] for pose in poses)]
        sheer = [flat[level] and _is_sheer(pose)[0] for level, pose in enumerate(poses)]
        pieces = [one.piece for one in (top or self.placements[0], *self.placements)]
        convex = [len(lower.shape.parts) == len(upper.shape.parts) == 1 for lower, upper in pairwise(pieces)]
        aims = np.zeros((len(poses), 3))
        for aim, (fit, _) in zip(aims[1:], self.targets, strict=False):
            aim[:] = fit.x_mm, fit.y_mm, math.radians(fit.yaw_deg)
        return Levels(
            np.array(loads),
            *_grouped(feet),
            *_grouped(tops),
            aims,
            *Patches.of([column.deck[:0], *(target.room for target in self.targets)]),
            np.array([swing_mm(pose, 1.0) for pose in poses]),
            np.select([sheer, convex], [1.0, _RISK_OF_A_CONVEX_MISS], UNRATED),
        )


def _surely_falls(tower: Tower, last: Placement) -> bool:
    swing = swing_mm(last.resting_pose, math.hypot(*last.tilt_deg))
    return prove(tower).after(Blow(float(last.drop_mm), math.hypot(*last.velocity_mm_s), swing)) == FALLS


def _unpacked(column: Column) -> list[Floats]:
    return np.split(column.tops.points, column.tops.starts[1:])[:-1]


def _grouped(groups: Sequence[Sequence[Floats]]) -> tuple[Floats, Ints, Ints]:
    firsts = np.cumsum([0, *map(len, groups)], dtype=np.int64)
    return *Patches.of([patch for group in groups for patch in group]), firsts


@lru_cache(maxsize=1024)
def _is_sheer(pose: RestingPose) -> tuple[bool, bool]:
    """Whether its feet fill its outline, and whether its tops do."""
    return _fills(pose.feet, pose.outline), _fills(pose.tops, pose.outline)


def _fills(patches: Sequence[Floats], shadow: Floats) -> bool:
    return sum(map(polygons.area, patches)) >= (1 - 1e-6) * polygons.area(shadow)
