"""The table of fits: for each piece and pose on each other, where it perches, and how often that holds.

An entry depends on the two pieces and the hand alone, so it is worked out when it is first wanted, kept on
disk, and the same whichever process found it.

The piece is tried at SCAN_STEPS aims along the lower one, at each turn, and the middle of the longest run
gets TRIES tries with the hand's errors. A real top may lean, and the tower may bear a piece only in part. So
players use the table to shortlist, and then try the tower itself.
"""

import hashlib
import json
import math
from dataclasses import replace
from functools import lru_cache
from statistics import median
from typing import NamedTuple

from splash_sim.aiming.risk import is_plain, quick_risk
from splash_sim.aiming.safe_region import outlook
from splash_sim.aiming.scan import heading_of, length_deg, runs_along, ways_of
from splash_sim.aiming.trials import hand_errors, holding
from splash_sim.core.cache_files import read_cached, write_cached
from splash_sim.core.caches import cache_folder
from splash_sim.core.intervals import wilson
from splash_sim.geometry.arrays import Floats
from splash_sim.hands.hand import Hand
from splash_sim.physics.identity import PHYSICS_MODEL
from splash_sim.physics.model.body import Body
from splash_sim.physics.model.placement import Placement, stacked
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.piece import Piece

EDITION = 3  # raised whenever a change to this package can alter an entry
TRIES = 8
SCAN_STEPS = 8
_ROOMY = 2.5  # standard deviations of the hand's aim
_TURNS_DEG = (0.0, 180.0, 90.0)  # lined up with the piece below, the other way round, and across it


class Fit(NamedTuple):
    """One place for a piece on another that lies unturned, with its centre of mass over the origin."""

    x_mm: float
    y_mm: float
    yaw_deg: float
    room_mm: float  # how far the aim may be off, along the lower piece
    height_mm: float  # of the centre of mass on its perch
    chance: float  # that it holds in this hand, on a piece that stands alone on the table
    tries: int  # behind that chance; 0 for a flat foot on a flat top, where it is all but exact

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.chance * self.tries, self.tries) if self.tries else (self.chance, self.chance)

    @property
    def risk(self) -> float:
        """To rank by. A few tries that all hold say less of a tight place than of a roomy one."""
        doubt = 2 * math.exp(-self.room_mm / 4)
        return 1 - self.chance * (self.tries / (self.tries + doubt) if self.tries else 1)


def fits_on(lower: Piece, lower_pose: int, upper: Piece, pose: int, hand: Hand) -> tuple[Fit, ...]:
    """An entry of the table of fits: the places for one piece on another, the best first.

    Each fit has the aim, as `x_mm`, `y_mm` and `yaw_deg` from the centre of mass of the lower piece as it
    lies unturned. `room_mm` is half the run of aims that hold, and `height_mm` that of the centre of mass on
    its perch. `chance`, `tries` and `interval` say how often it held; `tries` is 0 for the closed form. That
    is enough to rank places. For a figure to publish, use `pair_odds`, which asks the judge.

    Args:
        lower: The piece below, alone on the table.
        lower_pose: The number of its pose.
        upper: The piece that is set down.
        pose: The number of its pose.
        hand: Whose errors the chances allow for.

    Raises:
        InputError: A piece has no such pose.

    Example:
        >>> from splash_sim import fits_on, load_hand, load_pieces
        >>> cube = load_pieces().piece("large_cube")
        >>> round(fits_on(cube, 0, cube, 0, load_hand("adult"))[0].room_mm, 3)
        7.5
    """
    return _fits(_as_meant(lower), lower_pose, _as_meant(upper), pose, hand)


@lru_cache(maxsize=8192)
def least_risk(lower: Piece, lower_pose: int, upper: Piece, hand: Hand) -> float:
    """That of the best fit of `upper`, in any pose that it may be played in."""
    every = (fit.risk for pose in upper.playable for fit in fits_on(lower, lower_pose, upper, pose, hand))
    return min(every, default=1.0)


def carried(fit: Fit, lower: Body, lower_pose: int, piece: Piece, pose: int) -> Placement:
    """The aim at that fit on `lower`, wherever it lies and however it leans from that pose."""
    resting = lower.piece.shape.poses[lower_pose]
    turn = lower.rotation @ resting.rotation.T
    x, y, _ = (
        lower.centre_mm + turn @ (fit.x_mm, fit.y_mm, fit.height_mm - resting.centre_height_mm)
    ).tolist()
    yaw = math.degrees(math.atan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1]))
    return Placement(piece, pose, x, y, fit.yaw_deg + yaw)


@lru_cache(maxsize=1024)
def _as_meant(piece: Piece) -> Piece:
    """Without its name, or the saw's error, so that all copies share their entries."""
    shape = piece.shape if piece.shape.cut is None else piece.shape.cut.nominal
    mass_g = float(f"{piece.mass_g * shape.volume_mm3 / piece.shape.volume_mm3:.3g}")
    return Piece(id="", name="", shape=shape, mass_g=mass_g, friction=round(piece.friction, 2))


@lru_cache(maxsize=32_768)
def _fits(lower: Piece, lower_pose: int, upper: Piece, pose: int, hand: Hand) -> tuple[Fit, ...]:
    tower, start = _alone(lower, lower_pose), Placement(replace(upper, id="upper"), pose)
    lined_up = length_deg(tower.bodies[0]) - heading_of(start.resting_pose.outline)
    if is_plain(tower, start):
        seen = outlook(tower, start.piece, pose, lined_up)
        chance = 1 - quick_risk(tower, Placement(start.piece, pose, *seen.aim_mm, lined_up), hand)
        height = tower.height_mm + start.resting_pose.centre_height_mm
        return (Fit(*seen.aim_mm, lined_up, seen.clearance_mm, height, chance, 0),)
    errors = hand_errors(hand, tower, start, TRIES)
    sides = [(one.shape.digest, one.mass_g, one.friction) for one in (lower, upper)]
    key = repr((EDITION, PHYSICS_MODEL, sides, lower_pose, pose, errors.tolist()))
    path = cache_folder("fits") / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"
    if (stored := read_cached(path)) is not None:
        return tuple(Fit(*row) for row in json.loads(stored))
    fits = _searched(tower, replace(start, yaw_deg=lined_up), errors)
    write_cached(path, json.dumps(fits).encode())
    return fits


def _searched(tower: Tower, lined_up: Placement, errors: Floats) -> tuple[Fit, ...]:
    """The longest span at each turn is tried with the hand's errors, until a roomy one always holds."""
    way, fits, roomy_mm = ways_of(tower.bodies[0])[0], [], _ROOMY * float(errors[:, :2].std())
    for turn in _TURNS_DEG:
        start = replace(lined_up, yaw_deg=lined_up.yaw_deg + turn)
        for span in runs_along(tower, start, way, SCAN_STEPS)[:1]:
            x, y = (span.middle_mm * way).tolist()
            perches = holding(tower, replace(start, x_mm=x, y_mm=y), errors)
            if heights := [float(perch.pose[3, 2]) for perch in perches if perch]:
                fits.append(
                    Fit(x, y, start.yaw_deg, span.room_mm, median(heights), len(heights) / TRIES, TRIES)
                )
        if any(fit.chance == 1 and fit.room_mm > roomy_mm for fit in fits):
            break
    return tuple(sorted(fits, key=lambda fit: fit.risk))


@lru_cache(maxsize=256)
def _alone(piece: Piece, pose: int) -> Tower:
    return stacked(Tower(table_friction=piece.friction), Placement(piece, pose))
