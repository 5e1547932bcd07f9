"""A sheet with its pieces in place. Lengths are mm from its lower left corner."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from splash_sim.core.drawable import Drawable
from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.cutting.job import Job
from splash_sim.pieces.cutting.nesting import Spot, nest
from splash_sim.pieces.cutting.parts import Part

DECIMALS = 4  # of a mm


class Copy(NamedTuple):
    """The lines that the beam follows for one piece."""

    name: str
    outline: Floats
    holes: list[Floats]
    marks: list[Floats]
    wood_mm2: float


@dataclass(frozen=True, eq=False)
class Sheet(Drawable):
    """Sheet `number`, from 1, of its thickness."""

    size_mm: tuple[float, float]
    thickness_mm: float
    number: int
    copies: tuple[Copy, ...]
    length_mm: float  # how much of its first length is needed, with the margins
    kerf_mm: float  # its lines lie half of this clear of the wood

    @property
    def stem(self) -> str:
        """The name of its files."""
        return f"sheet_{self.thickness_mm:g}mm_{self.number}"

    @property
    def pieces(self) -> dict[str, int]:
        """How many copies of each kind it holds."""
        return dict(Counter(copy.name for copy in self.copies))

    @property
    def used(self) -> float:
        """The share of the sheet that becomes pieces."""
        return sum(copy.wood_mm2 for copy in self.copies) / (self.size_mm[0] * self.size_mm[1])


def lay_out(parts: Sequence[Part], job: Job) -> Iterator[Sheet]:
    """A run of sheets for each board, the thinnest first."""
    for board in sorted({part.board_mm for part in parts if part.board_mm is not None}):
        run = [part for part in parts if part.board_mm == board]
        outlines, counts = [part.paths[0] for part in run], [part.copies for part in run]
        for number, spots in enumerate(nest(outlines, counts, job.room_mm, job.gap_mm, job.turns), 1):
            copies = tuple(_copy(run[spot.part], spot, job.margin_mm) for spot in sorted(spots, key=_reading))
            length = max(float(copy.outline[:, 0].max()) for copy in copies) + job.margin_mm
            yield Sheet(job.sheet_mm, board, number, copies, length, job.kerf_mm)


def _reading(spot: Spot) -> tuple[int, tuple[float, float]]:
    return spot.part, spot.shift


def _copy(part: Part, spot: Spot, margin: float) -> Copy:
    assert part.blank is not None
    paths, marks = (
        [np.round(spot.place(line) + margin, DECIMALS) + 0.0 for line in lines]
        for lines in (part.paths, part.blank.marks)
    )
    return Copy(part.name, paths[0], paths[1:], marks, part.blank.wood.area)
