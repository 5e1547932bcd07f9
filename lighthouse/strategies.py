"""Players. A built-in one scores each legal choice and draws lots among the best."""

import copy
import inspect
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from lighthouse.actions import Choice, Place, Rob
from lighthouse.chance import Draws
from lighthouse.checks import thread_count
from lighthouse.engine import fitting, with_piece
from lighthouse.rules import DISKS, Setup
from lighthouse.state import State
from splash_sim.core.errors import InputError, match_name, unknown_name

MEMORY_GB = 4.0
DEFAULT_STRATEGY = "flexible"
ROBBERS = ("leader", "tallest", "random", "never")


class Strategy:
    """The base of every player. Override `score`, `score_robbery`, or the whole of `choose`.

    Args:
        rob: The robbing policy: "leader", "tallest", "random" or "never". The leader is the player
            nearest to winning, who loses the top of their tallest unfinished lighthouse.

    Raises:
        InputError: The policy is unknown.

    Example:
        >>> import lighthouse
        >>> class Lowest(lighthouse.Strategy):
        ...     def score(self, state, place):
        ...         return -len(state.lighthouses[place.island].disks)
        >>> lighthouse.play(strategies=Lowest).strategies
        ('Lowest', 'Lowest')
    """

    rob = "leader"

    def __init__(self, rob: str | None = None) -> None:
        if rob is not None:
            self.rob = match_name("robbing policy", str(rob), ROBBERS)

    @property
    def name(self) -> str:
        kind = type(self)
        name = kind.__name__.lower() if kind in STRATEGIES.values() else kind.__name__
        return name if self.rob == kind.rob else f"{name}:{self.rob}"

    def check(self, setup: Setup) -> None:
        """Raise InputError if this player cannot play `setup`."""

    def choose(self, state: State, choices: Sequence[Choice], rng: Draws) -> Choice:
        """Pick one of two or more legal `choices`. Take any randomness from `rng`, so that games repeat."""
        scores = [self._score(state, choice) for choice in choices]
        top = max(scores)
        best = [choice for choice, score in zip(choices, scores, strict=True) if score == top]
        # Lots, since taking the first would favour the islands of the low seats.
        return best[0] if len(best) == 1 else rng.choice(best)

    def score(self, state: State, place: Place) -> float:
        """How much this player likes a placement."""
        return 0

    def score_robbery(self, state: State, rob: Rob) -> float:
        """How much this player likes a robbery. Robbing nobody scores 0."""
        target = state.lighthouses[rob.island]
        if self.rob == "leader":
            # The owner nearest to winning first, and then that owner's tallest.
            return 1 / (state.pieces_to_go(target.owner) * (DISKS + 1) - len(target.disks))
        return {"tallest": len(target.disks), "random": 1, "never": -1}[self.rob]

    def _score(self, state: State, choice: Choice) -> float:
        if isinstance(choice, Place):
            return self.score(state, choice)
        return self.score_robbery(state, choice) if isinstance(choice, Rob) else 0

    def __repr__(self) -> str:
        return f"<Strategy {self.name}>"


class Random(Strategy):
    """Any legal placement, and any robbery."""

    rob = "random"


class Selfish(Strategy):
    """Own islands first."""

    def score(self, state: State, place: Place) -> float:
        return state.lighthouses[place.island].owner == state.seat


class Greedy(Strategy):
    """The lighthouse nearest to finished."""

    def score(self, state: State, place: Place) -> float:
        return len(state.lighthouses[place.island].disks)


class Flexible(Strategy):
    """Keeps the most colours placeable."""

    def score(self, state: State, place: Place) -> float:
        return len({fit.colour for fit in fitting(with_piece(state, place))})


class Optimal(Strategy):
    """The solver's best move in the co-operative game, given best play by everyone afterwards."""

    threads: int | None = None  # for its solves, as `seat_strategies` sets them

    def __init__(self, memory_gb: float = MEMORY_GB) -> None:
        super().__init__()
        self.memory_gb = memory_gb

    def check(self, setup: Setup) -> None:
        from lighthouse.solver.policy import check_policy

        check_policy(setup, self.memory_gb)

    def score(self, state: State, place: Place) -> float:
        from lighthouse.solver.policy import policy_for

        cards = [lighthouse.card for lighthouse in state.lighthouses]
        return policy_for(state.setup, cards, self.memory_gb, self.threads).value_after(state, place)


STRATEGIES: Mapping[str, type[Strategy]] = {
    kind.__name__.lower(): kind for kind in (Random, Selfish, Greedy, Flexible, Optimal)
}
StrategyLike = str | Strategy | type[Strategy]
Seating = StrategyLike | Sequence[StrategyLike]


def make_strategy(strategy: StrategyLike, **parameters: Any) -> Strategy:
    """A player for one seat.

    Args:
        strategy: A name, a name with a robbing policy ("greedy:never"), a class or an instance.
        **parameters: For the class's constructor.

    Raises:
        InputError: The name or a parameter is unknown.

    Example:
        >>> import lighthouse
        >>> lighthouse.make_strategy("greedy", rob="never")
        <Strategy greedy:never>
    """
    if isinstance(strategy, Strategy) and not parameters:
        return strategy
    if isinstance(strategy, str):
        name, colon, rob = strategy.partition(":")
        strategy = STRATEGIES[match_name("strategy", name, STRATEGIES)]
        parameters = {"rob": rob, **parameters} if colon else parameters
    if not (isinstance(strategy, type) and issubclass(strategy, Strategy)):
        raise InputError(
            f"{strategy!r:.60} is not the name of a strategy or a subclass of lighthouse.Strategy"
        )
    signature = inspect.signature(strategy)
    try:
        signature.bind(**parameters)
    except TypeError as error:
        unknown = [name for name in parameters if name not in signature.parameters]
        cause = unknown_name("parameter", unknown[0], signature.parameters) if unknown else error
        raise InputError(f"strategy {strategy.__name__}: {cause}") from None
    return strategy(**parameters)


def within_memory(strategies: Iterable[Strategy], memory_gb: float) -> list[Strategy]:
    """`strategies`, with `memory_gb` set on each optimal player that has no limit of its own."""
    given = list(strategies)
    for strategy in given:
        if isinstance(strategy, Optimal) and strategy.memory_gb == MEMORY_GB:
            strategy.memory_gb = memory_gb
    return given


def listed(strategies: Seating) -> list[StrategyLike]:
    """One strategy, several, or names joined by commas, as a list."""
    if isinstance(strategies, str):
        return list(strategies.split(","))
    return list(strategies) if isinstance(strategies, Sequence) else [strategies]


def seat_strategies(setup: Setup, strategies: Seating, threads: int | None = None) -> tuple[Strategy, ...]:
    """A player for each seat. A short list is repeated round the table."""
    given = listed(strategies)
    if not 0 < len(given) <= setup.players:
        raise InputError(
            f"strategies: give 1 to {setup.players} for {setup.players} players, not {len(given)}"
        )
    seated = tuple(make_strategy(given[seat % len(given)]) for seat in range(setup.players))
    for strategy in seated:
        strategy.check(setup)
    return seated if threads is None else tuple(_on_threads(one, thread_count(threads)) for one in seated)


def _on_threads(strategy: Strategy, threads: int) -> Strategy:
    if isinstance(strategy, Optimal):
        strategy = copy.copy(strategy)
        strategy.threads = threads
    return strategy
