"""The tower as the planner imagines it: a column of pieces on rectangular contacts, judged by statics alone.

A column is an array with a row a level. Each pair of entries is along, then across, the top piece's length.
"""

import math

from splash_sim.core.compiling import compiled
from splash_sim.geometry.arrays import Floats

# The centre of mass, half the top's sides, the corners of the contact underneath, the mass, the height of
# the top above the table, and the cosine and sine of the way that the piece's length points.
CENTRE, TOP, LOW, HIGH, MASS, RISE, FACING, WIDTH = 0, 2, 4, 6, 8, 9, 10, 12
STANDS = -1


@compiled
def safe_span(column: Floats, height: int, mass: float, axis: int) -> tuple[float, float]:
    """The middle and the length of the span in which a new piece keeps the balance."""
    if height == 0:
        return 0.0, math.inf
    low, high = balanced_span(column, height, mass, axis)
    low = max(low, column[height - 1, CENTRE + axis] - column[height - 1, TOP + axis])
    high = min(high, column[height - 1, CENTRE + axis] + column[height - 1, TOP + axis])
    return (low + high) / 2, max(high - low, 0.0)


@compiled
def balanced_span(column: Floats, height: int, mass: float, axis: int) -> tuple[float, float]:
    """The ends of the span in which the contacts that there are can bear a further mass."""
    low, high = -math.inf, math.inf
    load, moment = mass, 0.0
    for level in range(height - 1, -1, -1):
        load += column[level, MASS]
        moment += column[level, MASS] * column[level, CENTRE + axis]
        low = max(low, (column[level, LOW + axis] * load - moment) / mass)
        high = min(high, (column[level, HIGH + axis] * load - moment) / mass)
    return low, high


@compiled
def chance_within(length: float, spread: float) -> float:
    """The chance that a normal miss stays in a span whose middle is aimed at."""
    return math.erf(length / (math.sqrt(8) * max(spread, 1e-9)))


@compiled
def rise_mm(column: Floats, height: int) -> float:
    return float(column[height - 1, RISE]) if height else 0.0


@compiled
def put(column: Floats, level: int, x: float, y: float, mass: float, sides: Floats) -> None:
    """Write a level. `sides` holds half the sides of the foot, then of the top, and then the height."""
    column[level, MASS], column[level, RISE] = mass, rise_mm(column, level) + sides[4]
    column[level, FACING], column[level, FACING + 1] = 1.0, 0.0
    for axis in range(2):
        centre = y if axis else x
        low, high = centre - sides[axis], centre + sides[axis]
        if level > 0:
            below, reach = column[level - 1, CENTRE + axis], column[level - 1, TOP + axis]
            low, high = max(low, below - reach), min(high, below + reach)
        column[level, CENTRE + axis], column[level, TOP + axis] = centre, sides[2 + axis]
        column[level, LOW + axis], column[level, HIGH + axis] = low, high


@compiled
def breaks_at(column: Floats, height: int) -> int:
    """The highest level that tips with all above it, which is how many stay up; or else STANDS."""
    load, moment_x, moment_y = 0.0, 0.0, 0.0
    for level in range(height - 1, -1, -1):
        load += column[level, MASS]
        moment_x += column[level, MASS] * column[level, CENTRE]
        moment_y += column[level, MASS] * column[level, CENTRE + 1]
        if not (
            column[level, LOW] <= moment_x / load <= column[level, HIGH]
            and column[level, LOW + 1] <= moment_y / load <= column[level, HIGH + 1]
        ):
            return level
    return STANDS


@compiled
def make_stand(column: Floats, height: int) -> None:
    """Widen the contacts of a tower known to stand, where rectangles misjudge it."""
    for axis in range(2):
        load, moment = 0.0, 0.0
        for level in range(height - 1, -1, -1):
            load += column[level, MASS]
            moment += column[level, MASS] * column[level, CENTRE + axis]
            column[level, LOW + axis] = min(column[level, LOW + axis], moment / load - 0.05)
            column[level, HIGH + axis] = max(column[level, HIGH + axis], moment / load + 0.05)
