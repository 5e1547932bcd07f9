"""One whole game on the readable engine, and its record."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

from lighthouse.actions import Action, Roll
from lighthouse.chance import CHOICES, Draws, checked_seed, roll_dice
from lighthouse.engine import legal_choices, start, step
from lighthouse.events import Event
from lighthouse.rules import Setup, SetupLike, load_setup
from lighthouse.state import Ending, State
from lighthouse.strategies import DEFAULT_STRATEGY, Seating, Strategy, seat_strategies
from splash_sim.core.errors import RunError

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False)
class GameRecord:
    """One whole game, as `play` gives it.

    Attributes:
        seed: What decided its cards, dice and lots.
        strategies: Names, by seat.
        first: The table before the first roll.
        last: The table at the end.
        events: All that happened, in order.
        ended_by: "lighthouses", "boat" or "unfinished".

    Example:
        >>> import lighthouse
        >>> game = lighthouse.play(seed=3)
        >>> list(game.states())[-1] == game.last
        True
    """

    seed: int
    strategies: tuple[str, ...]
    first: State
    last: State
    events: tuple[Event, ...]
    ended_by: Ending

    @property
    def winners(self) -> tuple[int, ...]:
        return self.last.winners

    @property
    def turns(self) -> int:
        return self.last.turns

    def states(self) -> Iterator[State]:
        """Replay the log: the first state, then the state after each roll and each choice."""
        state = self.first
        yield state
        for event in self.events:
            if event.action is not None:
                state, _ = step(state, event.action)
                yield state

    def to_dict(self) -> dict[str, Any]:
        return {
            "winners": list(self.winners),
            "ended_by": self.ended_by,
            "turns": self.turns,
            "seed": self.seed,
            "strategies": list(self.strategies),
            "cards": [lighthouse.card for lighthouse in self.first.lighthouses],
            "events": [event.to_dict() for event in self.events],
            "setup": self.first.setup.to_dict(),
            "assumptions": list(self.first.setup.assumptions),
        }

    def to_frame(self) -> "pd.DataFrame":
        """A row an event."""
        import pandas as pd

        return pd.DataFrame([event.to_dict() for event in self.events]).convert_dtypes()

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """How far the building and the boat have come, turn by turn."""
        from lighthouse.figures import race

        return race(list(self.states()), f"Seed {self.seed}. {self.events[-1]}", ax)

    def __str__(self) -> str:
        return "\n\n".join([self._title, str(self.first), self._account, str(self.last)])

    def __repr__(self) -> str:
        return f"GameRecord(winners={self.winners}, ended_by={self.ended_by!r}, turns={self.turns})"

    def _repr_html_(self) -> str:
        log = f"<details><summary>{self.turns} turns</summary><pre>{escape(self._account)}</pre></details>"
        return f"<p><b>{escape(self._title)}</b></p>{self.last._repr_html_()}{log}"

    @property
    def _title(self) -> str:
        return f"{self.first.setup}. Seats: {', '.join(self.strategies)}. Seed {self.seed}."

    @property
    def _account(self) -> str:
        return "\n".join(f"{'' if event.kind == 'roll' else '  '}{event}" for event in self.events)


def play(
    setup: SetupLike = None,
    strategies: Seating = DEFAULT_STRATEGY,
    *,
    seed: int = 0,
    threads: int | None = None,
) -> GameRecord:
    """Play one game. It is the game that `play_games` plays from the same seed.

    Args:
        setup: A `Setup`, a set-up file or its tables. By default, the co-operative game for two.
        strategies: Names, classes or instances, by seat. A short list is repeated round the table.
        seed: The same seed gives the same result.
        threads: For the solve of `optimal`. By default, one for each core.

    Raises:
        InputError: The set-up, a strategy or a number cannot be used.
        RunError: A strategy failed, or made an illegal choice.

    Example:
        >>> import lighthouse
        >>> lighthouse.play(strategies="greedy,random", seed=3).strategies
        ('greedy', 'random')
    """
    setup = load_setup(setup)
    return play_seated(setup, seat_strategies(setup, strategies, threads), checked_seed(seed))


def play_seated(setup: Setup, seated: Sequence[Strategy], seed: int) -> GameRecord:
    """`play`, for arguments that have been checked."""
    first = state = start(setup, seed=seed)
    # Copies, so that what a strategy remembers cannot reach another seat or a later game.
    seated = [copy.deepcopy(strategy) for strategy in seated]
    rng = Draws(seed, CHOICES)
    events: list[Event] = []
    while state.ended_by is None:
        strategy = seated[state.seat]
        try:
            state, happened = step(state, _next_action(state, strategy, seed, rng))
        except Exception as error:
            raise RunError(
                f"strategy {strategy.name} in seat {state.seat} failed on turn {state.turns} of the game "
                f"with seed {seed}: {type(error).__name__}: {error}"
            ) from error
        events += happened
    names = tuple(strategy.name for strategy in seated)
    return GameRecord(seed, names, first, state, tuple(events), state.ended_by)


def _next_action(state: State, strategy: Strategy, seed: int, rng: Draws) -> Action:
    if state.phase == "roll":
        return Roll(roll_dice(state.setup, seed, state.turns))
    choices = legal_choices(state)
    return choices[0] if len(choices) == 1 else strategy.choose(state, choices, rng)
