"""What every error of a hand provides."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Self

from splash_sim.core.settings import Settings
from splash_sim.hands.deviation import Deviation, Values


class HandError(Settings):
    """One way in which a hand errs. Its fields are keys of a hand, and at their defaults it does nothing.

    Write a new one in this folder, and put it last in `ERRORS`. `apply` gets floats for one placement and
    arrays for many, so use arithmetic on them and not `if`. Calibration scales every float field, unless the
    class overrides `scaled`.

    Example:
        >>> from splash_sim.hands.errors.base import HandError
        >>> class Slip(HandError):
        ...     draws = 1
        ...     slip_mm: float = 0.0
        ...
        ...     def apply(self, deviation, normals, tower_height_mm):
        ...         deviation.x_mm += self.slip_mm * (normals[0] > 0.967)  # one time in six
    """

    draws: ClassVar[int] = 0  # how many standard normal numbers it takes for a placement

    @abstractmethod
    def apply(self, deviation: Deviation, normals: Sequence[Values], tower_height_mm: Values) -> None:
        """Change `deviation`, which holds the errors that are listed before this one."""

    def scaled(self, factor: float) -> Self:
        """The error `factor` times as large, to four figures and within its limits."""
        sizes = {}
        for key, field in type(self).model_fields.items():
            if isinstance(size := getattr(self, key), float):
                least = max((getattr(rule, "ge", -math.inf) for rule in field.metadata), default=-math.inf)
                most = min((getattr(rule, "le", math.inf) for rule in field.metadata), default=math.inf)
                sizes[key] = float(min(max(float(f"{size * factor:.4g}"), least), most))
        return self.model_copy(update=sizes)
