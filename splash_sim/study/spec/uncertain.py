"""The `[uncertain]` table of a study: a distribution for what is not known, and even draws from them all."""

import math
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from numbers import Real
from typing import Any

import numpy as np

from splash_sim.core.checks import whole_number
from splash_sim.core.errors import InputError, located, match_name, plain_name
from splash_sim.study.spec.distributions import (
    Choices,
    Distribution,
    LogNormal,
    Normal,
    Triangular,
    Uniform,
    Whole,
)

CALIBRATED = "calibrated"
DEFAULT_DRAWS = 32
MAX_PATHS = 50

_BITS = 30
_BY_PARAMETERS: dict[str, type[Distribution]] = {
    "normal": Normal,
    "lognormal": LogNormal,
    "triangular": Triangular,
}
_KINDS = ("uniform", "whole", "choices", *_BY_PARAMETERS)


def checked_uncertain(table: Any, most_draws: int) -> dict[str, Any]:
    """`draws`, then each dotted path with what was given for it."""
    if not isinstance(table, Mapping):
        raise InputError(f"should be a table of dotted paths, each with [low, high] (got {table!r:.60})")
    draws = DEFAULT_DRAWS
    paths: dict[str, Any] = {}
    for path, given in _by_path(table):
        if plain_name(path) == "draws":
            draws = whole_number("draws", given, 2, most_draws)
        elif plain_name(path) in map(plain_name, paths):
            raise InputError(f"{path!r} is given twice")
        else:
            with located(path):
                found = distribution(given)
            paths[path] = CALIBRATED if found is None else found.ends if isinstance(found, Uniform) else given
    if not 1 <= len(paths) <= MAX_PATHS:
        raise InputError(f'should give 1 to {MAX_PATHS} ranges, such as "pieces.friction" = [0.25, 0.5]')
    return {"draws": draws, **paths}


def _kind(key: Any) -> str:
    return plain_name(str(key)).replace("_", "")


def _resembles(key: Any, kinds: Sequence[str]) -> bool:
    """A misspelt distribution is refused as one, and not as a path."""
    return bool(get_close_matches(_kind(key), kinds, cutoff=0.85))


def _by_path(table: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads a dotted key without quotes as nested tables. These end at one that names a distribution."""
    for key, value in table.items():
        path = f"{prefix}{key}"
        # Straight after `pieces`, "normal" is the name of a piece.
        kinds = ("choices",) if plain_name(path) == "pieces" else _KINDS
        if isinstance(value, Mapping) and value and not any(_resembles(name, kinds) for name in value):
            yield from _by_path(value, f"{path}.")
        else:
            yield path, value


def distribution(given: Any) -> Distribution | None:
    """What a path was given. None stands for its calibration, which only the game can look up."""
    if isinstance(given, str) and plain_name(given) == CALIBRATED:
        return None
    if not isinstance(given, Mapping) or not given:
        also = f'; or "{CALIBRATED}"; or a table with one of {", ".join(_KINDS)}'
        return Uniform(**_ends(given, also))
    if len(given) > 1:
        raise InputError(f"should have just one of {', '.join(_KINDS)} (got {', '.join(map(str, given))})")
    ((key, value),) = given.items()
    if (kind := match_name("distribution", _kind(key), _KINDS)) == "uniform":
        return Uniform(**_ends(value))
    if kind == "whole":
        return Whole.parse(_ends(value), kind)
    if kind == "choices":
        if not _is_list(value):
            raise InputError(f"choices: should be a list (got {value!r:.60})")
        return Choices.parse({kind: value.tolist() if isinstance(value, np.ndarray) else list(value)}, kind)
    if not isinstance(value, Mapping):
        needed = [name for name, field in _BY_PARAMETERS[kind].model_fields.items() if field.is_required()]
        raise InputError(f"{kind}: should be a table with {', '.join(needed)} (got {value!r:.60})")
    return _BY_PARAMETERS[kind].parse(value, kind)


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | range | np.ndarray)


def _ends(given: Any, also: str = "") -> dict[str, Any]:
    ends = list(given) if _is_list(given) else []
    numbers = [float(end) for end in ends if isinstance(end, Real) and not isinstance(end, bool)]
    if len(ends) != 2 or len(numbers) != 2 or not 0 < numbers[1] - numbers[0] < math.inf:
        raise InputError(f"should be [low, high] with low below high{also} (got {given!r:.60})")
    return {"low": numbers[0], "high": numbers[1]}


def drawn(distributions: Mapping[str, Distribution], draws: int, seed: int) -> list[dict[str, Any]]:
    """The first points of Sobol's sequence. More draws leave the earlier ones as they are.

    The seed gives a digital shift, which keeps the sequence's evenness, and unlike SciPy's scrambling does
    not depend on SciPy's version.
    """
    from scipy.stats.qmc import Sobol

    points = Sobol(len(distributions), scramble=False).random_base2(math.ceil(math.log2(draws)))[:draws]
    shift = np.random.SeedSequence(seed, spawn_key=(1,)).generate_state(len(distributions)) >> (32 - _BITS)
    shares = (((points * 2**_BITS).astype(np.int64) ^ shift) + 0.5) / 2**_BITS
    columns = [one.at(own) for one, own in zip(distributions.values(), shares.T.tolist(), strict=True)]
    return [dict(zip(distributions, values, strict=True)) for values in zip(*columns, strict=True)]
