"""Opening the workbench, from a program or a notebook."""

import importlib.util
from functools import partial
from typing import TYPE_CHECKING, Self

from splash_sim.core.checks import whole_number
from splash_sim.core.errors import InputError
from splash_sim.core.files import PathLike
from splash_sim.game.record import GameRecord
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.io.piece_files import load_pieces
from splash_sim.pieces.piece_set import PieceSet

if TYPE_CHECKING:
    from splash_sim.workbench.page.page import Page

_NOTEBOOK_PIXELS = 720


class Workbench:
    """A workbench that is being served. In a notebook it shows its page. `with` closes it."""

    def __init__(self, page: "Page") -> None:
        self._page, self._open = page, True

    @property
    def url(self) -> str:
        return self._page.server.url

    @property
    def tower(self) -> Tower:
        """What stands in Build."""
        return self._page.build.builder.tower

    @property
    def pieces(self) -> PieceSet:
        """The set, with the changes made in Pieces."""
        return self._page.pieces.editor.pieces

    @property
    def game(self) -> GameRecord | None:
        """The game in Play, once it has ended."""
        game = self._page.play.game
        return game.record() if game is not None and game.state.over else None

    def close(self) -> None:
        """Stop serving. The tower, the pieces and the game can still be read."""
        if self._open:
            self._open = False
            self._page.close()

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
) -> Workbench:
    """Serve the workbench on 127.0.0.1, and return at once. It needs the `workbench` extra.

    Args:
        pieces: A piece set or its file. The boxed pieces by default.
        tower: A tower to start Build with.
        game: A finished game. The page then opens on Watch.
        port: By default, any that is free.
        seed: Fixes the hand's errors in Build.

    Returns:
        The workbench, with its `url`; the `tower`, `pieces` and `game` on its page; and `close()`.

    Raises:
        InputError: If the extra is missing, the port is taken, or an argument cannot be used.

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
    from splash_sim.workbench.page.page import Page

    page = Page(load_pieces(pieces), whole_number("port", port, 0, 65535), seed, tower)
    if game is not None:
        page.view.handle(partial(page.watch_game, game))
    return Workbench(page)
