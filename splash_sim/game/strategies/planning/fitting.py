"""A piece that goes on an imagined column as an entry of the table of fits says."""

import math

from splash_sim.core.compiling import compiled
from splash_sim.game.strategies.planning.column import CENTRE, FACING, HIGH, LOW, TOP, balanced_span, put
from splash_sim.game.strategies.planning.figures import AIM, RISK, ROOM, SIDES, TURN
from splash_sim.geometry.arrays import Floats


@compiled
def room_span(column: Floats, level: int, entry: Floats, axis: int) -> tuple[float, float]:
    """The ends of the fit's room, on the piece under `level`."""
    cos, sin = column[level - 1, FACING], column[level - 1, FACING + 1]
    along, across = entry[AIM], entry[AIM + 1]
    middle = column[level - 1, CENTRE + axis]
    middle += along * sin + across * cos if axis else along * cos - across * sin
    half = entry[ROOM + (axis if abs(cos) >= abs(sin) else 1 - axis)]
    return middle - half, middle + half


@compiled
def aim_and_risk(
    column: Floats, level: int, mass: float, entry: Floats, spread: float
) -> tuple[float, float, float]:
    """The aim in the part of the room that the column can bear, and the risk of the fit and the balance."""
    x, y, chance, scale = 0.0, 0.0, 1 - entry[RISK], math.sqrt(2) * max(spread, 1e-9)
    for axis in range(2):
        near, far = room_span(column, level, entry, axis)
        low, high = balanced_span(column, level, mass, axis)
        x, y = y, min(max((max(low, near) + min(high, far)) / 2, near), far)
        chance *= max(math.erf((high - y) / scale) - math.erf((low - y) / scale), 0.0) / 2
    return x, y, 1 - chance


@compiled
def put_on_fit(column: Floats, level: int, x: float, y: float, mass: float, entry: Floats) -> None:
    """Write a level. What it carries must keep within the fit's room."""
    put(column, level, x, y, mass, entry[SIDES:])
    cos, sin = column[level - 1, FACING], column[level - 1, FACING + 1]
    cos, sin = cos * entry[TURN] - sin * entry[TURN + 1], sin * entry[TURN] + cos * entry[TURN + 1]
    column[level, FACING], column[level, FACING + 1] = cos, sin
    if abs(sin) > abs(cos):
        column[level, TOP], column[level, TOP + 1] = column[level, TOP + 1], column[level, TOP]
    for axis in range(2):
        column[level, LOW + axis], column[level, HIGH + axis] = room_span(column, level, entry, axis)
