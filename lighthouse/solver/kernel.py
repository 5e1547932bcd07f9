"""The compiled step of the backward induction: one level of positions, for one position of the boat.

A position's *lanes* are Wally's islands, times the seats where those matter.
`values[row, hand * lanes + lane]` is the chance of winning for a player who still holds `hand`. With the
empty hand, the turn is over.
"""

from collections.abc import Sized

import numpy as np
from numpy.typing import NDArray

from lighthouse.solver.rolls import Hands
from lighthouse.solver.space import CHANGE, COLOUR, FIELD, OWNER
from splash_sim.core.compiling import compiled

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
NOTHING_FITS = -1.0


def shape_of(ring: int, seats: int, partial: int, *, specialised: bool) -> tuple[Sized, Sized, Sized]:
    """Three sizes as lengths. A tuple's length is known to the compiler, which then unrolls the short loops.

    That is much faster, but costs seconds of compiling for each new shape. All arrays share one version.
    """
    first, second, third = ((0,) * size if specialised else np.zeros(size) for size in (ring, seats, partial))
    return first, second, third


@compiled
def solve_level(
    keys: Integers,
    values: Floats,
    with_boat: Floats,
    keys_below: Integers,
    values_below: Floats,
    moves: Integers,
    hands: Hands,
    shape: tuple[Sized, Sized, Sized],
) -> None:
    """Fill `values` from the level below.

    `with_boat` comes in as the share of each value that rolls with a boat contribute, and goes out as that
    share for the boat one step earlier. So a single whole layer is ever in memory.

    The lengths of the items of `shape` are the numbers of islands, seats and partial hands: see `shape_of`.
    """
    _, size, colours, rest, chance = hands
    ring, seats, partial, dice = len(shape[0]), len(shape[1]), len(shape[2]), size[-1]
    lanes = ring * seats
    width = partial * lanes
    best = np.empty((max(moves[:, COLOUR].max(), colours.max()) + 1, width))  # after placing each colour
    free, opening, held = np.empty(lanes), np.empty(lanes), np.empty(lanes)
    landing = np.empty((dice + 1, lanes), np.int64)
    for steps in range(dice + 1):
        for lane in range(lanes):
            landing[steps, lane] = (lane + steps * seats) % lanes
    # Keys are sorted and a move adds a constant, so each move's successor only ever lies further on.
    cursors = np.zeros(len(moves), np.int64)

    for row in range(len(keys)):
        fitting = 0
        for lane in range(lanes):
            free[lane] = NOTHING_FITS
            opening[lane] = with_boat[row, lane]
            with_boat[row, lane] = 0.0
        for move in range(len(moves)):
            if keys[row] & moves[move, FIELD] == 0:
                continue
            below = cursors[move] = _seek(keys_below, keys[row] + moves[move, CHANGE], cursors[move])
            colour = moves[move, COLOUR]
            if fitting >> colour & 1:
                for cell in range(width):
                    best[colour, cell] = _higher(best[colour, cell], values_below[below, cell])
            else:
                for cell in range(width):
                    best[colour, cell] = values_below[below, cell]
            fitting |= 1 << colour
            for lane in range(lanes):
                if seats == 1 or lane % seats != moves[move, OWNER]:
                    free[lane] = _higher(free[lane], values_below[below, lane])

        # Rolls without a boat first, since they give the empty hand's value, which partial hands may need.
        stuck = 0.0
        for hand in range(len(size) - 1, 0, -1):
            placed = False
            for column in range(colours.shape[1]):
                colour = colours[hand, column]
                if colour >= 0 and fitting >> colour & 1:
                    first = np.uint64(rest[hand, column] * lanes)
                    for lane in range(lanes):
                        value = best[colour, first + np.uint64(lane)]
                        held[lane] = _higher(held[lane], value) if placed else value
                    placed = True
            if hand < partial:
                first = np.uint64(hand * lanes)
                for lane in range(lanes):
                    values[row, first + np.uint64(lane)] = held[lane] if placed else NOTHING_FITS
            elif placed:
                for lane in range(lanes):
                    opening[lane] += chance[hand] * held[lane]
            else:
                stuck += chance[hand]

        # When nothing rolled fits, only Wally moves, so the lanes depend on each other. His lap ends in a
        # free piece, which makes one backward pass exact. Where no free piece fits, the lanes form a cycle,
        # and the passes rise to its least solution.
        for lane in range(lanes):
            values[row, lane] = 0.0
        again = True
        while again:
            cyclic = changed = False
            for lane in range(lanes - 1, -1, -1):
                lands, lapped = landing[dice, lane], lane + dice * seats >= lanes
                rewarded = lapped and free[lands] != NOTHING_FITS
                cyclic |= lapped and not rewarded
                value = opening[lane] + stuck * (free[lands] if rewarded else values[row, lands])
                # The start of this seat's turn is the end of the turn of the seat before.
                before = lane if seats == 1 else lane - 1 + (seats if lane % seats == 0 else 0)
                changed |= value != values[row, before]
                values[row, before] = value
            again = cyclic and changed

        for hand in range(partial):
            first = np.uint64(hand * lanes)
            if values[row, first] == NOTHING_FITS:
                for lane in range(lanes):
                    lands = landing[size[hand], lane]
                    rewarded = lane + size[hand] * seats >= lanes and free[lands] != NOTHING_FITS
                    values[row, first + np.uint64(lane)] = free[lands] if rewarded else values[row, lands]
            for lane in range(lanes):
                with_boat[row, lane] += chance[hand] * values[row, first + np.uint64(lane)]


@compiled
def _higher(first: float, second: float) -> float:
    """`max` without its care for NaN, which would stop the loops from being vectorised."""
    return first if first > second else second


@compiled
def _seek(keys: Integers, key: int, low: int) -> int:
    """The row of `key`, which is known to lie at or soon after `low`."""
    stride = 1
    while keys[low] != key:
        if low + stride < len(keys) and keys[low + stride] <= key:
            low += stride
            stride *= 2
        else:
            stride = max(stride // 4, 1)
    return low
