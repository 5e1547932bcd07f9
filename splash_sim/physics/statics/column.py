"""Compiled mechanics of a column: pieces that each lie level on the one below, and touch nothing else."""

import math

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.clipping import clip, nearest_edge
from splash_sim.physics.model.column import FLOOR, FRICTION, MASS, X, Y, Z


@compiled
def margins(loads: Floats, contacts: Floats, corners: Ints, size: int) -> Floats:
    """For each contact, how far inside it the centre of mass of its load lies. Further loads ride on top."""
    found = np.empty(size)
    mass = x = y = 0.0
    for at in range(len(loads) - 1, -1, -1):
        weight = loads[at, MASS]
        mass, x, y = mass + weight, x + weight * loads[at, X], y + weight * loads[at, Y]
        if at < size:
            found[at] = nearest_edge(contacts[at], corners[at], x / mass, y / mass)[0]
    return found


@compiled
def survey(
    loads: Floats, contacts: Floats, corners: Ints, size: int, work: float, flung: float
) -> tuple[float, int, float]:
    """The least margin, the contact that has it, and the least lift (g mm) that tips any load over.

    For the lift, each margin is first cut by the distance that `work` (g mm) could slide its load,
    and by `flung` (g mm) over its mass.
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
        left = max(margin - (work / (friction * mass) if work else 0.0) - flung / mass, 0.0)
        height = z / mass - loads[at, FLOOR]
        barrier = min(barrier, mass * left * left / (math.sqrt(left * left + height * height) + height))
    return least, weakest, barrier


@compiled
def cut_to_balance(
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
