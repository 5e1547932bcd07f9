"""Many games from an array of seeds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lighthouse.chance import MAX_SEED
from lighthouse.game import play_seated
from lighthouse.rules import Setup, SetupLike, load_setup
from lighthouse.state import ENDINGS
from lighthouse.strategies import STRATEGIES, Seating, Strategy, seat_strategies
from splash_sim.core.errors import InputError


@dataclass(frozen=True, eq=False)
class Outcomes:
    """An entry a game, in the order of the seeds.

    Attributes:
        won: By game and seat. A co-operative win is every seat's.
        ending: How each game ended, as a number; `ended_by` gives the words.
        turns: Each game's length.

    Example:
        >>> import lighthouse
        >>> lighthouse.play_games(None, "greedy", [1, 2, 3]).won.shape
        (3, 2)
    """

    won: NDArray[np.bool_]
    ending: NDArray[np.int8]
    turns: NDArray[np.int32]

    @property
    def ended_by(self) -> NDArray[np.str_]:
        return np.array(ENDINGS)[self.ending]

    @property
    def finished(self) -> NDArray[np.bool_]:
        return np.not_equal(self.ending, ENDINGS.index("unfinished"))


def is_compiled(seated: Sequence[Strategy]) -> bool:
    """Whether every player is a built-in one. A subclass is not, since it may play differently."""
    return all(type(strategy) in STRATEGIES.values() for strategy in seated)


def play_games(setup: SetupLike, strategies: Seating, seeds: ArrayLike) -> Outcomes:
    """The game that `play` gives for each seed. Built-in strategies run compiled.

    Args:
        setup: A `Setup`, a set-up file or its tables. None is the co-operative game for two.
        strategies: Names, classes or instances, by seat. A short list is repeated round the table.
        seeds: A whole number for each game.

    Raises:
        InputError: The set-up, a strategy or a number cannot be used.
        RunError: A strategy failed, or made an illegal choice.

    Example:
        >>> import lighthouse
        >>> outcomes = lighthouse.play_games(None, "greedy", [7])
        >>> int(outcomes.turns[0]) == lighthouse.play(None, "greedy", seed=7).turns
        True
    """
    setup = load_setup(setup)
    seated = seat_strategies(setup, strategies)
    run = _readable
    if is_compiled(seated):
        from lighthouse.batch.run import play_compiled as run
    ending, last_seat, turns = run(setup, seated, _checked(seeds)).T
    on_team = setup.cooperative | (last_seat[:, None] == np.arange(setup.players))
    won = on_team & (ending == ENDINGS.index("lighthouses"))[:, None]
    return Outcomes(won, ending.astype(np.int8), turns.astype(np.int32))


def _readable(setup: Setup, seated: Sequence[Strategy], seeds: NDArray[np.int64]) -> NDArray[np.int64]:
    games = (play_seated(setup, seated, seed) for seed in seeds.tolist())
    rows = [(ENDINGS.index(game.ended_by), game.last.seat, game.turns) for game in games]
    return np.array(rows, np.int64).reshape(-1, 3)


def _checked(seeds: ArrayLike) -> NDArray[np.int64]:
    array = np.asarray(seeds)
    whole = array.size == 0 or (array.dtype.kind in "iu" and array.min() >= 0 and array.max() <= MAX_SEED)
    if array.ndim != 1 or not whole:
        raise InputError(f"seeds: should be a list of whole numbers from 0 to {MAX_SEED}")
    return np.array(array, np.int64)
