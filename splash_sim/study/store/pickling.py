"""Cells as bytes, with their pieces and their users' classes inside: for workers, and for replays."""

import io
import pickle
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import cloudpickle

from splash_sim.core.errors import InputError
from splash_sim.study.spec.cell import Cell
from splash_sim.study.spec.user_code import users_modules

# Where the values that make up a cell are defined, and the little else that they are built from.
_VALUE_MODULES = (
    "lighthouse.",
    "splash_sim.game.",
    "splash_sim.hands.",
    "splash_sim.pieces.",
    "splash_sim.study.spec.cell.",
    "splash_sim.study.spec.entrants.",
    "splash_sim.study.games.",
)
_NUMPY_PARTS = {
    "numpy.dtype",
    "numpy.ndarray",
    "numpy._core.multiarray._reconstruct",
    "numpy._core.multiarray.scalar",
    "numpy._core.numeric._frombuffer",
}


class HoldsCode(Exception):
    """Shipped cells that cannot be read without running code that came with them."""


def ship(cells: Sequence[Cell]) -> bytes:
    entrants = {id(entrant): entrant for cell in cells for entrant in cell.entrants}.values()
    names = {name for entrant in entrants for name in users_modules(entrant.strategy)}
    names -= cloudpickle.list_registry_pickle_by_value()
    loose = [sys.modules[name] for name in names if name in sys.modules]
    for module in loose:
        cloudpickle.register_pickle_by_value(module)
    try:
        shipped: bytes = cloudpickle.dumps(list(cells))
    except Exception as error:
        raise InputError(
            f"strategies: one holds something that cannot be copied ({error}); "
            "open files and the like inside its methods instead"
        ) from error
    finally:
        for module in loose:
            cloudpickle.unregister_pickle_by_value(module)
    return shipped


def unship(shipped: bytes, *, trust: bool) -> list[Cell]:
    """The cells again. Without `trust`, only this package's own values are built."""
    cells: list[Cell] = (pickle.Unpickler if trust else _OwnValues)(io.BytesIO(shipped)).load()
    return cells


class _OwnValues(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if f"{module}.{name}" in _NUMPY_PARTS:
            return super().find_class(module, name)
        if f"{module}.".startswith(_VALUE_MODULES):
            found = getattr(import_module(module), name, None)
            if isinstance(found, type) and found.__module__ == module:
                return found
        raise HoldsCode(f"{module}.{name}")
