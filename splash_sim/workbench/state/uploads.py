"""A drawing or a mesh from the page, read as a kind of piece."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from splash_sim.core.errors import InputError, NeedsKey
from splash_sim.pieces.io.mesh_formats import FORMATS
from splash_sim.pieces.io.outline_files import DRAWINGS, is_drawing
from splash_sim.pieces.io.piece_files import load_single
from splash_sim.pieces.io.units import UNIT_MM
from splash_sim.pieces.piece_set import PieceKind
from splash_sim.workbench.state.transfers import File, received

FIRST_THICKNESS_MM = 10.0  # of a drawing, until it is changed
SUFFIXES = tuple(f".{suffix}" for suffix in (*DRAWINGS, *FORMATS))

# The library's notes advise on keys and flags. On the page, fields stand for those.
_PAGE_WORDS = {
    r"give width or height if": "change its Width or Height if",
    r'add up = "y".*': "choose y under File's up axis to stand it up",
    r"no unit is declared": "the file states no unit",
    r"with --boards": "under Other boards",
    r"as declared": "as chosen",
}


class Upload(NamedTuple):
    """A file, what it may not say for itself, and the sizes that have been typed since it was read."""

    file: File
    unit: str | None = None
    body: int | str | None = None
    up: str | None = None
    sizes: tuple[tuple[str, float], ...] = ()

    @property
    def is_piece(self) -> bool:
        return self.file.name.lower().endswith(SUFFIXES)

    @property
    def is_drawing(self) -> bool:
        return is_drawing(self.file.name)

    def sized(self, name: str, value: float) -> "Upload":
        """A drawing keeps its proportions, so its last width or height stands for both."""
        replaced = ("width", "height") if self.is_drawing and name != "thickness" else (name,)
        return self._replace(sizes=(*(size for size in self.sizes if size[0] not in replaced), (name, value)))

    def kinds(self) -> tuple[PieceKind, ...]:
        """Its piece, or each one that `body` asks for, at the sizes that were typed, whatever the unit."""
        options: dict[str, object] = {"up": self.up}
        if self.is_drawing:  # in a piece's table, the unit is that of every length
            sizes = {"thickness": FIRST_THICKNESS_MM, **dict(self.sizes)}
            options = {name: mm / UNIT_MM[self.unit or "mm"] for name, mm in sizes.items()}
        try:
            with received(self.file) as path:
                if not self.is_piece:
                    known = ", ".join(SUFFIXES)
                    raise InputError(f"{path}: not a drawing or a mesh ({known}); a set opens under Set")
                kinds = load_single(path, unit=self.unit, body=self.body, **options).kinds
        except NeedsKey as error:
            raise Refusal(error, self.is_drawing) from None
        return kinds if self.is_drawing else tuple(map(self._resized, kinds))

    def _resized(self, kind: PieceKind) -> PieceKind:
        for name, value in self.sizes:
            with suppress(InputError):  # another body of the file may have no such dimension
                kind = replace(kind, shape=kind.shape.resized(name, value))
        return kind


class Refusal(InputError):
    """A file that a field of the page would settle. `picture` numbers its figures, if it has several."""

    def __init__(self, error: NeedsKey, is_drawing: bool) -> None:
        from splash_sim.pieces.io.drawing import Ambiguous
        from splash_sim.plots.dispatch import png

        advice = {
            "unit": "; choose File's unit" + ", or type File's width" * is_drawing,
            "body": "; type the number of the one you want under File's body",
        }
        super().__init__(in_page_words(error.cause) + advice.get(error.key, ""))
        self.picture = png(error) if isinstance(error, Ambiguous) else b""


def in_page_words(text: str) -> str:
    for pattern, words in _PAGE_WORDS.items():
        text = re.sub(pattern, words, text)
    return text
