"""The HTML of the results panel. Every text is escaped as it goes in."""

from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape

from splash_sim.game.account import outcome_of, turn_sentences
from splash_sim.game.events import Event
from splash_sim.game.state import GameState
from splash_sim.hands.hand import Hand
from splash_sim.hands.origins import origin
from splash_sim.odds.results import Odds, percentages
from splash_sim.pieces.piece import Piece
from splash_sim.workbench.page import picture
from splash_sim.workbench.state.aiming import Reading

WAITING = "working…"

STYLE = """<style>
.wb {font-size: 13px; line-height: 1.35; padding: 0 10px 6px; overflow-wrap: anywhere}
.wb p {margin: 0 0 4px; white-space: pre-wrap}
.wb .head {font-weight: 600; margin-top: 9px}
.wb .head:first-child {margin-top: 0}
.wb .note {color: #555; font-size: 12px}
.wb .figure b {font-size: 19px}
.wb .figure {margin: 7px 0 0}
.wb .status {min-height: 22px}
.wb .error, .wb .busy {margin: 0; padding: 2px 8px; border-radius: 4px; background: #E7F1FB}
.wb .error {background: #FDE7E7; color: #9B1111}
.wb .seat {padding: 2px 6px; margin-bottom: 3px; border-left: 4px solid #DDD}
.wb .seat p {margin: 0}
.wb .seat.turn {border-color: #0072B2; background: #E7F1FB}
.wb .kind {display: inline-block; margin-right: 8px; font-size: 12px}
.wb i {display: inline-block; width: 9px; height: 9px; margin-right: 2px; border: 1px solid #555}
</style>"""


def block(*parts: str) -> str:
    return f'<div class="wb">{"".join(parts)}</div>'


def line(text: object, style: str = "") -> str:
    return f'<p class="{style}">{escape(str(text))}</p>'


def note(text: object) -> str:
    return line(text, "note")


def head(text: str) -> str:
    return line(text, "head")


def figure(name: str, value: str, tag: str) -> str:
    return f'<p class="figure">{escape(name)} <b class="{tag}">{escape(value)}</b></p>'


def link(text: str, path: str) -> str:
    return f'<p><a href="{escape(path)}" target="_blank" rel="noopener">{escape(text)}</a></p>'


def key(*entries: tuple[str, str]) -> str:
    """What each colour in the picture means."""
    return "".join(f'<p class="note">{_swatch(colour)} {escape(text)}</p>' for colour, text in entries)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)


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


def chance(odds: Odds | Exception | None, hand: Hand) -> str:
    name = "Chance of a collapse"
    if isinstance(odds, Exception):
        return line(odds, "error")
    whose = f"In the {hand.name} hand" + f", whose errors are {origin(hand)}" * (hand.name != "perfect")
    if odds is None:
        return figure(name, WAITING, "odds") + note(f"{whose}.\n\n")
    return figure(name, percentages(odds.to_dict())[0] or "unknown", "odds") + note(
        f"{whose}. {basis(odds)}."
    )


def basis(odds: Odds) -> str:
    samples, runs = counted(odds.samples, "sample"), counted(odds.engine_runs, "engine run")
    return f"95% interval {percentages(odds.to_dict())[1]}, from {samples} and {runs}"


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
        rows.append(f'<div class="seat{" turn" * (seat in active)}">{title}{_kinds(reserve)}</div>')
    return "".join(rows) + note(
        f"A square is a piece. Enough Water Drops {state.rules.drops_result} the game."
    )


def told(events: Sequence[Event], state: GameState) -> list[str]:
    """What happened, in the words of `splash-sim play`."""
    return [
        " ".join(sentence.split()).lstrip("0123456789 ") for sentence in turn_sentences(events, state.rules)
    ]


def outcome(events: Sequence[Event]) -> str:
    return line(outcome_of(events) + ".", "head outcome")


def _kinds(pieces: Sequence[Piece]) -> str:
    return "".join(
        '<span class="kind">'
        + "".join(_swatch(picture.game_colour(one), one.id) for one in pieces if one.name == name)
        + f" {escape(name)}</span>"
        for name in Counter(piece.name for piece in pieces)
    )


def _swatch(colour: str, title: str = "") -> str:
    return f'<i style="background: {escape(colour)}" title="{escape(title)}"></i>'
