"""How many games may go without a verdict before a run stops."""

from collections.abc import Sequence
from pathlib import Path

from splash_sim.core.errors import RunError
from splash_sim.study.run.plan import CellPlan
from splash_sim.study.store.layout import FAILED_FOLDER

_ALWAYS_ALLOWED = 3  # in a small study, one game of bad luck would already pass 1%


class TooManyFailures(RunError):
    """The physics gave no verdict in more games than a study may leave out. `example` tells of one."""

    def __init__(self, message: str, example: str) -> None:
        super().__init__(message, example)
        self.example = example

    def __str__(self) -> str:
        return str(self.args[0])


def allowed_failures(games: int) -> int:
    """One in a hundred, or a few if that is more, but never over half."""
    return min(max(games // 100, _ALWAYS_ALLOWED), games // 2)


def check_failures(plans: Sequence[CellPlan], games: int, allowed: int | None, folder: Path | None) -> None:
    """The limit is a share of all the games, played or not, so the order of play does not matter."""
    allowed = allowed_failures(games) if allowed is None else allowed
    if sum(len(plan.failures) for plan in plans) <= allowed:
        return
    first = min((row for plan in plans for row in plan.failures), key=lambda row: (row["cell"], row["game"]))
    kept = (
        f" Finished chunks are kept, and {folder / FAILED_FOLDER} has a tower file for each."
        if folder
        else ""
    )
    example = f"one is game {first['game']} of cell {first['cell']} (seed {first['seed']}): {first['cause']}"
    raise TooManyFailures(
        f"over 1% of the games could not be judged: more than {allowed:,} of {games:,}; {example}.{kept}",
        example,
    )
