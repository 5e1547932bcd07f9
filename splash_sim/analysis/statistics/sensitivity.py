"""The effect of each uncertain number on a measure: a regression across the draws.

All numbers are fitted at once, since a few draws do not vary them quite independently. Each gets a straight
line. The strongest also gets a bend, which Sobol's first points would otherwise pass off as another number's
effect. With enough draws every number gets a bend, and the strongest an S shape too.

An effect's error has two parts. The luck of the games is known from the games themselves. What else scatters
the draws about the fit is known only from the draws left over, and so widens the interval by Student's rule.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, special

from splash_sim.analysis.statistics.estimates import ALPHA, MIN_GAMES, Floats, Measure
from splash_sim.study.spec.cell import value_text

# An effect is that of going from this quantile of the drawn values to the like one at the other end.
END_QUANTILE = 0.1
# The draws that must be left over from the fit: for any estimate, and for a bend in every number.
LEAST_SPARE = 2
SPARE_FOR_BENDS = 8
_FREEDOM_PER_SPARE = 4


class Term(NamedTuple):
    """A column of the regression, scaled so that its coefficient is the effect of the change."""

    number: str
    start: Any  # None for a bend, which compares the middle with the mean of the two ends
    end: Any
    column: Floats

    @property
    def change(self) -> str:
        start, end = (f"{v:.3g}" if isinstance(v, float) else value_text(v) for v in (self.start, self.end))
        if start == end:
            start, end = value_text(self.start), value_text(self.end)
        return f"from its ends to {end}" if self.start is None else f"from {start} to {end}"


@dataclass(frozen=True)
class Effect:
    term: Term
    estimate: float = math.nan  # NaN if the draws are too few to tell the numbers apart
    error: float = math.inf
    freedom: float = 1
    explained: float = math.nan  # the share of the variance between draws that its number alone accounts for

    def interval(self, alpha: float = ALPHA) -> tuple[float, float]:
        if math.isnan(self.estimate):
            return -math.inf, math.inf
        reach = float(special.stdtrit(self.freedom, 1 - alpha / 2)) * self.error
        return self.estimate - reach, self.estimate + reach

    @property
    def p_value(self) -> float:
        if self.error == 0:
            return float(self.estimate == 0)
        return float(2 * special.stdtr(self.freedom, -abs(self.estimate) / self.error))


def is_numeric(values: "pd.Series[Any]") -> bool:
    return values.dtype.kind in "iuf"


def _terms(drawn: pd.DataFrame) -> tuple[list[Term], list[Term]]:
    """The straight lines and the choices, and then the bends."""
    lines, bends = [], []
    for number, values in ((str(name), values) for name, values in drawn.items()):
        if not is_numeric(values):
            first, *others = sorted(set(values.tolist()), key=value_text)
            lines += [Term(number, first, other, (values == other).to_numpy(dtype=float)) for other in others]
        elif values.nunique() > 1:
            method: Any = "linear" if values.dtype.kind == "f" else "nearest"
            start, end = np.quantile(values, [END_QUANTILE, 1 - END_QUANTILE], method=method).tolist()
            if start == end:
                start, end = values.min().item(), values.max().item()
            along = (values.to_numpy(dtype=float) - (start + end) / 2) / (end - start)
            lines.append(Term(number, start, end, along))
            if values.nunique() > 2:
                bends.append(Term(number, None, (start + end) / 2, -4 * along**2))
    return lines, bends


def draws_needed(drawn: pd.DataFrame) -> int:
    """A power of two that is enough for an estimate, and more than there are."""
    least = len(_terms(drawn)[0]) + 2 + LEAST_SPARE
    return int(2 ** math.ceil(math.log2(max(least, len(drawn) + 1))))


def luck(measures: list[Measure]) -> Floats:
    """The covariance of the draws' estimates. It is diagonal unless they replay the same deals.

    A draw of one game shows none of its own luck, which is then left to the scatter about the fit.
    """
    known = [measure.deals > 1 for measure in measures]
    rows = np.concatenate([np.full(measure.deals, at) for at, measure in enumerate(measures)])
    deals = np.unique(np.concatenate([measure.by_deal[0] for measure in measures]), return_inverse=True)[1]
    parts = [one.by_deal[1] * math.sqrt(one.deals / max(one.deals - 1, 1)) for one in measures]
    influence = sparse.csr_array((np.concatenate(parts), (rows, deals)))
    covariance: Floats = (influence @ influence.T).toarray()
    # The room for one unseen event is for all the draws together.
    own = [max(one.variance + one.resolution**2 / len(measures), one.least_error**2) for one in measures]
    np.fill_diagonal(covariance, np.where(known, own, 0))
    return covariance


def _design(terms: list[Term], draws: int) -> Floats:
    return np.column_stack([*(term.column for term in terms), np.ones(draws)])


def _can_fit(terms: list[Term], draws: int, spare: int) -> bool:
    size = len(terms) + 1
    return draws - size >= spare and np.linalg.matrix_rank(_design(terms, draws), rtol=1e-4) == size


def _misfit(terms: list[Term], estimates: Floats) -> float:
    design = _design(terms, len(estimates))
    return float(np.square(estimates - design @ np.linalg.lstsq(design, estimates)[0]).sum())


def _model(lines: list[Term], bends: list[Term], estimates: Floats) -> tuple[list[Term], list[Term]]:
    """The terms whose effects are told, and all that are fitted, which start with those."""
    if not bends:
        return lines, lines
    leader = min(lines, key=lambda line: _misfit([line], estimates))
    own = [bend for bend in bends if bend.number == leader.number]
    # An S shape, which is zero at both ends and so leaves the line's meaning as it is.
    twist = leader._replace(column=leader.column * (4 * leader.column**2 - 1))
    for told, more in ((lines + bends, [twist]), (lines + bends, []), (lines, [*own, twist])):
        if _can_fit(told + more, len(estimates), SPARE_FOR_BENDS):
            return told, told + more
    return lines, lines + own


def effects(drawn: pd.DataFrame, by_draw: Mapping[int, Measure]) -> list[Effect]:
    """`drawn` has a row a draw and a column a number. `by_draw` has the draws that show the measure."""
    measures, draws = list(by_draw.values()), len(by_draw)
    estimates = np.array([measure.estimate for measure in measures])
    lines, bends = _terms(drawn.loc[list(by_draw)])
    told, terms = _model(lines, bends, estimates)
    if sum(measure.games for measure in measures) < MIN_GAMES or not _can_fit(terms, draws, LEAST_SPARE):
        return [Effect(term) for term in lines]
    design, covariance = _design(terms, draws), luck(measures)
    weights, spare = np.linalg.pinv(design), draws - design.shape[1]
    misfit, total = _misfit(terms, estimates), float(np.square(estimates - estimates.mean()).sum())
    by_luck = np.trace(covariance) - np.trace(weights @ covariance @ design)
    scatter = max(misfit - by_luck, 0) / spare
    found = []
    for term, own in zip(told, weights, strict=False):
        known, unknown = float(own @ covariance @ own), scatter * float(own @ own)
        freedom = _freedom(known, unknown, sum(measure.deals - 1 for measure in measures), spare)
        without = _misfit([other for other in terms if other.number != term.number], estimates)
        explained = max(without - misfit, 0) / total if total else 0.0
        estimate = float(own @ (estimates - estimates[0]))
        found.append(Effect(term, estimate, math.sqrt(known + unknown), freedom, explained))
    return found


def _freedom(known: float, unknown: float, games: int, spare: int) -> float:
    """Satterthwaite's degrees of freedom for a sum of two variances.

    A few spare draws can hide their scatter by chance, so they never count as many.
    """
    parts = known**2 / max(games, 1) + unknown**2 / spare
    return min((known + unknown) ** 2 / parts, _FREEDOM_PER_SPARE * spare) if parts else spare


def differs_between_draws(measures: list[Measure]) -> bool:
    """Whether the draws' estimates are further apart than the luck of their games would put them."""
    covariance = luck(measures)
    if not covariance.diagonal().all():
        return False
    centred = covariance - covariance.mean(axis=0) - covariance.mean(axis=1)[:, None] + covariance.mean()
    expected, estimates = np.trace(centred), np.array([measure.estimate for measure in measures])
    ratio = np.square(estimates - estimates.mean()).sum() / expected
    games = sum(measure.deals - 1 for measure in measures)
    return bool(special.fdtrc(expected**2 / np.square(centred).sum(), games, ratio) < ALPHA)
