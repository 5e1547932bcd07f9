"""Which pieces a deliberate collapse takes. Statics cannot say, so the planner tries it in the engine."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from splash_sim.core.errors import RunError
from splash_sim.game.footprints import footings, pose_index, steadiest_pose
from splash_sim.game.strategies.aims import overhanging, strikers
from splash_sim.hands.hand import Hand
from splash_sim.judge.judge import Judge
from splash_sim.physics.model.placement import Placement, is_over_top, stacked
from splash_sim.physics.model.surface import Surface
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.bases import loose_bodies
from splash_sim.pieces.piece import Piece

Way = tuple[float, float, int]  # the overhang, turn and side that `overhanging` takes

_OVERHANGS = (0.9, 45.0), (0.6, 45.0), (0.8, 0.0), (0.55, 0.0), (0.3, 0.0)
_WAYS = tuple((overhang, turn_deg, side) for side in (1, -1) for overhang, turn_deg in _OVERHANGS)
LEAST_TRIALS = 2 * len(_WAYS)


class Knock(NamedTuple):
    """A way to overhang the top piece, and how many pieces stood after each trial of it."""

    way: Way
    standing: tuple[int, ...]

    @property
    def clears(self) -> float:
        """The share of the trials that left the table bare."""
        return self.standing.count(0) / len(self.standing)


def best_knock(
    tower: Tower, striker: Piece, hand: Hand, trials: int, judge: Judge | None = None
) -> Knock | None:
    """The overhang that fells most, in at most `trials` simulations. None if none fells another piece."""
    if trials < LEAST_TRIALS or tower.top is None or not loose_bodies(tower):
        return None
    if len(tower) == 1 and tower.column is not None:
        return knock_on_base(tower.top.piece, pose_index(tower.top), tower.table, striker, hand, trials)
    return _search(tower, striker, hand, trials, judge or Judge())


def knock_on_base(
    base: Piece, pose: int, table: Surface, striker: Piece, hand: Hand, trials: int
) -> Knock | None:
    """`best_knock` for one piece on the table. It is the same wherever that lies, so it is remembered."""
    base, striker = replace(base, id="base", colour=""), replace(striker, id="striker", colour="")
    return _remembered(base, pose, table, striker, hand, trials) if trials >= LEAST_TRIALS else None


def frailty(
    base: Piece, pose: int, table: Surface, pieces: Sequence[Piece], hand: Hand, trials: int
) -> float:
    """The chance that `hand` clears the table of a lone base, with the best of `pieces`."""
    knocks = (knock_on_base(base, pose, table, striker, hand, trials) for striker in strikers(pieces))
    return max((knock.clears for knock in knocks if knock), default=0.0)


@lru_cache(maxsize=1024)
def _remembered(
    base: Piece, pose: int, table: Surface, striker: Piece, hand: Hand, trials: int
) -> Knock | None:
    bare = Tower((), table.friction, "", table.restitution, table.rolling_resistance_mm)
    lined_up = Placement(base, pose, yaw_deg=-footings(base.shape)[pose].heading_deg)
    return _search(stacked(bare, lined_up), striker, hand, trials, Judge())


def _search(tower: Tower, striker: Piece, hand: Hand, trials: int, judge: Judge) -> Knock | None:
    """Sequential halving. Its releases come from a fixed seed, so a remembered result is the same result."""
    rng, height = np.random.default_rng(0), len(tower)
    aims = {way: overhanging(tower, striker, steadiest_pose(striker), *way) for way in _WAYS}
    standing: dict[Way, list[int]] = {way: [] for way in aims if is_over_top(tower, aims[way])}

    def attempt(way: Way, times: int) -> None:
        for _ in range(times):
            with suppress(RunError):  # a trial with no verdict teaches nothing
                standing[way].append(len(judge.place(tower, hand.release(aims[way], tower, rng)).tower))

    def worth(way: Way) -> float:
        """A collapse counts 1, and clearing the table 1 more."""
        scores = [(left <= height) * (1 + (1 - left / height) ** 2) for left in standing[way]]
        return float(np.mean(scores)) if scores else 0.0

    alive = list(standing)
    for way in alive:
        attempt(way, 1)
    if not any(left < height for way in alive for left in standing[way]):
        return None
    each_round = (trials - len(alive)) // 3
    for kept in (len(alive), 4, 2):
        alive = sorted(alive, key=worth, reverse=True)[:kept]
        for way in alive:
            attempt(way, each_round // len(alive))
    best = max(alive, key=worth)
    return Knock(best, tuple(sorted(standing[best])))
