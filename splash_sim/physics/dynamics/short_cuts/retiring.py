"""Taking a piece from the engine once it can change nothing."""

import math

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.physics.dynamics.measures import Flags
from splash_sim.physics.dynamics.short_cuts.flight import fly, least_gap, reach_along
from splash_sim.physics.tolerances import FLYING_SHARE, GRAVITY_MM_S2, GRAZING_SHARE, MOST_FLIGHT_STEPS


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
def find_retiring(
    states: Floats, last: Floats, tick_s: float, radii: Floats, halves: Floats, moments: Floats, down: Flags,
    moving: Ints, slow_mm_s: float,
) -> tuple[Flags, bool]:  # fmt: skip
    """The `moving` bodies `down` that are clear, or that fly freely on a path that misses all that stands.

    Also whether all that are down flew freely in the last tick.
    """
    all_flying = True
    clear, gain = find_clear(states, radii, down, slow_mm_s), GRAVITY_MM_S2 * tick_s
    for at in moving:
        if down[at] and not clear[at]:
            kick = math.hypot(states[at, 7] - last[at, 7], states[at, 8] - last[at, 8])
            flying = math.hypot(kick, states[at, 9] - last[at, 9] + gain) < FLYING_SHARE * gain
            clear[at] = flying and _misses(at, states, radii, halves, moments, down, tick_s)
            all_flying = all_flying and flying
    return clear, all_flying


@compiled
def _is_leaving(state: Floats, radius: float, states: Floats, radii: Floats, loose: Flags) -> bool:
    for other in range(len(states)):
        if not loose[other] and states[other, 2] - radii[other] <= state[2] + radius:
            dx, dy = state[0] - states[other, 0], state[1] - states[other, 1]
            if dx * state[7] + dy * state[8] <= 0 or math.hypot(dx, dy) <= radius + radii[other]:
                return False
    return True


@compiled
def _misses(
    at: int, states: Floats, radii: Floats, halves: Floats, moments: Floats, down: Flags, tick_s: float
) -> bool:
    """Follows a flight, each time for as long as it surely meets nothing, until the body is leaving."""
    state, radius, own = states[at].copy(), radii[at], halves[at]
    for _ in range(MOST_FLIGHT_STEPS):
        if _is_leaving(state, radius, states, radii, down):
            return True
        gap = radius
        for other in range(len(states)):
            if not down[other] and abs(states[other, 2] - state[2]) < radius + radii[other] + gap:
                gap = min(gap, least_gap(state, own, states[other], halves[other]))
        if gap < GRAZING_SHARE * radius or state[2] < reach_along(state, own, 0.0, 0.0, 1.0):
            return False
        spin = math.sqrt(state[10] ** 2 + state[11] ** 2 + state[12] ** 2)
        speed = math.sqrt(state[7] ** 2 + state[8] ** 2 + state[9] ** 2) + spin * radius
        fly(state, moments[at], min(gap / (speed + GRAVITY_MM_S2 * tick_s), tick_s / 4))
    return False
