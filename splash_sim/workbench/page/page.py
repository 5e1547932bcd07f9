"""The whole page: results on the left, the table in the middle, and controls on the right."""

from collections.abc import Callable
from functools import partial

import viser

from splash_sim.core.errors import match_name
from splash_sim.game.record import GameRecord
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.piece_set import PieceSet
from splash_sim.workbench.page import words
from splash_sim.workbench.page.build import BuildView
from splash_sim.workbench.page.pieces import PiecesView
from splash_sim.workbench.page.play import PlayView
from splash_sim.workbench.page.stage import CAMERAS, GRID_MM, Stage
from splash_sim.workbench.page.view import Screen, View, message_of
from splash_sim.workbench.page.watch import WatchView
from splash_sim.workbench.server import GuardedServer
from splash_sim.workbench.state.build import Builder
from splash_sim.workbench.state.pieces import PieceEditor

_PANEL_PIXELS = 320
_SLOW_MOTIONS = {"3 times slower": 3.0, "10 times slower": 10.0, "at real speed": 1.0, "not at all": 0.0}
_HANDLES = "handles"


class Page:
    """Its state is in this process, so every tab shows the same, and a reload loses nothing."""

    def __init__(self, pieces: PieceSet, port: int, seed: int, tower: Tower | None = None) -> None:
        editor = PieceEditor(pieces)
        builder = Builder(pieces, seed)
        if tower is not None:
            builder.put(tower)
        self.server = server = GuardedServer(port, lambda: self.pieces.review.page())
        self.screen, gui = Screen(server, self._draw, self._failed), server.gui
        gui.configure_theme(show_logo=False, show_share_button=False)
        gui.main_panel.dock_right()
        gui.main_panel.set_width(_PANEL_PIXELS)
        results = gui.add_panel()
        with results.add_tab("Results"):
            gui.add_html(words.STYLE)
            self._notice, self._results = gui.add_html(""), gui.add_html("")
        results.dock_left()
        results.set_width(_PANEL_PIXELS)
        self._stage = Stage(server, self._clicked, self._dragged)

        titles = [view.title for view in (BuildView, PlayView, PiecesView, WatchView)]
        self._on_press(gui.add_button_group("View", titles), self.turn_to)
        self._folders = {title: gui.add_folder(None, visible=False) for title in titles}
        with self._folders["Build"]:
            self.build = BuildView(self.screen, builder, editor)
        with self._folders["Play"]:
            self.play = PlayView(self.screen, editor, self.watch_game)
        with self._folders["Pieces"]:
            self.pieces = PiecesView(self.screen, editor, self.play.rules, seed)
        with self._folders["Watch"]:
            self.watch = WatchView(self.screen, editor)
        self._views = {view.title: view for view in (self.build, self.play, self.pieces, self.watch)}
        self.view: View = self.build
        gui.add_divider()
        self._on_press(gui.add_button_group("Camera", list(CAMERAS)), self._look)
        self._speed = self.build.dropdown("Show falls", list(_SLOW_MOTIONS), self._pace)
        help_text = f"The grid is {GRID_MM} mm. Drag to look round; scroll to zoom."
        gui.add_html(words.block(words.note(help_text)))
        self.view.handle(partial(self.turn_to, "Build"))
        server.on_client_connect(lambda _: self.screen.lane.submit(partial(self._look, "Angled")))

    def turn_to(self, title: str) -> None:
        self.view = self._views[match_name("view", title, self._views)]
        self.server.gui.set_panel_label(f"Splash workbench: {self.view.title}")
        self._speed.handle.visible = self.view is not self.pieces
        for view in self._views.values():
            view.in_front = self._folders[view.title].visible = view is self.view
            if not view.in_front:
                view.rest()

    def watch_game(self, record: GameRecord) -> None:
        self.watch.watch(record)
        self.turn_to("Watch")

    def close(self) -> None:
        self.screen.closed.set()
        self.screen.lane.close()
        for view in self._views.values():
            view.close()
        self.server.stop()

    def _draw(self) -> None:
        with self.server.atomic():
            self._show(self.view)
            self._tell()
        self.server.flush()

    def _show(self, view: View) -> None:
        if (frame := view.frame) is not None:
            self._stage.show(frame, reframe=False)
        else:
            picture, results = view.draw()
            self._results.content = words.block(results)
            self._stage.show(picture, dragging=self.screen.editing is _HANDLES, reframe=not view.busy)

    def _tell(self) -> None:
        error, busy = self.view.error, self.view.busy
        lines = [words.line(text, style) for text, style in ((error, "error"), (busy, "busy")) if text]
        self._notice.content = words.block('<div class="status">', *lines, "</div>")

    def _failed(self, error: Exception) -> None:
        self.view.error = message_of(error)
        self._tell()

    def _on_press(self, buttons: viser.GuiButtonGroupHandle, pressed: Callable[[str], None]) -> None:
        @buttons.on_click
        async def _(_: object) -> None:
            self.view.handle(partial(pressed, buttons.value))

    def _clicked(self, choice: str) -> None:
        self.view.handle(lambda: self.view.clicked(choice))

    def _dragged(self, x_mm: float, y_mm: float, yaw_deg: float) -> None:
        self.view.handle(lambda: self.view.dragged(x_mm, y_mm, yaw_deg), source=_HANDLES, key=_HANDLES)

    def _look(self, camera: str) -> None:
        self._stage.look(match_name("camera", camera, CAMERAS))

    def _pace(self, name: str) -> None:
        self.screen.slow_motion = _SLOW_MOTIONS[name]
