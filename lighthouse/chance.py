"""Counter-based random numbers (SplitMix64): a game's cards and dice depend on its seed alone.

The deal, the dice and the players' own draws are separate streams, so games with one seed see the same
dice on the same turn, whatever is chosen in them.
"""

from collections.abc import Sequence
from typing import TypeVar

from lighthouse.checks import MAX_DICE, typed_count
from lighthouse.rules import Setup
from splash_sim.core.streams import FIRST_MULTIPLIER, GAMMA, SECOND_MULTIPLIER

Item = TypeVar("Item")

DEAL, DICE, CHOICES = 1, 2, 3
MAX_SEED = 2**63 - 1
_MASK = 2**64 - 1


def splitmix(key: int, index: int) -> int:
    """Output number `index`, from 0, of the generator that starts at `key`."""
    bits = (key + (index + 1) * GAMMA) & _MASK
    bits = (bits ^ bits >> 30) * FIRST_MULTIPLIER & _MASK
    bits = (bits ^ bits >> 27) * SECOND_MULTIPLIER & _MASK
    return bits ^ bits >> 31


class Draws:
    """One stream of a game's random numbers, from position `start` on."""

    def __init__(self, seed: int, stream: int, start: int = 0) -> None:
        self._key = splitmix(seed, stream)
        self._next = start

    def integers(self, count: int) -> int:
        """A whole number from 0 to `count` - 1."""
        self._next += 1
        return (splitmix(self._key, self._next - 1) >> 11) * count >> 53

    def random(self) -> float:
        """A number from 0 up to 1."""
        return self.integers(2**53) / 2**53

    def choice(self, items: Sequence[Item]) -> Item:
        return items[self.integers(len(items))]


def checked_seed(seed: object) -> int:
    return typed_count("seed", seed, 0, MAX_SEED)


def deal_cards(setup: Setup, seed: int) -> tuple[int, ...]:
    """The cards in play, as places in `rules.islands`: seat 0's first. Wally's, card 0, is always one."""
    draws = Draws(seed, DEAL)
    cards = list(range(len(setup.rules.islands)))
    for first, stop in ((1, len(cards)), (0, setup.islands_in_play)):
        for place in range(first, setup.islands_in_play):
            other = place + draws.integers(stop - place)
            cards[place], cards[other] = cards[other], cards[place]
    return tuple(cards[: setup.islands_in_play])


def roll_dice(setup: Setup, seed: int, turn: int) -> tuple[str, ...]:
    """The faces that come up after `turn` earlier turns."""
    draws = Draws(seed, DICE, start=turn * MAX_DICE)
    return tuple(draws.choice(die) for die in setup.rules.dice)
