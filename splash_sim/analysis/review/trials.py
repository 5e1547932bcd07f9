"""Trial towers, in which every piece has the same neighbours and the same slips of the hand.

Games cannot compare pieces so fairly: players keep awkward ones for last, and one dead end spoils a tower.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np

from splash_sim.aiming.fits import fits_on
from splash_sim.analysis.review.design import Design
from splash_sim.analysis.review.rounds import Round
from splash_sim.core.errors import RunError
from splash_sim.core.streams import stream
from splash_sim.game.strategies.aims import distinct, stances
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.hands.deviation import COLUMNS
from splash_sim.hands.hand import PRESETS, Hand
from splash_sim.odds.engine_runs import EngineRuns
from splash_sim.odds.sampling import drawn
from splash_sim.odds.sampling_kernel import AT_BALANCE
from splash_sim.odds.stacking import Stacking
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.piece import Piece

BELOW, ABOVE = 1, 2  # the steady pieces under and over the one on trial
WHOLE = BELOW + 1 + ABOVE
UNJUDGED = -1
_PILOT = 8  # the trials that choose a pose
_CLEARLY_BETTER = _PILOT // 2  # pieces left standing over a pilot
_MOST_PARTNERS, _MOST_POSES, _MOST_LOADS = 3, 4, 12

# For each series, how many pieces stood in each trial before one brought a collapse.
Outcomes = dict[str, list[int]]


class Series(NamedTuple):
    """A piece in one pose: "between" steady pieces, or "under" each kind in turn in an expert's hand."""

    place: Literal["between", "under"]
    pose: int
    name: str

    @property
    def key(self) -> str:
        return "/".join(map(str, self))


class _Trial(Stacking):
    def by_judge(self, deviations: Floats) -> int:
        try:
            return super().by_judge(deviations)
        except RunError:
            return UNJUDGED


class Trials:
    """What is tried depends on the seed and on earlier outcomes, never on the clock."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self.pieces = {kind.name: design.pieces.piece(kind.name) for kind in design.kinds}

    def _unease(self, *pairs: tuple[Placement, Placement]) -> tuple[float, float]:
        """The risk of each upper piece on its lower one, and then their tightness, by the table of fits."""
        hand, risk, room_mm = self._design.hands[0], 0.0, math.inf
        for lower, upper in pairs:
            fits = fits_on(lower.piece, lower.pose, upper.piece, upper.pose, hand)
            risk += fits[0].risk if fits else 1.0
            room_mm = min(room_mm, fits[0].room_mm if fits else 0.0)
        return round(risk, 2), -round(room_mm, 3)

    @cached_property
    def _steadiest(self) -> list[Placement]:
        """Each kind in the pose in which it fits best on itself, the best first."""
        every = sorted(_posed(self.pieces.values()), key=lambda step: self._unease((step, step)))
        return [
            next(step for step in every if step.piece is piece) for piece in distinct(s.piece for s in every)
        ]

    @cached_property
    def _partners(self) -> list[Placement]:
        """The few roomiest kinds that stack on themselves, or else the one that fits best."""
        rooms = [-self._unease((step, step))[1] for step in self._steadiest]
        roomy = (step for step, room in zip(self._steadiest, rooms, strict=True) if room > 0.6 * rooms[0])
        return list(islice(filter(self._stacks, roomy), _MOST_PARTNERS)) or self._steadiest[:1]

    @property
    def partners(self) -> list[Piece]:
        return [step.piece for step in self._partners]

    def _stacks(self, step: Placement) -> bool:
        return (
            self._tower([step] * WHOLE, self._design.hands[0]).by_judge(np.zeros((WHOLE, COLUMNS))) == WHOLE
        )

    @cached_property
    def _poses(self) -> dict[str, list[int]]:
        """Of each kind, those that fit best on and under the first partner, the best first."""
        other, poses = self._partners[0], {}
        for name, piece in self.pieces.items():
            ranked = sorted(_posed([piece]), key=lambda own: self._unease((other, own), (own, other)))
            poses[name] = [own.pose for own in ranked[:_MOST_POSES]]
        return poses

    @cached_property
    def _towers(self) -> dict[Series, list[Stacking]]:
        """The towers that each series builds in turn."""
        loads, towers = self._steadiest[:_MOST_LOADS], {}
        for name, piece in self.pieces.items():
            for own in (Placement(piece, pose) for pose in self._poses[name]):
                towers[Series("between", own.pose, name)] = [
                    self._tower([*[other] * BELOW, own, *[other] * ABOVE], self._design.hands[0])
                    for other in self._partners
                ]
                towers[Series("under", own.pose, name)] = [
                    self._tower([own, load], PRESETS["expert"]) for load in loads
                ]
        return towers

    def _tower(self, steps: list[Placement], hand: Hand) -> Stacking:
        table = self._design.pieces.table
        bare = Tower((), table.friction, "", table.restitution, table.rolling_resistance_mm)
        return _Trial(
            bare, tuple(steps), hand, AT_BALANCE, self._design.engine, self._design.rules.falls_when
        )

    def engine_runs(self, workers: int) -> EngineRuns:
        return EngineRuns([tower for towers in self._towers.values() for tower in towers], workers)

    def _pilots(self, name: str, outcomes: Outcomes) -> dict[Series, list[int]]:
        """Other poses are tried only if the steadiest leaves room to do clearly better."""
        every = [Series("between", pose, name) for pose in self._poses[name]]
        pilots = {series: outcomes.get(series.key, [])[:_PILOT] for series in every}
        first = pilots[every[0]]
        doubted = len(first) == _PILOT and sum(first) + _CLEARLY_BETTER <= _PILOT * WHOLE
        return pilots if doubted else {every[0]: first}

    def best(self, name: str, outcomes: Outcomes) -> Series:
        """The piece's steadiest pose, unless another did clearly better in the pilot."""
        scores = {series: sum(pilot) for series, pilot in self._pilots(name, outcomes).items()}
        steadiest, best = next(iter(scores)), max(scores, key=scores.__getitem__)
        return best if scores[best] >= scores[steadiest] + _CLEARLY_BETTER else steadiest

    def doubts(self, name: str, outcomes: Outcomes) -> list[Series]:
        """Every pose, if none carried a piece in half of its pilot."""
        carried = (
            sum(stood > BELOW + 1 for stood in pilot) for pilot in self._pilots(name, outcomes).values()
        )
        return (
            [Series("under", pose, name) for pose in self._poses[name]] if max(carried) < _PILOT / 2 else []
        )

    def chosen(self, outcomes: Outcomes) -> list[Series]:
        """The series that go on after the pilots."""
        return [
            one for name in self.pieces for one in (self.best(name, outcomes), *self.doubts(name, outcomes))
        ]

    def _count(self, series: Series, until: Round) -> int:
        if series.place == "under":
            return until.dead_end_trials
        poses = [step.resting_pose for step in self._towers[series][0].placements]
        return until.level_trials if all(pose.feet and pose.tops for pose in poses) else until.trials

    def standing(self, series: Series, outcomes: Outcomes, until: Round) -> Ints:
        """The outcomes of a series by the end of a round."""
        return np.array(outcomes[series.key][: self._count(series, until)], dtype=np.int64)

    def extend(self, outcomes: Outcomes, until: Round, runs: EngineRuns, ran: Callable[[], object]) -> None:
        """Add the trials that are missing. Those made before `ran` raises stay in `outcomes`."""
        sizes = [len(towers) for towers in self._towers.values()]
        firsts = dict(zip(self._towers, np.cumsum([0, *sizes]).tolist(), strict=False))
        for wanted in self._stages(outcomes, until):
            keys, builds = [], []
            for series, count in wanted.items():
                towers = self._towers[series]
                for trial in range(len(outcomes.get(series.key, [])), count):
                    at, rng = trial % len(towers), stream(self._design.seed, "review/trial", trial)
                    keys.append(series.key)
                    builds.append((firsts[series] + at, drawn(towers[at], rng, 1)[0][0]))
            for key, stood in zip(keys, runs.standing(builds), strict=True):
                outcomes.setdefault(key, []).append(stood)
                ran()

    def _stages(self, outcomes: Outcomes, until: Round) -> Iterator[dict[Series, int]]:
        """The steadiest poses' pilots, then the others', then the rest. Each reads what the last added."""
        for _ in range(2):
            yield {series: _PILOT for name in self.pieces for series in self._pilots(name, outcomes)}
        yield {series: self._count(series, until) for series in self.chosen(outcomes)}


def _posed(pieces: Iterable[Piece]) -> list[Placement]:
    return [Placement(piece, pose) for piece, pose in stances(pieces)]
