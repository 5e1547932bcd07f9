"""Linear programmes, on SciPy's HiGHS. SciPy is loaded on first use, as columns never need it."""

from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from splash_sim.core.errors import RunError
from splash_sim.geometry.arrays import Floats

_SOLVED, _INFEASIBLE = 0, 2


class Optimum(NamedTuple):
    x: Floats
    value: float
    limit_prices: Floats
    equation_prices: Floats


def minimise(
    costs: ArrayLike,
    *,
    at_most: tuple[Any, Any] = (None, None),
    equal: tuple[Any, Any] = (None, None),
    bounds: Any = (None, None),
) -> Optimum | None:
    """The optimum under (matrix, vector) constraints, or None if nothing meets them."""
    from scipy.optimize import linprog

    for method, presolve in product(("highs-ds", "highs-ipm"), (False, True)):
        options: Any = {"presolve": presolve}
        result: Any = linprog(
            np.asarray(costs, float), *at_most, *equal, bounds, method=method, options=options
        )  # type: ignore[call-overload]
        if result.status == _INFEASIBLE:
            return None
        if result.status == _SOLVED:
            return Optimum(result.x, result.fun, result.ineqlin.marginals, result.eqlin.marginals)
    raise RunError(f"the statics could not be solved: {result.message}")
