"""A sentence drawn from the data, and what is said when no difference is found."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from splash_sim.analysis.statistics.estimates import ALPHA
from splash_sim.analysis.statistics.wording import counted

# Things are called even only when the intervals keep every gap within this.
EVEN_WITHIN = 0.05
TOO_FEW = "Too few games to tell"

# problem: a designer should look at it. sound: shown to be even. open: undecided. fact: the rest.
Tone = Literal["problem", "fact", "sound", "open"]


@dataclass(frozen=True)
class Finding:
    """`cell` is None for a finding about several cells."""

    tone: Tone
    subject: str
    text: str
    cell: int | None = None

    def __str__(self) -> str:
        return self.text


def significant(rows: list[Any]) -> list[Any]:
    """The rows whose test stands after correction, greatest first."""
    return sorted((row for row in rows if row.p_adjusted < ALPHA), key=lambda row: -row.estimate)


def widest_gap(rows: list[Any]) -> float:
    """How far from zero any of the rows' intervals reaches."""
    return float(max(max(-row.ci_low, row.ci_high) for row in rows))


def no_difference(
    subject: str, gap: float, games: int, *, even: str, question: str, within: float = EVEN_WITHIN
) -> Finding:
    """Either there is next to no difference, or the sample could not show one."""
    sample = counted(games, "game")
    if gap <= within:
        bound = math.ceil(1000 * gap) / 10
        return Finding("sound", subject, f"{even}: any gap is at most {bound:g} points ({sample}).")
    room = f"a gap of up to {math.ceil(100 * min(gap, 1))} points is still possible"
    return Finding("open", subject, f"{TOO_FEW} {question}: after {sample}, {room}.")
