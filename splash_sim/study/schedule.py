"""Which seed, which seating and which chunk each game has. None depends on the workers or on `games`."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, permutations, product
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Matchups = Literal["rotate", "all", "fixed"]
Integers = NDArray[np.int64]

MAX_GAMES = 100_000_000  # in a cell

_SEED_BITS = 48
_LOWEST_SEED = 10**14  # every seed then has 15 digits, the most that a spreadsheet keeps
_MAX_ORDERS = 720
_CHUNK_GROWTH = 32


def game_seeds(study_seed: int, blocks: Integers) -> Integers:
    """The seed of each block. Every step can be undone, so no two blocks of a study share a seed."""
    mask = np.uint64(2**_SEED_BITS - 1)
    mixed = blocks.astype(np.uint64)
    for key in np.random.SeedSequence(study_seed).generate_state(3, np.uint64):
        mixed = ((mixed + key) * np.uint64(0x9E3779B97F4A7C15)) & mask
        mixed ^= mixed >> np.uint64(_SEED_BITS // 2)
    return mixed.astype(np.int64) + _LOWEST_SEED


def round_length(strategies: int, matchups: Matchups) -> int:
    """After every so many games, each strategy has had each seat equally often."""
    if matchups == "fixed":
        return 1
    return strategies * (strategies - 1) if matchups == "all" and strategies > 2 else strategies


@lru_cache(maxsize=16)
def seating_cycle(strategies: int, players: int, matchups: Matchups) -> Integers:
    """The seatings that repeat through a cell.

    They come in rounds. A round moves every seat on through all the strategies, so that each strategy has
    each seat once. Rounds differ in who sits next to whom.
    """
    if matchups == "fixed":
        return np.array([[seat % strategies for seat in range(players)]])
    if matchups == "all" and strategies > 2:
        pairs = np.array(list(combinations(range(strategies), 2)))
        rounds = seating_cycle(2, players, "rotate").reshape(-1, 2, players)
        return np.concatenate([pair[sides] for sides in rounds for pair in pairs])
    orders = np.array(_orders(strategies, players))
    shifts = np.arange(strategies)[None, :, None]
    cycle: Integers = (orders[:, None, :] + shifts) % strategies
    return cycle.reshape(-1, players)


def _orders(strategies: int, players: int) -> list[tuple[int, ...]]:
    """Seatings that start with strategy 0 and share the seats as evenly as can be.

    They are shuffled, so that a short study favours no neighbours, and each is followed by its mirror image.
    """
    rng = np.random.default_rng(0)
    others = range(1, strategies)
    if strategies < players:
        even = {players // strategies, math.ceil(players / strategies)}
        tails = [
            tail
            for tail in product(range(strategies), repeat=players - 1)
            if all((0, *tail).count(strategy) in even for strategy in range(strategies))
        ]
    elif math.perm(strategies - 1, players - 1) <= _MAX_ORDERS:
        tails = list(permutations(others, players - 1))
    else:
        tails = [tuple(rng.permutation(others)[: players - 1].tolist()) for _ in range(_MAX_ORDERS // 2)]
    shuffled = [tails[index] for index in rng.permutation(len(tails))]
    return list(dict.fromkeys((0, *way) for tail in shuffled for way in (tail, tail[::-1])))


def hand_shifts(games: Integers, round_games: int, cycle_games: int, period: int) -> Integers:
    """How many seats on the hands have moved in each game.

    They move between rounds, so that every strategy has every hand equally often. They skip a step whenever
    they and the seatings would start again together, so that no seating keeps one arrangement of hands.
    """
    rounds, in_cycle = games // round_games, cycle_games // round_games
    skips = rounds // math.lcm(in_cycle, period) if math.gcd(in_cycle, period) > 1 else 0
    return (rounds + skips) % period


class Chunk(NamedTuple):
    """The games of one cell from `start` up to, but not including, `stop`."""

    cell: int
    start: int
    stop: int

    @property
    def size(self) -> int:
        return self.stop - self.start

    def __str__(self) -> str:
        return f"games {self.start} to {self.stop - 1} of cell {self.cell}"


def chunks(cell: int, games: int, sizes: tuple[int, int], round_length: int) -> Iterator[Chunk]:
    """Cut a cell into chunks that grow from about `sizes[0]` games to `sizes[1]`.

    Small ones keep every worker busy in a short study, and large ones keep the files few in a long one.
    A chunk ends with a round of seatings where it can, since a cell may be stopped only there.
    """
    smallest, largest = sizes
    start = 0
    while start < games:
        stop = start + min(max(smallest, start // _CHUNK_GROWTH), largest)
        if stop - stop % round_length > start:
            stop -= stop % round_length
        yield Chunk(cell, start, min(stop, games))
        start = stop
