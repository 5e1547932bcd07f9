"""All that a workbench holds, and how it is kept from one start to the next."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_data_path

from splash_sim.core.errors import InputError
from splash_sim.core.files import PathLike, file_stems
from splash_sim.core.settings import Settings
from splash_sim.physics.model.tower import Body, Tower
from splash_sim.pieces.io.piece_files import assets_folder
from splash_sim.pieces.io.plain_data import (
    piece_set_from_data,
    piece_set_to_data,
    pieces_from_data,
    pieces_to_data,
)
from splash_sim.pieces.piece_set import PieceSet
from splash_sim.workbench.state.build import Builder
from splash_sim.workbench.state.design import Design, Edit, History
from splash_sim.workbench.state.keeping import INDEX_FILE, Store, name_of
from splash_sim.workbench.state.paused import moment_from_data, moment_to_data
from splash_sim.workbench.state.pieces import PieceEditor
from splash_sim.workbench.state.play import Game
from splash_sim.workbench.state.review import Outcome, Reviews
from splash_sim.workbench.state.typed import TypedRules

_MOST_AT_ONCE = 20  # workbenches on one set


class _StoredDesign(Settings):
    pieces: str | None
    rules: tuple[str, str]


class _Index(Settings):
    """Each string but the settings and the words of an edit names a part."""

    opened: str
    design: _StoredDesign
    edits: list[tuple[_StoredDesign, str]]
    settings: dict[str, str]
    tower: str
    game: str | None
    review: str | None
    review_folder: str | None


class Work:
    """`opened` is the set that it was started with. `notices` tell what became of earlier work."""

    def __init__(self, store: Store, opened: PieceSet, seed: int) -> None:
        self.store, self.opened = store, opened
        self.history = History(Design(opened))
        self.editor, self.builder = PieceEditor(self.history), Builder(opened, seed)
        self.game: Game | None = None
        self.reviews = Reviews(store, seed)
        self.settings: dict[str, str] = {}  # what is typed into the fields that change nothing by themselves
        self.notices: list[str] = []
        if (index := store.index()) is not None:
            self._restore(_Index.parse(index, store.folder / INDEX_FILE))

    def keep(self) -> None:
        """Write whatever has changed."""
        name, game, review = self.store.name, self.game, self.reviews.finished
        index = _Index(
            opened=name(self.opened, piece_set_to_data),
            design=self._stored(self.history.design),
            edits=[(self._stored(before), words) for before, words in self.history.edits],
            settings=self.settings,
            tower=name(self.builder.tower, _tower_to_data),
            game=name(game.moment, moment_to_data) if game else None,
            review=name(review, Outcome.to_data) if review else None,
            review_folder=self.reviews.folder_name,
        )
        self.store.commit(index.model_dump(mode="json"))

    def _stored(self, design: Design) -> _StoredDesign:
        pieces = None if design.pieces is None else self.store.name(design.pieces, piece_set_to_data)
        return _StoredDesign(pieces=pieces, rules=design.rules)

    def _design(self, stored: _StoredDesign) -> Design:
        pieces = None if stored.pieces is None else self.store.part(stored.pieces, piece_set_from_data)
        return Design(pieces, TypedRules(*stored.rules))

    def _restore(self, index: _Index) -> None:
        history, part = self.history, self.store.part
        history.design, self.settings = self._design(index.design), dict(index.settings)
        self.reviews.folder_name = index.review_folder
        self.notices.append("Your work is as you left it.")
        with self._or_without("The changes to undo"):
            history.edits = [Edit(self._design(before), words) for before, words in index.edits]
        with self._or_without("The tower"):
            self.builder.restore(part(index.tower, _tower_from_data))
        with self._or_without("The game"):
            self.game = None if index.game is None else Game.resumed(part(index.game, moment_from_data))
        with self._or_without("The review"):
            self.reviews.finished = None if index.review is None else part(index.review, Outcome.from_data)
        if piece_set_to_data(part(index.opened, piece_set_from_data)) != piece_set_to_data(self.opened):
            self.editor.start_from(self.opened, "open the changed set")
            self.notices[0] = (
                "The set's file has changed, so it is read again. Undo brings back your last set."
            )

    @contextmanager
    def _or_without(self, what: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.notices.append(f"{what} could not be brought back: {error}")


@contextmanager
def open_work(pieces: PieceSet, seed: int, keep: PathLike | bool) -> Iterator[Work]:
    """In the folder `keep`, in the user's own for this set if it is True, or in a temporary one if False."""
    with ExitStack() as stack:
        work, refusals = None, list[str]()
        for folder in _usual_folders(pieces) if keep is True else [keep] if keep else []:
            try:
                work = _opened(Path(folder), pieces, seed, stack)
                break
            except InputError as error:
                if keep is not True:
                    raise
                refusals.append(str(error))
        if work is None:
            scratch = tempfile.TemporaryDirectory(prefix="splash-sim-", ignore_cleanup_errors=True)
            work = _opened(Path(stack.enter_context(scratch)), pieces, seed, stack)
            work.notices += [f"{cause}. Your work will not be kept." for cause in refusals[:1]]
        else:
            work.notices += [f"{cause}. This work is kept in {work.store.folder}." for cause in refusals[:1]]
        yield work


def _opened(folder: Path, pieces: PieceSet, seed: int, stack: ExitStack) -> Work:
    with ExitStack() as own:
        own.callback((store := Store(folder.absolute())).close)
        work = Work(store, pieces, seed)
        stack.push(own.pop_all())
        return work


def _usual_folders(pieces: PieceSet) -> Iterator[Path]:
    """The first is for this set's file. The others serve while that is in use, or cannot be read."""
    source = pieces.sources[0].resolve() if pieces.sources else Path("-".join(pieces.names))
    stem = file_stems([source.stem])[0]
    name = stem if source.parent == assets_folder() else f"{stem}-{name_of(str(source))[:8]}"
    home = user_data_path("splash-sim", appauthor=False) / "workbench"
    return (home / (name + f"-{number}" * (number > 1)) for number in range(1, _MOST_AT_ONCE + 1))


def _tower_to_data(tower: Tower) -> dict[str, Any]:
    return {
        "pieces": pieces_to_data([body.piece for body in tower.bodies]),
        "poses": [[body.position.tolist(), body.rotation.tolist()] for body in tower.bodies],
        "table": list(tower.table),
    }


def _tower_from_data(data: dict[str, Any]) -> Tower:
    posed = zip(pieces_from_data(data["pieces"]), data["poses"], strict=True)
    friction, *losses = data["table"]
    bodies = tuple(Body(piece, np.array(position), np.array(turn)) for piece, (position, turn) in posed)
    return Tower(bodies, friction, "", *losses)
