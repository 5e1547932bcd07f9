"""Whatever momentum the moving pieces lose, beyond what gravity gave, they passed to what they touched."""

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.physics.dynamics.measures import turned
from splash_sim.physics.tolerances import GRAVITY_MM_S2

Bodies = tuple[Floats, Floats, Floats]  # masses, principal moments of unit mass, and radii


@compiled
def blows(
    before: Floats,
    after: Floats,
    moving: Ints,
    masses: Floats,
    moments: Floats,
    radii: Floats,
    tick_s: float,
    table_blow: float,
) -> Floats:
    """For each moving body: the impulse it gave, that impulse's moment about x and y, and its height."""
    given = np.zeros((len(moving), 6))
    for at, body in enumerate(moving):
        mass = masses[body]
        for states, sign in ((before, 1.0), (after, -1.0)):
            x, y, z = states[body, 0], states[body, 1], states[body, 2]
            px, py = sign * mass * states[body, 7], sign * mass * states[body, 8]
            pz = sign * mass * states[body, 9] - mass * GRAVITY_MM_S2 * tick_s / 2
            a, b, c = turned(states[body], -1.0, states[body, 10], states[body, 11], states[body, 12])
            a, b, c = turned(
                states[body], 1.0, a * moments[body, 0], b * moments[body, 1], c * moments[body, 2]
            )
            given[at, 0] += px
            given[at, 1] += py
            given[at, 2] += pz
            given[at, 3] += y * pz - z * py + sign * mass * a
            given[at, 4] += z * px - x * pz + sign * mass * b
        grounded = min(before[body, 2], after[body, 2]) < radii[body] + tick_s * abs(after[body, 9])
        given[at, 5] = -1.0 if grounded and before[body, 9] < -table_blow else before[body, 2]
    return given
