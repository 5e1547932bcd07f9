"""Trial towers, in which every piece has the same neighbours and the same slips of the hand.

Games cannot compare pieces so fairly: players keep awkward ones for last, and one dead end spoils a tower.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from splash_sim.analysis.review.design import Design
from splash_sim.analysis.review.rounds import Round
from splash_sim.core.streams import stream
from splash_sim.game.footprints import steadiest, steadiest_pose
from splash_sim.game.strategies.aims import stances
from splash_sim.game.strategies.careful import ease
from splash_sim.hands.deviation import COLUMNS
from splash_sim.hands.hand import PRESETS, Hand
from splash_sim.odds.engine_runs import EngineRuns, Run
from splash_sim.odds.sampling import build
from splash_sim.odds.sampling_kernel import AT_BALANCE
from splash_sim.odds.stacking import Stacking
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.piece import Piece

BELOW, ABOVE = 1, 2  # the steady pieces under and over the one on trial
_MOST_PARTNERS = 3
_MOST_POSES, _MOST_LOADS = 6, 12
_ROOMY_MM = 2.0  # half the width of a level top that surely carries something

# For each series of trials, a digit a trial: how many pieces stood before one brought a collapse.
Outcomes = dict[str, str]


def sandwich_key(name: str) -> str:
    return f"between/{name}"


def support_key(name: str, pose: int) -> str:
    return f"under/{pose}/{name}"


class Trials:
    def __init__(self, design: Design) -> None:
        self._design = design
        self._pieces = [design.pieces.piece(kind.name) for kind in design.kinds]

    @cached_property
    def partners(self) -> list[Piece]:
        """The few broadest kinds that stack on themselves, or else the broadest."""
        ranked = sorted(self._pieces, key=ease, reverse=True)
        broad = (piece for piece in ranked if ease(piece) > 0.6 * ease(ranked[0]))
        return [piece for piece in broad if self._stacks(piece)][:_MOST_PARTNERS] or ranked[:1]

    def _stacks(self, piece: Piece) -> bool:
        height = BELOW + 1 + ABOVE
        stacking = self._stacking([_as_played(piece)] * height, PRESETS["perfect"])
        return stacking.by_judge(np.zeros((height, COLUMNS))) == height

    def doubtful_poses(self, piece: Piece) -> list[int]:
        """The poses to try under other pieces, if it may be a dead end."""
        if min(steadiest(piece).top_mm) >= _ROOMY_MM:
            return []
        poses = dict.fromkeys([steadiest_pose(piece), *(pose for _, pose in stances([piece]))])
        return list(poses)[:_MOST_POSES]

    @cached_property
    def _series(self) -> dict[str, list[Stacking]]:
        """The towers that each series builds in turn."""
        loads = [_as_played(piece) for piece in sorted(self._pieces, key=ease, reverse=True)[:_MOST_LOADS]]
        series = {}
        for piece in self._pieces:
            series[sandwich_key(piece.name)] = [
                self._stacking([*[other] * BELOW, _as_played(piece), *[other] * ABOVE], self._design.hands[0])
                for other in map(_as_played, self.partners)
            ]
            for pose in self.doubtful_poses(piece):
                # An expert's hand, so that it is the shape that fails.
                series[support_key(piece.name, pose)] = [
                    self._stacking([Placement(piece, pose), load], PRESETS["expert"]) for load in loads
                ]
        return series

    def _stacking(self, steps: list[Placement], hand: Hand) -> Stacking:
        table = self._design.pieces.table
        bare = Tower((), table.friction, "", table.restitution, table.rolling_resistance_mm)
        return Stacking(bare, tuple(steps), hand, AT_BALANCE, self._design.engine)

    def count(self, key: str, until: Round) -> int:
        """The trials that a series has by the end of a round."""
        if not key.startswith(sandwich_key("")):
            return until.dead_end_trials
        poses = [step.resting_pose for step in self._series[key][0].placements]
        return until.level_trials if all(pose.feet and pose.tops for pose in poses) else until.trials

    def engine_runs(self, workers: int) -> EngineRuns:
        return EngineRuns([tower for towers in self._series.values() for tower in towers], workers)

    def extend(self, outcomes: Outcomes, until: Round, runs: EngineRuns, ran: Callable[[], object]) -> None:
        """Add the trials that are missing. Those made before `ran` raises stay in `outcomes`."""
        missing = list(self._missing(outcomes, until))
        for (key, _), standing in zip(missing, runs.standing([run for _, run in missing]), strict=True):
            outcomes[key] = outcomes.get(key, "") + str(standing)
            ran()

    def _missing(self, outcomes: Outcomes, until: Round) -> Iterator[tuple[str, Run]]:
        first = 0
        for key, towers in self._series.items():
            for trial in range(len(outcomes.get(key, "")), self.count(key, until)):
                at, rng = trial % len(towers), stream(self._design.seed, "review/trial", trial)
                yield key, (first + at, build(towers[at], rng, 1).deviations[0])
            first += len(towers)


def _as_played(piece: Piece) -> Placement:
    return Placement(piece, steadiest_pose(piece))
