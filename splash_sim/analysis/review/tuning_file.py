"""A tuning file that is ready to run, for a wider search than the review makes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import tomli_w

from splash_sim.analysis.review.design import HONEST, Design, changed, stated
from splash_sim.analysis.review.findings import Findings
from splash_sim.analysis.statistics.estimates import MIN_GAMES
from splash_sim.analysis.tuning.definition import load_problem
from splash_sim.core.errors import InputError
from splash_sim.core.files import FORMAT_VERSION
from splash_sim.core.wording import listed
from splash_sim.hands.hand import PRESETS

TUNING_FILE = "next/tuning.toml"
PIECES_FILE = "pieces/pieces.toml"  # from the tuning file
_ZERO = " = 0\n"
_MOST_KINDS = 4  # of one flag: a small search cannot settle more
_TRIALS, _MOST_GAMES = 10, 200
_FEWER = 0.7  # of the collapses now
_LARGER = {"low": 1.0, "high": 2.0, "step": 0.25}
_RESHAPED = {"low": 0.0, "high": 0.1, "step": 0.05}
_RESHAPINGS = {"flatten_back": "A flatter back on {}.", "widen_stance": "A wider stance for {}."}
_RESIZED = {"low": 0.75, "high": 1.5, "step": 0.25}


@dataclass(frozen=True)
class TuningFile:
    changes: list[str]  # what the search varies, in words
    aims: list[str]
    games: int  # that it plays at most
    toml: str


def tuning_file(findings: Findings) -> TuningFile:
    design, remedy = findings.design, findings.remedy
    rules = changed(design.rules, remedy.change if remedy else {})
    unfair = [table for table in findings.tables if table.fairness == "unfair"]
    table = unfair[0] if unfair else findings.usual_table
    uneven = findings.flagged("strong") + findings.flagged("weak")
    if uneven:
        rules = changed(rules, {"draft": "random"})
    games = min(max(table.games, MIN_GAMES), _MOST_GAMES)
    study: dict[str, Any] = {"game": "splash", "seed": design.seed, "games": games, "players": table.players}
    hand = design.hands[0]
    study |= {
        "strategies": [HONEST],
        "engine": design.engine,
        "pieces": PIECES_FILE,
        "hand": hand.name
        if hand == PRESETS.get(hand.name)
        else hand.model_dump(mode="json", exclude_none=True),
        "rules": stated(rules),
    }
    turns = [math.floor(0.8 * table.turns.estimate), math.ceil(1.25 * table.turns.estimate)]
    targets: dict[str, Any] = {"equal_seats": True, "turns": turns}
    aims = [f"an even chance for each of {table.players} players", f"{turns[0]} to {turns[1]} turns"]
    if length := design.brief.length:
        targets, aims[1] = (
            {"equal_seats": True, "minutes": list(length)},
            "{:g} to {:g} minutes".format(*length),
        )
    if findings.flagged("hard") or findings.flagged("dead_end"):
        targets["collapses"] = [0, most := round(_FEWER * table.collapses.estimate, 1)]
        aims.append(f"at most {most:g} collapses a game")
    if sum(card.building_on is not None for card in findings.cards) > 1:
        targets["equal_piece_risks"] = True
        aims.insert(0, "pieces that are alike in risk")
    if uneven:
        targets["equal_piece_values"] = True
        aims.insert(1, "pieces that are alike in worth when dealt at random")
    ranges, changes = _ranges(findings, study | {"pieces": design.pieces}, uneven)
    search = {"trials": _TRIALS, "finalists": 1, "confirm_games": 2 * games}
    tables = {
        "rules": study.pop("rules"),
        "tune": search,
        "tune.ranges": ranges,
        "tune.targets": targets,
    }
    lines = toml_lines({"format_version": FORMAT_VERSION, **study})
    for name, keys in tables.items():
        lines += ["", f"[{name}]", *toml_lines(keys)]
    text = "\n".join([*lines, ""])
    return TuningFile(changes, aims, (_TRIALS + 4) * games, text)


def toml_lines(keys: Mapping[str, Any]) -> list[str]:
    """A line a key, as a person would type it."""
    return [
        f"{tomli_w.dumps({key: 0}).removesuffix(_ZERO)} = {_inline(value)}" for key, value in keys.items()
    ]


def _inline(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(toml_lines(value))} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_inline, value))}]"
    return tomli_w.dumps({"key": value}).removeprefix("key = ").rstrip()


def _ranges(findings: Findings, study: dict[str, Any], uneven: list[str]) -> tuple[dict[str, Any], list[str]]:
    design, ranges, changes = findings.design, dict[str, Any](), []

    def vary(paths: dict[str, tuple[str, Any]], words: str) -> None:
        """`paths` holds, by the name to tell the reader, a path and its range."""
        usable = {
            name: entry
            for name, entry in paths.items()
            if entry[0] not in ranges and _playable(study, *entry)
        }
        if usable := dict(list(usable.items())[:_MOST_KINDS]):
            ranges.update(usable.values())
            changes.append(words.format(listed(list(usable))))

    def each(names: list[str], field: str, span: dict[str, float]) -> dict[str, tuple[str, Any]]:
        return {name: (f"pieces.{name}.{field}", span) for name in names}

    counts = {name: design.pieces.kind(name).count for name in findings.flagged("dead_end")}
    vary(
        {name: (f"pieces.{name}.count", {"low": 0, "high": count}) for name, count in counts.items()},
        "Fewer of {}, or none.",
    )
    for how, words in _RESHAPINGS.items():
        vary(
            each([name for name in findings.flagged("hard") if _reshapes(design, name, how)], how, _RESHAPED),
            words,
        )
    vary(each(findings.flagged("hard"), "scale", _LARGER), "A larger {}, up to twice the size.")
    vary(each([name for name in uneven if name not in counts], "scale", _RESIZED), "Another size of {}.")
    if not ranges:
        riskiest = sorted(
            findings.cards, key=lambda card: -card.building_on.estimate if card.building_on else -1
        )
        vary(each([card.name for card in riskiest[:2]], "scale", _RESIZED), "Another size of {}.")
    if not ranges or design.brief.length or any(table.fairness == "unfair" for table in findings.tables):
        most = max(5, 2 * design.rules.drop_limit(0))
        span = {"low": 2, "high": most}
        vary({"Water Drops": ("rules.drops_to_end", span)}, f"From 2 to {most} {{}} to end a game.")
    return ranges, changes


def _reshapes(design: Design, name: str, how: str) -> bool:
    try:
        kind = design.pieces.with_changes(name, how, _RESHAPED["high"]).kind(name)
    except InputError:
        return False
    return not math.isclose(kind.mass_g, design.pieces.kind(name).mass_g, rel_tol=1e-4)


def _playable(study: dict[str, Any], path: str, span: Any) -> bool:
    try:
        load_problem(study | {"tune": {"ranges": {path: span}, "targets": {"equal_seats": True}}})
    except InputError:
        return False
    return True
