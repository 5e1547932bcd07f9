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
        if loose[at]:
            state = states[at]
            slow = state[2] < radii[at] and math.hypot(math.hypot(state[7], state[8]), state[9]) < slow_mm_s
            clear[at] = slow or _is_leaving(state, radii[at], states, radii, loose)
    return clear


@compiled
def _is_leaving(state: Floats, radius: float, states: Floats, radii: Floats, loose: Flags) -> bool:
    for other in range(len(states)):
        if not loose[other] and states[other, 2] - radii[other] <= state[2] + radius:
            dx, dy = state[0] - states[other, 0], state[1] - states[other, 1]
            if dx * state[7] + dy * state[8] <= 0 or math.hypot(dx, dy) <= radius + radii[other]:
                return False
    return True
