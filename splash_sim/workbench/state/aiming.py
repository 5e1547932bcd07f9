"""A piece held over a tower, and what the library says of it there."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import shapely

from splash_sim.aiming.safe_region import outlook
from splash_sim.aiming.sites import safe_regions
from splash_sim.core.checks import number
from splash_sim.core.progress import Progress
from splash_sim.game.legality import TABLE_REACH_MM, is_legal_aim
from splash_sim.geometry.arrays import Floats
from splash_sim.hands.hand import Hand
from splash_sim.judge.falls import FALL_RULES
from splash_sim.judge.judge import Judge, Verdict
from splash_sim.judge.landing import landing_of
from splash_sim.judge.rules import Rules, judge_for
from splash_sim.odds.effort import Effort
from splash_sim.odds.estimators import placement_odds
from splash_sim.odds.results import Odds
from splash_sim.physics.dynamics.trajectory import Trajectory
from splash_sim.physics.model.perching import set_down
from splash_sim.physics.model.placement import Placement, stacked
from splash_sim.physics.model.tower import Body, Tower
from splash_sim.physics.statics.analysis import Statics, analyse
from splash_sim.physics.statics.bases import loose_bodies
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.piece_set import PieceSet

DECIMALS = 2  # of an aim, so that the fields show all of what is judged


class Region(NamedTuple):
    """Where the held piece's centre of mass may be, and the height at which the piece rests there."""

    outline: shapely.Polygon
    level_mm: float


@dataclass(frozen=True, eq=False)
class Reading:
    """The statics of `tower` with the piece of `aim` set down on it."""

    tower: Tower
    aim: Placement
    perched: Body  # the held piece on its perch, or where it first touches if it has none
    statics: Statics
    regions: tuple[Region, ...]  # none on a bare table, where anywhere will do
    centre_mm: Floats  # the centre of mass of all the pieces
    misses: str  # what the piece should be over and is not, or ""


def reading_of(tower: Tower, aim: Placement, rules: Rules) -> Reading:
    lowered, rule = replace(aim, release="set_down"), FALL_RULES[rules.falls_when]
    # A piece that tips until it leans on the table has no perch, however firm it is there.
    taller = landing_of(tower, lowered, rule, top_only=rules.top_only, anywhere=rules.anywhere).perched
    taller = taller or stacked(tower, aim)
    loose = loose_bodies(taller)
    centre = np.average([body.centre_mm for body in loose], 0, [body.piece.mass_g for body in loose])
    target = "the tower" if rules.anywhere else "the top piece"
    misses = "" if is_legal_aim(tower, aim, rules.anywhere) else target
    return Reading(
        tower, aim, taller.bodies[-1], analyse(taller), tuple(_regions(tower, aim, rules)), centre, misses
    )


def _regions(tower: Tower, aim: Placement, rules: Rules) -> Iterator[Region]:
    if not tower.bodies:
        return
    if rules.anywhere:
        outlines = safe_regions(tower, aim)
    else:
        corners = outlook(tower, aim.piece, aim.pose, aim.yaw_deg).region
        outlines = [shapely.Polygon(corners)] if len(corners) > 2 else []
    for outline in outlines:
        inside = outline.representative_point()
        resting = set_down(tower, replace(aim, x_mm=inside.x, y_mm=inside.y)).bodies[-1]
        yield Region(outline, float(resting.bounds[0, 2]))


class Estimate(NamedTuple):
    odds: Odds
    provisional: bool  # a closer one is on its way


def odds_of(
    tower: Tower, aim: Placement, hand: Hand, rules: Rules, progress: Progress | None = None
) -> Iterator[Estimate]:
    """Ever closer estimates of the chance of what the rules count as a collapse."""
    return estimates(lambda effort: placement_odds(tower, aim, hand=hand, **effort), rules, progress)


def estimates(odds: Callable[[Effort], Odds], rules: Rules, progress: Progress | None) -> Iterator[Estimate]:
    """A quick one, then the library's default."""
    usual: Effort = {"rules": rules, "workers": 1, "progress": progress}
    yield Estimate(odds({**usual, "samples": 20_000, "engine_samples": 12}), provisional=True)
    yield Estimate(odds(usual), provisional=False)


def bare_table(pieces: PieceSet) -> Tower:
    table = pieces.table
    return Tower((), table.friction, "", table.restitution, table.rolling_resistance_mm)


def moved(aim: Placement, **values: float) -> Placement:
    """`aim` with another `x_mm`, `y_mm` or `yaw_deg`."""
    numbers = {"x_mm": aim.x_mm, "y_mm": aim.y_mm, "yaw_deg": aim.yaw_deg} | values
    x, y = (number(name, numbers[name], -TABLE_REACH_MM, TABLE_REACH_MM) for name in ("x_mm", "y_mm"))
    yaw = (number("yaw_deg", numbers["yaw_deg"], -1e6, 1e6) + 180) % 360 - 180
    x, y, yaw = (round(value, DECIMALS) + 0.0 for value in (x, y, yaw))  # adding 0 takes the sign off -0
    return replace(aim, x_mm=x, y_mm=y, yaw_deg=yaw)


def holding(aim: Placement, piece: Piece) -> Placement:
    """Another piece at the same place: in the same pose if it is of the same kind, or else its first."""
    kept = poses_of(piece).get(aim.resting_pose.name) if piece.name == aim.piece.name else None
    return replace(aim, piece=piece, pose=first_pose(piece) if kept is None else kept)


def first_pose(piece: Piece) -> int:
    """A figure stands as it was drawn, if it may. Any other piece takes its steadiest pose."""
    return poses_of(piece).get("as_drawn", piece.playable[0])


def poses_of(piece: Piece) -> dict[str, int]:
    """The number of each playable pose, by its name."""
    return {piece.shape.poses[pose].name: pose for pose in piece.playable}


class FilmingJudge:
    """A referee that keeps the motion behind its last verdict."""

    def __init__(self, judge: Judge, rules: Rules) -> None:
        self._judge = judge_for(rules, judge)
        self.motion: Trajectory | None = None

    def place(self, tower: Tower, placement: Placement, **rule: Any) -> Verdict:
        verdict, self.motion = self._judge.film(tower, placement, **rule)
        return verdict
