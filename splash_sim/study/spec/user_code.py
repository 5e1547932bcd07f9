"""Which code behind a strategy is the user's own, and whether it has changed."""

import hashlib
import inspect
import sys
import sysconfig
from collections import deque
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_OURS = ("splash_sim", "lighthouse")
_INSTALLED = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


def is_users_module(name: str | None) -> bool:
    """Whether code lives in a notebook or a loose file, where another machine cannot import it."""
    if (name or "").partition(".")[0] in _OURS:
        return False
    module = sys.modules.get(name or "")
    if module is None or name == "__main__":
        return True
    file = getattr(module, "__file__", None) or ""
    return file.endswith(".py") and not file.startswith(_INSTALLED) and "-packages" not in file


def users_modules(strategy: object) -> list[str]:
    """The names of the users' modules whose code `strategy` reaches."""
    modules: dict[str, None] = {}
    deque(_parts(strategy, {}, modules), maxlen=0)
    return list(modules)


def fingerprint(strategy: object) -> str:
    """A hash of an object's state and of the user's code behind it, the same in every session."""
    return hashlib.sha256("\0".join(_parts(strategy, {}, {})).encode(errors="replace")).hexdigest()[:16]


def _parts(value: Any, seen: dict[int, Any], modules: dict[str, None]) -> Iterator[str]:
    """Text for everything that `value` is made of, noting the users' modules that it reaches."""
    if value is None or isinstance(value, str | bytes | int | float | complex | np.generic | PurePath):
        yield repr(value)
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, set | frozenset):
        yield from sorted("\0".join(_parts(item, dict(seen), modules)) for item in value)
    elif isinstance(value, tuple):
        for item in value:
            yield from _parts(item, seen, modules)
    elif id(value) not in seen:
        seen[id(value)] = value  # held, so that its id is not used again
        if isinstance(value, type | FunctionType | ModuleType):
            module = value.__name__ if isinstance(value, ModuleType) else value.__module__
            yield value.__name__
            if not is_users_module(module):
                return
            modules[module] = None
        yield from _parts(_contents(value), seen, modules)


def _contents(value: Any) -> tuple[Any, ...]:
    if isinstance(value, Mapping):
        return tuple(value.items())
    if isinstance(value, list | np.ndarray):
        return tuple(value)
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, value.co_consts
    if isinstance(value, FunctionType):
        used = [value.__globals__[name] for name in _names(value.__code__) if name in value.__globals__]
        cells = tuple(cell.cell_contents for cell in value.__closure__ or () if cell != CellType())
        return value.__code__, value.__defaults__, value.__kwdefaults__, cells, *used
    if isinstance(value, property):
        return (value.fget,)
    if isinstance(value, type | ModuleType):
        members = sorted(vars(value).items())
        own = (item for item in members if inspect.isfunction(item[1]) or not _is_bookkeeping(item[0]))
        return *getattr(value, "__bases__", ()), *own
    if (wrapped := getattr(value, "__wrapped__", None)) is not None:  # static, cached or compiled functions
        return (wrapped,)
    try:
        return type(value), *value.__reduce_ex__(4)[1:3]
    except Exception:
        return (type(value),)


def _is_bookkeeping(name: str) -> bool:
    return name.startswith(("__", "_abc_"))


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
