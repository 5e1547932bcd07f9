"""The review's sentences. They speak of players and pieces."""

import math
from collections.abc import Sequence

from splash_sim.analysis.review.cards import Card
from splash_sim.analysis.review.estimate import Estimate
from splash_sim.analysis.review.findings import Family, Findings, Sabotage, Table
from splash_sim.analysis.statistics.findings.finding import EVEN_WITHIN, TOO_FEW
from splash_sim.analysis.statistics.wording import counted, listed, number
from splash_sim.game.rules import Rules

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
FLAG_NAMES = {"dead_end": "Dead end", "hard": "Hard", "easy": "Easy", "strong": "Strong", "weak": "Weak"}
_CHANGES = {
    ("drops_result", "lose"): "Water Drops put a player out instead of winning",
    ("drops_result", "win"): "Water Drops win instead of putting a player out",
    ("drop_to", "previous"): "the Water Drop goes to the player before",
    ("drop_to", "builder"): "the Water Drop goes to the builder",
}
_WORTH_KNOWN = 0.05  # the reach of an interval within which a piece's worth is told
_OFTEN_UNFINISHED = 0.05


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    return "<1%" if 1e-9 < share < 0.005 else ">99%" if 0.995 < share < 1 - 1e-9 else number(share, "share")


def amount(value: float) -> str:
    return number(value, "number", 0 if value >= 10 else 1)


def points(value: float) -> str:
    return number(value, "points").replace("-", "\u2212")


def span(value: Estimate, unit: str = "share", of: str | None = "game") -> str:
    """Such as "55% to 69%, 200 games"."""
    count = "" if of is None else f"{value.games:,} tries" if of == "try" else counted(value.games, of)
    if not math.isfinite(value.ci_high - value.ci_low):
        return count or "no range yet"
    show = {"share": percent, "number": amount, "points": points}[unit]
    return ", ".join(filter(None, [f"{show(value.ci_low)} to {show(value.ci_high)}", count]))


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
    return "No piece is a dead end, and none has proved much harder than the rest."


def _players(tables: Sequence[Table]) -> str:
    counts = [table.players for table in tables]
    if len(counts) > 2 and counts == list(range(counts[0], counts[-1] + 1)):
        return f"{counts[0]} to {counts[-1]} players"
    return f"{listed(list(map(str, counts)))} players"


def _on_games(findings: Findings) -> str:
    tables = findings.tables
    least, most = (max(round(end(table.minutes.estimate for table in tables)), 1) for end in (min, max))
    length = f"A game lasts about {f'{least} to ' * (least < most)}{counted(most, 'minute')}"
    if len(tables) < len(findings.design.player_counts):
        length += f" for {_players(tables)}"
    if stuck := [table for table in tables if table.unfinished.ci_low > _OFTEN_UNFINISHED]:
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


def _favoured(family: Family) -> int | None:
    wins = family.wins
    return None if wins is None or wins.ci_low <= 0.5 <= wins.ci_high else int(wins.estimate < 0.5)


def _is_even(wins: Estimate | None) -> bool:
    return wins is not None and max(abs(wins.ci_low - 0.5), abs(wins.ci_high - 0.5)) <= EVEN_WITHIN


def _on_family(family: Family) -> str:
    first, second = family.hands
    if _is_even(family.wins):
        return f"{first} and {second} are evenly matched"
    if (ahead := _favoured(family)) is None:
        return f"{first} against {second} is still open"
    evened = ", which a handicap evens" * (family.handicap_status == "even")
    return f"the {family.hands[ahead]} has the edge on the {family.hands[1 - ahead]}{evened}"


def piece_note(card: Card) -> str:
    notes = []
    if "dead_end" in card.flags and (falls := card.carries_nothing):
        fell = round(falls.estimate * falls.games)
        notes.append(f"Even for an expert, {fell} of {falls.games} pieces fell off it in its best pose.")
    elif "hard" in card.flags:
        placing, building = (risk.estimate if risk else 0.0 for risk in (card.placing, card.building_on))
        notes.append(f"Clearly harder than most, mainly to {'place' if placing > building else 'build on'}.")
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
    if table.fairness == "open" or table.largest_gap is None:
        return TOO_FEW
    if table.fairness == "fair":
        return f"Fair to within {math.ceil(100 * table.largest_gap)} points"
    shares, even = [share.estimate for share in table.wins], 1 / len(table.wins)
    side = "player" if len(shares) == table.players else "team"
    if even - min(shares) > max(shares) - even + 1e-9:
        return f"The {ORDINALS[shares.index(min(shares))]} {side} is behind"
    return f"The {ORDINALS[shares.index(max(shares))]} {side} is ahead"


def family_finding(family: Family, rules: Rules) -> str:
    if _is_even(family.wins):
        return "They are evenly matched with no handicap."
    if (ahead := _favoured(family)) is None:
        return f"{TOO_FEW} who has the edge."
    why = " Under these rules a collapse helps whoever causes it." * (not rules.traps_pay)
    return f"The {family.hands[ahead]} has the edge.{why}"


def handicap_finding(family: Family) -> str:
    return {
        "even": "That is even to within 5 points.",
        "uneven": "That is not yet even.",
    }.get(family.handicap_status or "", f"{TOO_FEW} whether that is even to within 5 points.")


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


def unjudged(findings: Findings) -> str:
    counts = {"game": findings.failed, "trial tower": findings.unjudged_trials}
    lost = listed([counted(count, noun) for noun, count in counts.items() if count])
    return f"Left out of every number: {lost} with “{findings.design.name}” that the physics could not judge."
