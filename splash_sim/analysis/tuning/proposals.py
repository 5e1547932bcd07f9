"""Which design to try next, from Optuna's tree-structured Parzen estimator."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from splash_sim.analysis.tuning.definition import Design, Search, Span
from splash_sim.core.errors import InputError

_DECIMALS = 4
_GUIDED_TRIES = 8
_BLIND_TRIES = 300


@dataclass(frozen=True)
class Trial:
    """`point` has a number for each range: the value in a span, or the index in a list of choices.

    A design that cannot be played has no `score`, and says why in `refused`.
    """

    point: dict[str, float]
    score: float | None
    misses: dict[str, float]
    refused: str = ""
    failed: int = 0  # its games that could not be judged
    reruns: int = 0  # its simulations that were run again with a finer step


def design_at(search: Search, point: dict[str, float]) -> Design:
    return {
        path: allowed[int(point[path])] if isinstance(allowed, list) else point[path]
        for path, allowed in search.ranges.items()
    }


def load_optuna() -> ModuleType:
    try:
        import optuna
    except ImportError:
        raise InputError(
            'tuning needs the tune extra: in the project\'s folder, run pip install ".[tune]"'
        ) from None
    return optuna


def propose(search: Search, trials: Sequence[Trial], seed: int) -> dict[str, float] | None:
    """A point not tried before, or None if none can be found.

    It depends on the seed and the earlier trials alone, so a resumed search goes as an unbroken one does.
    """
    optuna = load_optuna()
    space = {path: _distribution(optuna, allowed) for path, allowed in search.ranges.items()}
    sampler_seed = int(np.random.SeedSequence([seed, len(trials)]).generate_state(1)[0])
    guided = optuna.samplers.TPESampler(seed=sampler_seed, n_startup_trials=3 + 2 * len(space))
    tried = [trial.point for trial in trials]
    with _quiet(optuna):
        study = optuna.create_study(sampler=guided)
        study.add_trials(
            optuna.trial.create_trial(
                params=trial.point, distributions=space, value=np.inf if trial.score is None else trial.score
            )
            for trial in trials
        )
        for attempt in range(_GUIDED_TRIES + _BLIND_TRIES):
            if attempt == _GUIDED_TRIES:
                study = optuna.create_study(sampler=optuna.samplers.RandomSampler(seed=sampler_seed))
            point = {
                path: _rounded(value, search.ranges[path]) for path, value in study.ask(space).params.items()
            }
            if point not in tried:
                return point
    return None


def _distribution(optuna: ModuleType, allowed: Span | list[Any]) -> Any:
    kinds = optuna.distributions
    if isinstance(allowed, list):
        return kinds.CategoricalDistribution(range(len(allowed)))
    if allowed.whole:
        return kinds.IntDistribution(allowed.low, allowed.high, step=allowed.step or 1)
    return kinds.FloatDistribution(allowed.low, allowed.high, step=allowed.step)


def _rounded(value: float, allowed: Span | list[Any]) -> float:
    """A length to 17 digits is of no use to someone with a saw."""
    if isinstance(allowed, list):
        return value
    return min(max(round(value, 12 if allowed.step else _DECIMALS), allowed.low), allowed.high)


@contextmanager
def _quiet(optuna: ModuleType) -> Iterator[None]:
    level = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(level)
