"""A hand's errors, composed. Games, odds, risks and the planner all take their numbers from here."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from splash_sim.geometry.arrays import Floats
from splash_sim.hands.deviation import COLUMNS, DROP_MM, Deviation, Values
from splash_sim.hands.errors import ERRORS
from splash_sim.hands.errors.base import HandError

# Drawn even for errors that are switched off, so that hands which are compared share their luck.
LEAST_DRAWS = 7
SCATTER_POINTS = 1024


class ErrorModel:
    """The errors that a hand's keys switch on, each with its own random numbers."""

    def __init__(self, keys: Mapping[str, Any]) -> None:
        self._steps: list[tuple[HandError, slice]] = []
        self._scale: float = keys.get("scale", 1.0)
        self.draws, first = LEAST_DRAWS, 0
        for kind in ERRORS:
            if changed := changed_keys(kind, keys):
                self._steps.append((kind.model_validate(changed), slice(first, first + kind.draws)))
                if kind.draws:
                    self.draws = max(self.draws, first + kind.draws)
            first += kind.draws
        self.errors = tuple(error for error, _ in self._steps)

    def deviation(self, normals: Sequence[Values], tower_height_mm: Values) -> Deviation:
        """What `draws` standard normal numbers, or arrays of them, come to."""
        deviation = Deviation()
        for error, own in self._steps:
            error.apply(deviation, normals[own], tower_height_mm)
        if self._scale == 1:
            return deviation
        return Deviation(*(self._scale * values for values in deviation.columns()))

    def deviations(self, normals: Floats, tower_heights_mm: Floats) -> Floats:
        """From (..., pieces, draws) standard normal numbers and a height a piece, (..., pieces, COLUMNS)."""
        deviation = self.deviation(list(np.moveaxis(normals, -1, 0)), tower_heights_mm)
        table = np.empty((*normals.shape[:-1], COLUMNS))
        for column, values in enumerate(deviation.columns()):
            table[..., column] = np.maximum(values, 0.0) if column == DROP_MM else values
        return table


def changed_keys(kind: type[HandError], keys: Mapping[str, Any]) -> dict[str, Any]:
    """Those of `keys` that belong to an error and are not at their defaults."""
    fields = kind.model_fields
    return {key: keys[key] for key in fields if key in keys and keys[key] != fields[key].default}


@lru_cache(maxsize=8)
def even_normals(draws: int) -> tuple[Floats, ...]:
    from scipy.special import ndtri
    from scipy.stats.qmc import Sobol

    shares = Sobol(draws, scramble=False).random(SCATTER_POINTS) + 0.5 / SCATTER_POINTS
    normals = np.ascontiguousarray(ndtri(shares).T)
    normals.flags.writeable = False
    return tuple(normals)
