"""Going back to before a blow, so that pinning can be bold: a piece is freed only once it has been hit."""

from typing import NamedTuple

from splash_sim.geometry.arrays import Floats


class Moment(NamedTuple):
    states: Floats
    live: list[int]
    down: set[int]


class History:
    """The run at each tick. Unless `rewinding`, it can go back only to the last."""

    def __init__(self, start: Moment, *, rewinding: bool) -> None:
        self._moments, self._rewinding = [start], rewinding

    @property
    def ticks(self) -> int:
        return len(self._moments) - 1

    @property
    def now(self) -> Moment:
        return self._moments[-1]

    def add(self, moment: Moment) -> None:
        self._moments.append(moment)

    def back_to(self, tick: int) -> Moment:
        if self._rewinding:
            del self._moments[tick + 1 :]
        return self._moments[-1]
