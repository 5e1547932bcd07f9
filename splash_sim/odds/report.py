"""One question about odds, chosen by what is given, and its answer with all that was assumed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from splash_sim.core.errors import InputError, match_name
from splash_sim.core.files import PathLike
from splash_sim.core.progress import Progress
from splash_sim.hands.hand import Hand, HandSource, load_hand
from splash_sim.hands.origins import origin, origin_sentence
from splash_sim.judge.rules import RulesSource
from splash_sim.odds import estimators
from splash_sim.odds.differences import odds_difference
from splash_sim.odds.effort import Effort, rules_of
from splash_sim.odds.names import split_hands
from splash_sim.odds.results import HandOdds, Odds, OddsDifference, OddsTable, Row, StackOdds, rows_text
from splash_sim.physics.dynamics.engines import DEFAULT_ENGINE, checked_engine
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.tower_files import load_towers

_CHANGEABLE = ("hand", "pieces", "rules", "stack", "aim", "tower", "piece", "at")


@dataclass(frozen=True, kw_only=True)
class Question:
    """Its fields are options of `splash-sim odds`."""

    stack: str | None = None
    tower: PathLike | None = None
    piece: str | None = None
    at: str | None = None
    aim_map: bool = False
    matrix: bool = False
    hands: str | None = None
    aim: str = "balance"
    hand: HandSource = "adult"
    pieces: estimators.PiecesSource = None
    rules: RulesSource = "leaflet"

    def __post_init__(self) -> None:
        if (self.stack is not None) + (self.tower is not None) + self.matrix != 1:
            raise InputError("give one of --stack, --tower or --matrix")
        if (self.tower is None) != (self.piece is None) or (self.aim_map and self.tower is None):
            raise InputError("--tower and --piece go together, and --map needs both")
        if self.stack is None and (self.hands is not None or self.aim != "balance"):
            raise InputError("--hands and --aim go with --stack")
        if self.at is not None and (self.tower is None or self.aim_map):
            raise InputError("--at goes with --tower, and not with --map")

    @property
    def used_hands(self) -> tuple[Hand, ...]:
        return tuple(map(load_hand, split_hands(self.hands) if self.hands else [self.hand]))

    def changed(self, changes: Sequence[str]) -> "Question":
        """With each "option=value" in place of its own."""
        if self.matrix or self.aim_map or self.hands:
            raise InputError(
                "--versus compares two single chances, so it does not go with --map, --matrix or --hands"
            )
        values: dict[str, Any] = {}
        for change in changes:
            option, _, value = (part.strip() for part in change.partition("="))
            if not value:
                raise InputError(
                    f"--versus: should be an option and its value, as hand=child (got {change!r:.60})"
                )
            if (option := match_name("--versus option", option.lstrip("-"), _CHANGEABLE)) in values:
                raise InputError(f"--versus: {option} is given twice")
            values[option] = value
        return replace(self, **values)

    def answer(self, effort: Effort) -> Odds | OddsTable:
        hands, pieces, effort = self.used_hands, self.pieces, {**effort, "rules": self.rules}
        if self.stack is not None and self.hands:
            return estimators.hand_odds(self.stack, hands, pieces=pieces, aim=self.aim, **effort)
        if self.stack is not None:
            return estimators.stack_odds(self.stack, hand=hands[0], pieces=pieces, aim=self.aim, **effort)
        if self.tower is None or self.piece is None:
            return estimators.pair_odds(pieces, hand=hands[0], **effort)
        tower = _one_tower(self.tower)
        if self.aim_map:
            return estimators.aim_odds(tower, self.piece, hand=hands[0], pieces=pieces, **effort)
        aim = estimators.next_placement(tower, self.piece, pieces, hands[0], rules_of(effort))
        aim = replace(aim, **_place(self.at)) if self.at is not None else aim
        return estimators.placement_odds(tower, aim, hand=hands[0], **effort)


@dataclass(frozen=True, eq=False)
class OddsReport:
    result: Odds | OddsTable
    hands: tuple[Hand, ...]
    about: Mapping[str, Any]  # the seed, engine and rules
    assumed: tuple[str, ...]
    notes: tuple[str, ...] = ()
    versus: tuple[str, ...] = ()
    difference: OddsDifference | None = None  # that those changes make

    def to_dict(self) -> dict[str, Any]:
        found = _with_heights(self.result)
        if self.difference:
            found["versus"] = {"changes": list(self.versus), **_with_heights(self.difference.second)}
            found["difference"] = self.difference.to_dict()
        hands = [hand.model_dump() for hand in self.hands]
        return {
            **found,
            "hands": hands,
            **self.about,
            "assumed": list(self.assumed),
            "notes": list(self.notes),
        }

    def __str__(self) -> str:
        lines = [rows_text(_rows(self.result))]
        if self.difference:
            lines += [f"With {', '.join(self.versus)}:", rows_text(_rows(self.difference.second))]
            lines.append(f"Difference: {self.difference.quote.text(named=True)}.")
        if isinstance(self.result, HandOdds):
            first, *later = (hand.name for hand in self.hands)
            pairs = zip(later, self.result.differences, strict=True)
            lines += [f"{name} less {first}: {one.quote.text(named=True)}." for name, one in pairs if one]
        assumed = [f"Assumed: {'; '.join(self.assumed)}."] if self.assumed else []
        return "\n".join([*lines, *assumed, *(f"note: {note}" for note in self.notes)])


def odds_report(question: Question, effort: Effort, versus: Sequence[str] = ()) -> OddsReport:
    """With `versus`, the question is asked again with those changes, and the two are paired."""
    asked = [question, question.changed(versus)] if versus else [question]
    hands = tuple(hand for one in asked for hand in one.used_hands)
    hands = hands if question.hands else tuple(dict.fromkeys(hands))
    rules, *_ = (rules_of({**effort, "rules": one.rules}) for one in asked)
    progress = effort.get("progress")
    results = [
        one.answer({**effort, "progress": _part(progress, at, len(asked))}) for at, one in enumerate(asked)
    ]
    difference = odds_difference(*(one for one in results if isinstance(one, Odds))) if versus else None

    assumed = [f"the hand {one.name!r}" for one in hands if origin(one) == "assumed"]
    if any(one.pieces is None for one in asked):
        assumed.append("the sizes of the stick, plate and prism")
    notes = [origin_sentence(one) for one in hands if one.age]
    carried = bool(effort.get("hand_uncertainty"))
    notes += _shortfalls([row for one in results for row in _rows(one)], effort.get("precision"), carried)
    if not carried and any(one.scale_interval for one in hands):
        notes.append("the intervals leave out the calibration's uncertainty; --hand-uncertainty adds it")
    engine = checked_engine(effort.get("engine", DEFAULT_ENGINE))
    about = {"seed": effort.get("seed", 0), "engine": engine, "rules": rules.model_dump(mode="json")}
    return OddsReport(results[0], hands, about, tuple(assumed), tuple(notes), tuple(versus), difference)


def _part(progress: Progress | None, at: int, parts: int) -> Progress | None:
    return progress and (lambda done, total: progress(at * 1000 + 1000 * done // total, parts * 1000))


def _with_heights(result: Odds | OddsTable) -> Row:
    return result.to_dict() | ({"by_height": list(result.rows)} if isinstance(result, StackOdds) else {})


def _rows(result: Odds | OddsTable) -> tuple[Row, ...]:
    return result.rows if isinstance(result, StackOdds | OddsTable) else (result.to_dict(),)


def _shortfalls(rows: Sequence[Row], precision: float | None, hand_uncertainty: bool) -> list[str]:
    notes, of_all = [], f"of {len(rows):,} chances"
    if unrun := sum(row["undecided"] > 0 == row["engine_runs"] for row in rows):
        notes.append(
            f"{unrun:,} {of_all} had no engine run, so they are predicted or blank; try --precision 0.05"
        )
    if precision and (wide := sum(row["ci_high"] - row["ci_low"] > 2.000001 * precision for row in rows)):
        cause = (
            "the hand's uncertainty is added to it" if hand_uncertainty else "a limit on the work was reached"
        )
        notes.append(f"{wide:,} {of_all} miss the precision: {cause}")
    return notes


def _place(text: str) -> dict[str, Any]:
    try:
        numbers = [float(part) for part in text.split(",")]
    except ValueError:
        numbers = []
    if len(numbers) not in (2, 3):
        raise InputError(f"--at: should be x,y in mm, or x,y,yaw with the yaw in degrees (got {text!r:.60})")
    return dict(zip(("x_mm", "y_mm", "yaw_deg"), numbers, strict=False))


def _one_tower(path: PathLike) -> Tower:
    towers = load_towers(path)
    if len(towers) > 1:
        raise InputError(f"{path}: holds {len(towers)} towers, and odds takes one")
    return towers[0]
