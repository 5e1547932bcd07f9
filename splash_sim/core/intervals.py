"""Confidence intervals that need no SciPy."""

import math
from statistics import NormalDist


def wilson(successes: float, trials: float, confidence: float = 0.95) -> tuple[float, float]:
    """Wilson's score interval for a proportion. The counts may be effective, and so fractional."""
    if trials <= 0:
        return 0.0, 1.0
    z = NormalDist().inv_cdf(0.5 + confidence / 2)
    centre = (successes + z * z / 2) / (trials + z * z)
    half = z * math.sqrt(max(successes * (trials - successes), 0) / trials + z * z / 4) / (trials + z * z)
    return (centre - half if successes > 0 else 0.0), (centre + half if successes < trials else 1.0)


def scaled_wilson(rate: float, ceiling: float, games: int, confidence: float = 0.95) -> tuple[float, float]:
    """For a mean of games that each give from 0 to `ceiling`.

    It takes each to give all or nothing, which is the widest case.
    """
    low, high = wilson(min(rate / ceiling, 1) * games, games, confidence)
    return min(low * ceiling, rate), max(min(high * ceiling, 1.0), rate)
