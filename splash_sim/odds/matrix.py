"""The odds of every pair, found a lower piece at a time and kept on disk until the matrix is whole."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from splash_sim.aiming.fits import Fit
from splash_sim.hands.hand import Hand
from splash_sim.odds.chances import odds_of
from splash_sim.odds.effort import SAMPLES_AN_ENGINE_RUN, STEPS_A_ROW, Effort, Plan, Work, across, share_out
from splash_sim.odds.engine_runs import EngineRuns
from splash_sim.odds.partial_results import PartialResults
from splash_sim.odds.results import Odds
from splash_sim.odds.sampling import counter
from splash_sim.odds.sampling_kernel import AT_BALANCE
from splash_sim.odds.stacking import Stacking
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower

# What is kept of one stacking: its `fit`, its `odds` so far, and its `need` of engine runs.
Entry = dict[str, Any]
Advance = Callable[[int], None]

# The pairs grow as the square of the set, so by default a large matrix has fewer samples of each.
_ALL_SAMPLES, _LEAST_SAMPLES, _MOST_SAMPLES = 10_000_000, 2_000, 20_000
_ROWS_AT_ONCE = 8  # whose engine runs go to the workers together


def pair_chances(
    table: Tower, steps: Sequence[Placement], hand: Hand, effort: Effort
) -> list[tuple[Fit, Odds]]:
    """For each of `steps` under each of them, with the upper one changing fastest."""
    samples = min(max(round(_ALL_SAMPLES // len(steps) ** 2, -3), _LEAST_SAMPLES), _MOST_SAMPLES)
    plan = Plan.of(effort, [hand], samples=samples, engine_samples=500)

    def line(lower: Placement) -> list[Stacking]:
        pairs = (Stacking(table, (lower, upper), hand, AT_BALANCE) for upper in steps)
        return [one for pair in pairs for one in plan.variants(pair)]

    width = len(line(steps[0]))
    rows, share = width * len(steps), plan.samples if plan.precision is None else STEPS_A_ROW
    runs = plan.budget * SAMPLES_AN_ENGINE_RUN * (plan.precision is None)
    advance, kept = (
        counter(effort.get("progress"), rows * share + runs),
        PartialResults(table, steps, hand, plan),
    )
    entries: list[Entry] = []
    for at, lower in enumerate(steps):
        if (found := kept.read(f"line-{at}")) is not None:
            advance(width * share)
        else:
            find = _screened if plan.precision is None else partial(_made_precise, most=plan.most_runs(rows))
            kept.write(f"line-{at}", found := find(line(lower), plan, advance))
        entries += found
    if plan.precision is None:
        _simulate(entries, lambda at: line(steps[at // width])[at % width], plan, kept, advance)
    kept.clear()
    # The table's own tries count any fall, and two pieces alone have no third to touch.
    as_tried = (plan.rules.falls_when, plan.rules.lone_fall, plan.rules.base) == ("tipped", "collapse", None)
    chances, variants = [], width // len(steps)
    for at in range(0, rows, variants):
        group = [(Fit(*one["fit"]), Odds(**one["odds"])) for one in entries[at : at + variants]]
        if hand.sets_down and as_tried:
            group = [(fit, _or_by_table(odds, fit)) for fit, odds in group]
        chances.append((group[0][0], across(*(odds for _, odds in group))))
    return chances


def _screened(line: Sequence[Stacking], plan: Plan, advance: Advance) -> list[Entry]:
    """No sample is kept: few rows will get an engine run, and those can draw theirs again."""
    work, entries = Work(line, replace(plan, workers=1)), []

    def screen(at: int) -> Entry:
        work.sample(tally := work.tally(at, 0, 1), lambda _: None)
        return _entry(line[at], odds_of(tally)[0], tally.need())

    for stacking in line:
        _ = stacking.targets  # the table is slow to fill with figures, and is not for threads
        advance(0)
    pool = ThreadPoolExecutor(1 if line[0].hand.has_own_errors else plan.workers)
    try:
        for entry in pool.map(screen, range(len(line))):
            entries.append(entry)
            advance(plan.samples)
    finally:
        pool.shutdown(cancel_futures=True)
    return entries


def _made_precise(line: Sequence[Stacking], plan: Plan, advance: Advance, most: int) -> list[Entry]:
    with EngineRuns(line, plan.workers) as runs:
        found = Work(line, plan).until(most, runs, advance)
    return [_entry(stacking, odds) for stacking, (odds,) in zip(line, found, strict=True)]


def _simulate(
    entries: list[Entry], row: Callable[[int], Stacking], plan: Plan, kept: PartialResults, advance: Advance
) -> None:
    """Spend the engine runs where they are needed most, and put what they give into `entries`."""
    needs, rooms = [one["need"] for one in entries], [one["odds"]["undecided"] for one in entries]
    quotas = {at: quota for at, quota in enumerate(share_out(needs, rooms, plan.budget)) if quota}
    advance((plan.budget - sum(quotas.values())) * SAMPLES_AN_ENGINE_RUN)
    numbers, work = list(quotas), Work([row(at) for at in quotas], plan)
    with EngineRuns(work.rows, plan.workers) as runs:
        for first in range(0, len(numbers), _ROWS_AT_ONCE):
            own = dict(islice(enumerate(quotas.values()), first, first + _ROWS_AT_ONCE))
            if (found := kept.read(f"runs-{first}")) is not None:
                advance(sum(own.values()) * SAMPLES_AN_ENGINE_RUN)
            else:
                tallies = {at: work.tally(at, quota, len(own)) for at, quota in own.items()}
                for tally in tallies.values():
                    work.sample(tally, lambda _: None)
                work.simulate(tallies, own, runs, lambda: advance(SAMPLES_AN_ENGINE_RUN))
                advance(
                    (sum(own.values()) - sum(one.engine_runs for one in tallies.values()))
                    * SAMPLES_AN_ENGINE_RUN
                )
                found = [_entry(tally.stacking, odds_of(tally)[0]) for tally in tallies.values()]
                kept.write(f"runs-{first}", found)
            for at, entry in zip(own, found, strict=True):
                entries[numbers[at]] = entry


def _entry(stacking: Stacking, odds: Odds, need: float = 0.0) -> Entry:
    return {"fit": stacking.targets[0].fit, "odds": odds.numbers(), "need": need}


def _or_by_table(odds: Odds, fit: Fit) -> Odds:
    """Where nothing else is known, the few tries behind the fit are the estimate."""
    if not (math.isnan(odds.p_collapse) and fit.tries):
        return odds
    low, high = fit.interval
    return replace(
        odds, p_collapse=1 - fit.chance, ci_low=1 - high, ci_high=1 - low, effective_samples=fit.tries
    )
