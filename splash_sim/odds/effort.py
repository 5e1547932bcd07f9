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
from splash_sim.hands.hand import Hand
from splash_sim.judge.rules import Rules, RulesSource, load_rules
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

SAMPLES_AN_ENGINE_RUN = 10_000  # its rough cost, which weighs it in reports of progress
_CHEAP_SAMPLES = 8000  # cost less than one engine run, and leave nearly all of a loose precision to the runs
STEPS_A_ROW = 1000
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
    rules: RulesSource
    falls_when: str  # these two win over those of `rules`
    place_on: str
    seed: int
    workers: int | None  # all cores by default
    progress: Progress | None


def rules_of(effort: Effort) -> Rules:
    rules = load_rules(effort.get("rules", "leaflet"))
    beside = {key: value for key, value in effort.items() if key in ("falls_when", "place_on")}
    return Rules(**dict(rules) | beside) if beside else rules


@dataclass(frozen=True, kw_only=True)
class Plan:
    """An `Effort`, checked and with its defaults."""

    samples: int
    budget: int  # of engine runs
    is_limited: bool  # whether the budget also binds a run to a precision
    precision: float | None
    carried: bool  # whether the hand's uncertainty is
    engine: str
    rules: Rules
    seed: int
    workers: int

    @classmethod
    def of(cls, effort: Effort, hands: Sequence[Hand], *, samples: int, engine_samples: int) -> "Plan":
        if unknown := effort.keys() - Effort.__annotations__.keys():
            raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
        carried = bool(effort.get("hand_uncertainty"))
        if carried and not any(hand.scale_interval for hand in hands):
            raise InputError("hand_uncertainty: the hand has no scale_interval; calibrate writes one")
        if any(hand.has_own_release for hand in hands):
            samples = max(samples // _OWN_RELEASE_COST, 500)
        if (precision := effort.get("precision")) is not None:
            precision = number("precision", precision, 1e-9, 0.5)
            samples = min(samples, max(math.ceil(2 / precision**2), _CHEAP_SAMPLES))
        budget = effort.get("engine_samples", engine_samples)
        return cls(
            samples=whole_number("samples", effort.get("samples", samples), 1, MAX_SAMPLES),
            budget=whole_number("engine_samples", budget, 0, MAX_ENGINE_SAMPLES),
            is_limited="engine_samples" in effort,
            precision=precision,
            carried=carried,
            engine=checked_engine(effort.get("engine", DEFAULT_ENGINE)),
            rules=rules_of(effort),
            seed=whole_number("seed", effort.get("seed", 0), 0),
            workers=core_count(effort.get("workers")),
        )

    def most_runs(self, rows: int) -> int:
        """For each row, on the way to a precision."""
        return self.budget // rows if self.is_limited else MAX_ENGINE_SAMPLES

    def variants(self, stacking: Stacking) -> list[Stacking]:
        """The stacking; then, if its hand's uncertainty is carried, the same at each end of the interval."""
        ruled = replace(stacking, engine=self.engine, rules=self.rules)
        ends = ruled.hand.scale_interval if self.carried and ruled.hand.scale_interval else ()
        return [ruled, *(replace(ruled, hand=ruled.hand.model_copy(update={"scale": end})) for end in ends)]


def estimate(
    stackings: Sequence[Stacking], effort: Effort, *, samples: int, by_level: bool = False
) -> list[list[Odds]]:
    """For each stacking, its chance of a collapse, `by_level` or in all. `samples` is a default."""
    plan = Plan.of(effort, [one.hand for one in stackings], samples=samples, engine_samples=100)
    groups = [plan.variants(one) for one in stackings]
    work = Work([one for group in groups for one in group], plan, by_level)
    rows, progress = len(work.rows), effort.get("progress")
    with EngineRuns(work.rows, plan.workers) as runs:
        if plan.precision is None:
            steps = plan.samples * rows + plan.budget * SAMPLES_AN_ENGINE_RUN
            found = iter(work.within_budget(runs, counter(progress, steps)))
        else:
            found = iter(work.until(plan.most_runs(rows), runs, counter(progress, STEPS_A_ROW * rows)))
    return [[across(*level) for level in zip(*[next(found) for _ in group], strict=True)] for group in groups]


@dataclass
class Work:
    rows: Sequence[Stacking]
    plan: Plan
    by_level: bool = False

    def within_budget(self, runs: EngineRuns, advance: Callable[[int], None]) -> list[list[Odds]]:
        budget = self.plan.budget
        tallies = [self.tally(at, budget, len(self.rows), advance) for at in range(len(self.rows))]
        quotas = share_out([one.need() for one in tallies], [one.room for one in tallies], budget)
        if unused := budget - sum(quotas):
            advance(unused * SAMPLES_AN_ENGINE_RUN)
        self.simulate(
            dict(enumerate(tallies)), dict(enumerate(quotas)), runs, lambda: advance(SAMPLES_AN_ENGINE_RUN)
        )
        return [odds_of(tally) for tally in tallies]

    def until(self, most_runs: int, runs: EngineRuns, advance: Callable[[int], None]) -> list[list[Odds]]:
        """Until the plan's precision is reached. Each row advances by STEPS_A_ROW."""
        precision, found = self.plan.precision, []
        assert precision is not None
        keep, at_once = min(most_runs, math.ceil(2 / precision**2) + 100), min(len(self.rows), _ROWS_AT_ONCE)
        for first in range(0, len(self.rows), at_once):
            numbers = range(len(self.rows))[first : first + at_once]
            tallies = {at: self.tally(at, keep, at_once, lambda _: advance(0)) for at in numbers}
            steps = dict.fromkeys(numbers, 0)
            while steps:
                quotas = {}
                for at in list(steps):
                    quotas[at], reach = self._next_runs(tallies[at], precision, most_runs, advance)
                    done = int(STEPS_A_ROW * (precision / reach) ** 2) if quotas[at] else STEPS_A_ROW
                    advance(max(done - steps[at], 0))
                    steps[at] = max(done, steps[at])
                    if not quotas[at]:
                        del steps[at]
                self.simulate(tallies, quotas, runs, lambda: advance(0))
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

    def tally(self, at: int, keep: int, rows: int, advance: Callable[[int], None]) -> Tally:
        """A row's samples. Each stratum keeps `keep` for the engine, while `rows` rows share the memory."""
        stacking = self.rows[at]
        widened = self.plan.samples >= _LEAST_SAMPLES_TO_WIDEN and _is_rare(stacking, self.plan.seed)
        fits = max(_NUMBERS_KEPT // (rows * len(stacking.placements) * COLUMNS), 200, keep // rows)
        keep = min(max(keep, _KEPT_IF_WIDENED * widened), fits) if keep else 0
        tally = Tally(stacking, self.plan.seed, keep, widened=widened, last_only=not self.by_level)
        self._sample(tally, self.plan.samples, advance)
        return tally

    def _sample(self, tally: Tally, samples: int, advance: Callable[[int], None]) -> None:
        for builds in run_by_statics(
            tally.stacking, samples, self.plan.seed, self.plan.workers, advance, first_chunk=tally.chunks,
            widened=tally.widened,
        ):  # fmt: skip
            tally.add(builds)

    def simulate(
        self, tallies: dict[int, Tally], quotas: dict[int, int], runs: EngineRuns, ran: Callable[[], None]
    ) -> None:
        picks = [(at, *pick) for at, quota in quotas.items() for pick in tallies[at].pick(quota)]
        verdicts = runs.standing([(at, sample.deviations) for at, _, sample in picks])
        for (_, stratum, sample), standing in zip(picks, verdicts, strict=True):
            stratum.record(sample, standing)
            ran()


def _is_rare(stacking: Stacking, seed: int) -> bool:
    """Whether a pilot expects few collapses, and more from wider errors. The estimate uses none of it."""
    if stacking.hand.has_own_release:
        return False
    samples = min(_PILOT_SAMPLES, stacking.chunk_size)

    def expected(widened: bool) -> float:
        ends = build(stacking, (seed, 0, 1), samples, widened=widened).ends
        return float(np.maximum(ends[:, CERTAIN], predicted_risks(ends)).mean())

    return (plain := expected(False)) < _RARE and expected(True) > 2 * plain


def share_out(need_of: Sequence[float], room_of: Sequence[int], budget: int) -> list[int]:
    """All of the budget that can be spent, in proportion to need. The neediest get a few runs first."""
    needs, rooms = np.array(need_of), np.array(room_of)
    quotas = np.zeros(len(needs), np.int64)
    for at in np.argsort(-needs, kind="stable").tolist():
        quotas[at] = min(_LEAST_RUNS_A_ROW, rooms[at], budget)
        budget -= int(quotas[at])
    while budget and (open_rows := quotas < rooms).any():
        marks = np.cumsum([0.0, *(needs * open_rows)])
        extra = np.minimum(np.diff(np.rint(marks / marks[-1] * budget)).astype(np.int64), rooms - quotas)
        quotas += extra
        budget -= int(extra.sum())
    return [int(quota) for quota in quotas]


def across(odds: Odds, *ends: Odds) -> Odds:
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
