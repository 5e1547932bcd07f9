"""Linear programmes, on HiGHS. It is loaded on first use, as columns never need it."""

from typing import Any, NamedTuple

import numpy as np

from splash_sim.core.errors import RunError
from splash_sim.geometry.arrays import Floats

# One thread, so that the answer is the same everywhere, and a forked worker inherits no pool.
_OPTIONS = {"output_flag": False, "threads": 1, "presolve": "off", "solver": "simplex"}
# Tried in turn, each from a cold start.
_SECOND_TRIES: tuple[dict[str, Any], ...] = ({}, {"presolve": "on"}, {"solver": "ipm"})


class UnsolvedProgramme(RunError):
    """The solver found neither an optimum nor that there is none."""


class Optimum(NamedTuple):
    x: Floats
    value: float
    prices: Floats  # of the equations


class LinearProgramme:
    """The equations `columns.T @ x = right`, solved for one cost after another, each from the last answer."""

    def __init__(self, columns: Floats, right: Floats) -> None:
        import highspy

        self._highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        self._statuses = highspy.HighsModelStatus
        self._set(_OPTIONS)
        count, (owners, rows) = len(columns), columns.nonzero()
        self._numbers, zeros = np.arange(count, dtype=np.int32), np.zeros(count)
        starts = np.searchsorted(owners, self._numbers).astype(np.int32)
        self._highs.addRows(len(right), right, right, 0, starts[:0], starts[:0], zeros[:0])
        self._highs.addCols(
            count, zeros, zeros, zeros, len(rows), starts, rows.astype(np.int32), columns[owners, rows]
        )

    def minimise(self, costs: Floats, lower: Floats, upper: Floats) -> Optimum | None:
        """The optimum within those bounds, or None if nothing meets the equations."""
        highs = self._highs
        highs.changeColsCost(len(costs), self._numbers, costs)
        highs.changeColsBounds(len(costs), self._numbers, lower, upper)
        for options in (None, *_SECOND_TRIES):
            if options is not None:
                highs.clearSolver()
                self._set(options)
            self._run()
            if (status := highs.getModelStatus()) == self._statuses.kInfeasible:
                return None
            if status == self._statuses.kOptimal:
                found = highs.getSolution()
                x = np.array(found.col_value)
                return Optimum(x, float(costs @ x), np.array(found.row_dual))
        raise UnsolvedProgramme(f"the statics could not be solved: {highs.modelStatusToString(status)}")

    def _run(self) -> None:
        """HiGHS keeps a pool for each calling thread, and refuses a run that asks for another size.

        So a caller's pool is ended first, and none is left behind. Their next run starts its own.
        """
        self._highs.resetGlobalScheduler(True)
        try:
            self._highs.run()
        finally:
            self._highs.resetGlobalScheduler(True)

    def _set(self, options: dict[str, Any]) -> None:
        for name, value in options.items():
            self._highs.setOptionValue(name, value)
