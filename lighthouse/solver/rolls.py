"""The dice as the solver sees them. A *hand* is the colours that a player still holds, in any order."""

from collections import Counter
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lighthouse.checks import BOAT, WILD
from lighthouse.rules import Rules

WILD_FACE = -2  # where a colour's number is wanted


def number_of(rules: Rules, face: str) -> int:
    return WILD_FACE if face == WILD else rules.colours.index(face)


class Hands(NamedTuple):
    """Every hand, from the empty one up. The first `partial` hold fewer colours than there are dice."""

    partial: int
    size: NDArray[np.int64]
    colours: NDArray[np.int64]  # (hands, columns): the colours that each can place, and then -1
    rest: NDArray[np.int64]  # (hands, columns): the hand that is left when that colour is placed
    chance: NDArray[np.float64]  # of rolling it; a partial hand comes with the boat


@lru_cache(maxsize=8)
def hands_of(rules: Rules) -> Hands:
    rolled: dict[tuple[int, ...], float] = {(): 1.0}
    for die in rules.dice:
        before, rolled = rolled, {}
        for face, count in Counter(die).items():
            added = () if face == BOAT else (number_of(rules, face),)
            for held, chance in before.items():
                hand = tuple(sorted(held + added))
                rolled[hand] = rolled.get(hand, 0.0) + chance * count / len(die)
    parts = {part for hand in rolled for size in range(len(hand) + 1) for part in combinations(hand, size)}
    rows = {hand: row for row, hand in enumerate(sorted(parts, key=lambda hand: (len(hand), hand)))}
    every = range(len(rules.colours))
    placeable = {hand: every if WILD_FACE in hand else sorted(set(hand)) for hand in rows}
    colours, rest = np.full((2, len(rows), max(1, *map(len, placeable.values()))), -1, np.int64)
    for hand, row in rows.items():
        for column, colour in enumerate(placeable[hand]):
            place = hand.index(colour if colour in hand else WILD_FACE)
            colours[row, column], rest[row, column] = colour, rows[hand[:place] + hand[place + 1 :]]
    size = np.array([len(hand) for hand in rows], np.int64)
    chances = np.array([rolled.get(hand, 0.0) for hand in rows])
    return Hands(int(np.sum(size < len(rules.dice))), size, colours, rest, chances)
