"""Taking a piece that is out from the engine, once it can change nothing."""

import math

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats
from splash_sim.physics.dynamics.measures import Flags
from splash_sim.physics.tolerances import RETIRING_MM_S


@compiled
def find_clear(states: Floats, radii: Floats, down: Flags) -> Flags:
    """The fallen bodies that are out of reach of every standing one, and are not coming back."""
    clear = down.copy()
    for at in range(len(states)):
        if not down[at]:
            continue
        vx, vy = states[at, 7], states[at, 8]
        grounded = states[at, 2] < radii[at] and math.hypot(math.hypot(vx, vy), states[at, 9]) < RETIRING_MM_S
        for other in range(len(states)):
            if down[other] or states[other, 2] - radii[other] > states[at, 2] + radii[at]:
                continue
            dx, dy = states[at, 0] - states[other, 0], states[at, 1] - states[other, 1]
            leaving = dx * vx + dy * vy > 0 and math.hypot(dx, dy) > radii[at] + radii[other]
            if not (leaving or grounded):
                clear[at] = False
    return clear
