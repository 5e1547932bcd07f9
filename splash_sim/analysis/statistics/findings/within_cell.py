"""What one cell shows: about strategies, seats, pieces and the course of a game."""

from collections.abc import Iterator, Mapping
from typing import Any

from splash_sim.analysis.statistics.catalogue import Estimates
from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.estimates import ALPHA, MIN_GAMES
from splash_sim.analysis.statistics.findings.finding import (
    EVEN_WITHIN,
    TOO_FEW,
    Finding,
    Tone,
    no_difference,
    significant,
    widest_gap,
)
from splash_sim.analysis.statistics.outcomes import AUDIT
from splash_sim.analysis.statistics.wording import counted, listed, number, quote

# Collapses may be rare, so a gap in risk is small only if it is at most this share of the usual risk.
EVEN_RISK_SHARE = 0.25

Rows = Mapping[str, list[Any]]


def about_cell(cell: CellTables, tables: Mapping[str, Estimates]) -> Iterator[Finding]:
    if len(cell.games) < MIN_GAMES:
        why = f"{counted(len(cell.games), 'game')}, and no test is made on fewer than {MIN_GAMES}"
        yield Finding("open", "sample", f"{TOO_FEW} anything: {why}.")
        return
    rows = {name: table.rows(cell.number) for name, table in tables.items()}
    if cell.fixed_seats and not cell.cooperative:
        text = "Strategies kept their seats, so a good seat cannot be told from a good strategy."
        yield Finding("open", "seats", f'{text} Use matchups = "rotate".')
    else:
        yield from _strategies(rows)
        yield from _mix_and_skill(rows)
        yield from _seats(rows)
    yield from _values(cell, rows)
    yield from _risks(rows)
    yield from _course(rows)
    yield from _faults(rows)


def _tone(row: Any) -> Tone:
    """A huge sample finds gaps that no player would notice."""
    return "problem" if row.gap_high > EVEN_WITHIN else "fact"


def _strategies(rows: Rows) -> Iterator[Finding]:
    advantages, rates = rows["advantages"], {row.strategy: row for row in rows["strategies"]}
    told = [row for row in advantages if row.dominant or row.p_adjusted < ALPHA]
    for row in sorted(told, key=lambda row: -row.estimate):
        wins = f"A seat that plays it wins {quote(rates[row.strategy], after=' of games')}."
        if row.degenerate:
            beats = ", and beats every other strategy" * bool(row.dominant)
            text = f"{row.strategy} is degenerate: it wins by knocking towers down{beats}. {wins}"
            yield Finding("problem", "a degenerate strategy", text)
        elif row.dominant:
            text = f"{row.strategy} is dominant: it beats every other strategy here. {wins}"
            yield Finding("fact", "strategies", text)
        else:
            verdict = "better" if row.estimate > 0 else "worse"
            yield Finding("fact", "strategies", f"{row.strategy} does {verdict} than average. {wins}")
    if advantages and not told:
        yield no_difference(
            "strategies",
            widest_gap(advantages),
            min(row.games for row in advantages),
            even="The strategies are evenly matched",
            question="whether any strategy is stronger",
        )


def _mix_and_skill(rows: Rows) -> Iterator[Finding]:
    mixed = [row for row in rows["equilibrium"] if row.ci_low > 0]
    if len(mixed) > 1:
        mix = listed([f"{row.strategy} {quote(row)}" for row in mixed])
        yield Finding("fact", "strategies", f"No one strategy is best. The mix that none beats has {mix}.")
    for row in rows["skill"]:
        if row.ci_low > 0 and row.games >= MIN_GAMES:
            share = quote(row, after=" of games")
            text = f"Between {row.stronger} and {row.weaker}, strategy decides {share}, and luck the rest."
            yield Finding("fact", "skill", text)


def _seats(rows: Rows) -> Iterator[Finding]:
    for row in rows["seat_fairness"]:
        if row.p_adjusted < ALPHA:
            share, fair = quote(row, after=" of decided games"), number(row.fair_share, "share")
            text = f"The seats are unequal: {row.best} wins {share}, where {fair} would be fair."
            yield Finding(_tone(row), "unequal seats", text)
        else:
            even, question = "The seats are fair", "whether the seats are fair"
            yield no_difference("seats", row.gap_high, row.games, even=even, question=question)


def _widest_pair(rows: Rows, measure: str, relation: str) -> str:
    """Two shapes may differ clearly although neither stands out from all the rest."""
    pairs = significant([row for row in rows["shape_differences"] if row.measure == measure])
    if not pairs:
        return ""
    row = max(pairs, key=lambda row: abs(row.estimate))
    if row.estimate < 0:
        names = {"shape": row.other, "other": row.shape}
        row = row._replace(**names, estimate=-row.estimate, ci_low=-row.ci_high, ci_high=-row.ci_low)
    return f"{row.shape} {relation} {row.other}: the difference is {quote(row, 'points')}."


def _risks(rows: Rows) -> Iterator[Finding]:
    seen = {(row.risk, row.shape): row for row in rows["piece_risks"]}
    for risk, verb in (("building on", "build on"), ("placing", "place")):
        excesses = [row for row in rows["excess_risks"] if row.risk == risk]
        clear = significant(excesses)
        # One hard shape makes all the others easier than the rest, so only the easiest is named.
        for row in (row for row in clear if row.estimate > 0 or row is clear[-1]):
            text = (
                f"{row.shape} is {'harder' if row.estimate > 0 else 'easier'} to {verb} than the other "
                f"shapes: like for like, it changes the risk of a collapse by {quote(row, 'points')}. "
                f"In all, {risk} it fells the tower {quote(seen[risk, row.shape], after=' of the time')}."
            )
            yield Finding("fact", "piece risks", text)
        if not clear and (pair := _widest_pair(rows, risk, f"is harder to {verb} than")):
            yield Finding("fact", "piece risks", pair)
        elif excesses and not clear:
            rates = [row for row in rows["piece_risks"] if row.risk == risk]
            usual = sum(row.estimate * row.placements for row in rates) / sum(row.placements for row in rates)
            yield no_difference(
                "piece risks",
                max(row.gap_high for row in excesses),
                max(row.games for row in excesses),
                even=f"The shapes are equally hard to {verb}",
                question=f"which shape is hardest to {verb}",
                within=min(EVEN_WITHIN, EVEN_RISK_SHARE * usual),
            )


def _values(cell: CellTables, rows: Rows) -> Iterator[Finding]:
    values, draft = rows["piece_values"], rows["draft_order"]
    for row in (clear := significant(values)):
        text = (
            f"{row.shape} is {'an asset' if row.estimate > 0 else 'a burden'}: being dealt one more, in "
            f"place of another piece, changes the chance of winning by {quote(row, 'points')}."
        )
        yield Finding(_tone(row), "pieces of unequal value", text)
    if not clear and (pair := _widest_pair(rows, "value", "is worth more to its holder than")):
        yield Finding(
            "problem" if "problem" in map(_tone, values) else "fact", "pieces of unequal value", pair
        )
    elif values and not clear:
        yield no_difference(
            "piece values",
            max(row.gap_high for row in values),
            values[0].games,
            even="The shapes are worth the same",
            question="whether any shape helps its holder to win",
        )
    if len(draft) > 1 and draft[0].ci_high < draft[-1].ci_low:
        first, last = (f"{row.shape}, at pick {quote(row, 'number')}" for row in (draft[0], draft[-1]))
        yield Finding("fact", "draft", f"On average the first shape drafted is {first}. The last is {last}.")
    if cell.holdings["shape"].nunique() > 1 and not cell.holdings["random_deal"].any():
        text = "What a piece is worth was not measured, since players chose their pieces."
        yield Finding("open", "piece values", f'{text} Set draft = "random" under [rules] to measure it.')


def _course(rows: Rows) -> Iterator[Finding]:
    course = {row.measure: row for row in rows["course"]}
    if "win chance" in course:
        share = quote(course["win chance"], after=" of games")
        yield Finding("fact", "difficulty", f"The players win {share}.")
    text = f"The average game lasts {quote(course['turns'], 'number', ' turns')}"
    if "collapses" in course:
        text += f" and sees {quote(course['collapses'], 'number', ' collapses')}."
        text += f" Its tallest tower stands {quote(course['tallest tower (mm)'], 'number', ' mm high')}"
    yield Finding("fact", "length", f"{text}.")
    if "collapses" in course:
        usual = max(rows["endings"], key=lambda row: row.estimate)
        ending, share = usual.ended_by.replace("_", " "), quote(usual, after=" of games")
        yield Finding("fact", "endings", f"The usual ending is “{ending}”, in {share}.")
    if "comebacks" in course:
        changes = quote(course["lead changes"], "number", " times a game")
        behind = quote(course["comebacks"], after=" of decided games")
        text = f"The lead changes {changes}. The winner was behind at half time in {behind}."
        yield Finding("fact", "drama", text)


def _faults(rows: Rows) -> Iterator[Finding]:
    for row in rows["course"]:
        if row.measure == "unfinished" and row.estimate > 0:
            text = f"Nobody won {quote(row, after=' of games')}."
            yield Finding("problem", "games that nobody wins", text)
    for row in rows["verdicts"]:
        if row.verdict == AUDIT and row.estimate > 0:
            share = quote(row, after=f" of {counted(row.placements, 'audited placement')}")
            yield Finding("problem", "a failed audit", f"PyBullet disagreed with statics on {share}.")
