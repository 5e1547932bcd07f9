"""The heights that a designer typed: how many pieces stood before the one that brought the tower down."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from numbers import Real

import numpy as np

from splash_sim.analysis.calibration.tallies import read_with_counts
from splash_sim.core.checks import whole_number
from splash_sim.core.errors import InputError, located, plain_name
from splash_sim.core.files import PathLike
from splash_sim.core.sheets import Sheet
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.physics.tolerances import MAX_TOWER_PIECES
from splash_sim.pieces.io.units import unit_named

MIN_TOWERS = 5
MAX_PLAYERS = 50
MAX_TOWERS = 1_000_000  # in a tally
WHAT_HEIGHT_IS = "height is the number of pieces that stood before the one that brought the tower down"

_COLUMNS = dict.fromkeys(("height", "heights", "tower_height"), "height") | dict.fromkeys(
    ("player", "players", "player_name", "name", "builder", "person", "who"), "player"
)
_SURELY_LENGTHS_FROM = 60  # a median that no count of pieces comes near


@dataclass(frozen=True, eq=False)
class Heights:
    source: str
    counts: Ints
    players: tuple[str, ...]  # one for each count; "" where none is named
    limit: int | None = None  # the height at which a tower that still stood was given up
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if len(self.counts) < MIN_TOWERS:
            raise InputError(
                f"{self.source}: holds {len(self.counts)} heights; a fit needs at least {MIN_TOWERS}"
            )
        if len(set(self.players)) > MAX_PLAYERS:
            raise InputError(f"{self.source}: names more than the limit of {MAX_PLAYERS} players")

    @classmethod
    def of(cls, values: Iterable[float] | Mapping[int, int]) -> "Heights":
        with located("heights"):
            if not isinstance(values, Iterable):
                raise InputError(f"should be a file, a list or a tally (got {values!r:.60})")
            if getattr(values, "name", None) == "count" and hasattr(values, "to_dict"):
                values = values.to_dict()  # from pandas' value_counts
            counts: list[int] = []
            if isinstance(values, Mapping):
                for height, towers in values.items():
                    if towers := whole_number(f"count of {height}", towers, 0, MAX_TOWERS - len(counts)):
                        counts += [_count(height)] * towers
            else:
                counts = [_count(value) for value in values]
        return cls("heights", np.array(counts, dtype=np.int64), ("",) * len(counts))

    def doubts(self, levels_mm: Floats, in_the_box: int) -> list[str]:
        """Refuses what are plainly lengths, and warns of what may be. `levels_mm`: the stack's heights."""
        median, distinct = float(np.median(self.counts)), np.unique(self.counts)
        on_levels = np.abs(self.counts[:, None] - levels_mm).min(axis=1) <= 1
        # Counts run through every whole number, whereas lengths jump from level to level.
        jumps = len(distinct) >= 4 and on_levels.mean() >= 0.9 and np.median(np.diff(distinct)) >= 3
        if median > max(_SURELY_LENGTHS_FROM, in_the_box) or jumps:
            raise InputError(
                f"{self.source}: the heights look like millimetres (their median is {median:g}); "
                f"{WHAT_HEIGHT_IS}"
            )
        if (tallest := int(distinct[-1])) > in_the_box:
            return [
                f"a height of {tallest} is more than the {in_the_box} pieces of the set. "
                f"Is it in millimetres? {WHAT_HEIGHT_IS.capitalize()}"
            ]
        return []


def read_heights(path: PathLike) -> Heights:
    """A sheet with a `height` column, and perhaps `player` and `count`. "30+" is a tower that never fell."""
    sheet, tally_notes = read_with_counts(path, _COLUMNS)
    check_height_unit(sheet)
    notes = [*sheet.notes, *tally_notes]
    for heading in sheet.others:
        hint = "; is it meant as 'player'?" if get_close_matches(heading.lower(), ["player"]) else ""
        notes.append(f"the column {heading!r} is not used{hint}")
    counts: list[int] = []
    players, given_up, blank = [], [], []
    spellings: dict[str, str] = {}
    for row in sheet.rows:
        if (text := row.cells.get("height")) is None:
            blank.append(row.line)
            continue
        with located(f"{path}: line {row.line}"):
            towers = _towers(sheet, row.cells.get("count"), MAX_TOWERS - len(counts))
            if not towers:
                continue
            with located("height"):
                counts += [typed_height(sheet, text)] * towers
        given_up += [counts[-1]] * text.endswith("+")
        name = "".join(filter(str.isprintable, row.cells.get("player", "")))
        spelling = spellings.setdefault(plain_name(unicodedata.normalize("NFKC", name).rstrip(".")), name)
        players += [spelling] * towers
    if blank:
        notes.append(f"rows with no height were passed over: {len(blank)}, the first on line {blank[0]}")
    if any(players) and not all(players):
        notes.append(f"rows that name no player count only in the fit for everyone: {players.count('')}")
    if given_up and max(counts) > min(given_up):
        notes.append(
            f"a tower was given up at {min(given_up)}, so every taller one counts as {min(given_up)}+"
        )
    limit = min(given_up, default=None)
    return Heights(str(path), np.array(counts, dtype=np.int64), tuple(players), limit, tuple(notes))


def _towers(sheet: Sheet, text: str | None, most: int) -> int:
    """How many towers a row stands for."""
    if "count" not in sheet.units:
        return 1
    with located("count"):
        if text is None:
            raise InputError("is empty; write 0 if no tower had this height")
        towers = sheet.number(text)
    return whole_number("count", towers, 0, most)


def check_height_unit(sheet: Sheet) -> None:
    if _is_length(unit := sheet.units["height"]):
        raise InputError(f"{sheet.path}: the heading gives height in {unit}, but {WHAT_HEIGHT_IS}")


def typed_height(sheet: Sheet, text: str) -> int:
    text = re.sub(r"(pieces|pcs|cubes|blocks)?\+?$", "", text.casefold(), count=1).strip()
    if text[0:1].isdigit() and _is_length(text.lstrip("0123456789., ")):
        raise InputError(f"{text!r} is a length, but {WHAT_HEIGHT_IS}")
    return _count(sheet.number(text))


def _count(value: float) -> int:
    if not isinstance(value, Real | float):
        raise InputError(f"should be numbers (got {value!r:.60})")
    if not (1 <= value <= MAX_TOWER_PIECES and value == int(value)):
        raise InputError(
            f"should be a whole number from 1 to {MAX_TOWER_PIECES}, not millimetres (got {value:g}); "
            f"{WHAT_HEIGHT_IS}"
        )
    return int(value)


def _is_length(unit: str) -> bool:
    try:
        unit_named(unit.removeprefix("in_"))
    except InputError:
        return False
    return True
