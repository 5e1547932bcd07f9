"""Which board each kind of piece comes from, and the lines that the beam follows round it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from splash_sim.core.errors import InputError, plain_name
from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.cutting.blanks import Blank, blanks
from splash_sim.pieces.cutting.job import MAX_COPIES, Job
from splash_sim.pieces.cutting.nesting import turns_that_fit
from splash_sim.pieces.piece_set import PieceSet
from splash_sim.pieces.shapes.outline import Outline
from splash_sim.pieces.shapes.shape import Shape

STOCK_BOARDS_MM = (3, 3.175, 4, 5, 6, 6.35, 8, 9, 10, 12, 12.7)  # assumed, for a set that names none
_SAME_BOARD_MM = 0.01
_MITRE_LIMIT = 2  # half kerfs; the path round a sharper point is cut short, which leaves the point whole


@dataclass(frozen=True, eq=False)
class Part:
    """A kind of piece, with all its copies. It has a `blank` and a `board_mm` only if a sheet gives it."""

    name: str
    shape: Shape
    copies: int
    kerf_mm: float
    blank: Blank | None = None
    board_mm: float | None = None

    @cached_property
    def paths(self) -> list[Floats]:
        """The outer path and then the inner ones, half a kerf clear of the wood.

        A slot or hole that the beam cannot enter is left uncut.
        """
        assert self.blank is not None
        grown = self.blank.wood.buffer(self.kerf_mm / 2, join_style="mitre", mitre_limit=_MITRE_LIMIT)
        return [shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(grown.normalize())]

    @property
    def why_not_cut(self) -> str:
        sizes = dict.fromkeys(f"{blank.thickness_mm:.4g}" for blank in blanks(self.shape))
        if not sizes:
            return "no cut straight through a board gives its shape"
        return f"it needs a board of {' or '.join(sizes)} mm; add one with --boards"


def parts_of(sets: Sequence[PieceSet], job: Job) -> list[Part]:
    """Every kind that has a copy. The boards are the outlines' and the job's, or else stock sizes."""
    kinds = _kinds(sets)
    if (total := job.sets * sum(count for _, count in kinds.values())) > MAX_COPIES:
        raise InputError(f"{total:,} pieces are over the limit of {MAX_COPIES:,}; cut fewer sets at once")
    drawn = [float(shape.extent_mm[1]) for shape, _ in kinds.values() if isinstance(shape, Outline)]
    boards = [*job.boards_mm, *drawn] or STOCK_BOARDS_MM
    ways = {}
    for name, (shape, count) in kinds.items():
        whole = Part(name, shape, count * job.sets, job.kerf_mm)
        ways[whole] = _ways(whole, boards, job)
    # A box goes on the board that most kinds can share, so that few boards are needed.
    shared = Counter(board for parts in ways.values() for board in {part.board_mm for part in parts})
    return [
        max(parts, key=lambda part: shared[part.board_mm], default=whole) for whole, parts in ways.items()
    ]


def _kinds(sets: Sequence[PieceSet]) -> dict[str, tuple[Shape, int]]:
    """Kinds that differ and share a name are told apart by the number of their set."""
    kinds: dict[str, tuple[Shape, int]] = {}
    for number, pieces in enumerate(sets, 1):
        for kind in (kind for kind in pieces.kinds if kind.count):
            name = next((known for known in kinds if plain_name(known) == plain_name(kind.name)), kind.name)
            while name in kinds and not _alike(kinds[name][0], kind.shape):
                name += f" (set {number})"
            kinds[name] = kind.shape, kinds.get(name, (None, 0))[1] + kind.count
    return kinds


def _alike(one: Shape, other: Shape) -> bool:
    marks = [[mark.tolist() for mark in shape.marks] for shape in (one, other)]
    return one == other and marks[0] == marks[1]


def _ways(whole: Part, boards: Sequence[float], job: Job) -> list[Part]:
    """The part on each board that can give it, the thinnest first."""
    ways = []
    for blank in blanks(whole.shape):
        board = next((one for one in boards if abs(one - blank.thickness_mm) <= _SAME_BOARD_MM), None)
        if board is not None:
            ways.append(
                Part(whole.name, whole.shape, whole.copies, job.kerf_mm, blank, round(float(board), 3))
            )
    fitting = [part for part in ways if turns_that_fit(part.paths[0], job.room_mm, job.turns)]
    if ways and not fitting:
        size, room = (
            " x ".join(f"{side:.5g}" for side in sides)
            for sides in (np.ptp(ways[0].paths[0], axis=0), job.room_mm)
        )
        raise InputError(
            f"piece {whole.name!r} is {size} mm with its kerf, and does not fit the {room} mm within the "
            f"sheet's margin{' along the grain' * bool(job.grain)}; give a larger sheet or a smaller margin"
        )
    return fitting
