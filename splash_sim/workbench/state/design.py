"""The game being designed, and each change that can be undone."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from splash_sim.core.errors import InputError
from splash_sim.pieces.piece_set import PieceSet
from splash_sim.workbench.state.typed import TypedRules
from splash_sim.workbench.state.uploads import Upload

MOST_UNDONE = 50
_TYPING_S = 3.0


@dataclass(frozen=True)
class Design:
    pieces: PieceSet | None  # None before there is any
    rules: TypedRules = field(default_factory=TypedRules)
    uploads: Mapping[str, Upload] = field(default_factory=dict)  # by the name of each one's piece

    def set(self) -> PieceSet:
        if self.pieces is None:
            raise InputError("The set is empty. Add a piece in Pieces.")
        return self.pieces


class Typing(NamedTuple):
    """Where a change was typed, and the text by then."""

    place: object
    text: str = ""

    def goes_on_from(self, earlier: "Typing") -> bool:
        extends = self.text.startswith(earlier.text) or earlier.text.startswith(self.text)
        return self.place == earlier.place and extends


class Edit(NamedTuple):
    before: Design
    words: str


class History:
    """Keys that are typed in one go are one change, so the 2 of 25 is never what came before."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.edits: list[Edit] = []
        self._typing: Typing | None = None
        self._typed_at = 0.0

    def change(self, words: str, typing: Typing | None = None, **changes: Any) -> None:
        before, edits = self.design, self.edits
        recent = self._typing if time.monotonic() - self._typed_at < _TYPING_S else None
        if typing is not None and recent is not None and typing.goes_on_from(recent):
            before, edits = edits[-1].before, edits[:-1]
        design = replace(self.design, **changes)
        if design != before:
            edits = [*edits, Edit(before, words)][-MOST_UNDONE:]
        self._typing, self._typed_at = typing if design != before else None, time.monotonic()
        self.design, self.edits = design, edits

    def undo(self) -> None:
        if not self.edits:
            raise InputError("there is nothing to undo")
        self.design, self.edits, self._typing = self.edits[-1].before, self.edits[:-1], None
