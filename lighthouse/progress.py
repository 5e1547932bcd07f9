"""The forms that `progress=` may take in the long calls."""

from contextlib import AbstractContextManager, nullcontext

from splash_sim.core.errors import InputError
from splash_sim.core.progress import Progress

ProgressLike = Progress | bool | None


def reporting(progress: ProgressLike, unit: str) -> AbstractContextManager[Progress]:
    """`progress` as a function of (done, total)."""
    if progress is None or progress is False:
        return nullcontext(lambda done, total: None)
    if progress is True:
        from splash_sim.core.progress_bar import progress_bar

        return progress_bar(True, unit)
    if not callable(progress):
        raise InputError(
            f"progress: should be True, False or a function of (done, total) (got {progress!r:.60})"
        )
    return nullcontext(progress)


def telling(tell: Progress, done: int, total: int) -> Progress:
    """For one part of a long call: it repeats how many parts are done, so that the caller can cancel."""
    return lambda _done, _total: tell(done, total)
