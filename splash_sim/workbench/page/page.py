"""The whole page: results on the left, the table in the middle, and controls on the right."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import viser

from splash_sim.core.errors import InputError, RunError, match_name
from splash_sim.game.record import GameRecord
from splash_sim.workbench.page import styles, words
from splash_sim.workbench.page.build import BuildView
from splash_sim.workbench.page.cut import CutView
from splash_sim.workbench.page.pieces import PiecesView
from splash_sim.workbench.page.play import PlayView
from splash_sim.workbench.page.review import ReviewView
from splash_sim.workbench.page.screen import Screen, message_of
from splash_sim.workbench.page.stage import CAMERAS, GRID_MM, Stage
from splash_sim.workbench.page.view import View
from splash_sim.workbench.page.watch import WatchView
from splash_sim.workbench.server import GuardedServer
from splash_sim.workbench.state.work import Work

AView = TypeVar("AView", bound=View)

_TITLES = [view.title for view in (PiecesView, BuildView, PlayView, WatchView, ReviewView, CutView)]
_FRONT = "View"  # among the settings
_PANEL_PIXELS = 320
_SLOW_MOTIONS = {"3 times slower": 3.0, "10 times slower": 10.0, "at real speed": 1.0, "not at all": 0.0}
_HANDLES = "handles"


class Page:
    """Its state is in this process, so every tab shows the same, and a reload loses nothing.

    Each change is on disk before the page shows it.
    """

    def __init__(self, work: Work, port: int) -> None:
        self.work, self._unkept = work, ""
        self.server = server = GuardedServer(port, lambda path: self.review.page(path))
        self.screen, gui = Screen(server, self._draw, self._failed), server.gui
        gui.configure_theme(show_logo=False, show_share_button=False)
        gui.set_panel_label("Splash workbench")
        gui.main_panel.dock_right()
        gui.main_panel.set_width(_PANEL_PIXELS)
        results = gui.add_panel()
        with results.add_tab("Results"):
            self._notice, self._results = gui.add_html(""), gui.add_html("")
        results.dock_left()
        results.set_width(_PANEL_PIXELS)
        self._stage = Stage(server, self._clicked, self._dragged)

        gui.add_html(styles.STYLE)
        self._front = gui.add_html("")
        self._on_press(gui.add_button_group("View", _TITLES), self._choose_view)
        self._folders = {title: gui.add_folder(None, visible=False) for title in _TITLES}
        self._views: dict[str, View] = {}
        self._add(PiecesView)
        self._add(BuildView)
        self._add(PlayView, self.watch_game)
        self.watch, self.review = self._add(WatchView), self._add(ReviewView)
        self._add(CutView)
        self.view = self._views[_TITLES[0]]
        gui.add_divider()
        hint = f"Or drag to look round, and scroll to zoom. The grid is {GRID_MM} mm"
        self._on_press(gui.add_button_group("Camera", list(CAMERAS), hint=hint), self._look)
        self._speed = self.view.dropdown("Show falls", list(_SLOW_MOTIONS), self._pace)
        front = work.settings.get(_FRONT)
        self.view.handle(partial(self.turn_to, front if front in _TITLES else "Build"))
        server.on_client_connect(lambda _: self.screen.lane.submit(partial(self._look, "Angled")))

    def turn_to(self, title: str) -> None:
        self.view = self._views[match_name("view", title, self._views)]
        self.work.settings[_FRONT] = self.view.title
        self._front.content = styles.before_the_views(_TITLES.index(self.view.title))
        self._speed.handle.visible = self.view.shows_falls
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
        self._keep()
        self.server.stop()

    def _add(self, kind: type[AView], *more: object) -> AView:
        with self._folders[kind.title]:
            view = self._views[kind.title] = kind(self.screen, self.work, *more)
        return view

    def _draw(self) -> None:
        with self.server.atomic():
            self._show(self.view)
            self._keep()
            self._tell()
        self.server.flush()

    def _keep(self) -> None:
        try:
            self.work.keep()
            self._unkept = ""
        except (InputError, RunError) as error:
            self._unkept = f"Your work is not being kept, so download what you need. {error}"

    def _show(self, view: View) -> None:
        if (frame := view.frame) is not None:
            self._stage.show(frame, closer=False)
        else:
            picture, results = view.draw()
            self._results.content = words.block(results)
            self._stage.show(picture, dragging=self.screen.editing is _HANDLES, closer=not view.busy)
        view.show_locks()

    def _tell(self) -> None:
        view = self.view
        said = [(self._unkept, "error"), (view.error, "error"), (view.busy, "busy" + " locked" * view.locks)]
        said += [(notice, "notice") for notice in self.work.notices]
        lines = [words.line(text, style) for text, style in said if text]
        self._notice.content = words.block('<div class="status">', *lines, "</div>")

    def _failed(self, error: Exception) -> None:
        self.view.error = message_of(error)
        self._tell()

    def _choose_view(self, title: str) -> None:
        self.work.notices.clear()
        self.turn_to(title)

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
