"""What the views share: drawing, showing a motion, and numbers that follow the state."""

import time
from abc import ABC, abstractmethod
from typing import Any, ClassVar

from splash_sim.physics.dynamics.trajectory import Trajectory
from splash_sim.workbench.lanes import Follower
from splash_sim.workbench.page.controls import Controls
from splash_sim.workbench.page.picture import Paint, Picture, room_for, solids_of
from splash_sim.workbench.page.screen import Screen
from splash_sim.workbench.state.design import Design
from splash_sim.workbench.state.work import Work

_FRAME_S = 1 / 30


class View(Controls, ABC):
    title: ClassVar[str]
    shows_falls: ClassVar[bool] = False

    def __init__(self, screen: Screen, work: Work) -> None:
        super().__init__(screen, work.settings)
        self.work = work
        self.frame: Picture | None = None  # of a motion that is being shown
        self.in_front = False
        self._followers: list[Follower[Any]] = []

    @property
    def design(self) -> Design:
        return self.work.history.design

    @abstractmethod
    def draw(self) -> tuple[Picture, str]:
        """Bring the controls up to date, and give the picture and the HTML of the results."""

    def clicked(self, choice: str) -> None:
        """A solid with this `choice` was clicked."""

    def dragged(self, x_mm: float, y_mm: float, yaw_deg: float) -> None:
        """The held piece was dragged."""

    def roll(self, motion: Trajectory | None, paint: Paint) -> None:
        """From slow work: show a motion frame by frame, and return when it is over."""
        if motion is None:
            return
        screen, start, room = self.screen, time.monotonic(), room_for(motion)
        while self.in_front and (slower := screen.slow_motion):
            if (at := int((time.monotonic() - start) / (motion.step_s * slower))) >= len(motion) - 1:
                break
            self.frame = Picture(
                solids_of(motion.frames[at], paint), room=room, is_a_fall=bool(motion.fallen)
            )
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
        super().close()
