"""The sea cards and the head start with which a team wins about as often as a designer wants."""

from collections.abc import Callable, Iterator

from lighthouse.results import Point
from lighthouse.rules import Setup

# About half of what one disk adds to the chance of winning.
CLOSE = 0.015

# The chance of winning with the set-up's head start and so many more disks, and with so many sea cards.
Chance = Callable[[int, int], Point]


def head_starts(setup: Setup) -> list[Setup]:
    """`setup`, and then with one more disk at a time. In a list, the seat that has the fewest gets it."""
    ladder = [setup]
    while (last := ladder[-1]).head_start_disks < setup.most_disks:
        if isinstance(given := last.rules.head_start, int):
            ladder.append(last.but(head_start=given + 1))
        else:
            ladder.append(last.with_disk_for(given.index(min(given))))
    return ladder


def closest(chance: Chance, target: float, most_disks: int, sea_cards: int) -> Point:
    """The smallest head start that comes within `CLOSE` of `target`, or failing that the nearest miss.

    `sea_cards` are the fewest that reach the target with no more disks, or else the most to try.
    """
    tried = []
    for point in _along_the_target(chance, target, most_disks, sea_cards):
        tried.append(point)
        if abs(point.win_rate - target) <= CLOSE:
            break
    return min(tried, key=lambda point: abs(point.win_rate - target))


def _along_the_target(chance: Chance, target: float, most_disks: int, sea: int) -> Iterator[Point]:
    """Take a sea card away while the game is too easy, and add a disk while it is too hard."""
    disks = 0
    while sea >= 0 and disks <= most_disks:
        yield (point := chance(disks, sea))
        if point.win_rate >= target:
            sea -= 1
        else:
            disks += 1
