"""One question about odds, chosen by what is given, and its answer with all that was assumed."""

from dataclasses import dataclass
from typing import Any

from splash_sim.core.errors import InputError
from splash_sim.core.files import PathLike
from splash_sim.core.progress import Progress
from splash_sim.hands.hand import Hand, HandSource, load_hand
from splash_sim.hands.origins import origin, origin_sentence
from splash_sim.judge.rules import RulesSource
from splash_sim.odds import estimators
from splash_sim.odds.effort import Effort
from splash_sim.odds.names import split_hands
from splash_sim.odds.results import Odds, OddsTable, Row, StackOdds, rows_text
from splash_sim.physics.dynamics.engines import DEFAULT_ENGINE, checked_engine
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.tower_files import load_towers


@dataclass(frozen=True, eq=False)
class OddsReport:
    result: Odds | OddsTable
    hands: tuple[Hand, ...]
    seed: int
    assumed: tuple[str, ...]
    engine: str = DEFAULT_ENGINE
    notes: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        by_height = {"by_height": list(self.result.rows)} if isinstance(self.result, StackOdds) else {}
        hands = [hand.model_dump() for hand in self.hands]
        about = {"hands": hands, "seed": self.seed, "engine": self.engine, "assumed": list(self.assumed)}
        return {**self.result.to_dict(), **by_height, **about, "notes": list(self.notes)}

    def __str__(self) -> str:
        assumed = [f"Assumed: {'; '.join(self.assumed)}."] if self.assumed else []
        return "\n".join([rows_text(_rows(self.result)), *assumed, *(f"note: {note}" for note in self.notes)])


def odds_report(
    *,
    stack: str | None = None,
    tower: PathLike | None = None,
    piece: str | None = None,
    aim_map: bool = False,
    matrix: bool = False,
    hands: str | None = None,
    aim: str = "balance",
    hand: HandSource = "adult",
    pieces: estimators.PiecesSource = None,
    samples: int | None = None,
    engine_samples: int | None = None,
    precision: float | None = None,
    hand_uncertainty: bool = False,
    workers: int | None = None,
    seed: int = 0,
    engine: str = DEFAULT_ENGINE,
    progress: Progress | None = None,
    rules: RulesSource = "leaflet",
    falls_when: str | None = None,
    place_on: str | None = None,
) -> OddsReport:
    """The arguments are the options of `splash-sim odds`. A count that is None has the question's default."""
    if (stack is not None) + (tower is not None) + matrix != 1:
        raise InputError("give one of --stack, --tower or --matrix")
    if (tower is None) != (piece is None) or (aim_map and tower is None):
        raise InputError("--tower and --piece go together, and --map needs both")
    if stack is None and (hands is not None or aim != "balance"):
        raise InputError("--hands and --aim go with --stack")
    effort: Effort = {
        "precision": precision,
        "hand_uncertainty": hand_uncertainty,
        "seed": seed,
        "engine": engine,
        "workers": workers,
        "progress": progress,
        "rules": rules,
    }
    if falls_when is not None:
        effort["falls_when"] = falls_when
    if place_on is not None:
        effort["place_on"] = place_on
    if engine_samples is not None:
        effort["engine_samples"] = engine_samples
    if samples is not None:
        effort["samples"] = samples
    used = tuple(map(load_hand, split_hands(hands))) if hands else (load_hand(hand),)
    result: Odds | OddsTable
    if stack is not None and hands:
        result = estimators.hand_odds(stack, used, pieces=pieces, aim=aim, **effort)
    elif stack is not None:
        result = estimators.stack_odds(stack, hand=used[0], pieces=pieces, aim=aim, **effort)
    elif tower is None or piece is None:
        result = estimators.pair_odds(pieces, hand=used[0], **effort)
    elif aim_map:
        result = estimators.aim_odds(_one_tower(tower), piece, hand=used[0], pieces=pieces, **effort)
    else:
        result = estimators.placement_odds(_one_tower(tower), piece, hand=used[0], pieces=pieces, **effort)
    assumed = [f"the hand {one.name!r}" for one in used if origin(one) == "assumed"]
    if pieces is None:
        assumed.append("the sizes of the stick, plate and prism")
    notes = [origin_sentence(one) for one in used if one.age]
    notes += _shortfalls(_rows(result), precision, hand_uncertainty)
    if not hand_uncertainty and any(one.scale_interval for one in used):
        notes.append("the intervals leave out the calibration's uncertainty; --hand-uncertainty adds it")
    return OddsReport(result, used, seed, tuple(assumed), checked_engine(engine), tuple(notes))


def _rows(result: Odds | OddsTable) -> tuple[Row, ...]:
    return result.rows if isinstance(result, StackOdds | OddsTable) else (result.to_dict(),)


def _shortfalls(rows: tuple[Row, ...], precision: float | None, hand_uncertainty: bool) -> list[str]:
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


def _one_tower(path: PathLike) -> Tower:
    towers = load_towers(path)
    if len(towers) > 1:
        raise InputError(f"{path}: holds {len(towers)} towers, and odds takes one")
    return towers[0]
