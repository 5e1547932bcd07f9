"""The difference between two chances that met the same luck."""

import math

import numpy as np

from splash_sim.core.errors import InputError
from splash_sim.odds.errors import Errors, Spread, replicate_variance
from splash_sim.odds.results import Odds, OddsDifference

_UNSHARED_RUNS = 2  # a few runs that agree do not show that all would


def odds_difference(first: Odds, second: Odds) -> OddsDifference:
    """By how much `second` is likelier to collapse than `first`, with a paired 95% interval.

    Calls with one seed give each sample the same random numbers, whatever the hand, pieces, aim and rules.
    The luck that they share cancels, so the interval is narrower than the two would suggest.

    Args:
        first: What `stack_odds` or `placement_odds` gave.
        second: The same, with the same seed.

    Raises:
        InputError: The seeds differ, or one of them is blank or no such result.

    Example:
        >>> from splash_sim import odds_difference, stack_odds
        >>> adult, child = (stack_odds("small_cube,plate", hand=hand, samples=2000, engine_samples=0)
        ...                 for hand in ("adult", "child"))
        >>> odds_difference(adult, child).ci_low > 0
        True
    """
    one, other = _errors_of(first, "first"), _errors_of(second, "second")
    if one.seed != other.seed:
        raise InputError(
            f"second: has the seed {other.seed}, and first has {one.seed}; a pair needs one seed"
        )
    screening = _between(
        one.screening, other.screening, replicate_variance(other.replicates - one.replicates)
    )
    reaches = [screening.reaches(), _reaches_of_runs(one, other), *_reaches_of_hands(one, other)]
    below, above = (math.hypot(*side) for side in zip(*reaches, strict=True))
    difference = second.p_collapse - first.p_collapse
    return OddsDifference(
        difference, max(difference - below, -1.0), min(difference + above, 1.0), first, second
    )


def _errors_of(odds: Odds, name: str) -> Errors:
    if not isinstance(odds, Odds):
        raise InputError(f"{name}: should be what stack_odds or placement_odds gave (got {odds!r:.60})")
    if odds.errors is None:
        raise InputError(f"{name}: has no estimate to pair; give it some engine_samples")
    return odds.errors


def _between(one: Spread, other: Spread, variance: float) -> Spread:
    """The spread of `other` less `one`, given its variance."""
    unshared = min(variance / max(one.variance + other.variance, 1e-300), 1.0)
    steps = max(other.step_down, one.step_up), max(other.step_up, one.step_down)
    return Spread(variance, unshared * (other.third - one.third), *steps)


def _reaches_of_runs(one: Errors, other: Errors) -> tuple[float, float]:
    """Both draw lots for the engine with the same tickets, so they judge many of the same samples."""
    bounds = other.bounds[0] + one.bounds[1], other.bounds[1] + one.bounds[0]
    if any(not side.surprises and any(side.bounds) for side in (one, other)):
        return bounds
    shared = [
        one.surprises[number] * other.surprises[number]
        for number in one.surprises
        if number in other.surprises
    ]
    sizes = math.prod(math.hypot(*side.surprises.values()) for side in (one, other))
    correlation = sum(shared) / sizes * len(shared) / (len(shared) + _UNSHARED_RUNS) if sizes else 0.0
    variance = (
        one.runs.variance
        + other.runs.variance
        - 2 * correlation * math.sqrt(one.runs.variance * other.runs.variance)
    )
    below, above = np.minimum(_between(one.runs, other.runs, variance).reaches(), bounds).tolist()
    return below, above


def _reaches_of_hands(one: Errors, other: Errors) -> list[tuple[float, float]]:
    """A hand that both use is at the same end of its interval in both."""
    apart = [[-move for move in one.moves], list(other.moves)]
    if one.hand == other.hand and one.moves and other.moves:
        apart = [[sum(pair) for pair in zip(*apart, strict=True)]]
    return [(-min(0.0, *moves), max(0.0, *moves)) for moves in apart if moves]
