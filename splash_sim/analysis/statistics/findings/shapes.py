"""What one cell shows about the pieces: their risks, their poses and their worth."""

from collections.abc import Iterator
from typing import Any

from splash_sim.analysis.statistics import pieces
from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.estimates import EVEN_WITHIN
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
    tone_of,
    widest_gap,
)
from splash_sim.analysis.statistics.tables import mirrored
from splash_sim.analysis.statistics.values import values as shape_values
from splash_sim.analysis.statistics.wording import quote
from splash_sim.core.wording import listed

# Collapses may be rare, so a gap in risk is small only if it is at most this share of the usual risk.
EVEN_RISK_SHARE = 0.25
_VERBS = {"building on": "build on", "placing": "place"}


def about_shapes(cell: CellTables, rows: Rows) -> Iterator[Finding]:
    yield from _values(cell, rows)
    for risk in _VERBS:
        yield from _risks(cell, rows, risk)


def _quantity(measure: str, shape: str, other: str | None = None, pose: str | None = None) -> Quantity:
    name = f"value of {shape}" if measure == "value" else f"extra risk of {measure} {shape}"
    if other is not None:
        return Quantity(f"{name} over {other}", pieces.pairs, (measure, shape, other))
    if pose is not None:
        return Quantity(f"{name} ({pose})", pieces.pose_excesses, (measure, shape, pose))
    if measure == "value":
        return Quantity(name, shape_values, shape)
    return Quantity(name, pieces.excesses, (measure, shape))


def _widest_pair(
    rows: Rows, measure: str, relation: str, tone: Tone, subject: str, view: View
) -> Finding | None:
    """Two shapes may differ clearly although neither stands out from all the rest."""
    pairs = significant([row for row in rows["shape_differences"] if row.measure == measure])
    if not pairs:
        return None
    row = max(pairs, key=lambda row: abs(row.estimate))
    claim = same_side(row, _quantity(measure, row.shape, row.other))
    if row.estimate < 0:
        row = row._replace(shape=row.other, other=row.shape, **mirrored(row._asdict(), 0))
    headline = f"{row.shape} {relation} {row.other}"
    text = f"{headline}: the difference is {quote(row, 'points')}."
    return Finding(tone, subject, text, headline=headline, view=view, claim=claim)


def _risk_finding(cell: CellTables, row: Any, poses: list[Any]) -> Finding:
    """`row` is of a whole shape or of one pose, and `poses` are all of that shape's, if it has several."""
    pose = getattr(row, "pose", None)
    how = f"{'harder' if row.estimate > 0 else 'easier'} to {_VERBS[row.risk]} than the other shapes"
    headline = f"{row.shape} is {how}" if pose is None else f"In its “{pose}” pose, {row.shape} is {how}"
    text = f"{headline}: on like towers, the chance of a collapse differs by {quote(row, 'points')}."
    if others := [f"“{one.pose}” {quote(one, 'points')}" for one in poses if one.pose != pose]:
        text += f" {'By pose' if pose is None else 'Laid otherwise'}: {listed(others, most=4)}."
    if cell.wreckers and set(cell.wreckers) < set(cell.strategies):
        text += f" What {listed(cell.wreckers)} placed, and what was built on that, is left out."
    elif cell.wreckers:
        text += " Every strategy here fells most towers, which may be on purpose."
    where = {"cell": cell.number, "risk": row.risk}
    view = (
        View("excess_risks", where)
        if pose is None
        else View("pose_excess_risks", where | {"shape": row.shape})
    )
    claim = same_side(row, _quantity(row.risk, row.shape, pose=pose))
    return Finding("fact", "piece risks", text, headline=headline, view=view, claim=claim)


def _risks(cell: CellTables, rows: Rows, risk: str) -> Iterator[Finding]:
    excesses = [row for row in rows["excess_risks"] if row.risk == risk]
    poses = {
        row.shape: [
            pose for pose in rows["pose_excess_risks"] if (pose.risk, pose.shape) == (risk, row.shape)
        ]
        for row in excesses
    }
    clear = []
    for row in excesses:
        clear_poses = significant(poses[row.shape])
        alike = [pose for pose in clear_poses if pose.estimate * row.estimate > 0]
        # The shape takes the blame only if no pose stands apart.
        if clear_poses and len(alike) < len(poses[row.shape]):
            clear.append(max(clear_poses, key=lambda pose: abs(pose.estimate)))
        else:
            clear += significant([row]) or clear_poses[:1]
    clear = significant(clear)
    # One hard shape makes all the others easier than the rest, so only the easiest is named.
    for row in (row for row in clear if row.estimate > 0 or row is clear[-1]):
        yield _risk_finding(cell, row, poses[row.shape])
    if clear or not excesses:
        return
    verb, view = _VERBS[risk], View("excess_risks", {"cell": cell.number, "risk": risk})
    relation = f"is, as players laid it, harder to {verb} than"
    within = min(EVEN_WITHIN, EVEN_RISK_SHARE * float(cell.attempts["collapsed"].mean()))
    widest = furthest(excesses)
    yield _widest_pair(rows, risk, relation, "fact", "piece risks", view) or no_difference(
        "piece risks",
        widest_gap(excesses),
        max(row.games for row in excesses),
        even=f"The shapes are equally hard to {verb}",
        question=f"which shape is hardest to {verb}",
        view=view,
        claim=near(widest, _quantity(risk, widest.shape), within=within),
        within=within,
    )


def _values(cell: CellTables, rows: Rows) -> Iterator[Finding]:
    values, draft = rows["piece_values"], rows["draft_order"]
    subject, view = "pieces of unequal value", View("piece_values", {"cell": cell.number})
    clear = significant(values)
    for row in sorted(clear, key=lambda row: -abs(row.estimate)):
        headline = f"{row.shape} is {'an asset' if row.estimate > 0 else 'a burden'}"
        text = (
            f"{headline}: being dealt one more, in place of another piece, changes the chance of winning by "
            f"{quote(row, 'points')}."
        )
        claim = same_side(row, _quantity("value", row.shape))
        yield Finding(
            tone_of(row), subject, text, headline=f"{headline} to its holder", view=view, claim=claim
        )
    if values and not clear:
        tone: Tone = "problem" if "problem" in map(tone_of, values) else "fact"
        widest = furthest(values)
        yield _widest_pair(
            rows, "value", "is worth more to its holder than", tone, subject, view
        ) or no_difference(
            "piece values",
            widest_gap(values),
            values[0].games,
            even="The shapes are worth the same",
            question="whether any shape helps its holder to win",
            view=view,
            claim=near(widest, _quantity("value", widest.shape)),
        )
    if len(draft) > 1 and draft[0].ci_high < draft[-1].ci_low:
        first, last = (f"{row.shape}, at pick {quote(row, 'number')}" for row in (draft[0], draft[-1]))
        text = f"On average the first shape drafted is {first}. The last is {last}."
        text += " That shows what these strategies prefer, and not what a shape is worth."
        yield Finding("fact", "draft", text, headline=f"These players draft {draft[0].shape} first")
    if cell.holdings["shape"].nunique() > 1 and not cell.holdings["random_deal"].any():
        headline = "What a piece is worth was not measured"
        text = (
            f'{headline}, since players chose their pieces. Set draft = "random" under [rules] to measure it.'
        )
        yield Finding("open", "piece values", text, headline=headline)
