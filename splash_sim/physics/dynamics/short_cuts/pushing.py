"""Starting a topple that statics has proved, and that the engine is slow to find."""

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.tolerances import MOST_PUSHES, PUSH_DOUBLINGS, PUSH_MM_S


def push_for(tower: Tower, motion: Floats, radii_mm: Floats, earlier_pushes: int) -> Floats | None:
    """(n, 6) velocities and spins to add along that mechanism, or None if pushing is no use."""
    if earlier_pushes >= (MOST_PUSHES if tower.column is None else PUSH_DOUBLINGS + 1):
        return None
    speeds, spins = np.linalg.norm(motion.reshape(-1, 2, 3), axis=2).T
    pace = float((speeds + spins * radii_mm).max())
    push: Floats = motion * PUSH_MM_S * 2**earlier_pushes / pace
    return push
