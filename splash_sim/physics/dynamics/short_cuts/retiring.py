"""Taking a piece from the engine once it can change nothing."""

import math

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats
from splash_sim.physics.dynamics.measures import Flags


@compiled
def find_clear(states: Floats, radii: Floats, loose: Flags, slow_mm_s: float) -> Flags:
    """The `loose` bodies that are out of reach of all the others and leaving, or that are slow and low."""
    clear = loose.copy()
    for at in range(len(states)):
        if not loose[at]:
            continue
        vx, vy = states[at, 7], states[at, 8]
        if states[at, 2] < radii[at] and math.hypot(math.hypot(vx, vy), states[at, 9]) < slow_mm_s:
            continue
        for other in range(len(states)):
            if loose[other] or states[other, 2] - radii[other] > states[at, 2] + radii[at]:
                continue
            dx, dy = states[at, 0] - states[other, 0], states[at, 1] - states[other, 1]
            if dx * vx + dy * vy <= 0 or math.hypot(dx, dy) <= radii[at] + radii[other]:
                clear[at] = False
    return clear
