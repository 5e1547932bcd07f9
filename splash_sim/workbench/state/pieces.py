"""Pieces: adding, changing and removing the kinds of the set being designed."""

import tempfile
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import Any

from splash_sim.core.errors import InputError, match_name, plain_name
from splash_sim.core.files import read_toml
from splash_sim.core.wording import listed
from splash_sim.pieces.io.outline_files import EVERY_BODY
from splash_sim.pieces.io.piece_files import SET_SUFFIXES, load_pieces, save_pieces
from splash_sim.pieces.io.piece_sheet import read_piece_sheet
from splash_sim.pieces.io.spec import ShapeSpec
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from splash_sim.workbench.state.design import History, Typing
from splash_sim.workbench.state.transfers import File, check_names_no_path, folder_bundled, received
from splash_sim.workbench.state.uploads import Refusal, Upload

# The plain shapes that can be added, at the sizes that they start with.
PLAIN_SHAPES: dict[str, dict[str, object]] = {
    "box": {"shape": "box", "size": [20, 20, 10]},
    "ball": {"shape": "sphere", "diameter": 15},
    "cylinder": {"shape": "cylinder", "diameter": 15, "height": 20},
}
_AXES = {"size.0": "size x", "size.1": "size y", "size.2": "size z"}


class PieceEditor:
    """Its changes are to `kind`, the one that is selected."""

    def __init__(self, history: History) -> None:
        self.history, self._selected = history, ""
        self._refused: Upload | None = None
        self.figures = b""  # a picture of those in a drawing that was refused for having several

    @property
    def kinds(self) -> tuple[PieceKind, ...]:
        pieces = self.history.design.pieces
        return () if pieces is None else pieces.kinds

    @property
    def kind(self) -> PieceKind:
        kinds = self.history.design.set().kinds
        return next((kind for kind in kinds if kind.name == self._selected), kinds[0])

    @property
    def is_refused(self) -> bool:
        """Whether the last file gave no piece. It is kept, to be read in another way."""
        return self._refused is not None

    @property
    def upload(self) -> Upload | None:
        """The file that was refused, or else that of the selected piece."""
        return self._refused or (self.history.design.uploads.get(self.kind.name) if self.kinds else None)

    def select(self, name: str) -> None:
        self._selected, self._refused = self.history.design.set().kind(name).name, None

    def start_from(self, pieces: PieceSet | None, words: str) -> None:
        self.history.change(words, pieces=pieces, uploads={})
        self._selected, self._refused = "", None

    def open_set(self, file: File) -> None:
        """Take another set: its file alone, or zipped with the drawings and meshes that it names."""
        with received(file, zipped=SET_SUFFIXES) as path:
            if path.suffix.lower() not in SET_SUFFIXES:
                raise InputError(
                    f"{path}: a set is a {', '.join(SET_SUFFIXES)} or .zip file; "
                    "for one piece, use Add a drawing or a mesh"
                )
            is_toml = path.suffix.lower() == ".toml"
            check_names_no_path(read_toml(path) if is_toml else read_piece_sheet(path).kinds, path)
            self.start_from(replace(load_pieces(path), sources=()), f"open {file.name}")

    def add_plain(self, name: str) -> None:
        shape = ShapeSpec.parse(PLAIN_SHAPES[match_name("shape", name, PLAIN_SHAPES)], name).build()
        self._add([PieceKind(name, shape)])

    def add_file(self, file: File) -> None:
        """Add the piece in a drawing or a mesh."""
        self._add_upload(Upload(file))

    def copy(self) -> None:
        self._add([self.kind], self._own_upload())

    def read_again(self, **changes: Any) -> None:
        """Read `upload` in another way. Its piece keeps its name, its count and the sizes that were typed."""
        if (upload := self.upload) is None:
            return
        if self.is_refused:
            return self._add_upload(upload._replace(**changes))
        upload, old = upload._replace(**changes), self.kind
        new = upload.kinds()[0]
        poses = tuple(pose for pose in old.poses if pose in pose_choices(new))
        kind = replace(old, shape=new.shape, poses=poses, paint=new.paint)
        self._put(f"read {upload.file.name} in another way", kind, upload)

    def rename(self, text: str) -> None:
        old, name = self.kind, unicodedata.normalize("NFC", text.strip())
        if plain_name(name) in (plain_name(kind.name) for kind in self.kinds if kind is not old):
            raise InputError(f"Name: another piece is called {name!r}")
        typing = Typing((self.kinds.index(old), "name"), name)
        self._put(f"the name {name}", replace(old, name=name), self._own_upload(), typing)

    def change(self, field: str, value: Any) -> None:
        """A field of `PieceSet.with_changes`."""
        old, upload = self.kind, self._own_upload()
        kind = self.history.design.set().with_changes(old.name, field, value).kind(old.name)
        if upload is not None and field in old.shape.dimensions():
            upload = upload.sized(field, value)
        text = (", ".join(value) or "all") if field == "poses" else f"{value:g}"
        typing = None if field == "poses" else Typing((old.name, field), text)
        self._put(f"{field_words(field)} of {old.name} to {text}", kind, upload, typing)

    def remove(self) -> None:
        gone = self.kind
        self._keep(f"remove {gone.name}", (kind for kind in self.kinds if kind is not gone))
        self._refused = None

    def saved(self) -> File:
        """What `save_pieces` writes, as one ZIP file."""
        with tempfile.TemporaryDirectory(prefix="splash-sim-") as folder:
            save_pieces(self.history.design.set(), folder)
            return folder_bundled("pieces.zip", Path(folder))

    def _own_upload(self) -> Upload | None:
        return self.history.design.uploads.get(self.kind.name)

    def _add_upload(self, upload: Upload) -> None:
        self._refused, self.figures = upload if upload.is_piece else None, b""
        try:
            kinds = upload.kinds()
        except Refusal as refusal:
            self.figures = refusal.picture
            raise
        self._add(kinds, None if upload.body == EVERY_BODY else upload)

    def _add(self, kinds: Iterable[PieceKind], upload: Upload | None = None) -> None:
        added: list[PieceKind] = []
        for kind in kinds:
            used = {plain_name(one.name) for one in (*self.kinds, *added)}
            names = chain([kind.name], (f"{kind.name[:55]}_{number}" for number in count(2)))
            added.append(replace(kind, name=next(name for name in names if plain_name(name) not in used)))
        first = added[0].name
        self._keep(f"add {listed([kind.name for kind in added])}", (*self.kinds, *added), {first: upload})
        self.select(first)

    def _put(self, words: str, kind: PieceKind, upload: Upload | None, typing: Typing | None = None) -> None:
        """In place of the selected kind."""
        old = self.kind
        self._keep(words, (kind if one is old else one for one in self.kinds), {kind.name: upload}, typing)
        self.select(kind.name)

    def _keep(
        self,
        words: str,
        kinds: Iterable[PieceKind],
        uploads: dict[str, Upload | None] | None = None,
        typing: Typing | None = None,
    ) -> None:
        design, kinds = self.history.design, tuple(kinds)
        pieces = None
        if kinds:
            pieces = PieceSet(kinds) if design.pieces is None else replace(design.pieces, kinds=kinds)
        every = {**design.uploads, **(uploads or {})}
        kept = {kind.name: upload for kind in kinds if (upload := every.get(kind.name))}
        self.history.change(words, typing, pieces=pieces, uploads=kept)


def field_words(field: str) -> str:
    return _AXES.get(field, field).replace("_", " ")


def pose_choices(kind: PieceKind) -> list[str]:
    """What a kind's `poses` may name: the groups that it has, then each pose."""
    groups = [name for name, found in kind.shape.pose_groups().items() if found]
    return list(dict.fromkeys([*groups, *(pose.name for pose in kind.shape.poses)]))
