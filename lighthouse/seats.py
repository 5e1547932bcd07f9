"""The head start that evens the seats of the competitive game."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from lighthouse.chance import MAX_SEED
from lighthouse.progress import ProgressLike, reporting, telling
from lighthouse.results import Result
from lighthouse.rules import Setup, SetupLike, load_setup
from lighthouse.simulation import Simulation, simulate
from lighthouse.strategies import DEFAULT_STRATEGY, Seating
from splash_sim.core.errors import InputError
from splash_sim.core.intervals import wilson
from splash_sim.core.wording import Quote, counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GAMES_A_TRIAL = 50_000
# The search stops once every seat is this near an even share.
EVEN = 0.01


@dataclass(frozen=True, repr=False)
class Handicap(Result):
    """What `handicap` found. Both simulations are of fresh games, which the search did not see.

    Attributes:
        setup: The set-up as it was given.
        before: Its games.
        after: The games with the head start, or None if none is clearly more even.

    Example:
        >>> import lighthouse
        >>> lighthouse.handicap(games=10).head_start is None
        True
    """

    setup: Setup
    before: Simulation
    after: Simulation | None

    @property
    def head_start(self) -> list[int] | None:
        """By seat, to put under `[rules]`."""
        return list(self.after.setup.head_start_by_seat) if self.after else None

    @property
    def _runs(self) -> dict[str, Simulation]:
        return {"before": self.before} | ({"after": self.after} if self.after else {})

    def rows(self) -> list[dict[str, Any]]:
        """A row for each seat, before and after."""
        return [{"when": when} | row for when, run in self._runs.items() for row in run.rows()]

    def to_dict(self) -> dict[str, Any]:
        runs = {when: run.to_dict() for when, run in self._runs.items()}
        return {"head_start": self.head_start, "before": None, "after": None, **runs, **self._context()}

    def summary(self) -> tuple[str, list[tuple[str, ...]]]:
        found = f"head_start = {self.head_start} makes the seats more even."
        lines = [
            f"{self.setup}.",
            found if self.after else "No head start that was tried makes the seats clearly more even.",
            f"{counted(self.before.games, 'fresh game')} a column, with 95% intervals.",
        ]
        runs = self._runs.values()
        table = [("", *self._runs)]
        for seat, name in enumerate(self.before.strategies):
            table.append(
                (f"seat {seat} ({name}) wins", *(str(replace(run.quote(seat), count=0)) for run in runs))
            )
        table.append(("turns", *(str(Quote(*run.mean_turns, unit="number")) for run in runs)))
        return "\n".join(lines), table

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The win rate of each seat, with the head start if there is one."""
        return (self.after or self.before).plot(ax)


def handicap(
    setup: SetupLike = None,
    strategies: Seating = DEFAULT_STRATEGY,
    *,
    games: int = GAMES_A_TRIAL,
    seed: int = 0,
    threads: int | None = None,
    progress: ProgressLike = None,
) -> Handicap:
    """Look for a head start that evens the seats, and offer it only if fresh games confirm the gain.

    From bare islands, the seat that wins least gets one more disk, until every seat is within a point of an
    even share or that seat can take no more. The most even trial is then set against `setup`, and counts
    if the interval of its largest gap lies wholly below that of the set-up's.

    Args:
        setup: A `Setup`, a set-up file or its tables. By default, the competitive game for two.
        strategies: Names, classes or instances, by seat. A short list is repeated round the table.
        games: For each trial, and for each side of the check.
        seed: The same seed gives the same result.
        threads: By default, one for each core. The result does not depend on it.
        progress: True for a bar, or a function of (trials done, the most there can be), which may raise
            `Cancelled`.

    Raises:
        InputError: The game is co-operative, or the set-up, a strategy or a number cannot be used.
        RunError: A strategy failed, or made an illegal choice.

    Example:
        >>> import lighthouse
        >>> lighthouse.handicap(games=10).before.games
        10
    """
    setup = load_setup(mode="competitive") if setup is None else load_setup(setup)
    if setup.cooperative:
        raise InputError("rules.mode: a handicap is for the competitive game; use `difficulty`")
    run = partial(simulate, strategies=strategies, games=games, threads=threads)
    most = setup.most_disks + 2
    with reporting(progress, "trials") as tell:
        table = setup.but(head_start=[0] * setup.players)
        trials: list[Simulation] = []
        while True:
            trials.append(last := run(table, seed=seed, progress=telling(tell, len(trials), most)))
            behind = last.wins.index(min(last.wins))
            if _gap(last)[0] <= EVEN or table.head_start_by_seat[behind] == setup.most_disks_a_seat:
                break
            table = table.with_disk_for(behind)
        best = min(trials, key=lambda trial: _gap(trial)[0])
        check = partial(run, seed=MAX_SEED - best.seed, progress=telling(tell, most - 1, most))
        before, after = check(setup), check(best.setup)
        tell(most, most)
    return Handicap(setup, before, after if _gap(after)[2] < _gap(before)[1] else None)


def _gap(run: Simulation) -> tuple[float, float, float]:
    """How far the furthest seat's share of the wins is from even, and the least and most that may be."""
    if not (won := sum(run.wins)):
        return 1.0, 0.0, 1.0
    even = 1 / len(run.wins)
    ends = [wilson(wins, won, 1 - 0.05 / len(run.wins)) for wins in run.wins]
    return (
        max(abs(wins / won - even) for wins in run.wins),
        max(max(low - even, even - high, 0.0) for low, high in ends),
        max(max(high - even, even - low) for low, high in ends),
    )
