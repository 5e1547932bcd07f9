"""What the four views share: the page's own thread, a thread for slow work, and the ways to make controls."""

import logging
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

import viser

from splash_sim.core.errors import InputError, RunError, match_name
from splash_sim.physics.dynamics.trajectory import Trajectory
from splash_sim.workbench.lanes import Follower, Job, Lane
from splash_sim.workbench.page.picture import Paint, Picture, solids_of
from splash_sim.workbench.state.transfers import File

Value = TypeVar("Value")

_FRAME_S = 1 / 30
_PLAIN_BUTTON = (73, 80, 87)


def message_of(error: Exception) -> str:
    if isinstance(error, InputError | RunError):
        return str(error)
    logging.getLogger(__name__).error("The workbench met a fault", exc_info=error)
    return f"This is a fault in splash-sim, and the table is kept. {type(error).__name__}: {error}"


@dataclass(frozen=True, eq=False)
class _Task:
    doing: str


class Screen:
    """Events are handled, and everything is drawn, in order on the one thread of `lane`."""

    def __init__(self, server: viser.ViserServer, draw: Job, failed: Callable[[Exception], None]) -> None:
        self.server, self.gui, self.lane, self._draw = server, server.gui, Lane(failed), draw
        self.editing: object = None  # the control that the user touched last, which drawing leaves alone
        self.slow_motion = 3.0  # 0 skips the motion
        self.closed = threading.Event()

    def redraw(self) -> None:
        self.lane.submit(self._draw, key="draw")


class Field(Generic[Value]):
    """An input that shows the state's value, except while it is being edited."""

    def __init__(self, screen: Screen, handle: Any) -> None:
        self._screen, self.handle = screen, handle

    def show(self, value: Value, options: Iterable[str] | None = None) -> None:
        if options is not None and (listed := tuple(options)) != self.handle.options:
            self.handle.options = listed
        if self._screen.editing is not self:
            self.handle.value = value


class View(ABC):
    title: ClassVar[str]

    def __init__(self, screen: Screen) -> None:
        self.screen, self.gui = screen, screen.gui
        self.error = ""
        self.frame: Picture | None = None  # of a motion that is being shown
        self.in_front = False
        self._tasks: dict[object, _Task] = {}
        self._work = Lane(lambda _: None)
        self._followers: list[Follower[Any]] = []

    @abstractmethod
    def draw(self) -> tuple[Picture, str]:
        """Bring the controls up to date, and give the picture and the HTML of the results."""

    def clicked(self, choice: str) -> None:  # noqa: B027
        """A solid with this `choice` was clicked."""

    def dragged(self, x_mm: float, y_mm: float, yaw_deg: float) -> None:  # noqa: B027
        """The held piece was dragged."""

    @property
    def busy(self) -> str:
        """What its slow work is, or "" if there is none."""
        return next((task.doing for task in self._tasks.values()), "")

    def handle(self, job: Job, source: object = None, key: object = None) -> None:
        """Answer an event of the page with a quick job. Any thread may call this."""

        def answer() -> None:
            self.error = ""
            self.screen.redraw()
            job()

        self.screen.editing = source
        self.screen.lane.submit(answer, key)

    def slowly(
        self, doing: str, job: Job, key: object = None, *, after_s: float = 0.0, then: Job = lambda: None
    ) -> None:
        """From the page's thread: run `job` on this view's own, and `then` back on the page's.

        A later job with the same `key` takes its place, if that comes before it starts.
        """
        key = object() if key is None else key
        task = self._tasks[key] = _Task(doing)

        def finish(error: str) -> None:
            if self._tasks.get(key) is task:
                del self._tasks[key]
                self.error = error or self.error
            self.screen.redraw()
            if not error:
                then()

        def run() -> None:
            self.screen.closed.wait(after_s)
            if self._tasks.get(key) is not task:
                return
            error = ""
            try:
                job()
            except Exception as raised:
                error = message_of(raised)
            self.screen.lane.submit(partial(finish, error))

        self._work.submit(run, key)
        self.screen.redraw()

    def roll(self, motion: Trajectory | None, paint: Paint) -> None:
        """From slow work: show a motion frame by frame, and return when it is over."""
        screen, start = self.screen, time.monotonic()
        while motion is not None and self.in_front and (slower := screen.slow_motion):
            if (at := int((time.monotonic() - start) / (motion.step_s * slower))) >= len(motion) - 1:
                break
            self.frame = Picture(solids_of(motion.frames[at], paint))
            screen.redraw()
            if screen.closed.wait(_FRAME_S):
                break
        self.frame = None

    def follower(self, delay_s: float = 0.0) -> Follower[Any]:
        self._followers.append(Follower(self.screen.redraw, delay_s))
        return self._followers[-1]

    def rest(self) -> None:
        """Stop working out numbers that nobody is looking at."""
        for follower in self._followers:
            follower.drop()

    def close(self) -> None:
        for follower in self._followers:
            follower.close()
        self._work.close()

    def field(self, handle: Any, changed: Callable[[Any], object] = lambda _: None) -> Field[Any]:
        field: Field[Any] = Field(self.screen, handle)

        def answer(value: Any) -> None:
            # The server takes whatever a page sends, and a name that is not listed could be a path.
            listed = isinstance(handle, viser.GuiDropdownHandle)
            changed(match_name(handle.label, value, handle.options) if listed else value)

        async def edited(event: viser.GuiEvent[Any]) -> None:
            if event.client is not None:
                self.handle(partial(answer, handle.value), source=field, key=field)

        handle.on_update(edited)
        return field

    def dropdown(
        self, label: str, options: Sequence[str], changed: Callable[[str], object], hint: str | None = None
    ) -> Field[str]:
        return self.field(self.gui.add_dropdown(label, options, hint=hint), changed)

    def button(self, label: str, pressed: Job, hint: str | None = None, *, main: bool = False) -> Any:
        handle = self.gui.add_button(label, hint=hint, color=None if main else _PLAIN_BUTTON)

        @handle.on_click
        async def _(_: object) -> None:
            self.handle(lambda: handle.disabled or pressed())

        return handle

    def buttons(self, label: str, actions: dict[str, Job], hint: str | None = None) -> Any:
        """A row of buttons, which do nothing during slow work."""
        handle = self.gui.add_button_group(label, list(actions), hint=hint)

        @handle.on_click
        async def _(_: object) -> None:
            name = handle.value
            self.handle(lambda: self.busy or actions[match_name(label, name, actions)]())

        return handle

    def upload(self, label: str, suffixes: Iterable[str], read: Callable[[File], object], hint: str) -> Any:
        handle = self.gui.add_upload_button(
            label, mime_type=",".join(suffixes), hint=hint, color=_PLAIN_BUTTON
        )

        @handle.on_upload
        async def _(_: object) -> None:
            file = File(handle.value.name, handle.value.content)
            self.handle(lambda: self.slowly("Reading the file…", partial(read, file)))

        return handle

    def download(self, label: str, made: Callable[[], File], hint: str) -> Any:
        handle = self.gui.add_button(label, hint=hint, color=_PLAIN_BUTTON)

        @handle.on_click
        async def _(event: viser.GuiEvent[Any]) -> None:
            if (client := event.client) is not None:
                send = partial(client.send_file_download, save_immediately=True)
                self.handle(lambda: self.slowly("Writing the file…", lambda: send(*made())))

        return handle
