"""Whether each finding holds in every draw of the uncertain numbers, and which of them moves it most."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from splash_sim.analysis.statistics import wording
from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.estimates import (
    ALPHA,
    MIN_GAMES,
    Floats,
    Measure,
    holm,
    table,
    weighted_sum,
)
from splash_sim.analysis.statistics.findings.finding import Claim
from splash_sim.core.intervals import wilson

# Two harmonics catch a trend, a step or a hump. More would fit the noise of a few dozen draws.
HARMONICS = 2
MIN_DRAWS = 8
_COLUMNS = [
    "finding",
    "margin",
    "draws",
    "held",
    "contradicted",
    "driver",
    "explained",
    "at_low",
    "at_middle",
    "at_high",
    "driver_p",
]


def sensitivity(assumption: Floats, effects: Floats) -> tuple[float, float]:
    """The share of the variance in the ranks of `effects` that `assumption` explains, and its p-value.

    It is RBD-FAST's first-order index, which needs no special design. Ranks tame a wild draw.
    """
    # SALib takes a second to import.
    from SALib.analyze.rbd_fast import compute_first_order, permute_outputs, unskew_S1

    if np.ptp(effects) == 0 or np.ptp(assumption) == 0:
        return 0.0, 1.0
    raw = compute_first_order(permute_outputs(assumption, stats.rankdata(effects)), HARMONICS)
    # Pure noise spreads its variance evenly over all frequencies, so the share in the first few is Beta.
    p_value = stats.beta.sf(raw, HARMONICS, (len(effects) - 1) / 2 - HARMONICS)
    return float(np.clip(unskew_S1(raw, HARMONICS, len(effects)), 0, 1)), float(p_value)


def _tally(claim: Claim, effects: list[Measure]) -> dict[str, Any]:
    held = sum(claim.low < effect.estimate < claim.high for effect in effects)
    ends = [effect.interval(ALPHA / len(effects)) for effect in effects]
    low, high = wilson(held, len(effects))
    return {
        "cell": claim.cell,
        "margin": claim.margin,
        "draws": len(effects),
        "held": held,
        "contradicted": sum(top < claim.low or bottom > claim.high for bottom, top in ends),
        "games": min(effect.games for effect in effects),
        "estimate": held / len(effects),
        "ci_low": low,
        "ci_high": high,
    }


def _beyond_shared_luck(assumption: Floats, effects: list[Measure]) -> float:
    """The p-value of a trend or a bend in `effects` along `assumption`, with the game as the unit.

    Draws replay the same games, so near draws share their luck, which alone can look like a dependence.
    """
    trend = stats.rankdata(assumption) - (len(assumption) + 1) / 2
    shapes = (trend, trend**2 - np.mean(trend**2))
    p_values = [weighted_sum(effects, shape).p_value() for shape in shapes]
    return float(np.nan_to_num(np.minimum(len(shapes) * np.min(p_values), 1), nan=1))


def _suspects(drawn: pd.DataFrame, effects: list[Measure]) -> list[dict[str, Any]]:
    suspects, estimates = [], np.array([effect.estimate for effect in effects])
    for path in drawn.columns if len(drawn) >= MIN_DRAWS else []:
        values = drawn[path].to_numpy(dtype=float)
        explained, p_value = sensitivity(values, estimates)
        low, middle, high = np.array_split(estimates[np.argsort(values, kind="stable")], 3)
        suspects.append(
            {
                "driver": path,
                "explained": explained,
                "at_low": low.mean(),
                "at_middle": middle.mean(),
                "at_high": high.mean(),
                "driver_p": max(p_value, _beyond_shared_luck(values, effects)),
            }
        )
    return suspects


def find_drivers(findings: list[tuple[pd.DataFrame, list[Measure]]]) -> list[dict[str, Any]]:
    """For each finding's draws and its effect in each, what moves it most. Empty if that may be chance."""
    suspects = [_suspects(drawn, effects) for drawn, effects in findings]
    tested = [suspect for own in suspects for suspect in own]
    for suspect, corrected in zip(tested, holm([suspect["driver_p"] for suspect in tested]), strict=True):
        suspect["driver_p"] = corrected
    clear = [[suspect for suspect in own if suspect["driver_p"] < ALPHA] for own in suspects]
    return [max(own, key=lambda suspect: suspect["explained"]) if own else {} for own in clear]


def robustness(claims: Mapping[Claim, str], cells: list[CellTables], drawn: pd.DataFrame) -> pd.DataFrame:
    """A row for each named claim that two draws can show, indexed by its place in `claims`.

    `drawn` has a row a draw and a column an uncertain number. `driver` is empty unless one stands out from
    chance, after correction for every claim and number.
    """
    needed = {number for claim in claims for number in (claim.cell, claim.baseline)}
    by_draw = {
        draw: {
            cell.number: cell.of_draw(draw) for cell in cells if cell.number in needed and draw in cell.draws
        }
        for draw in drawn.index
    }
    rows, followed = {}, []
    for place, (claim, name) in enumerate(claims.items()):
        effects = {draw: effect for draw, own in by_draw.items() if (effect := claim.measure(own))}
        if len(effects) > 1:
            rows[place] = {"finding": name, "driver": "", **_tally(claim, list(effects.values()))}
            followed.append((drawn.loc[list(effects)], list(effects.values())))
    named = [row | driver for row, driver in zip(rows.values(), find_drivers(followed), strict=True)]
    return table(named, _COLUMNS).set_axis(list(rows))


def _dependence(row: Any, claim: Claim) -> str:
    """How the finding changes along its driver."""
    where, rise = "where that is high", row.at_high - row.at_low
    if abs(bend := row.at_middle - (row.at_low + row.at_high) / 2) > abs(rise):
        where, rise = "in the middle of its range", bend
    if claim.margin:
        return f"the figure is {'higher' if rise > 0 else 'lower'} {where}"
    return f"the finding is {'stronger' if (rise > 0) == (claim.high == np.inf) else 'weaker'} {where}"


def in_words(row: Any, claim: Claim) -> str:
    """One row of `robustness`, to follow its finding."""
    what = f"That holds, to within {row.margin}," if row.margin else "The finding holds"
    share = f"{wording.estimate(row, 'share')}; {wording.interval(row, 'share')}"
    text = f"{what} in {row.held} of {row.draws} draws of the uncertain numbers ({share})."
    if row.contradicted:
        text += f" It clearly fails in {row.contradicted}."
    elif row.held < row.draws:
        text += f" With {wording.counted(row.games, 'game')} a draw, any of the others may be chance."
    if row.driver:
        return f"{text} What moves it most is {row.driver}: {_dependence(row, claim)}."
    if row.draws < MIN_DRAWS or row.games < MIN_GAMES:
        return f"{text} It takes {MIN_DRAWS} draws of {MIN_GAMES} games to look for what moves it."
    return f"{text} None of those numbers moves it more than chance could."
