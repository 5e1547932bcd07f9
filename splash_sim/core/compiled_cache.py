"""Machine code kept on disk, under a name that changes with everything that was compiled into it.

Numba's own cache watches only a function's file, so it misses a change to a constant or a function that
comes from another. It also fails on import where it can write nowhere.
"""

import hashlib
import inspect
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from numbers import Number
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from splash_sim.core.cache_files import read_cached, write_cached
from splash_sim.core.caches import cache_folder, can_write_in

_PLAIN = (Number, str, bytes, type(None), np.generic, np.dtype, numba.types.Type)


class CompiledCache(NullCache):  # type: ignore[misc]
    """A file for each signature of one function. Nothing is read or hashed before its first call."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        stored = read_cached(self._file(signature, context.codegen()))
        if stored is None:
            return None
        try:
            payload = pickle.loads(stored)
        except (ImportError, AttributeError):  # it names a type that has moved since
            return None
        return CompileResult._rebuild(context, *payload)

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.lifted or result.library.has_dynamic_globals:
            return  # it holds addresses in this process
        file = self._file(signature, result.codegen)
        write_cached(file, dumps(result._reduce()))
        with suppress(OSError):  # another process may be removing them too
            for other in file.parent.glob(f"{self._name}-*.nbc"):
                if not other.name.startswith(self._edition):
                    other.unlink()

    def _file(self, signature: Any, codegen: Any) -> Path:
        call = _digest(signature, *_field_names(signature), codegen.magic_tuple(), numba.config.BOUNDSCHECK)
        return self._folder / f"{self._edition}-{call}.nbc"

    @cached_property
    def _name(self) -> str:
        function = self._dispatcher.py_func
        return f"{function.__module__}.{function.__name__}.{sys.implementation.cache_tag}"

    @cached_property
    def _edition(self) -> str:
        ingredients = _ingredients(self._dispatcher, (), set())
        return f"{self._name}-{_digest(numba.__version__, np.__version__, *ingredients)}"

    @cached_property
    def _folder(self) -> Path:
        beside = Path(inspect.getfile(self._dispatcher.py_func)).parent / "__pycache__"
        own = _digest(beside)  # so that two installations do not remove each other's files
        if numba.config.CACHE_DIR and can_write_in(chosen := Path(numba.config.CACHE_DIR, own)):
            return chosen
        return beside if can_write_in(beside) else cache_folder("compiled") / own


def _ingredients(value: Any, names: tuple[str, ...], seen: set[object]) -> Iterator[object]:
    """All that Numba freezes into code that uses `value`, and that mentions the attributes `names`."""
    parts: list[Any] = []
    if numba.extending.is_jitted(value):
        yield sorted(value.targetoptions.items())
        parts = [value.py_func]
    elif isinstance(value, FunctionType):
        yield value.__module__, value.__qualname__
        if value not in seen and not value.__module__.startswith(("numpy", "numba")):
            seen.add(value)
            names = tuple(_names(value.__code__))
            parts = [value.__code__, value.__defaults__, *(c.cell_contents for c in value.__closure__ or ())]
            parts += [value.__globals__.get(name) for name in names]
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_varnames
        parts = list(value.co_consts)
    elif isinstance(value, ModuleType):
        yield value.__name__
        if (value, names) not in seen and not value.__name__.startswith(("numpy", "numba")):
            seen.add((value, names))
            parts = [vars(value).get(name) for name in names]
    elif isinstance(value, tuple | frozenset):
        yield len(value), getattr(value, "_fields", None)
        parts = list(value) if isinstance(value, tuple) else sorted(value, key=repr)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, type):
        yield value, getattr(value, "_fields", None), getattr(value, "__members__", None)
        parts = list(getattr(value, "_field_defaults", {}).values())
    else:
        yield value if isinstance(value, _PLAIN) else getattr(value, "__name__", type(value))
    for part in parts:
        yield from _ingredients(part, names, seen)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def _field_names(types: Any) -> Iterator[object]:
    """The named tuples among argument types, whose own names leave out the order of their fields."""
    for member in getattr(types, "args", types):
        if isinstance(member, numba.types.BaseTuple):
            yield getattr(member, "instance_class", None), getattr(member, "fields", None)
            yield from _field_names(member)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
