"""The forms that `progress=` may take in the long calls."""

import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from splash_sim.core.errors import InputError
from splash_sim.core.progress import Progress

ProgressLike = Progress | Callable[[Any], object] | bool | None


def reporting(progress: ProgressLike, unit: str, *, shares: bool = False) -> AbstractContextManager[Progress]:
    """`progress` as a function of (done, total).

    A callback that can take one argument is told each step instead: a count, or with `shares` a share of all.
    """
    if progress is None or progress is False:
        return nullcontext(lambda done, total: None)
    if progress is True:
        from splash_sim.core.progress_bar import progress_bar

        return progress_bar(True, unit)
    if not callable(progress):
        raise InputError(f"progress: should be True, False or a function (got {progress!r:.60})")
    callback: Callable[..., object] = progress
    return nullcontext(_in_steps(callback, shares) if _takes_one_argument(callback) else callback)


def _takes_one_argument(callback: Callable[..., object]) -> bool:
    try:
        signature = inspect.signature(callback)
    except ValueError:  # a built-in that does not say
        return True
    try:
        signature.bind(0)
    except TypeError:
        return False
    return True


def _in_steps(callback: Callable[[float], object], shares: bool) -> Progress:
    told = 0

    def tell(done: int, total: int) -> None:
        nonlocal told
        if done > told:
            callback((done - told) / total if shares else done - told)
            told = done

    return tell
