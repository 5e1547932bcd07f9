"""Win rates from many games, in constant memory."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lighthouse.chance import checked_seed
from lighthouse.checks import thread_count, typed_count
from lighthouse.outcomes import is_compiled, play_games
from lighthouse.progress import ProgressLike, reporting
from lighthouse.results import Result
from lighthouse.rules import Setup, SetupLike, load_setup
from lighthouse.state import ENDINGS
from lighthouse.strategies import DEFAULT_STRATEGY, Optimal, Seating, seat_strategies
from splash_sim.core.intervals import wilson
from splash_sim.core.wording import Quote, counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GAMES = 100_000
MAX_GAMES = 10**10
# Games in one go: few enough that progress shows and Ctrl-C is heard, and for `optimal` so many that a table
# which cannot be kept is seldom solved again.
_COMPILED_CHUNK, _OPTIMAL_CHUNK, _READABLE_CHUNK = 20_000, 1_000_000, 100


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Result):
    """Win rates, with Wilson's 95% intervals. An unfinished game counts as played and not won.

    Attributes:
        setup: What was played.
        strategies: Names, by seat.
        seed: What the games' seeds were drawn from.
        wins: Games won, by seat.
        lengths: Games by ending, in the order of `ended_by`, and by turns.

    Example:
        >>> import lighthouse
        >>> result = lighthouse.simulate(games=100)
        >>> result.ci_low < result.win_rate < result.ci_high
        True
    """

    setup: Setup
    strategies: tuple[str, ...]
    seed: int
    wins: tuple[int, ...]
    lengths: NDArray[np.int64]

    @property
    def games(self) -> int:
        return int(self.lengths.sum())

    @property
    def win_rate(self) -> float:
        """The team's, or seat 0's in the competitive game."""
        return self.wins[0] / self.games

    @property
    def ci_low(self) -> float:
        return wilson(self.wins[0], self.games)[0]

    @property
    def ci_high(self) -> float:
        return wilson(self.wins[0], self.games)[1]

    @property
    def ended_by(self) -> dict[str, int]:
        return dict(zip(ENDINGS, self.lengths.sum(axis=1).tolist(), strict=True))

    @property
    def mean_turns(self) -> tuple[float, float, float]:
        """The mean length of a game, and the ends of its 95% interval."""
        counts, turns = self.lengths.sum(axis=0), np.arange(self.lengths.shape[1])
        mean = float(np.average(turns, weights=counts))
        if self.games == 1:
            return mean, 1.0, float(self.setup.rules.max_turns)
        variance = float(np.average((turns - mean) ** 2, weights=counts)) / (self.games - 1)
        half = NormalDist().inv_cdf(0.975) * variance**0.5
        return mean, mean - half, mean + half

    def quote(self, seat: int = 0) -> Quote:
        """A seat's win rate, ready to print."""
        return Quote(self.wins[seat] / self.games, *wilson(self.wins[seat], self.games), self.games)

    def rows(self) -> list[dict[str, Any]]:
        """A row a seat."""
        return [
            {"seat": seat, "strategy": name, "games": self.games, "wins": wins, "win_rate": wins / self.games}
            | dict(zip(("ci_low", "ci_high"), wilson(wins, self.games), strict=True))
            for seat, (name, wins) in enumerate(zip(self.strategies, self.wins, strict=True))
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            "win_rate": self.win_rate,
            "ci_low": self.ci_low,
            "ci_high": self.ci_high,
            "games": self.games,
            "seed": self.seed,
            "seats": self.rows(),
            "ended_by": self.ended_by,
            "turns": dict(zip(("mean", "ci_low", "ci_high"), self.mean_turns, strict=True)),
            **self._context(),
        }

    def summary(self) -> tuple[str, list[tuple[str, ...]]]:
        seats = {str(seat): name for seat, name in enumerate(self.strategies)}
        if self.setup.cooperative:
            seats = {"all": ", ".join(dict.fromkeys(self.strategies))}
        table: list[tuple[str, ...]] = [("seat", "strategy", "wins", "95% interval")]
        for seat, named in enumerate(seats.items()):
            table.append((*named, self.quote(seat).value, self.quote(seat).interval))
        length = Quote(*self.mean_turns, unit="number").text(" turns on average", named=True)
        lines = [f"{self.setup}: {counted(self.games, 'game')}, seed {self.seed}.", f"A game lasts {length}."]
        if unfinished := self.ended_by["unfinished"]:
            lines.append(f"{unfinished:,} games were unfinished after {self.setup.rules.max_turns:,} turns.")
        return "\n".join(lines), table

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """When games are won and lost, or the win rate of each seat in the competitive game."""
        from lighthouse import figures

        if self.setup.cooperative:
            return figures.game_lengths(self.setup, self.strategies, self.quote(), self.lengths, ax)
        return figures.seat_win_rates(self.setup, self.rows(), ax)


def simulate(
    setup: SetupLike = None,
    strategies: Seating = DEFAULT_STRATEGY,
    *,
    games: int = GAMES,
    seed: int = 0,
    threads: int | None = None,
    progress: ProgressLike = None,
) -> Simulation:
    """Estimate win rates from many games.

    Args:
        setup: A `Setup`, a set-up file or its tables. By default, the co-operative game for two.
        strategies: Names, classes or instances, by seat. A short list is repeated round the table.
        games: How many to play.
        seed: The same seed gives the same result.
        threads: By default, one for each core. The result does not depend on it.
        progress: True for a bar, or a function of (games done, games in all), which may raise `Cancelled`.

    Raises:
        InputError: The set-up, a strategy or a number cannot be used.
        RunError: A strategy failed, or made an illegal choice.

    Example:
        >>> import lighthouse
        >>> lighthouse.simulate(strategies="greedy", games=100).games
        100
    """
    setup, games, seed = load_setup(setup), typed_count("games", games, 1, MAX_GAMES), checked_seed(seed)
    workers, chunk = thread_count(threads), _COMPILED_CHUNK
    seated = seat_strategies(setup, strategies, threads)
    if not is_compiled(seated):
        workers, chunk = 1, _READABLE_CHUNK
    elif any(isinstance(strategy, Optimal) for strategy in seated):
        workers, chunk = 1, _OPTIMAL_CHUNK

    wins = np.zeros(setup.players, np.int64)
    lengths = np.zeros((len(ENDINGS), setup.rules.max_turns + 1), np.int64)
    chunks = _seeds(seed, games, chunk)
    done = 0
    with reporting(progress, "games") as tell, ThreadPoolExecutor(workers) as pool:
        run = pool.map if workers > 1 else map
        while wave := list(islice(chunks, 4 * workers)):
            for outcomes in run(lambda seeds: play_games(setup, seated, seeds), wave):
                wins += outcomes.won.sum(axis=0)
                np.add.at(lengths, (outcomes.ending, outcomes.turns), 1)
                done += len(outcomes.turns)
                tell(done, games)
    return Simulation(setup, tuple(strategy.name for strategy in seated), seed, tuple(wins.tolist()), lengths)


def _seeds(seed: int, games: int, chunk: int) -> Iterator[NDArray[np.uint64]]:
    source = np.random.PCG64(seed)
    for done in range(0, games, chunk):
        yield source.random_raw(min(chunk, games - done)) >> np.uint64(1)
