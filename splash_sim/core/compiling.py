"""The one way hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on first use and cache on disk. The GIL is released, so plain threads use every core."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
