"""Opening the workbench, from a program or a notebook."""

import importlib.util
import os
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from splash_sim.core.checks import whole_number
from splash_sim.core.errors import InputError
from splash_sim.core.files import PathLike
from splash_sim.game.record import GameRecord
from splash_sim.judge.rules import Rules
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.io.piece_files import load_pieces
from splash_sim.pieces.piece_set import PieceSet

if TYPE_CHECKING:
    from splash_sim.workbench.page.page import Page

_NOTEBOOK_PIXELS = 720


class Workbench:
    """A workbench that is being served. In a notebook it shows its page. `with` closes it."""

    def __init__(self, page: "Page", closing: ExitStack) -> None:
        self._page, self._closing, self._open = page, closing, True

    @property
    def url(self) -> str:
        return self._page.server.url

    @property
    def tower(self) -> Tower:
        """What stands in Build."""
        return self._page.work.builder.tower

    @property
    def pieces(self) -> PieceSet | None:
        """The set, with the changes made on the page. None while it is empty."""
        return self._page.work.history.design.pieces

    @property
    def rules(self) -> Rules:
        """The rules that are set on the page."""
        return self._page.work.history.design.rules.read()

    @property
    def folder(self) -> Path:
        """Where the work is kept."""
        return self._page.work.store.folder

    @property
    def game(self) -> GameRecord | None:
        """The game in Play, once it has ended."""
        game = self._page.work.game
        return game.record() if game is not None and game.state.over else None

    def close(self) -> None:
        """Stop serving. The tower, the pieces and the game can still be read."""
        self._open = False
        self._closing.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Workbench at {self.url}{'' if self._open else ', closed'}>"

    def _repr_html_(self) -> str | None:
        if not self._open:
            return None
        return (
            f'<iframe src="{self.url}" title="Splash workbench" width="100%" height="{_NOTEBOOK_PIXELS}" '
            f'style="border: 0"></iframe>'
            f'<p><a href="{self.url}" target="_blank">Open it in its own tab</a></p>'
        )


def open_workbench(
    pieces: PieceSet | PathLike | None = None,
    *,
    tower: Tower | None = None,
    game: GameRecord | None = None,
    port: int = 0,
    seed: int = 0,
    keep: PathLike | bool = False,
) -> Workbench:
    """Serve the workbench on 127.0.0.1, and return at once. It needs the `workbench` extra.

    Args:
        pieces: A piece set or its file. The boxed pieces by default.
        tower: A tower to start Build with.
        game: A finished game. The page then opens on Watch.
        port: By default, any that is free.
        seed: Fixes the hand's errors in Build, and the reviews.
        keep: A folder to keep the work in, and to go on from. With True, the one that the command uses.

    Returns:
        The workbench, with its `url`; the `tower`, `pieces`, `rules` and `game` on its page; and `close()`.

    Raises:
        InputError: If the extra is missing, the port or the folder is taken, or an argument cannot be used.

    Example:
        >>> import splash_sim
        >>> with splash_sim.open_workbench() as bench:
        ...     bench.url.startswith("http://127.0.0.1:")
        True
    """
    if importlib.util.find_spec("viser") is None:
        raise InputError(
            'the workbench needs its extra: in the project\'s folder, run pip install ".[workbench]"'
        )
    for name, value, kind in (("tower", tower, Tower), ("game", game, GameRecord)):
        if value is not None and not isinstance(value, kind):
            raise InputError(f"{name}: should be a {kind.__name__} (got {value!r:.60})")
    if not isinstance(keep, bool | str | os.PathLike):
        raise InputError(f"keep: should be a folder, True or False (got {keep!r:.60})")
    from splash_sim.workbench.page.page import Page
    from splash_sim.workbench.state.work import open_work

    port = whole_number("port", port, 0, 65535)
    with ExitStack() as closing:
        work = closing.enter_context(open_work(load_pieces(pieces), seed, keep))
        if tower is not None:
            work.builder.put(tower)
        closing.callback((page := Page(work, port)).close)
        if game is not None:
            page.view.handle(partial(page.watch_game, game))
        return Workbench(page, closing.pop_all())
