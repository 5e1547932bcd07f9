"""Can it be made, and for whom? A screen for thin wood, narrow slots and small parts."""

import math
from functools import lru_cache
from typing import Literal, NamedTuple

from splash_sim.pieces.cutting.blanks import Blank, blanks
from splash_sim.pieces.cutting.narrows import THIN_WOOD_MM as THIN_WOOD_MM
from splash_sim.pieces.cutting.narrows import narrowest_slot_mm
from splash_sim.pieces.cutting.narrows import thinnest_neck_mm as thinnest_neck_mm
from splash_sim.pieces.cutting.small_parts import DIAMETER_MM, fits_small_parts_cylinder
from splash_sim.pieces.piece_set import PieceSet
from splash_sim.pieces.shapes.shape import Shape

USUAL_KERF_MM = 0.2
NO_SAFETY_TEST = "This is a screen, and no safety test."

_ROUNDING_MM = 0.005  # a width that prints as the limit is not under it

Kind = Literal["thin", "slot", "small_part"]


class Caution(NamedTuple):
    """What a maker should know of one kind of piece. `text` is a clause that follows the piece's name."""

    piece: str
    kind: Kind
    text: str

    def __str__(self) -> str:
        return f"{self.piece}: {self.text}"


def screen(pieces: PieceSet, kerf_mm: float = USUAL_KERF_MM) -> list[Caution]:
    """The cautions for each kind that has a copy.

    Any shape may be a small part. Thin wood and slots are sought in shapes that a board can give.
    """
    made = (kind for kind in pieces.kinds if kind.count)
    return [caution for kind in made for caution in cautions_for(kind.name, kind.shape, kerf_mm)]


def cautions_for(name: str, shape: Shape, kerf_mm: float, blank: Blank | None = None) -> list[Caution]:
    """The cautions for one shape, cut as `blank`, or else from the thinnest board that gives it."""
    return [Caution(name, *fault) for fault in _faults(shape, kerf_mm, blank)]


def cautions_in_words(cautions: list[Caution]) -> list[str]:
    """A line for each finding, which names all the pieces that share it, and then `NO_SAFETY_TEST`."""
    names: dict[str, list[str]] = {}
    for caution in cautions:
        names.setdefault(caution.text, []).append(caution.piece)
    return [f"{', '.join(pieces)}: {text}" for text, pieces in names.items()] + [NO_SAFETY_TEST] * bool(names)


@lru_cache(maxsize=256)
def _faults(shape: Shape, kerf_mm: float, blank: Blank | None) -> list[tuple[Kind, str]]:
    found = [fault for face in ([blank] if blank else blanks(shape)[:1]) for fault in _narrows(face, kerf_mm)]
    if fits_small_parts_cylinder(shape.vertices):
        text = f"small enough for the small-parts cylinder ({DIAMETER_MM} mm), so a child under 3 may choke"
        found.append(("small_part", text))
    return found


def _narrows(blank: Blank, kerf_mm: float) -> list[tuple[Kind, str]]:
    found: list[tuple[Kind, str]] = []
    if (neck := thinnest_neck_mm(blank.rings)) < THIN_WOOD_MM - _ROUNDING_MM:
        limit = f"the assumed limit is {THIN_WOOD_MM:g} mm"
        found.append(("thin", f"a neck or leg is {neck:.3g} mm wide, too thin for wood ({limit})"))
    if kerf_mm > _ROUNDING_MM and (slot := narrowest_slot_mm(blank.rings, kerf_mm - _ROUNDING_MM)) < math.inf:
        found.append(("slot", f"a slot or hole is {slot:.2g} mm wide, narrower than the {kerf_mm:g} mm kerf"))
    return found
