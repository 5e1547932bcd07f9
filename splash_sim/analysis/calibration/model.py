"""How tall towers grow for each steadiness of hand, and the steadiness that given heights point to.

The statistic is the mean height. Unlike a likelihood taken from simulated counts, it is
not thrown by one height that the simulation never produced.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import cycle, islice
from statistics import NormalDist

import numpy as np

from splash_sim.core.errors import InputError
from splash_sim.core.progress import Progress
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.hands.hand import Hand
from splash_sim.odds.estimators import stack_heights, stack_odds
from splash_sim.pieces.piece_set import PieceSet

CONFIDENCE = 0.95
AIM_RANGE_MM = (0.05, 20.0)

_GRID = np.log(np.geomspace(*AIM_RANGE_MM, 61))
_Z = NormalDist().inv_cdf(0.5 + CONFIDENCE / 2)
SCORES = (0.0, -_Z, _Z)  # of an estimate, and of the two ends of its interval
_RELEASE_EVERY = 4  # the engine is asked about one hand in this many on the grid
REPLICAS = 1000


def scaled_hand(base: Hand, aim_sd_mm: float, name: str = "calibrated") -> Hand:
    """`base` with every error in proportion to a new `aim_sd_mm`, as far as a hand's limits allow."""
    if not base.aim_sd_mm:
        raise InputError(f"hand: {base.name!r} has no aim error to scale; start from another, such as adult")
    unscaled = base.model_copy(update={"scale": 1.0, "scale_interval": None})
    return unscaled.scaled(aim_sd_mm / base.aim_sd_mm, name)


@dataclass(frozen=True)
class Interval:
    """An estimate and its ends. For an `aim_sd_mm`, an end of AIM_RANGE_MM is no bound: more is allowed."""

    estimate: float
    low: float
    high: float

    def divided_by(self, other: "Interval") -> "Interval":
        """The two err independently, so the logarithms of their reaches add in quadrature."""
        estimate = self.estimate / other.estimate
        below = math.hypot(math.log(self.estimate / self.low), math.log(other.high / other.estimate))
        above = math.hypot(math.log(self.high / self.estimate), math.log(other.estimate / other.low))
        return Interval(estimate, estimate / math.exp(below), estimate * math.exp(above))


class HeightModel:
    """Heights by statics, on a grid of hands that share their random numbers. Towers stop at `limit`."""

    def __init__(
        self,
        stack: tuple[str, ...],
        pieces: PieceSet,
        base: Hand,
        limit: int,
        samples: int,
        seed: int,
        engine: str,
        on_samples: Progress,
    ) -> None:
        """`on_samples` hears the progress of each hand that is simulated."""
        self.limit, self.samples, self.seed, self._engine = limit, samples, seed, engine
        self._stack, self._pieces, self._base, self._on_samples = stack, pieces, base, on_samples
        self._simulated, self._factors = _remembered(stack, pieces, base, limit, samples, seed, engine)

    def chances(self, aim_sd_mm: float) -> Floats:
        """The chance of each height from 0 to the limit."""
        position = _position(aim_sd_mm)
        below = min(int(position), len(_GRID) - 2)
        return (below + 1 - position) * self._row(below) + (position - below) * self._row(below + 1)

    def fit(self, counts: Ints, *, own_spread: bool = False) -> Interval:
        """The hand whose towers match on average, and all the hands that a test at 5% would not reject.

        With `own_spread`, the test takes the heights' own variance where that exceeds the hand's.
        """
        counts = np.minimum(counts, self.limit)
        least_variance = float(counts.var(ddof=1)) if own_spread else 0.0
        mean = float(counts.mean())
        expected = partial(self._mean_height, len(counts), least_variance)
        return Interval(*(self.crossing(expected, mean, z) for z in SCORES))

    def release_factor(self, aim_sd_mm: float, engine_samples: int, progress: Progress) -> Interval:
        """How much shakier statics takes a hand to be, because its release also fells towers that balance."""
        index = _RELEASE_EVERY * round(_position(aim_sd_mm) / _RELEASE_EVERY)
        if not engine_samples:
            return Interval(1.0, 1.0, 1.0)
        if (index, engine_samples) not in self._factors:
            true_mm = math.exp(_GRID[index])
            odds = stack_odds(
                islice(cycle(self._stack), self.limit),
                hand=scaled_hand(self._base, true_mm),
                pieces=self._pieces,
                samples=self.samples,
                seed=self.seed,
                engine_samples=engine_samples,
                engine=self._engine,
                progress=progress,
            )
            mean = sum(1 - row["p_collapse"] for row in odds.rows)
            # Summing over heights is on the safe side.
            error = sum(row["ci_high"] - row["ci_low"] for row in odds.rows) / 2
            # Where nearly every tower reaches the limit, the mean says nothing about the hand.
            apparent_mm = [
                self.crossing(partial(self._mean_height, 1, 0.0), height, 0.0)
                if odds.p_collapse > 0.02
                else true_mm
                for height in (mean, mean + error, mean - error)
            ]
            self._factors[index, engine_samples] = Interval(*(max(mm / true_mm, 1.0) for mm in apparent_mm))
        return self._factors[index, engine_samples]

    def misfit_p(self, counts: Ints, aim_sd_mm: float) -> float:
        """How often the fitted hand's own heights lie as far from their distribution (Kolmogorov's distance).

        It is on the safe side, since the hand was fitted to these heights.
        """
        chances = self.chances(aim_sd_mm)
        replicas = np.random.default_rng(self.seed).multinomial(len(counts), chances, REPLICAS)
        seen = np.bincount(np.minimum(counts, self.limit), minlength=self.limit + 1)
        distances = np.abs(np.vstack([seen, replicas]).cumsum(axis=1) / len(counts) - chances.cumsum()).max(1)
        slack = 1 / math.sqrt(self.samples)  # the simulated distribution's own error
        return float((distances >= distances[0] - slack).mean())

    def crossing(self, expected: Callable[[Floats, float], float], seen: float, z: float) -> float:
        """The aim error at which a statistic that was `seen` is the quantile at the normal score `z`.

        `expected` gives that quantile from the chance of each height. It falls as the hand gets shakier.
        """

        def gap(index: int) -> float:
            return expected(self._row(index), z) - seen

        steady, shaky = 0, len(_GRID) - 1
        # Bisection, so that only a dozen of the grid's hands are ever simulated.
        while shaky - steady > 1:
            middle = (steady + shaky) // 2
            steady, shaky = (middle, shaky) if gap(middle) > -1e-12 * z else (steady, middle)
        if gap(steady) <= -1e-12 * z:
            return AIM_RANGE_MM[0]
        if gap(shaky) > -1e-12 * z:
            return AIM_RANGE_MM[1]
        share = gap(steady) / (gap(steady) - gap(shaky))
        return math.exp(_GRID[steady] + share * (_GRID[shaky] - _GRID[steady]))

    def _mean_height(self, towers: int, least_variance: float, chances: Floats, z: float) -> float:
        """A quantile of the mean of `towers` heights, with the simulation's own error added."""
        heights = np.arange(len(chances))
        mean = float(chances @ heights)
        variance, third = (float(chances @ (heights - mean) ** power) for power in (2, 3))
        if not z or variance < 1e-12:
            return float(mean)
        spread = math.sqrt(max(variance, least_variance) * (1 / towers + 1 / self.samples))
        return quantile(mean, spread, third / variance**1.5 / math.sqrt(towers), z)

    def _row(self, index: int) -> Floats:
        if index not in self._simulated:
            heights = stack_heights(
                self._stack,
                hand=scaled_hand(self._base, math.exp(_GRID[index])),
                pieces=self._pieces,
                samples=self.samples,
                seed=self.seed,
                limit=self.limit,
                progress=self._on_samples,
            )
            self._simulated[index] = np.bincount(heights, minlength=self.limit + 1) / self.samples
        return self._simulated[index]


def quantile(mean: float, spread: float, skew: float, z: float) -> float:
    """At the normal score `z`, by Cornish and Fisher. At 0 it is the mean."""
    return float(mean + spread * (z + np.clip(skew, -1.5, 1.5) * (z * z - 1) / 6) if z else mean)


def reached(chances: Floats) -> Floats:
    """From the chance of ending at each height, that of reaching it."""
    reaching: Floats = np.clip(chances[::-1].cumsum()[::-1], 0, 1)
    return reaching


def _position(aim_sd_mm: float) -> float:
    return float(np.interp(math.log(aim_sd_mm), _GRID, np.arange(len(_GRID))))


@lru_cache(maxsize=8)
def _remembered(*_model: object) -> tuple[dict[int, Floats], dict[tuple[int, int], Interval]]:
    """What has been simulated for a model so far, which later fits share."""
    return {}, {}
