"""How much work an estimate gets, and where: a fixed budget, or whatever reaches a precision."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypedDict

import numpy as np

from splash_sim.core.checks import number, whole_number
from splash_sim.core.errors import InputError
from splash_sim.core.progress import Progress
from splash_sim.hands.deviation import COLUMNS
from splash_sim.judge.judge import Judge
from splash_sim.odds.chances import chances, effective_samples, odds_of
from splash_sim.odds.engine_runs import EngineRuns
from splash_sim.odds.results import Odds
from splash_sim.odds.sampling import (
    MAX_ENGINE_SAMPLES,
    MAX_SAMPLES,
    build,
    core_count,
    counter,
    run_by_statics,
)
from splash_sim.odds.sampling_kernel import CERTAIN
from splash_sim.odds.stacking import Stacking
from splash_sim.odds.strata import Tally, predicted_risks
from splash_sim.physics.dynamics.engines import DEFAULT_ENGINE, checked_engine

_SAMPLES_AN_ENGINE_RUN = 10_000  # its rough cost, which weighs it in reports of progress
_CHEAP_SAMPLES = 8000  # cost less than one engine run, and leave nearly all of a loose precision to the runs
_STEPS_A_ROW = 1000
_LEAST_RUNS_A_ROW, _FIRST_RUNS = 4, 36
_ROWS_AT_ONCE = 32
_NUMBERS_KEPT = 8_000_000  # for one stratum of every row together
_KEPT_IF_WIDENED = 5000
_RARE, _PILOT_SAMPLES, _LEAST_SAMPLES_TO_WIDEN = 0.003, 2000, 10_000
_OWN_RELEASE_COST = 20  # such a hand's default is this many times fewer samples
_SAMPLING_SHARE = 0.5  # of the half-width, which about evens what a second of either phase gains


class Effort(TypedDict, total=False):
    samples: int  # for each chance
    engine_samples: int  # how many undecided samples one call simulates
    precision: float | None  # the half-width to reach
    hand_uncertainty: bool
    engine: str
    falls_when: str  # as for a `Judge`
    place_on: str
    seed: int
    workers: int | None  # all cores by default
    progress: Progress | None


def judge_of(effort: Effort) -> Judge:
    return Judge(falls_when=effort.get("falls_when", "tipped"), place_on=effort.get("place_on", "top"))


def estimate(
    stackings: Sequence[Stacking], effort: Effort, *, samples: int, engine_samples: int = 100,
    by_level: bool = False,
) -> list[list[Odds]]:  # fmt: skip
    """For each stacking, its chance of a collapse, `by_level` or in all. The counts given are defaults."""
    if unknown := effort.keys() - Effort.__annotations__.keys():
        raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
    engine = checked_engine(effort.get("engine", DEFAULT_ENGINE))
    carried = effort.get("hand_uncertainty", False)
    if carried and not any(one.hand.scale_interval for one in stackings):
        raise InputError("hand_uncertainty: the hand has no scale_interval; calibrate writes one")
    judge = judge_of(effort)
    ruled = (
        replace(one, engine=engine, falls_when=judge.falls_when, place_on=judge.place_on) for one in stackings
    )
    groups = [_variants(one, carried) for one in ruled]
    rows = [one for group in groups for one in group]
    if any(one.hand.has_own_release for one in rows):
        samples = max(samples // _OWN_RELEASE_COST, 500)
    if (precision := effort.get("precision")) is not None:
        precision = number("precision", precision, 1e-9, 0.5)
        samples = min(samples, max(math.ceil(2 / precision**2), _CHEAP_SAMPLES))
    samples = whole_number("samples", effort.get("samples", samples), 1, MAX_SAMPLES)
    budget = effort.get("engine_samples", engine_samples)
    budget = whole_number("engine_samples", budget, 0, MAX_ENGINE_SAMPLES)
    seed, workers = whole_number("seed", effort.get("seed", 0), 0), core_count(effort.get("workers"))
    with EngineRuns(rows, workers) as runs:
        work = _Work(rows, runs, samples, seed, workers, by_level, effort.get("progress"))
        if precision is None:
            found = iter(work.within(budget))
        else:
            most = budget // len(rows) if "engine_samples" in effort else MAX_ENGINE_SAMPLES
            found = iter(work.until(precision, most))
    return [
        [_across(*level) for level in zip(*[next(found) for _ in group], strict=True)] for group in groups
    ]


@dataclass
class _Work:
    rows: Sequence[Stacking]
    runs: EngineRuns
    samples: int
    seed: int
    workers: int
    by_level: bool
    progress: Progress | None

    def within(self, budget: int) -> list[list[Odds]]:
        advance = counter(self.progress, self.samples * len(self.rows) + budget * _SAMPLES_AN_ENGINE_RUN)
        tallies = {at: self._tally(at, budget, len(self.rows), advance) for at in range(len(self.rows))}
        quotas = _share_out(list(tallies.values()), budget)
        if unused := budget - sum(quotas):
            advance(unused * _SAMPLES_AN_ENGINE_RUN)
        self._simulate(tallies, dict(enumerate(quotas)), lambda: advance(_SAMPLES_AN_ENGINE_RUN))
        return [odds_of(tally) for tally in tallies.values()]

    def until(self, precision: float, most_runs: int) -> list[list[Odds]]:
        advance, found = counter(self.progress, _STEPS_A_ROW * len(self.rows)), []
        keep, at_once = min(most_runs, math.ceil(2 / precision**2) + 100), min(len(self.rows), _ROWS_AT_ONCE)
        for first in range(0, len(self.rows), at_once):
            numbers = range(len(self.rows))[first : first + at_once]
            tallies = {at: self._tally(at, keep, at_once, lambda _: advance(0)) for at in numbers}
            steps = dict.fromkeys(numbers, 0)
            while steps:
                quotas = {}
                for at in list(steps):
                    quotas[at], reach = self._next_runs(tallies[at], precision, most_runs, advance)
                    done = int(_STEPS_A_ROW * (precision / reach) ** 2) if quotas[at] else _STEPS_A_ROW
                    advance(max(done - steps[at], 0))
                    steps[at] = max(done, steps[at])
                    if not quotas[at]:
                        del steps[at]
                self._simulate(tallies, quotas, lambda: advance(0))
            found += [odds_of(tally) for tally in tallies.values()]
        return found

    def _next_runs(
        self, tally: Tally, precision: float, most_runs: int, advance: Callable[[int], None]
    ) -> tuple[int, float]:
        """Sample for as long as that helps. Then: the runs to make next, or 0; and the half-width so far."""
        while (widest := max(chances(tally), key=lambda chance: chance.reach)).reach > precision:
            if widest.sampling_reach > _SAMPLING_SHARE * widest.reach and tally.samples < MAX_SAMPLES:
                self._sample(tally, min(tally.samples, MAX_SAMPLES - tally.samples), lambda _: advance(0))
                continue
            done, growth = tally.engine_runs, min(max(widest.reach / precision, 1.1), 2.0)
            wanted = max(math.ceil(done * (growth - 1)), 4) if done else max(_FIRST_RUNS, tally.least_runs)
            return min(wanted, tally.room, most_runs - done), widest.reach
        return 0, widest.reach

    def _tally(self, at: int, keep: int, rows: int, advance: Callable[[int], None]) -> Tally:
        stacking = self.rows[at]
        widened = self.samples >= _LEAST_SAMPLES_TO_WIDEN and _is_rare(stacking, self.seed)
        fits = max(_NUMBERS_KEPT // (rows * len(stacking.placements) * COLUMNS), 200, keep // rows)
        keep = min(max(keep, _KEPT_IF_WIDENED * widened), fits) if keep else 0
        tally = Tally(stacking, self.seed, keep, widened=widened, last_only=not self.by_level)
        self._sample(tally, self.samples, advance)
        return tally

    def _sample(self, tally: Tally, samples: int, advance: Callable[[int], None]) -> None:
        for builds in run_by_statics(
            tally.stacking, samples, self.seed, self.workers, advance, first_chunk=tally.chunks,
            widened=tally.widened,
        ):  # fmt: skip
            tally.add(builds)

    def _simulate(self, tallies: dict[int, Tally], quotas: dict[int, int], ran: Callable[[], None]) -> None:
        picks = [(at, *pick) for at, quota in quotas.items() for pick in tallies[at].pick(quota)]
        verdicts = self.runs.standing([(at, sample.deviations) for at, _, sample in picks])
        for (_, stratum, sample), standing in zip(picks, verdicts, strict=True):
            stratum.record(sample, standing)
            ran()


def _is_rare(stacking: Stacking, seed: int) -> bool:
    """Whether a pilot expects few collapses, and more from wider errors. The estimate uses none of it."""
    if stacking.hand.has_own_release:
        return False
    rng, samples = np.random.default_rng([seed, 0, 1]), min(_PILOT_SAMPLES, stacking.chunk_size)

    def expected(widened: bool) -> float:
        ends = build(stacking, rng, samples, widened=widened).ends
        return float(np.maximum(ends[:, CERTAIN], predicted_risks(ends)).mean())

    return (plain := expected(False)) < _RARE and expected(True) > 2 * plain


def _share_out(tallies: Sequence[Tally], budget: int) -> list[int]:
    """All of the budget that can be spent, in proportion to need. The neediest get a few runs first."""
    needs, rooms = np.array([one.need() for one in tallies]), np.array([one.room for one in tallies])
    quotas = np.zeros(len(tallies), np.int64)
    for at in np.argsort(-needs, kind="stable").tolist():
        quotas[at] = min(_LEAST_RUNS_A_ROW, rooms[at], budget)
        budget -= int(quotas[at])
    while budget and (open_rows := quotas < rooms).any():
        marks = np.cumsum([0.0, *(needs * open_rows)])
        extra = np.minimum(np.diff(np.rint(marks / marks[-1] * budget)).astype(np.int64), rooms - quotas)
        quotas += extra
        budget -= int(extra.sum())
    return [int(quota) for quota in quotas]


def _variants(stacking: Stacking, carried: bool) -> list[Stacking]:
    """The stacking; then, if its hand's uncertainty is carried, the same at each end of the interval."""
    hand = stacking.hand
    ends = hand.scale_interval if carried and hand.scale_interval else ()
    return [stacking, *(replace(stacking, hand=hand.model_copy(update={"scale": end})) for end in ends)]


def _across(odds: Odds, *ends: Odds) -> Odds:
    """`odds`, with its interval widened in quadrature by how far the chance moves to each end."""
    if not ends:
        return odds
    runs, chance = sum(one.engine_runs for one in (odds, *ends)), odds.p_collapse
    if any(math.isnan(one.p_collapse) for one in (odds, *ends)):
        low, high = min(one.ci_low for one in (odds, *ends)), max(one.ci_high for one in (odds, *ends))
        return replace(odds, ci_low=low, ci_high=high, engine_runs=runs, effective_samples=0)
    moves = [0.0, *(one.p_collapse - chance for one in ends)]
    low = max(chance - math.hypot(chance - odds.ci_low, min(moves)), 0.0)
    high = min(chance + math.hypot(odds.ci_high - chance, max(moves)), 1.0)
    worth = effective_samples(chance, (high - low) / 2)
    return replace(odds, ci_low=low, ci_high=high, engine_runs=runs, effective_samples=worth)
