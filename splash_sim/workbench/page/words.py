"""The HTML of the results panel. Every text is escaped as it goes in."""

import json
import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from html import escape

from splash_sim.core.errors import InputError
from splash_sim.core.wording import counted as counted
from splash_sim.core.wording import number
from splash_sim.game.account import outcome_of, turn_sentences
from splash_sim.game.events import Event
from splash_sim.game.state import GameState
from splash_sim.hands.hand import Hand
from splash_sim.hands.origins import origin
from splash_sim.judge.rules import Rules
from splash_sim.pieces.piece import Piece
from splash_sim.workbench.page import picture
from splash_sim.workbench.state.aiming import Estimate, Reading
from splash_sim.workbench.state.design import Edit
from splash_sim.workbench.state.typed import TypedRules, own_options

WAITING = "working…"
EMPTY = '<p class="head empty">The set is empty. Add a piece in Pieces.</p>'


def block(*parts: str) -> str:
    return f'<div class="wb">{"".join(parts)}</div>'


def line(text: object, style: str = "") -> str:
    return f'<p class="{style}">{escape(str(text))}</p>'


def note(text: object) -> str:
    return line(text, "note")


def head(text: str, tag: str = "") -> str:
    return line(text, f"head {tag}")


def figure(name: str, value: str, tag: str) -> str:
    return f'<p class="figure">{escape(name)} <b class="{tag}">{escape(value)}</b></p>'


def link(text: str, path: str) -> str:
    return f'<p><a href="{escape(path)}" target="_blank" rel="noopener">{escape(text)}</a></p>'


def key(*entries: tuple[str, str]) -> str:
    """What each colour in the picture means."""
    return "".join(f'<p class="note">{_swatch(colour)} {escape(text)}</p>' for colour, text in entries)


def folded(title: str, inside: str) -> str:
    return f"<details><summary>{escape(title)}</summary>{inside}</details>"


def image(png: bytes, what: str) -> str:
    return f'<img alt="{escape(what)}" src="data:image/png;base64,{b64encode(png).decode()}">'


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min " * bool(minutes) + f"{rest} s"


def last_change(edits: Sequence[Edit]) -> str:
    return "".join(line(f"Last change: {edit.words.rstrip('.')}.", "note last") for edit in edits[-1:])


def rules(played: Rules) -> str:
    """The preset, and every option that differs from it, as they would be typed."""
    options = ", ".join(f"{key} = {json.dumps(value)}" for key, value in own_options(played).items())
    return line(f"Rules: {played.preset}" + f", with {options}" * bool(options) + ".", "note rules")


def typed_rules(typed: TypedRules) -> str:
    try:
        return rules(typed.read())
    except InputError as error:
        return line(error, "note rules")


@cache
def rule_options() -> str:
    options = (Rules.__doc__ or "").partition("Attributes:")[2].partition("Raises:")[0]
    entries = (note(" ".join(one.split())) for one in re.split(r"\n\s+(?=\w+: )", options)[2:])
    return folded("The rule options", "".join(entries))


def margin(reading: Reading | Exception | None) -> str:
    if not isinstance(reading, Reading):
        return figure("Margin", WAITING, "margin") if reading is None else line(reading, "error")
    statics, weakest = reading.statics, reading.statics.weakest
    if reading.misses:
        return figure("Margin", "none", "margin") + note(f"The piece is not over {reading.misses}.")
    meaning = {
        True: "Every centre of mass could shift this far before the tower tips.",
        False: "Set down here, it does not balance. It may still settle in another place.",
        None: "Statics cannot tell whether it stands. Letting go will.",
    }[statics.stands]
    value = "none" if statics.margin_mm is None else f"{statics.margin_mm:.2f} mm"
    contact = f"Weakest contact: {weakest.upper} on {weakest.lower or 'the table'}." if weakest else ""
    return figure("Margin", value, "margin") + note(f"{meaning} {contact}")


def chance(estimate: Estimate | Exception | None, hand: Hand, played: Rules) -> str:
    """A first estimate is too rough to stand as a figure, so only its interval is given."""
    name = "Chance of a collapse"
    if isinstance(estimate, Exception):
        return line(estimate, "error")
    whose = f"In the {hand.name} hand" + f", whose errors are {origin(hand)}" * (hand.name != "perfect") + "."
    retry = " A piece that falls alone is no collapse." * (played.lone_fall == "retry")
    if estimate is None:
        shown = figure(name, WAITING, "odds provisional") + note(f"{whose}{retry}\n\n")
    else:
        value, basis = _quoted(estimate)
        shown = figure(name, value, "odds" + " provisional" * estimate.provisional)
        shown += line(f"{whose}{retry} {basis}.", "note basis")
    return shown


def earlier(estimate: Estimate | None) -> str:
    value, basis = _quoted(estimate) if estimate else (WAITING, "")
    style = "before" + " provisional" * (estimate is None or estimate.provisional)
    return figure("Before the change", value, style) + note(f"{basis}." * bool(basis))


def _quoted(estimate: Estimate) -> tuple[str, str]:
    odds, quote = estimate.odds, estimate.odds.quote
    source = f"from {counted(odds.samples, 'sample')} and {counted(odds.engine_runs, 'engine run')}"
    if estimate.provisional:
        return f"provisional: {quote.interval}", f"That is a 95% interval, {source}"
    value = quote.value
    if odds.p_collapse == 0 < odds.ci_high:  # where no sample fell, a bold zero would claim too much
        value = f"under {number(odds.ci_high, 'share', quote.decimals)}"
    return value, f"95% interval {quote.interval}, {source}"


def marks() -> str:
    return key(
        (picture.CENTRE, "The held piece's centre of mass, and its plumb line"),
        (picture.PERCHED, "Where it comes to rest when it is set down"),
        (picture.SAFE, "Safe region: keep the plumb line inside it"),
        (picture.WEAKEST, "Weakest contact: the tower tips here first"),
        (picture.TOWER_CENTRE, "The centre of mass of the whole tower"),
    )


def seats(state: GameState, names: Sequence[str], active: Iterable[int]) -> str:
    """Each seat's drops and reserve."""
    rows, active = [], set(active)
    for seat, reserve in enumerate(state.reserves):
        drops = f"{state.drops[seat]} of {counted(state.rules.drop_limit(seat), 'drop')}"
        holds = "out" if seat in state.out else counted(len(reserve), "piece")
        mates = [mate for mate in state.side_of(seat) if mate != seat]
        who = ", ".join([names[seat], *(f"partner of {mate}" for mate in mates)])
        title = line(f"Seat {seat} ({who}): {holds}, {drops}")
        held = _kinds(reserve, picture.in_game(state.rules))
        rows.append(f'<div class="seat{" turn" * (seat in active)}">{title}{held}</div>')
    ending = note(f"A square is a piece. Enough Water Drops {state.rules.drops_result} the game.")
    if state.rules.matching == "none" and any(piece.paint for piece in state.pieces):
        ending += note("The colour in a piece's name only tells its copies apart.")
    return "".join(rows) + ending + rules(state.rules)


def told(events: Sequence[Event], state: GameState) -> list[str]:
    """What happened, in the words of `splash-sim play`."""
    return [
        " ".join(sentence.split()).lstrip("0123456789 ") for sentence in turn_sentences(events, state.rules)
    ]


def outcome(events: Sequence[Event]) -> str:
    return line(outcome_of(events) + ".", "head outcome")


def _kinds(pieces: Sequence[Piece], paint: picture.Paint) -> str:
    return "".join(
        '<span class="kind">'
        + "".join(_swatch(paint(one), one.id) for one in pieces if one.name == name)
        + f" {escape(name)}</span>"
        for name in Counter(piece.name for piece in pieces)
    )


def _swatch(colour: str, title: str = "") -> str:
    return f'<i style="background: {escape(colour)}" title="{escape(title)}"></i>'
