"""An event log, or a state, in words."""

from collections import Counter
from collections.abc import Iterator, Sequence

from splash_sim.game.events import Event
from splash_sim.game.state import GameState
from splash_sim.judge.rules import Rules

_ENDINGS = {
    "last_piece": "by having no piece left",
    "last_gift": "by giving the last piece away",
    "drops": "by collecting Water Drops",
    "last_standing": "by outlasting the others",
}
_INDENT = " " * 6


def account_of(
    events: Sequence[Event], rules: Rules, seats: Sequence[str], seed: int, timed: bool = True
) -> str:
    """The rules, each seat and its draft, a line a turn, and the outcome."""
    usual = Rules(preset=rules.preset)
    changed = rules.model_dump(
        mode="json", exclude={name for name, value in usual if value == getattr(rules, name)}
    )
    changes = "".join(f", {name} = {value}" for name, value in changed.items())
    lines = [f"Splash, {rules.preset} rules{changes}; seed {seed}", ""]
    for seat, player in enumerate(seats):
        held = Counter(
            event["shape"] for event in events if event["type"] == "draft" and event["seat"] == seat
        )
        pieces = ", ".join(f"{count} {shape}" for shape, count in held.items())
        lines.append(f"Seat {seat} ({player}) {'drafts' if rules.draft == 'choose' else 'is dealt'} {pieces}")
    minutes = rules.minutes(events[-1]["turn"], _collapses(events))
    length = [f"About {minutes:.1f} minutes, at an assumed {rules.timing}."] * timed
    return "\n".join([*lines, "", *turn_sentences(events, rules), "", *length, outcome_of(events) + "."])


def outcome_of(events: Sequence[Event]) -> str:
    """Who won and how, in one sentence."""
    end = events[-1]
    length = f"after {_count(end['turn'], 'turn')} and {_count(_collapses(events), 'collapse')}"
    if not end["winners"]:
        return f"Unfinished {length}: nobody wins"
    seats = " and ".join(map(str, end["winners"]))
    who = f"Seats {seats} win" if len(end["winners"]) > 1 else f"Seat {seats} wins"
    return f"{who} {_ENDINGS[end['ended_by']]}, {length}"


def table_of(state: GameState) -> str:
    """The tower from the table up, each seat's pieces and drops, and what the game waits for."""
    lines = [f"Tower, {state.tower.height_mm:.0f} mm: {', '.join(state.tower.ids) or 'none'}"]
    for seat, reserve in enumerate(state.reserves):
        held = "out" if seat in state.out else ", ".join(piece.id for piece in reserve) or "no pieces"
        lines.append(f"Seat {seat}, {_count(state.drops[seat], 'drop')}: {held}")
    kind, seat, options = state.decision[:3]
    if state.over:
        winners = " and ".join(f"seat {seat}" for seat in state.winners) or "nobody"
        return "\n".join([*lines, f"Won by {winners} ({state.ended_by})"])
    return "\n".join([*lines, f"Seat {seat} to {kind}: {', '.join(piece.id for piece in options)}"])


def _collapses(events: Sequence[Event]) -> int:
    return sum(event["type"] == "drop" for event in events)


def turn_sentences(events: Sequence[Event], rules: Rules) -> Iterator[str]:
    numbered = 0
    for event in events:
        if sentence := _sentence(event, rules):
            yield (f"{event['turn']:4d}  " if event["turn"] > numbered else _INDENT) + sentence
            numbered = event["turn"]


def _sentence(event: Event, rules: Rules) -> str | None:
    who = f"Seat {event.get('seat')}"
    match event["type"]:
        case "place":
            pose = event["pose_name"].replace("_", " ")
            return f"{who} puts {event['piece']} ({pose}) on {event['on'] or 'the table'}: {_result(event)}"
        case "retry":
            return f"{who} gets it back, with no drop"
        case "drop":
            return f"{who} gets a Water Drop ({event['drops']} of {rules.drop_limit(event['seat'])})"
        case "out":
            return f"{who} is out"
        case "take":
            rest = (
                f"; {_count(len(event['discarded']), 'piece')} out of the game" if event["discarded"] else ""
            )
            return f"{who} takes {', '.join(event['pieces']) or 'nothing'}{rest}"
        case "give":
            return f"{who} gives {event['piece']} to seat {event['to']}"
        case "borrow":
            onward = f" for seat {event['to']}" if event["to"] != event["seat"] else ""
            return f"{who} has no match, and takes {event['piece']} from seat {event['from']}{onward}"
    return None


def _result(event: Event) -> str:
    if event["collapsed"]:
        return f"COLLAPSE, {len(event['fallen'])} down and {event['standing']} standing"
    if event["fallen"]:
        return "it falls off"
    margin = "" if event["margin_mm"] is None else f", margin {event['margin_mm']:.1f} mm"
    return f"{event['standing_mm']:.0f} mm high{margin}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" + "s" * (number != 1)
