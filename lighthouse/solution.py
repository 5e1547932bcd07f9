"""The exact chance of winning the co-operative game under best play."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from lighthouse.actions import Place
from lighthouse.results import Result
from lighthouse.rules import Setup, SetupLike, load_setup
from lighthouse.state import State
from lighthouse.strategies import MEMORY_GB

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False)
class Solution(Result):
    setup: Setup
    by_sea_cards: tuple[float, ...]  # from no sea card up to the set-up's: shorter seas are solved on the way
    deals: int  # the different deals that were solved and averaged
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
        from lighthouse.curves import Difficulty, exact_points

        return Difficulty(self.setup, tuple(exact_points(self))).plot(ax)


def solve(
    setup: SetupLike = None,
    *,
    memory_gb: float = MEMORY_GB,
    threads: int | None = None,
    progress: Callable[[float], None] | None = None,
) -> Solution:
    """Solve every deal and average. A set-up too large for `memory_gb` is refused before any work.

    `progress` is told each share of the work that has been done; the shares add up to 1.
    """
    from lighthouse.solver.opening import opening_values

    setup = load_setup(setup)
    return Solution(setup, *opening_values(setup, memory_gb, threads, progress or (lambda share: None)))


def move_values(state: State, *, memory_gb: float = MEMORY_GB) -> dict[Place, float]:
    """The exact chance of winning after each legal choice in `state`, the best move first."""
    from lighthouse.solver.policy import choice_values

    return dict(sorted(choice_values(state, memory_gb).items(), key=lambda item: -item[1]))
