"""The review's sentences. They speak of players and pieces."""

import math
import re
from collections.abc import Sequence
from typing import Any

from splash_sim.analysis.review.advice import Advice, Attempt
from splash_sim.analysis.review.agenda import OPENING_GAMES
from splash_sim.analysis.review.cards import Card
from splash_sim.analysis.review.findings import Findings, Table
from splash_sim.analysis.review.parts import ORDINALS, players_text
from splash_sim.analysis.review.side_games import Family, Sabotage
from splash_sim.analysis.statistics.findings.finding import TOO_FEW
from splash_sim.analysis.tuning.side_effects import SideEffect
from splash_sim.core.wording import counted, listed
from splash_sim.judge.rules import Rules

FLAG_NAMES = {"dead_end": "Dead end", "hard": "Hard", "easy": "Easy", "strong": "Strong", "weak": "Weak"}
_CHANGES = {
    ("drops_result", "lose"): "Water Drops put a player out instead of winning",
    ("drops_result", "win"): "Water Drops win instead of putting a player out",
    ("drop_to", "previous"): "the Water Drop goes to the player before",
    ("drop_to", "builder"): "the Water Drop goes to the builder",
}
_WORTH_KNOWN = 0.05  # the reach of an interval within which a piece's worth is told
_PARTS = {"players": "the players", "age": "the age", "length": "the length"}


def verdict(findings: Findings) -> list[str]:
    """Three sentences: on the pieces, on a game, and on what could spoil one."""
    return [
        _on_pieces(findings),
        _on_games(findings),
        f"{_on_sabotage(findings)}; {_on_family(findings.family)}.",
    ]


def _are(names: Sequence[str], one: str, several: str) -> str:
    return f"{listed([f'“{name}”' for name in names], 5)} {one if len(names) == 1 else several}"


def _on_pieces(findings: Findings) -> str:
    dead, hard = findings.flagged("dead_end"), findings.flagged("hard")
    parts = [_are(dead, "is a dead end", "are dead ends") + ", on which next to nothing stands"] * bool(dead)
    parts += [_are(hard, "is", "are") + " clearly harder than most"] * bool(hard)
    if parts:
        return f"Of the pieces, {', and '.join(parts)}."
    if len(findings.cards) == 1:
        return "The set has one kind of piece, and it can be built on."
    if findings.plain_games < OPENING_GAMES:
        return f"No piece is a dead end, and there are {TOO_FEW.lower()} if any is hard."
    return "No piece is a dead end, and none has proved much harder than the rest."


def _on_games(findings: Findings) -> str:
    if not (tables := [table for table in findings.tables if table.is_known]):
        return f"{TOO_FEW} how long a game lasts, or whether the order of play is fair."
    least, most = (max(round(end(table.minutes.estimate for table in tables)), 1) for end in (min, max))
    span = f"{f'{least} to ' * (least < most)}{counted(most, 'minute')}"
    length = f"On average a game lasts {span} for {_players(tables)}"
    if stuck := [table for table in tables if table.is_stuck]:
        return f"{length}, but with {_players(stuck)} it often ends with no winner."
    fair, unfair, unknown = (
        [one for one in tables if one.fairness == state] for state in ("fair", "unfair", "open")
    )
    parts = [f"the order of play matters for {_players(unfair)}"] if unfair else []
    parts += [f"it is fair for {_players(fair)}"] if fair else []
    if unknown and not parts:
        return f"{length}, with {TOO_FEW.lower()} whether the order of play is fair."
    rest = f" ({TOO_FEW.lower()} for {_players(unknown)})" if unknown else ""
    return f"{length}; {', but '.join(parts)}{rest}."


def _players(tables: Sequence[Table]) -> str:
    return players_text(table.players for table in tables)


def asked(part: str, value: Any) -> str:
    if part == "age":
        return f"Age {value:g}"
    ends = " to ".join(dict.fromkeys(f"{end:g}" for end in value))
    return f"{ends} {'players' if part == 'players' else 'minutes'}"


def advice_note(findings: Findings) -> str:
    """What came of the faults that have no advice."""
    if not findings.attempts:
        if findings.plain_games < OPENING_GAMES:
            return f"{TOO_FEW} what needs changing. Give the review more time."
        return "No piece stands out, and no fault against a brief was found, so no change was tried."
    notes = [_attempt_note(attempt) for attempt in findings.attempts if not attempt.advice]
    return " ".join(notes) or "Every fault that was found has advice."


def _attempt_note(attempt: Attempt) -> str:
    if not attempt.is_over:
        return f"{attempt.problem} Give the review more time to try changes."
    tried = f"{counted(attempt.proposed, 'change')} weighed, and {attempt.played} played"
    return f"{attempt.problem} Nothing that was tried was shown to help ({tried})."


def side_effect(effect: SideEffect) -> str:
    names = {"collapses": "collapses a game", "unfinished": "games with no winner"}
    return names.get(effect.measure, effect.measure).capitalize()


def on_the_brief(advice: Advice) -> str:
    still = [_PARTS[part] for part, statuses in advice.brief.items() if set(statuses) == {"missed"}]
    groups = {"It still misses": still, "But it then misses": [_PARTS[part] for part in advice.spoils]}
    lines = [f"With it, {advice.own_part[:1].lower()}{advice.own_part[1:]}"] * bool(advice.own_part)
    return " ".join(lines + [f"{lead} {listed(parts)} asked." for lead, parts in groups.items() if parts])


def hand(name: str) -> str:
    """Such as "child of 6", for "child(age=6)"."""
    return re.sub(r"^child\(age=([\d.]+)\)$", r"child of \1", name)


def change(sabotage: Sabotage) -> str:
    return listed([_CHANGES[option] for option in sabotage.change.items()])


def _on_sabotage(findings: Findings) -> str:
    if findings.sabotage.pays is None:
        return "There are too few games to tell whether sabotage pays"
    if not findings.sabotage.pays:
        return "Knocking the tower over on purpose does not pay"
    return "Knocking the tower over on purpose beats honest play" + " until one rule is changed" * bool(
        findings.remedy
    )


def _on_family(family: Family) -> str:
    first, second = names = list(map(hand, family.hands))
    if family.is_even:
        return f"{first} and {second} are evenly matched"
    if (ahead := family.favoured) is None:
        return f"{first} against {second} is still open"
    evened = ", which a handicap evens" * bool(family.handicap)
    return f"the {names[ahead]} has the edge on the {names[1 - ahead]}{evened}"


def piece_note(card: Card) -> str:
    notes = []
    if "dead_end" in card.flags:
        notes.append("By the table of fits, next to nothing stands on it in any pose.")
    elif "hard" in card.flags:
        ways = (risk.replace("placing", "place").replace("building", "build") for risk in card.hard_at)
        notes.append(f"Clearly harder than most to {' and to '.join(ways)}.")
    elif "easy" in card.flags:
        notes.append("Clearly safer than most.")
    notes += ["Whoever is dealt it wins more often."] * ("strong" in card.flags)
    notes += ["Whoever is dealt it wins less often."] * ("weak" in card.flags)
    return " ".join(notes)


def worth_is_known(card: Card) -> bool:
    if card.worth is None:
        return False
    return card.worth.ci_high - card.worth.ci_low <= 2 * _WORTH_KNOWN or bool(
        {"strong", "weak"} & set(card.flags)
    )


def fairness(table: Table) -> str:
    if not table.wins:
        return "Nobody won"
    if table.fairness == "open":
        reach = f": even to within {math.ceil(100 * table.largest_gap)} points" * (table.largest_gap < 0.2)
        return f"Undecided{reach}"
    if table.fairness == "fair":
        return f"Fair to within {math.ceil(100 * table.largest_gap)} points"
    shares, even = [share.estimate for share in table.wins], 1 / len(table.wins)
    side = "player" if len(shares) == table.players else "team"
    if even - min(shares) > max(shares) - even + 1e-9:
        return f"The {ORDINALS[shares.index(min(shares))]} {side} is behind"
    return f"The {ORDINALS[shares.index(max(shares))]} {side} is ahead"


def family_finding(family: Family, rules: Rules) -> str:
    if family.is_even:
        return "They are evenly matched with no handicap."
    if (ahead := family.favoured) is None:
        return f"{TOO_FEW} who has the edge."
    why = " Under these rules a collapse helps whoever causes it." * (not rules.traps_pay)
    return f"The {hand(family.hands[ahead])} has the edge.{why}"


def handicap_finding(family: Family) -> str:
    if family.handicap:
        return "That is even to within 5 points." * (family.handicap_status == "even")
    if family.favoured is None:
        return ""
    return (
        "No handicap that was tried evens it." if family.searched else "With more time, a handicap is sought."
    )


def sabotage_finding(findings: Findings) -> str:
    if findings.sabotage.pays is None:
        return f"{TOO_FEW} whether it pays."
    if not findings.sabotage.pays:
        return "It does not beat honest play."
    if remedy := findings.remedy:
        return f"It beats honest play. It stops paying if {change(remedy)}."
    return "It beats honest play, and no change of rule has yet been shown to stop it."


def rules_in_brief(rules: Rules) -> str:
    who = "the builder" if rules.drop_to == "builder" else "the player before"
    drops = rules.drops_to_end
    count = counted(drops, "drop") if isinstance(drops, int) else "enough drops"
    ending = "wins" if rules.drops_result == "win" else "is out"
    return (
        f"A collapse gives {who} a Water Drop, and a player with {count} {ending}. Using up your pieces wins."
    )
