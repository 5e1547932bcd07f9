"""Pieces: the set being designed."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, count, cycle, islice
from pathlib import Path
from typing import NamedTuple

from splash_sim.core.checks import whole_number
from splash_sim.core.errors import InputError, plain_name
from splash_sim.core.files import read_toml
from splash_sim.core.progress import Progress
from splash_sim.hands.hand import Hand
from splash_sim.odds.estimators import stack_odds
from splash_sim.odds.names import label
from splash_sim.odds.results import Odds
from splash_sim.physics.model.placement import Placement
from splash_sim.pieces.io.outline_files import is_drawing
from splash_sim.pieces.io.piece_files import load_pieces, load_single, save_pieces
from splash_sim.pieces.io.piece_sheet import read_piece_sheet
from splash_sim.pieces.io.units import UNIT_MM, unit_named
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from splash_sim.workbench.state.aiming import efforts, poses_of
from splash_sim.workbench.state.transfers import File, bundled, check_names_no_path, received

SET_SUFFIXES = (".toml", ".csv", ".tsv", ".xlsx")
MOST_STACKED = 20
FIRST_THICKNESS_MM = 10.0  # of a drawing, until it is changed


class ReadAs(NamedTuple):
    """What a drawing or a mesh may not say for itself."""

    unit: str | None = None
    body: int | None = None


class PieceEditor:
    def __init__(self, pieces: PieceSet) -> None:
        self.pieces, self._selected = pieces, pieces.names[0]
        self.earlier: list[PieceSet] = []
        self.file: File | None = None  # the last drawing or mesh, kept even if it was refused
        self._name_from_file: str | None = None

    @property
    def kind(self) -> PieceKind:
        pieces = self.pieces
        return pieces.kind(self._selected) if self._selected in pieces.names else pieces.kinds[0]

    def select(self, name: str) -> None:
        self._selected = self.pieces.kind(name).name

    def add(self, file: File, read_as: ReadAs) -> None:
        """Add the piece in a drawing or a mesh."""
        self.file, self._name_from_file = file, None
        self.read_again(read_as)

    def read_again(self, read_as: ReadAs) -> None:
        """Read the last file in another way. Its piece keeps its name, count, poses and thickness."""
        if self.file is None:
            return
        unit = None if read_as.unit is None else unit_named(read_as.unit)
        known = self.pieces.kind(self._name_from_file) if self._name_from_file in self.pieces.names else None
        thickness = known.shape.dimensions().get("thickness", 0.0) if known else FIRST_THICKNESS_MM
        with received(self.file) as path:
            if path.suffix.lower() in ("", ".zip", *SET_SUFFIXES):
                raise InputError(f"{path}: not a drawing or a mesh; use Open a set for a whole set")
            # The unit is that of every length in a piece's table.
            sawn = {"thickness": thickness / UNIT_MM[unit or "mm"]} if is_drawing(path) else {}
            (kind,) = load_single(path, unit=unit, body=read_as.body, **sawn).kinds
        kinds = list(self.pieces.kinds)
        if known is not None:
            kind = kinds[kinds.index(known)] = replace(known, shape=kind.shape)
        else:
            kinds.append(kind := replace(kind, name=self._unused(kind.name)))
        self._keep(replace(self.pieces, kinds=tuple(kinds)))
        self._selected = self._name_from_file = kind.name

    def open_set(self, file: File) -> None:
        """Take another set: its file alone, or zipped with the drawings and meshes that it names."""
        with received(file, zipped=SET_SUFFIXES) as path:
            if path.suffix.lower() not in SET_SUFFIXES:
                raise InputError(f"{path}: a set is a {', '.join(SET_SUFFIXES)} or .zip file")
            is_toml = path.suffix.lower() == ".toml"
            check_names_no_path(read_toml(path) if is_toml else read_piece_sheet(path).kinds, path)
            self._keep(replace(load_pieces(path), sources=()))
        self.file = self._name_from_file = None

    def change(self, name: str, field: str, value: object) -> None:
        """As `PieceSet.with_changes`."""
        self._keep(self.pieces.with_changes(name, field, value))

    def remove(self) -> None:
        gone = self.kind
        self._keep(replace(self.pieces, kinds=tuple(one for one in self.pieces.kinds if one is not gone)))
        if gone.name == self._name_from_file:
            self.file = self._name_from_file = None

    def undo(self) -> None:
        if not self.earlier:
            raise InputError("there is nothing to undo")
        self.pieces = self.earlier.pop()

    def saved(self) -> File:
        """What `save_pieces` writes, as one ZIP file."""
        with tempfile.TemporaryDirectory(prefix="splash-sim-") as folder:
            save_pieces(self.pieces, folder)
            return bundled("pieces.zip", {path.name: path.read_bytes() for path in Path(folder).iterdir()})

    def _keep(self, pieces: PieceSet) -> None:
        if pieces != self.pieces:
            self.earlier.append(self.pieces)
            self.pieces = pieces

    def _unused(self, name: str) -> str:
        used = set(map(plain_name, self.pieces.names))
        names = chain([name], (f"{name[:55]}_{number}" for number in count(2)))
        return next(one for one in names if plain_name(one) not in used)


def pose_choices(kind: PieceKind) -> list[str]:
    """What a kind's `poses` may name: the groups that it has, then each pose."""
    groups = [name for name, found in kind.shape.pose_groups().items() if found]
    return list(dict.fromkeys([*groups, *(pose.name for pose in kind.shape.poses)]))


def trial_stack(
    pieces: PieceSet, name: str, partner: str, height: int, pose: str = ""
) -> tuple[Placement, ...]:
    """Two kinds in turn, from the bottom up. The first is in `pose`, if it may be played so."""
    pair = [_for_stacking(pieces.piece(one), pose if one == name else "") for one in (name, partner)]
    return tuple(islice(cycle(pair), whole_number("stack height", height, 1, MOST_STACKED)))


def _for_stacking(piece: Piece, pose: str) -> Placement:
    """Flat by default, if it may be: the steadiest pose changes with the sizes that are being compared."""
    flat = [number for number in piece.playable if number in piece.shape.pose_named("flat")]
    return Placement(piece, poses_of(piece).get(pose, (flat or piece.playable)[0]))


def trial_odds(
    pieces: PieceSet, stack: tuple[Placement, ...], hand: Hand, progress: Progress | None = None
) -> Iterator[Odds]:
    """Ever closer estimates of the chance that building the stack brings a collapse."""
    names = [label(step, pieces) for step in stack]
    for effort in efforts(progress):
        yield stack_odds(names, hand=hand, pieces=pieces, **effort)
