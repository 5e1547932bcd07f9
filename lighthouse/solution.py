"""The exact chance of winning the co-operative game under best play."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from lighthouse.actions import Place
from lighthouse.progress import ProgressLike, reporting
from lighthouse.results import EXACT, Point, Result
from lighthouse.rules import Setup, SetupLike, load_setup
from lighthouse.state import State
from lighthouse.strategies import MEMORY_GB

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False)
class Solution(Result):
    """The exact chance of winning under best play, as `solve` gives it.

    Attributes:
        setup: What was solved.
        by_sea_cards: The chance from no sea card up to the set-up's number.
        deals: The different deals that were solved and averaged.
        states: The states that were solved.

    Example:
        >>> import lighthouse
        >>> small = lighthouse.load_setup(islands=[["red", "blue"]] * 2, islands_per_player=1, sea_cards=2)
        >>> solution = lighthouse.solve(small)
        >>> solution.win_probability == solution.by_sea_cards[2]
        True
    """

    setup: Setup
    by_sea_cards: tuple[float, ...]
    deals: int
    states: int

    @property
    def win_probability(self) -> float:
        return self.by_sea_cards[-1]

    def rows(self) -> list[dict[str, Any]]:
        """A row for each number of sea cards."""
        return [{"sea_cards": sea, "win_probability": chance} for sea, chance in enumerate(self.by_sea_cards)]

    def to_dict(self) -> dict[str, Any]:
        sizes = {"deals": self.deals, "states": self.states}
        return {
            "win_probability": self.win_probability,
            "by_sea_cards": self.rows(),
            **sizes,
            **self._context(),
        }

    def summary(self) -> tuple[str, list[tuple[str, ...]]]:
        work = f"{self.states:,} states" + f", averaged over {self.deals:,} deals" * (self.deals > 1)
        headline = (
            f"{self.setup}.\nBest play wins with probability {self.win_probability:.12f} (exact; {work})."
        )
        if self.deals == 0:
            headline = (
                f"{self.setup}.\nThe supply of disks is too small for every deal, so no game can be won."
            )
        table = [(str(sea), f"{chance:.6f}") for sea, chance in enumerate(self.by_sea_cards)]
        return headline, [("sea cards", "win probability"), *table]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The chance of winning against the number of sea cards."""
        from lighthouse.figures import difficulty_curves

        points = [exact_point(self.setup, sea, chance) for sea, chance in enumerate(self.by_sea_cards)]
        curves = {f"{self.setup.players} players, optimal (exact)": points}
        return difficulty_curves(self.setup, points, curves, EXACT, ax)


def exact_point(setup: Setup, sea_cards: int, chance: float) -> Point:
    return Point(setup.players, "optimal", sea_cards, chance, chance, chance, None, setup.rules.head_start)


def solve(
    setup: SetupLike = None,
    *,
    memory_gb: float = MEMORY_GB,
    threads: int | None = None,
    progress: ProgressLike = None,
) -> Solution:
    """Solve every deal of the co-operative game, and average.

    It is backward induction in double precision. Lighthouses that need the same colours are merged, and
    the boat never goes back, so only a small part of the states is held at once. With the assumed box,
    three players need 0.3 GB, and two or four 2.4 GB, or 3.9 GB with a rolled light. The `optimal` player
    keeps every value in each worker, which takes 0.4 GB a deal, 6.1 GB and 10.5 GB. A head start changes
    none of this.

    Args:
        setup: A `Setup`, a set-up file or its tables. By default, the co-operative game for two.
        memory_gb: A set-up that needs more is refused before any work.
        threads: By default, one for each core. The result does not depend on it.
        progress: True for a bar, or a function of (states done, states in all), which may raise
            `Cancelled`.

    Raises:
        InputError: The set-up cannot be used, is competitive, lowers `max_turns`, or has over
            2e10 states or 20,000 deals.

    Example:
        >>> import lighthouse
        >>> small = lighthouse.load_setup(islands=[["red", "blue"]] * 2, islands_per_player=1, sea_cards=2)
        >>> 0 < lighthouse.solve(small).win_probability < 1
        True
    """
    from lighthouse.solver.opening import opening_values

    setup = load_setup(setup)
    with reporting(progress, "states") as tell:
        (by_sea_cards,), deals, states = opening_values([setup], memory_gb, threads, tell)
    return Solution(setup, by_sea_cards, deals, states)


def move_values(state: State, *, memory_gb: float = MEMORY_GB) -> dict[Place, float]:
    """The exact chance of winning after each legal choice in `state`, the best move first.

    Args:
        state: A co-operative game that waits for a choice.
        memory_gb: A set-up that needs more is refused before any work.

    Raises:
        InputError: There is no choice to make, or the game is competitive or past the solver's limits.

    Example:
        >>> import lighthouse
        >>> small = lighthouse.load_setup(islands=[["red", "blue"]] * 2, islands_per_player=1, sea_cards=2)
        >>> state, events = lighthouse.step(lighthouse.start(small), lighthouse.Roll(("red", "green")))
        >>> sorted(move.island for move in lighthouse.move_values(state))
        [0, 1]
    """
    from lighthouse.solver.policy import choice_values

    return dict(sorted(choice_values(state, memory_gb).items(), key=lambda item: -item[1]))
