"""The value of a position in the middle of a turn, from a table of values at the ends of turns."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lighthouse.solver.rolls import WILD_FACE
from lighthouse.solver.space import CHANGE, COLOUR, FIELD, OWNER
from splash_sim.core.compiling import compiled


class Table(NamedTuple):
    keys: NDArray[np.int64]
    starts: NDArray[np.int64]  # the first row of each level
    moves: NDArray[np.int64]
    values: NDArray[np.floating[Any]]  # (layer, row, wally, seat)


@compiled
def turn_value(
    table: Table, layer: int, key: int, level: int, wally: int, seat: int, held: NDArray[np.int64]
) -> float:
    """The chance of winning for `seat`, who still holds the colours `held`, under best play."""
    ring, seats = table.values.shape[2:]
    best = 0.0
    waiting = [(key, level, 0)]  # the last is a bit for each held colour that has been placed
    while waiting:
        key, level, placed = waiting.pop()
        if level == 0:
            return 1.0
        left_over, branches = 0, len(waiting)
        for die in range(len(held)):
            if not placed >> die & 1:
                left_over += 1
                for move in range(len(table.moves)):
                    if key & table.moves[move, FIELD] and _spends(
                        held, placed, die, table.moves[move, COLOUR]
                    ):
                        waiting.append((key + table.moves[move, CHANGE], level - 1, placed | 1 << die))
        if len(waiting) > branches:
            continue
        lands, rewarded = (wally + left_over) % ring, False
        for move in range(len(table.moves) if wally + left_over >= ring else 0):
            if key & table.moves[move, FIELD] and table.moves[move, OWNER] != seat:
                row = _row(table, key + table.moves[move, CHANGE], level - 1)
                best, rewarded = max(best, table.values[layer, row, lands, seat % seats]), True
        if not rewarded:
            best = max(best, table.values[layer, _row(table, key, level), lands, seat % seats])
    return best


@compiled
def _spends(held: NDArray[np.int64], placed: int, die: int, colour: int) -> bool:
    """Whether placing `colour` may use that die. A wild face is spent only if no other die shows it."""
    if held[die] != WILD_FACE:
        return bool(held[die] == colour)
    showing = 0
    for other in range(len(held)):
        showing += held[other] == colour and not placed >> other & 1
    return showing == 0


@compiled
def _row(table: Table, key: int, level: int) -> int:
    low, high = table.starts[level], table.starts[level + 1]
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if table.keys[middle] <= key else (low, middle)
    return int(low)
