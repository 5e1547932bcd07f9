"""The one way hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from splash_sim.core.compiled_cache import CompiledCache

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on first use and cache on disk. The GIL is released, so plain threads use every core."""
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    dispatcher._cache = CompiledCache(dispatcher)
    return cast(Function, dispatcher)
