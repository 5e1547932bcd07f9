"""Whether a release needs no simulation.

Balance at rest is not enough, because a piece arrives with energy. The engine is skipped only if that energy
cannot tip any part of the tower. A piece that is set down brings only its nudge.

1. The piece keeps its sideways speed while it drops. Margins are taken where it lands.
2. A piece of mass m brings at most E = m (v^2 / 2 + g drop + g swing). The swing is the farthest that any
   point of a tilted piece moves in coming level.
3. With friction mu, E can slide a load of mass M by at most E / (mu M g). With restitution e, its hops add 4
   e / (1 - e) times the height that E could lift it. Each margin is reduced by both.
4. A load whose centre is h above its contact and d inside the edge must rise by hypot(d, h) - h to go over.
   The barrier is the least such work over all contacts.
5. The tower stands if SKIP_SAFETY times E is under the barrier.

A flat impact absorbs most of a fall, so a release that fails is tested again with the share of its energy
that can become spin or bounce. A nudge alone gets a sharper test, with no factor. The factor and the floors
on that share are assumed, so experiments/physics/validate.py checks the rule against the engines.

A column with a negative margin surely falls, unless a short leg, a rounded edge or a slanting side could
catch it as it starts to tip. The engine decides those.

On an uneven top, a dropped piece may turn by DROPPED_TURN_RAD to its perch, and the height that it loses is
added to its drop. Only the friction that each slope leaves is counted.
"""

import math
from typing import NamedTuple

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.clipping import nearest_edge
from splash_sim.physics.model.column import (
    FLOOR,
    FRICTION,
    INERTIA,
    MASS,
    PLAIN_FOOT,
    PLAIN_TOP,
    RESTITUTION,
    X,
    Y,
    Z,
)
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.column import survey
from splash_sim.physics.tolerances import (
    CREEP_MM,
    GRAVITY_MM_S2,
    LEAST_SURVIVING_SHARE,
    LEAST_TILTED_SHARE,
    ROUNDING_MM,
    SKIP_SAFETY,
    SPARE_GRIP,
)

STANDS, FALLS, UNDECIDED = range(3)


class Blow(NamedTuple):
    """What a piece brings to its perch. `swing_mm` is the farthest that any point of it turns on the way."""

    drop_mm: float = 0.0
    speed_mm_s: float = 0.0
    swing_mm: float = 0.0

    @property
    def lift_mm(self) -> float:
        """The height to which its energy would lift the piece."""
        return self.drop_mm + self.swing_mm + self.speed_mm_s**2 / (2 * GRAVITY_MM_S2)


def margin_needed_mm(tower: Tower, blow: Blow) -> float:
    """For any tower to outlast its last piece's blow: that of the lightest piece at the greatest height."""
    pieces = [body.piece for body in tower.bodies]
    lift = blow.lift_mm * pieces[-1].mass_g / min(piece.mass_g for piece in pieces)
    grip = min(
        max(tower.friction_at(one) - one.slope, SPARE_GRIP * tower.friction_at(one))
        for one in tower.contacts
        if one.supports
    )
    bounce = math.sqrt(max(piece.restitution for piece in pieces))
    if not grip or bounce >= 1:
        return math.inf
    height, barrier = max(float(body.centre_mm[2]) for body in tower.bodies), SKIP_SAFETY * lift
    slide = lift * (1 / grip + 4 * bounce / (1 - bounce))
    return blow.swing_mm + slide + math.sqrt(barrier * (barrier + 2 * height))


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
def outlasts_nudge(loads: Floats, contacts: Floats, corners: Ints, size: int, speed: float) -> bool:
    """Whether every load stays up if the top piece, at rest on its perch, is given that sideways speed.

    A load keeps the angular momentum that this has about its contact, and so only a share of the energy.
    """
    top, lift = size - 1, speed * speed / (2 * GRAVITY_MM_S2)
    mass = x = y = z = zz = own = 0.0
    friction, outlasts = math.inf, True
    for at in range(top, -1, -1):
        weight, floor, friction = loads[at, MASS], loads[at, FLOOR], min(friction, loads[at, FRICTION])
        mass, x, y = mass + weight, x + weight * loads[at, X], y + weight * loads[at, Y]
        z, zz, own = z + weight * loads[at, Z], zz + weight * loads[at, Z] ** 2, own + loads[at, INERTIA]
        inertia, height = own + zz - 2 * z * floor + mass * floor * floor, z / mass - floor
        energy = loads[top, MASS] * lift
        slide = energy / (friction * mass)
        left = nearest_edge(contacts[at], corners[at], x / mass, y / mass)[0] - slide
        share = loads[top, MASS] * (loads[top, Z] - floor) ** 2 / inertia
        outlasts &= slide < min(left, CREEP_MM) and share * energy < mass * (
            math.hypot(left, height) - height
        )
    return outlasts


@compiled
def outcome_of_release(
    loads: Floats, contacts: Floats, corners: Ints, size: int, drop: float, speed: float, swing: float
) -> tuple[int, float]:
    """Whether the column provably survives the release of its top piece, or provably falls; and its margin.

    `swing` is the farthest, in mm, that any point of a tilted piece moves in coming level.
    """
    mass, bounce, friction = loads[size - 1, MASS], 0.0, math.inf
    for row in range(size):
        bounce, friction = max(bounce, loads[row, RESTITUTION]), min(friction, loads[row, FRICTION])
    sideways = mass * speed * speed / (2 * GRAVITY_MM_S2)
    energy = sideways + mass * (drop + swing)
    # Friction does not act in the air. Hops carry a load this far, for each mm that it could be lifted.
    hops = 4 * bounce / (1 - bounce) if bounce and energy else 0.0
    # Coming level shifts the piece, which costs each margin as much as this work of sliding would.
    shift = mass * swing * loads[size - 1, FRICTION]
    margin, weakest, barrier = survey(loads, contacts, corners, size, energy + shift, energy * hops)
    if margin > ROUNDING_MM and (energy == 0 or SKIP_SAFETY * energy < barrier):
        return STANDS, margin
    if margin > ROUNDING_MM and not drop + swing and outlasts_nudge(loads, contacts, corners, size, speed):
        return STANDS, margin
    if margin < 0:
        rescue = swing + (sideways / (mass * friction) if sideways else 0.0) + energy * hops / mass
        plain = loads[weakest, PLAIN_FOOT] > 0 and (weakest == 0 or loads[weakest - 1, PLAIN_TOP] > 0)
        return (FALLS if plain and margin < -rescue - ROUNDING_MM else UNDECIDED), margin
    if margin > ROUNDING_MM:
        least = LEAST_TILTED_SHARE if swing else LEAST_SURVIVING_SHARE
        share = max(surviving_share(loads, contacts, corners, size), least)
        # The swing is that of a point across the whole piece. Its centre moves half as far.
        energy = sideways + mass * (drop + swing / 2) * (share + (1 - share) * bounce * bounce)
        work = energy + shift / 2
        if SKIP_SAFETY * energy < survey(loads, contacts, corners, size, work, energy * hops)[2]:
            return STANDS, margin
    return UNDECIDED, margin
