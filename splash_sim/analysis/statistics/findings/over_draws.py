"""How a finding fares over the draws of the uncertain numbers, in words."""

import math
from collections.abc import Iterator
from dataclasses import replace

from splash_sim.analysis.statistics.estimates import EVEN_WITHIN, MIN_GAMES
from splash_sim.analysis.statistics.findings.finding import Claim, Finding
from splash_sim.analysis.statistics.robustness import SMALL_SHARE, Followed, contradicted, held
from splash_sim.analysis.statistics.sensitivity import Effect, draws_needed
from splash_sim.analysis.statistics.wording import measure_name
from splash_sim.core.intervals import wilson
from splash_sim.core.wording import Quote, Unit, counted, listed

MOST_EFFECTS_TOLD = 4
_ON_AVERAGE = ", on average over the draws"


def over_draws(finding: Finding, claim: Claim, followed: Followed) -> Finding:
    """An average that hides draws in which it is plainly untrue says so in its headline."""
    sentences = [*_holding(claim, followed), *_spread(finding, followed), *_effects(followed)]
    hides = contradicted(claim, followed) and (claim.asserted or followed.differs)
    return replace(finding, robustness=" ".join(sentences), qualifier=_ON_AVERAGE if hides else "")


def _holding(claim: Claim, followed: Followed) -> Iterator[str]:
    if not claim.asserted:
        return
    count, draws = held(claim, followed), len(followed.by_draw)
    what = f"That holds, to within {claim.margin}," if claim.margin else "The finding holds"
    share = Quote(count / draws, *wilson(count, draws))
    yield f"{what} in {count} of {draws} draws of the uncertain numbers ({share.value}; {share.interval})."
    if failing := contradicted(claim, followed):
        yield f"It clearly fails in {failing}."
    elif count < draws:
        yield "Any of the others may be chance."


def _subject(followed: Followed) -> str:
    return "the change" if followed.baseline else measure_name(followed.quantity.name)


def _spread(finding: Finding, followed: Followed) -> Iterator[str]:
    """A finding of no difference quotes no estimate, and so no spread."""
    if finding.tone in ("sound", "open") and followed.estimates.nunique() > 1:
        is_chance = all(one.trials is not None for one in followed.by_draw.values())
        unit: Unit = "share" if is_chance else "points"
        span = Quote(followed.estimates.mean(), followed.estimates.min(), followed.estimates.max(), unit=unit)
        luck = "more than luck explains" if followed.differs else "which may be luck"
        ends = span.interval + " points" * (unit == "points")
        yield f"Across {len(followed.by_draw)} draws, {_subject(followed)} runs from {ends}, {luck}."


def _effects(followed: Followed) -> Iterator[str]:
    draws, effects = len(followed.by_draw), followed.effects
    if followed.games < MIN_GAMES:
        yield f"{counted(followed.games, 'game')} are too few to tell what moves it."
        return
    if any(math.isnan(effect.estimate) for effect in effects):
        needed = draws_needed(followed.drawn.loc[list(followed.by_draw)])
        yield f"These {draws} draws are too few to estimate what moves it: use {needed} or more."
        return
    # Each number is told once, by its greatest effect.
    greatest = {effect.term.number: effect for effect in reversed(followed.clear)}
    clear = [effect for effect in followed.clear if greatest[effect.term.number] is effect]
    unit: Unit = "points" if followed.is_share else "number"
    subject = _subject(followed)
    for effect in clear[:MOST_EFFECTS_TOLD]:
        change = Quote(effect.estimate, *effect.interval(), draws, "draw", unit, signed=True)
        yield f"Taking {effect.term.number} {effect.term.change} moves {subject} by {change}."
        subject = "it"
    if more := clear[MOST_EFFECTS_TOLD:]:
        yield f"It is also moved by {listed([effect.term.number for effect in more])}."
    rest = [effect for effect in effects if effect.term.number not in greatest]
    unsure = [effect for effect in rest if followed.verdict(effect) == "too few draws"]
    if small := [name for name in _numbers(rest) if name not in _numbers(unsure)]:
        bound = f"{100 * EVEN_WITHIN:g} points" if followed.is_share else f"{SMALL_SHARE:.0%}"
        yield f"Any effect of {listed(small)} on {subject} is under {bound}."
        subject = "it"
    if unsure:
        size = f"These {draws} draws of {counted(round(followed.games / draws), 'game')}"
        gap = max(abs(end) for effect in unsure for end in effect.interval())
        room = f"{math.ceil(100 * min(gap, 1))} points" if followed.is_share else f"{float(f'{gap:.2g}'):g}"
        move = f"{listed(names := _numbers(unsure))} {'moves' if len(names) == 1 else 'move'} {subject}"
        yield f"{size} are too few to tell how {move}: an effect of up to {room} is still possible."


def _numbers(effects: list[Effect]) -> list[str]:
    return list(dict.fromkeys(effect.term.number for effect in effects))
