"""Reading a pickle without running it: each class and function that it names becomes an inert stand-in."""

import pickle
from types import SimpleNamespace
from typing import Any

_NUMPY_PARTS = {
    "numpy.dtype",
    "numpy.ndarray",
    "numpy._core.multiarray._reconstruct",
    "numpy._core.multiarray.scalar",
    "numpy._core.numeric._frombuffer",
}


class StandIn(type):
    """Keeps the state that it is given. Each is a class, since a pickle may use any result as one."""

    path: str  # of the class or function that made it
    state: Any

    def __call__(cls, *_: Any, **__: Any) -> "StandIn":
        return stand_in(cls.path)

    def __setstate__(cls, state: Any) -> None:
        cls.state = state

    def _ignore(cls, *_: Any) -> None:
        """Only users' code holds containers of its own, and that is not read this way."""

    append = extend = add = __setitem__ = _ignore


def stand_in(path: str) -> StandIn:
    return StandIn("StandIn", (), {"path": path, "state": None, "__new__": lambda cls, *_, **__: cls()})


class InertUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        path = f"{module}.{name}"
        return super().find_class(module, name) if path in _NUMPY_PARTS else stand_in(path)


def attributes(value: Any) -> Any:
    """`value`, with each stand-in in it replaced by a namespace of its attributes."""
    if isinstance(value, StandIn):
        return SimpleNamespace(**attributes(value.state or {}))
    if isinstance(value, dict):
        return {key: attributes(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(attributes, value))
    return value
