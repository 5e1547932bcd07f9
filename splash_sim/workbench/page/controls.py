"""The ways to make a view's controls. What one shows is used, or else the control is plainly locked."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, ClassVar

import viser

from splash_sim.core.errors import match_name
from splash_sim.workbench.lanes import Job
from splash_sim.workbench.page import styles
from splash_sim.workbench.page.screen import Desk, Screen
from splash_sim.workbench.state.transfers import File
from splash_sim.workbench.state.typed import is_only_begun, typed_number

_PLAIN_BUTTON = (73, 80, 87)


class Control:
    """It is greyed out while it is not `usable`, and, if it `locks`, during its view's slow work."""

    def __init__(self, desk: Desk, handle: Any, locks: bool) -> None:
        self._desk, self.handle, self.locks, self.usable = desk, handle, locks, True

    @property
    def is_locked(self) -> bool:
        return not self.usable or (self.locks and bool(self._desk.busy))

    def show(self, value: str | float, options: Iterable[str] | None = None) -> None:
        """Show the state's value, unless the user is editing it."""
        if options is not None and (listed := tuple(options)) != self.handle.options:
            self.handle.options = listed
        if self._desk.screen.editing is not self:
            is_number = isinstance(self.handle.value, str) and not isinstance(value, str)
            self.handle.value = f"{value:.10g}" if is_number else value


class Controls(Desk):
    locks: ClassVar[bool] = True  # whether slow work locks the controls. If not, what they do waits its turn

    def __init__(self, screen: Screen, settings: dict[str, str]) -> None:
        super().__init__(screen)
        self.gui, self._settings = screen.gui, settings
        self._controls: list[Control] = []

    def show_locks(self) -> None:
        for control in self._controls:
            control.handle.disabled = control.is_locked

    def field(self, handle: Any, changed: Callable[[Any], object], *, locks: bool | None = None) -> Control:
        control = self._control(handle, locks)

        def answer(value: Any) -> None:
            if control.is_locked:  # it was typed before the lock reached the page
                self.screen.editing = None
                return
            # The server takes whatever a page sends, and a name that is not listed could be a path.
            listed = isinstance(handle, viser.GuiDropdownHandle)
            changed(match_name(handle.label, value, handle.options) if listed else value)

        async def edited(event: viser.GuiEvent[Any]) -> None:
            if event.client is not None:
                self.handle(partial(answer, handle.value), source=control)

        handle.on_update(edited)
        return control

    def number(
        self,
        label: str,
        changed: Callable[[float], object],
        hint: str | None = None,
        read: Callable[[str, str], float] = typed_number,
    ) -> Control:
        """A field of text, since viser's for numbers rewrites what is half typed, such as the -0 of -0.5."""
        handle = self.gui.add_text(label, "", hint=hint)
        return self.field(handle, lambda text: is_only_begun(text) or changed(read(handle.label, text)))

    def dropdown(
        self, label: str, options: Sequence[str], changed: Callable[[str], object], hint: str | None = None
    ) -> Control:
        return self.field(self.gui.add_dropdown(label, options, hint=hint), changed)

    def setting(
        self, label: str, first: str, hint: str | None = None, options: Sequence[str] = ()
    ) -> "Setting":
        """A field that does nothing until it is read, and is kept with the work."""
        value = self._settings.get(label, first)
        handle: Any
        if options:
            handle = self.gui.add_dropdown(
                label, options, initial_value=value if value in options else first, hint=hint
            )
        else:
            handle = self.gui.add_text(label, value, hint=hint)
        self._settings[label] = handle.value
        self.field(handle, partial(self._settings.__setitem__, label), locks=False)
        return Setting(handle, self._settings)

    def button(
        self,
        label: str,
        pressed: Job,
        hint: str | None = None,
        *,
        main: bool = False,
        locks: bool | None = None,
    ) -> Control:
        handle = self.gui.add_button(label, hint=hint, color=None if main else _PLAIN_BUTTON)
        control = self._control(handle, locks)

        @handle.on_click
        async def _(_: object) -> None:
            self.handle(lambda: control.is_locked or pressed())

        return control

    def buttons(self, label: str, actions: dict[str, Job], hint: str | None = None) -> None:
        """A row of buttons."""
        if self.locks:
            self.gui.add_html(styles.BEFORE_A_ROW_THAT_LOCKS)
        handle = self.gui.add_button_group(label, list(actions), hint=hint)

        @handle.on_click
        async def _(_: object) -> None:
            name = handle.value
            self.handle(lambda: (self.locks and self.busy) or actions[match_name(label, name, actions)]())

    def upload(self, label: str, suffixes: Iterable[str], read: Callable[[File], object], hint: str) -> None:
        """A file is never ignored: it waits its turn."""
        handle = self.gui.add_upload_button(
            label, mime_type=",".join(suffixes), hint=hint, color=_PLAIN_BUTTON
        )

        @handle.on_upload
        async def _(_: object) -> None:
            file = File(handle.value.name, handle.value.content)
            self.handle(lambda: self.slowly("Reading the file…", partial(read, file)))

    def download(self, label: str, made: Callable[[], File], hint: str, *, main: bool = False) -> Control:
        handle = self.gui.add_button(label, hint=hint, color=None if main else _PLAIN_BUTTON)

        @handle.on_click
        async def _(event: viser.GuiEvent[Any]) -> None:
            if (client := event.client) is not None:
                send = partial(client.send_file_download, save_immediately=True)
                self.handle(lambda: self.slowly("Making the file…", lambda: send(*made())))

        return self._control(handle, locks=False)

    def _control(self, handle: Any, locks: bool | None) -> Control:
        self._controls.append(Control(self, handle, self.locks if locks is None else locks))
        return self._controls[-1]


class Setting:
    def __init__(self, handle: Any, settings: dict[str, str]) -> None:
        self.handle, self._settings = handle, settings

    @property
    def text(self) -> str:
        return self._settings[self.handle.label].strip()

    @property
    def number(self) -> float:
        return typed_number(self.handle.label, self.text)
