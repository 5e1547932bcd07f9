"""Compiled mechanics of a column: pieces that each lie level on the one below, and touch nothing else.

Row i of `loads` describes piece i, and `contacts[i, :corners[i]]` is the polygon that it stands on.
The argument behind `outcome_of_release` is in docs/physics.md.
"""

import math

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.clipping import area_and_centre, clip, copy_turned, enclose, nearest_edge
from splash_sim.physics.tolerances import GRAVITY_MM_S2

# The columns of `loads`. INERTIA is the least about any axis, and FRICTION that of the contact below.
MASS, X, Y, Z, FLOOR, INERTIA, FRICTION = range(7)
LOAD_FIELDS = 7

STANDS, FALLS, UNDECIDED = range(3)

_LEAST_AREA_MM2 = 1e-9
_LEAST_MARGIN_MM = 1e-9
_LEAST_SHARE = 0.02  # assumed: no landing is quite flat, or quite without a bounce
_SAFETY = 2.0  # a release must bring less than the barrier divided by this


@compiled
def seat(
    feet: Floats, foot_starts: Ints, x: float, y: float, yaw: float, tops: Floats, top_starts: Ints,
    out: Floats, work: Floats,
) -> int:  # fmt: skip
    """Write the hull of where `feet`, turned and moved, meet `tops`. Gives its corners: 0 for a miss."""
    count = 0
    patch, spare = work[0], work[1]
    for foot in range(len(foot_starts) - 1):
        for top in range(len(top_starts) - 1):
            size = copy_turned(feet, foot_starts[foot], foot_starts[foot + 1], x, y, yaw, patch)
            size = clip(patch, size, tops[top_starts[top] : top_starts[top + 1]], 1.0, 0.0, 0.0, spare)
            if area_and_centre(patch, size)[0] <= _LEAST_AREA_MM2:
                continue
            if count:
                count = enclose(out, count, patch[:size])
            else:
                count = copy_turned(patch, 0, size, 0.0, 0.0, 0.0, out)
    return count


@compiled
def margins(loads: Floats, contacts: Floats, corners: Ints, size: int) -> Floats:
    """For each contact, how far inside it the centre of mass of its load lies."""
    found = np.empty(size)
    mass = x = y = 0.0
    for at in range(size - 1, -1, -1):
        weight = loads[at, MASS]
        mass, x, y = mass + weight, x + weight * loads[at, X], y + weight * loads[at, Y]
        found[at] = nearest_edge(contacts[at], corners[at], x / mass, y / mass)[0]
    return found


@compiled
def survey(
    loads: Floats, contacts: Floats, corners: Ints, size: int, work: float
) -> tuple[float, int, float]:
    """The least margin, the contact that has it, and the least lift (g mm) that tips any load over.

    For the lift, each margin is first cut by the distance that `work` (g mm) could slide its load.
    """
    least, weakest, barrier = math.inf, 0, math.inf
    mass = x = y = z = 0.0
    friction = math.inf
    for at in range(size - 1, -1, -1):
        weight = loads[at, MASS]
        mass, x, y, z = (
            mass + weight,
            x + weight * loads[at, X],
            y + weight * loads[at, Y],
            z + weight * loads[at, Z],
        )
        friction = min(friction, loads[at, FRICTION])
        margin = nearest_edge(contacts[at], corners[at], x / mass, y / mass)[0]
        if margin < least:
            least, weakest = margin, at
        left = max(margin - (work / (friction * mass) if work else 0.0), 0.0)
        height = z / mass - loads[at, FLOOR]
        barrier = min(barrier, mass * left * left / (math.sqrt(left * left + height * height) + height))
    return least, weakest, barrier


@compiled
def surviving_share(loads: Floats, contacts: Floats, corners: Ints, size: int) -> float:
    """A bound on the share of the top piece's falling energy that is left after it lands flat.

    The blow is led down to the table, through each contact at the point nearest to where it came from.
    """
    x, y, spin = loads[size - 1, X], loads[size - 1, Y], 0.0
    for at in range(size - 1, -1, -1):
        inside, near_x, near_y = nearest_edge(contacts[at], corners[at], x, y)
        if inside < 0:
            x, y, spin = near_x, near_y, spin + loads[size - 1, MASS] * inside * inside / loads[at, INERTIA]
    return spin / (1 + spin)


@compiled
def outcome_of_release(
    loads: Floats, contacts: Floats, corners: Ints, size: int, drop: float, speed: float, swing: float
) -> tuple[int, float]:
    """Whether the column provably survives the release of its top piece, or provably falls; and its margin.

    `swing` is the farthest, in mm, that any point of a tilted piece moves in coming level.
    """
    mass = loads[size - 1, MASS]
    sideways = mass * speed * speed / (2 * GRAVITY_MM_S2)
    energy = sideways + mass * (drop + swing)
    # Coming level shifts the piece, which costs each margin as much as this work of sliding would.
    shift = mass * swing * loads[size - 1, FRICTION]
    margin, _, barrier = survey(loads, contacts, corners, size, energy + shift)
    if margin > _LEAST_MARGIN_MM and (energy == 0 or _SAFETY * energy < barrier):
        return STANDS, margin
    if margin < 0:
        friction = loads[:size, FRICTION].min()
        rescue = swing + (sideways / (mass * friction) if sideways else 0.0)
        return (FALLS if margin < -rescue - _LEAST_MARGIN_MM else UNDECIDED), margin
    if margin > _LEAST_MARGIN_MM and swing == 0:
        energy = sideways + mass * drop * max(surviving_share(loads, contacts, corners, size), _LEAST_SHARE)
        if _SAFETY * energy < survey(loads, contacts, corners, size, energy)[2]:
            return STANDS, margin
    return UNDECIDED, margin


@compiled
def safe_region(
    loads: Floats, contacts: Floats, corners: Ints, size: int, added: float, region: Floats, count: int,
    spare: Floats,
) -> int:  # fmt: skip
    """Cut `region` down to where a further mass may have its centre while every contact holds."""
    mass = x = y = 0.0
    for at in range(size - 1, -1, -1):
        mass, x, y = (
            mass + loads[at, MASS],
            x + loads[at, MASS] * loads[at, X],
            y + loads[at, MASS] * loads[at, Y],
        )
        count = clip(
            region, count, contacts[at, : corners[at]], 1 + mass / added, -x / added, -y / added, spare
        )
    return count
