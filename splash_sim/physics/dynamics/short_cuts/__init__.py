"""The short cuts that keep a run cheap, each in a file of its own."""

from typing import NamedTuple


class ShortCuts(NamedTuple):
    """Which short cuts a run may take."""

    pinning: bool = True
    retiring: bool = True
    step_choice: bool = True


NO_SHORT_CUTS = ShortCuts(*[False] * len(ShortCuts._fields))
