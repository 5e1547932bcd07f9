"""What a maker asks of a cut, checked."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from splash_sim.core.checks import number, whole_number
from splash_sim.core.errors import InputError, located, match_name
from splash_sim.pieces.io.typed_lengths import length_mm, size_mm
from splash_sim.pieces.tolerances import MAX_KERF_MM

Length = float | str  # mm, or text that may carry its own unit

MAX_COPIES = 2000
_SHEET_MM, _KERF_MM, _SPACE_MM, _BOARD_MM = (10, 5000), (0, MAX_KERF_MM), (0, 100), (0.1, 1000)
# The turns that lay a piece's width, or its height, along the sheet's first length.
_GRAIN_TURNS = {"width": (0.0, 180.0), "height": (90.0, 270.0)}


@dataclass(frozen=True)
class Job:
    """The options of `splash_sim.cut`, in mm."""

    sheet_mm: tuple[float, float]
    kerf_mm: float
    gap_mm: float
    margin_mm: float
    boards_mm: tuple[float, ...]
    grain: str | None
    sets: int

    @classmethod
    def of(
        cls,
        sheet: Sequence[Length] | str,
        kerf: Length,
        gap: Length,
        margin: Length,
        boards: Sequence[Length] | Length,
        grain: str | None,
        sets: int,
    ) -> Self:
        job = cls(
            _sheet(sheet),
            _length("kerf", kerf, _KERF_MM),
            _length("gap", gap, _SPACE_MM),
            _length("margin", margin, _SPACE_MM),
            _boards(boards),
            None if grain is None else match_name("grain", str(grain), _GRAIN_TURNS),
            whole_number("sets", sets, 1, MAX_COPIES),
        )
        if min(job.room_mm) <= 0:
            raise InputError(f"margin: {job.margin_mm:g} mm all round leaves nothing of the sheet")
        return job

    @property
    def room_mm(self) -> tuple[float, float]:
        """The sheet within its margin."""
        return self.sheet_mm[0] - 2 * self.margin_mm, self.sheet_mm[1] - 2 * self.margin_mm

    @property
    def turns(self) -> tuple[float, ...] | None:
        """The turns that keep the grain, in degrees. None allows any."""
        return None if self.grain is None else _GRAIN_TURNS[self.grain]


def board_mm(thickness: Length) -> float:
    return _length("thickness", thickness, _BOARD_MM)


def _length(name: str, given: object, span: tuple[float, float]) -> float:
    with located(name):
        typed = length_mm(given) if isinstance(given, str) else given
    return number(f"{name}, in mm", typed, *span)


def _sheet(given: object) -> tuple[float, float]:
    sides = list(given) if isinstance(given, Iterable) else []
    if isinstance(given, str):
        with located("sheet"):
            sides = size_mm(given) if re.search(r"\d.*[xX\u00d7*].*\d", given) else []
    if len(sides) != 2:
        raise InputError(f"sheet: should be two lengths, as in 300x200 or 12x8in (got {given!r:.60})")
    return _length("sheet", sides[0], _SHEET_MM), _length("sheet", sides[1], _SHEET_MM)


def _boards(given: object) -> tuple[float, ...]:
    listed = given.split(",") if isinstance(given, str) else given if isinstance(given, Iterable) else [given]
    return tuple(_length("boards", one, _BOARD_MM) for one in listed)
