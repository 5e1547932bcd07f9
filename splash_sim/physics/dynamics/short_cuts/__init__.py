"""The short cuts that keep a run cheap, each in a file of its own."""

from typing import NamedTuple


class ShortCuts(NamedTuple):
    """Which short cuts a run may take.

    `Judge(short_cuts=ShortCuts(pinning=False))` switches one off. Each saving below is of CPU time on
    PyBullet, against the other two alone, with its 95% interval. The first is over 32 placements from boxed
    games that needed an engine, and the second over 25 from games with sawn animals.

    - `pinning` fixes the foot of the tower until a blow could rock or slide it. It saves 80% (70 to 88), and
      48% (32 to 62).
    - `retiring` removes a fallen piece once it is leaving the tower, or is slow on the table. It saves 14% (8
      to 20), and 20% (3 to 31).
    - `step_choice` makes the step coarser when less depends on it. It saves 85% (80 to 88), and 76% (69 to
      80).

    A new one must save 15% on real games, and have a test in which it fires.
    """

    pinning: bool = True
    retiring: bool = True
    step_choice: bool = True


NO_SHORT_CUTS = ShortCuts(*[False] * len(ShortCuts._fields))
