"""What wins in one cell: a strategy, a hand or a seat. None is credited with what may be another's doing."""

from collections.abc import Iterator
from typing import Any

from splash_sim.analysis.statistics.cells import CellTables, Factor
from splash_sim.analysis.statistics.estimates import ALPHA, EVEN_WITHIN, Measure
from splash_sim.analysis.statistics.fairness import Verdict
from splash_sim.analysis.statistics.findings.finding import (
    Finding,
    Quantity,
    Rows,
    Tone,
    View,
    furthest,
    near,
    no_difference,
    same_side,
    significant,
    widest_gap,
)
from splash_sim.analysis.statistics.outcomes import side_shares
from splash_sim.analysis.statistics.strategies import advantages
from splash_sim.analysis.statistics.wording import quote
from splash_sim.core.wording import listed, number

_REMEDIES: dict[frozenset[Factor], str] = {
    frozenset({"seat", "strategy"}): 'Use matchups = "rotate".',
    frozenset({"seat", "hand"}): "Set rotate_hands = true.",
    frozenset({"strategy", "hand"}): "Let both change seats.",
}
# For seats that clearly differ.
_SEAT_VERDICTS: dict[Verdict, tuple[Tone, str]] = {
    "unfair": ("problem", "The seats are unequal"),
    "open": ("fact", "The seats differ, perhaps by too little to matter"),
    "fair": ("fact", "The seats are fair, though not exactly equal"),
}


def about_winners(cell: CellTables, rows: Rows) -> Iterator[Finding]:
    if cell.cooperative:
        return
    for pair, remedy in _REMEDIES.items():
        first, second = sorted(pair)
        if second in cell.tied_to(first):
            text = f"A good {first} cannot be told from a good {second}"
            yield Finding("open", "seating", f"{text}, since some never met. {remedy}", headline=text)
    yield from _hands(cell, rows)
    if not cell.tied_to("strategy"):
        yield from _strategies(cell, rows)
        yield from _mix_and_skill(rows)
    if not cell.tied_to("seat"):
        yield from _seats(cell, rows)


def _advantage(strategy: str) -> Quantity:
    return Quantity(f"advantage of strategy {strategy}", advantages, strategy)


def _strategies(cell: CellTables, rows: Rows) -> Iterator[Finding]:
    edges, rates = rows["advantages"], {row.strategy: row for row in rows["strategies"]}
    told = [row for row in edges if row.dominant or row.p_adjusted < ALPHA]
    view = View("strategies", {"cell": cell.number})
    for row in sorted(told, key=lambda row: -row.estimate):
        name, subject = row.strategy, "strategies"
        tone: Tone = "fact"
        if row.degenerate:
            tone, subject, headline = "problem", "a degenerate strategy", "Knocking the tower over pays"
            beats = "beats every other strategy tried" if row.dominant else "wins more than its share"
            text = f"{name} is degenerate: it knocks down most towers that it builds on, and {beats}"
        elif row.dominant:
            headline = f"{name} is the best way to play of the {len(edges)} tried"
            text = f"{name} is dominant: it beats every other strategy tried"
        else:
            headline = text = f"{name} wins {'more' if row.estimate > 0 else 'less'} than its share"
            text += ", and knocks down most towers that it builds on" * (name in cell.wreckers)
        text += f". A player who follows it wins {quote(rates[name], after=' of games')}."
        yield Finding(
            tone, subject, text, headline=headline, view=view, claim=same_side(row, _advantage(name))
        )
    if edges and not told:
        widest = furthest(edges)
        yield no_difference(
            "strategies",
            widest_gap(edges),
            min(row.games for row in edges),
            even="The strategies are evenly matched",
            question="whether any strategy is stronger",
            view=view,
            claim=near(widest, _advantage(widest.strategy)),
        )


def _mix_and_skill(rows: Rows) -> Iterator[Finding]:
    mixed = [row for row in rows["equilibrium"] if row.ci_low > 0]
    if len(mixed) > 1:
        mix = listed([f"{row.strategy} {quote(row)}" for row in mixed])
        headline = "No one strategy of those tried is best"
        text, view = (
            f"{headline}. The mix that none beats has {mix}.",
            View("equilibrium", {"cell": mixed[0].cell}),
        )
        yield Finding("fact", "strategies", text, headline=headline, view=view)
    clear = {(row.strategy, row.opponent): row for row in significant(rows["head_to_head"])}
    for row in rows["skill"]:
        if row.ci_low > 0 and (duel := clear.get((row.stronger, row.weaker))):
            share = quote(duel, after=f" of the wins that go to it or to {row.weaker}")
            text = (
                f"{row.stronger} takes {share}. "
                f"That is as if strategy settled {quote(row, after=' of those games')} and a coin the rest. "
                "Between closer players, luck counts for more."
            )
            yield Finding("fact", "skill", text, headline=f"{row.stronger} beats {row.weaker}")


def _hand_edges(cell: CellTables) -> dict[str, Measure]:
    rates = cell.once(CellTables.win_rates, "hand")
    return {hand: rate.shifted(-float(cell.won.mean())) for hand, rate in rates.items()}


def _hand_edge(hand: str) -> Quantity:
    return Quantity(f"advantage of hand {hand}", _hand_edges, hand)


def _hands(cell: CellTables, rows: Rows) -> Iterator[Finding]:
    if not (hands := sorted(rows["hands"], key=lambda row: -row.estimate)) or not cell.won.any():
        return
    view, tied = View("hands", {"cell": cell.number}), cell.tied_to("hand")
    gap = widest_gap(hands)
    along = f", with its {listed(tied)}," if tied else ""
    if not (clear := significant(hands)):
        yield no_difference(
            "hands",
            gap,
            min(row.games for row in hands),
            even=f"Each hand{along} wins about as often",
            question=f"whether any hand{along} wins more",
            view=view,
            claim=near(hands[0], _hand_edge(furthest(hands, hands[0].fair_share).hand)),
        )
        return
    row = clear[0]
    edge = row._replace(estimate=row.estimate - row.fair_share)
    rates = listed([f"{quote(one, after=' of games')} with the {one.hand} hand" for one in hands])
    caveat = f" This includes any effect of the {listed(tied)} that went with each hand." if tied else ""
    yield Finding(
        "problem" if gap > EVEN_WITHIN else "fact",
        "unequal hands",
        f"A player wins {rates}, where {number(row.fair_share, 'share')} would be even.{caveat}",
        headline=f"The {row.hand} hand{along} wins {'more' if edge.estimate > 0 else 'less'} than its share",
        view=view,
        claim=same_side(edge, _hand_edge(row.hand)),
    )


def _side_share(side: str) -> Quantity:
    return Quantity(f"share of wins of {side}", side_shares, side)


def _in_words(side: str) -> str:
    order = ("first", "second", "third", "fourth", "fifth", "sixth")
    return {f"seat {seat}": f"Playing {word}" for seat, word in enumerate(order)}.get(
        side, side.replace("the team", "Being the team")
    )


def _seats(cell: CellTables, rows: Rows) -> Iterator[Finding]:
    view = View("seats", {"cell": cell.number})
    ends: list[tuple[str, Any]] = [(row.best, row) for row in rows["seat_fairness"]]
    ends += [(row.worst, row) for row in rows["worst_seat"]]
    clear = [(side, row) for side, row in ends if row.p_adjusted < ALPHA]
    if clear:
        side, row = clear[0]
        shares = listed([f"{name} wins {quote(end, after=' of decided games')}" for name, end in clear])
        tone, verdict = _SEAT_VERDICTS[row.verdict]
        yield Finding(
            tone,
            "unequal seats",
            f"{verdict}: {shares}, where {number(row.fair_share, 'share')} would be even.",
            headline=f"{_in_words(side)} {'helps' if row.estimate > row.fair_share else 'is a handicap'}",
            view=view,
            claim=same_side(row, _side_share(side), row.fair_share),
        )
    elif ends:
        row = furthest([row for _, row in ends], ends[0][1].fair_share)
        side = next(side for side, one in ends if one is row)
        yield no_difference(
            "seats",
            row.gap_high,
            row.games,
            even="The seats are fair",
            question="whether the seats are fair",
            view=view,
            claim=near(row, _side_share(side), row.fair_share),
        )
