"""How much work an estimate gets, and where: a fixed budget, or whatever reaches a precision."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypedDict

import numpy as np

from splash_sim.core.checks import number, whole_number
from splash_sim.core.errors import InputError
from splash_sim.core.progress import Progress
from splash_sim.hands.deviation import COLUMNS
from splash_sim.hands.hand import Hand
from splash_sim.judge.rules import Rules, RulesSource, load_rules
from splash_sim.odds.chances import effective_samples, odds_of, widest
from splash_sim.odds.engine_runs import EngineRuns
from splash_sim.odds.results import Odds
from splash_sim.odds.sampling import (
    MAX_ENGINE_SAMPLES,
    MAX_SAMPLES,
    core_count,
    counter,
    screened,
    way_for,
)
from splash_sim.odds.stacking import Stacking
from splash_sim.odds.tally import Tally
from splash_sim.physics.dynamics.engines import DEFAULT_ENGINE, checked_engine

SAMPLES_AN_ENGINE_RUN = 10_000  # its rough cost, which weighs it in reports of progress
_CHEAP_SAMPLES = 8000  # cost less than one engine run, and leave nearly all of a loose precision to the runs
STEPS_A_ROW = 1000
_LEAST_RUNS_A_ROW, _FIRST_RUNS = 4, 30
_PERCHES_A_RUN, _LEAST_PERCHES = 20, 64
_ROWS_AT_ONCE = 32
_NUMBERS_KEPT = 8_000_000  # for every row together
_OWN_RELEASE_COST = 20  # such a hand's default is this many times fewer samples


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
    beside: dict[str, Any] = {
        key: value for key, value in effort.items() if key in ("falls_when", "place_on")
    }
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
    stackings: Sequence[Stacking],
    effort: Effort,
    *,
    samples: int,
    engine_samples: int = 100,
    by_level: bool = False,
) -> list[list[Odds]]:
    """Each stacking's chance of a collapse: in all, `by_level`, or by aim. The counts are defaults."""
    plan = Plan.of(effort, [one.hand for one in stackings], samples=samples, engine_samples=engine_samples)
    groups = [plan.variants(one) for one in stackings]
    work = Work([one for group in groups for one in group], plan, by_level)
    rows, progress = len(work.rows), effort.get("progress")
    with EngineRuns(work.rows, plan.workers) as runs:
        if plan.precision is None:
            found = iter(work.within_budget(runs, progress))
        else:
            found = iter(work.until(plan.most_runs(rows), runs, counter(progress, STEPS_A_ROW * rows)))
    return [[across(*level) for level in zip(*[next(found) for _ in group], strict=True)] for group in groups]


@dataclass
class Work:
    rows: Sequence[Stacking]
    plan: Plan
    by_level: bool = False

    def within_budget(self, runs: EngineRuns, progress: Progress | None) -> list[list[Odds]]:
        budget = self.plan.budget
        tallies = [self.tally(at, budget, len(self.rows)) for at in range(len(self.rows))]
        screening = sum(self._first_samples(one) * one.sample_cost for one in tallies)
        advance = counter(progress, screening + budget * SAMPLES_AN_ENGINE_RUN)
        for tally in tallies:
            self.sample(tally, advance)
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
            tallies = {at: self.tally(at, keep, at_once) for at in numbers}
            for tally in tallies.values():
                self.sample(tally, lambda _: advance(0))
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
        """Sample while that is the cheaper way on. Then: the runs to make next, or 0; and the half-width."""
        while True:
            reach, of_screening, of_runs = widest(tally)
            done, left = tally.engine_runs, most_runs - tally.engine_runs
            if reach <= precision:
                return 0, reach
            if left and tally.room and not done:
                return min(_FIRST_RUNS, tally.room, left), reach
            # Each phase's variance falls as one over its cost, so the next second is worth their ratio.
            cheaper = (
                of_screening**2 * done * SAMPLES_AN_ENGINE_RUN
                > of_runs**2 * tally.samples * tally.sample_cost
            )
            if left and tally.room:
                more = cheaper
            else:
                more = of_screening > of_runs / 2 or (left > 0 and tally.is_exhausted)
            if not more or tally.samples >= MAX_SAMPLES:
                growth = min(max(reach / precision, 1.1), 2.0)
                return min(max(math.ceil(done * (growth - 1)), 4), tally.room, left), reach
            self.sample(tally, lambda _: advance(0))

    def tally(self, at: int, keep: int, rows: int) -> Tally:
        """An empty one. It keeps `keep` samples for the engine, while `rows` rows share the memory."""
        stacking, plan = self.rows[at], self.plan
        fits = max(_NUMBERS_KEPT // (rows * len(stacking.placements) * COLUMNS), 200, keep // rows)
        way = way_for(stacking, plan.samples, may_perch=keep > 0)
        return Tally(stacking, plan.seed, min(keep, fits), way, self.by_level)

    def sample(self, tally: Tally, advance: Callable[[int], None]) -> None:
        """Screen its first samples, or as many again as it has."""
        wanted = range(tally.samples, min(2 * tally.samples or self._first_samples(tally), MAX_SAMPLES))
        for builds in screened(tally.stacking, self.plan.seed, wanted, tally.way, self.plan.workers):
            tally.add(builds)
            advance(len(builds.weights) * tally.sample_cost)

    def _first_samples(self, tally: Tally) -> int:
        """A perch is dear, so there are only as many as the engine runs can make use of."""
        samples = min(self.plan.samples * tally.crowd, MAX_SAMPLES)
        if tally.way != "perched":
            return samples
        runs = _FIRST_RUNS * tally.crowd if self.plan.precision else self.plan.budget / len(self.rows)
        return min(samples, max(2 ** round(math.log2(_PERCHES_A_RUN * runs)), _LEAST_PERCHES, tally.crowd))

    def simulate(
        self, tallies: dict[int, Tally], quotas: dict[int, int], runs: EngineRuns, ran: Callable[[], None]
    ) -> None:
        picks = [(at, sample) for at, quota in quotas.items() for sample in tallies[at].pick(quota)]
        verdicts = runs.standing([(at, sample.deviations) for at, sample in picks])
        for (at, sample), standing in zip(picks, verdicts, strict=True):
            tallies[at].judged.append((sample, standing))
            ran()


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
        return replace(odds, ci_low=low, ci_high=high, engine_runs=runs, effective_samples=0, errors=None)
    moves = [0.0, *(one.p_collapse - chance for one in ends)]
    low = max(chance - math.hypot(chance - odds.ci_low, min(moves)), 0.0)
    high = min(chance + math.hypot(odds.ci_high - chance, max(moves)), 1.0)
    worth = effective_samples(chance, (high - low) / 2)
    errors = odds.errors and odds.errors._replace(moves=tuple(moves[1:]))
    return replace(odds, ci_low=low, ci_high=high, engine_runs=runs, effective_samples=worth, errors=errors)
