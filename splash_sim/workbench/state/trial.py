"""A stack of one or two kinds, whose odds show what a change to them does."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import cycle, islice
from typing import NamedTuple

from splash_sim.core.checks import whole_number
from splash_sim.core.errors import InputError
from splash_sim.core.progress import Progress
from splash_sim.hands.hand import Hand
from splash_sim.judge.judge import Judge
from splash_sim.judge.rules import Rules, judge_for
from splash_sim.odds.estimators import stack_odds
from splash_sim.odds.names import label
from splash_sim.odds.targets import careful_aim
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.piece_set import PieceSet
from splash_sim.workbench.state.aiming import Estimate, bare_table, estimates, first_pose, poses_of
from splash_sim.workbench.state.design import Design

MOST_STACKED = 20
_REMEMBERED = 16


@dataclass(frozen=True)
class Trial:
    """It holds only what its odds depend on, so a change to anything else gives an equal one."""

    pieces: PieceSet
    pair: tuple[Placement, ...]
    height: int
    hand: Hand
    rules: Rules

    @classmethod
    def of(
        cls, design: Design, name: str, partner: str, height: float, hand: Hand, pose: str = ""
    ) -> "Trial":
        """Two kinds in turn, from the bottom up. The first is in `pose`, if it may be played so."""
        whole = design.set()
        pair = tuple(_posed(whole.piece(one), pose if one == name else "") for one in (name, partner))
        kinds = (replace(kind, count=1) for kind in whole.kinds if kind.name in (name, partner))
        height = whole_number("Pieces high", height, 1, MOST_STACKED)
        return cls(PieceSet(tuple(kinds), table=whole.table), pair, height, hand, design.rules.read())

    @property
    def stack(self) -> tuple[Placement, ...]:
        return tuple(islice(cycle(self.pair), self.height))

    def under(self, design: Design) -> "Trial | None":
        """The same stack of another design's pieces, if it has them in the same poses."""
        first, second = (step.piece.name for step in self.pair)
        try:
            other = Trial.of(design, first, second, self.height, self.hand, self.pair[0].resting_pose.name)
        except InputError:
            return None
        return other if (first, second) == tuple(step.piece.name for step in other.pair) else None

    def odds(self, progress: Progress | None = None) -> Iterator[Estimate]:
        """Ever closer estimates of the chance that building it brings a collapse."""
        names = [label(step, self.pieces) for step in self.stack]
        return estimates(
            lambda effort: stack_odds(names, hand=self.hand, pieces=self.pieces, **effort),
            self.rules,
            progress,
        )

    def built(self, progress: Progress) -> Iterator[Tower]:
        """As much of it as stands, when each piece is aimed as in the odds and set down with no error."""
        tower, judge = bare_table(self.pieces), judge_for(self.rules, Judge())
        for level, step in enumerate(self.stack):
            progress(level, self.height)
            step = replace(step, piece=replace(step.piece, id=f"\0{level}"))
            exact = replace(careful_aim(tower, step, self.hand), release="set_down")
            if (taller := judge.survivor(tower, exact, top_only=self.rules.top_only)) is None:
                break
            tower = taller
        yield tower


class Comparison(NamedTuple):
    now: Estimate
    before: Estimate | None


class Trials:
    """Remembers the last few odds, since one change's outcome is what came before the next."""

    def __init__(self) -> None:
        self._known: deque[tuple[Trial, Estimate]] = deque(maxlen=_REMEMBERED)

    def compared(self, now: Trial, before: Trial | None, progress: Progress | None) -> Iterator[Comparison]:
        earlier, estimate = self._odds(before, progress) if before else iter(()), None
        for present in self._odds(now, progress):
            yield Comparison(present, estimate)
            estimate = next(earlier, estimate)
            yield Comparison(present, estimate)
        yield from (Comparison(present, estimate) for estimate in earlier)

    def _odds(self, trial: Trial, progress: Progress | None) -> Iterator[Estimate]:
        if known := [estimate for one, estimate in self._known if one == trial]:
            yield known[0]
            return
        for estimate in trial.odds(progress):
            if not estimate.provisional:
                self._known.append((trial, estimate))
            yield estimate


def _posed(piece: Piece, pose: str) -> Placement:
    """Flat by default, if it may be: the steadiest pose changes with the sizes that are being compared."""
    poses = poses_of(piece)
    return Placement(piece, poses.get(pose, poses.get("flat", first_pose(piece))))
