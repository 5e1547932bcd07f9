"""The judge: whether a tower or a placement collapses, what falls, and what still stands."""

import hashlib
import math
from dataclasses import dataclass, replace
from typing import Any

from splash_sim.core.drawable import Drawable
from splash_sim.core.errors import InputError, match_name
from splash_sim.physics.dynamics.simulation import simulate
from splash_sim.physics.dynamics.trajectory import Recorder, Trajectory, still_frame
from splash_sim.physics.model.placement import Placement, on_column, swing_mm
from splash_sim.physics.model.scenario import Setting
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.analysis import analyse
from splash_sim.physics.statics.skip_rule import FALLS, STANDS, UNDECIDED, outcome_of_release
from splash_sim.physics.tolerances import MAX_TOWER_PIECES

PHYSICS_MODES = ("auto", "bullet")

# The engine may hold a wedged tower. To see what falls when it gives, friction is scaled down in turn.
_LOOSER_GRIPS = (1.0, 0.7, 0.4, 0.1)


@dataclass(frozen=True, eq=False)
class Verdict(Drawable):
    collapsed: bool
    fallen: tuple[str, ...]  # ids
    tower: Tower  # what stands, and where
    margin_mm: float | None  # of the whole tower with every piece at rest, before anything falls
    decided_by: str  # "statics" if nothing was simulated, and otherwise "bullet"
    audit_agreed: bool | None = None  # None unless the engine checked a verdict of statics

    def to_dict(self) -> dict[str, Any]:
        return {
            "collapsed": self.collapsed,
            "fallen": list(self.fallen),
            "standing": list(self.tower.ids),
            "margin_mm": self.margin_mm,
            "decided_by": self.decided_by,
        }

    def __str__(self) -> str:
        outcome = f"collapses, and loses {', '.join(self.fallen)}" if self.collapsed else "stands"
        margin = "" if self.margin_mm is None else f"margin {self.margin_mm:.3f} mm, "
        return f"{outcome} ({margin}decided by {self.decided_by})"


class Judge:
    """`auto` simulates unless statics proves that all stands; `bullet` simulates everything, finely.

    `audit` is the share of placements settled by statics that the engine checks. It changes no verdict.
    """

    def __init__(self, physics: str = "auto", audit: float = 0.0) -> None:
        self.physics = match_name("physics", physics, PHYSICS_MODES)
        if not 0 <= audit <= 1:
            raise InputError(f"audit: should be a share from 0 to 1 (got {audit!r})")
        self.audit = audit

    def settle(self, tower: Tower) -> Verdict:
        """What becomes of a tower that is left at rest."""
        return self._settle(tower, None)

    def place(self, tower: Tower, placement: Placement, *, top_only: bool = False) -> Verdict:
        """What becomes of a placement. A piece that misses the top piece has fallen.

        With `top_only`, so has one that comes to rest touching any other.
        """
        return self._place(tower, placement, top_only, None)

    def film(
        self, tower: Tower, placement: Placement | None = None, *, top_only: bool = False
    ) -> tuple[Verdict, Trajectory]:
        """The same verdict as `settle` or `place`, and the motion that gave it."""
        recorder = Recorder()
        if placement is None:
            verdict, setting = self._settle(tower, recorder), Setting.at_rest(tower)
        else:
            verdict = self._place(tower, placement, top_only, recorder)
            setting = Setting.of_placement(tower, placement)
        if verdict.decided_by == "statics":
            return verdict, still_frame(verdict.tower)
        return verdict, recorder.trajectory(setting, set(map(setting.tower.ids.index, verdict.fallen)))

    def survivor(self, tower: Tower, placement: Placement, *, top_only: bool = False) -> Tower | None:
        """The tower that `place` would leave standing whole, or None for a collapse. It follows no fall."""
        if self.physics == "auto":
            outcome, _, taller = _by_column(tower, placement)
            if outcome != UNDECIDED:
                return taller if outcome == STANDS else None
        verdict = self._place(tower, placement, top_only, None, first_fall=True)
        return None if verdict.collapsed else verdict.tower

    def _settle(self, tower: Tower, recorder: Recorder | None) -> Verdict:
        statics = analyse(tower)
        if not tower.bodies or (self.physics == "auto" and statics.stands):
            return Verdict(False, (), tower, statics.margin_mm, "statics")
        doomed = statics.stands is False and tower.column is not None
        setting = Setting.at_rest(tower)
        for grip in _LOOSER_GRIPS if statics.wedged and self.physics == "auto" else (1.0,):
            verdict = self._simulate(replace(setting, grip=grip), statics.margin_mm, doomed, recorder)
            if verdict.collapsed:
                break
        return verdict

    def _place(
        self,
        tower: Tower,
        placement: Placement,
        top_only: bool,
        recorder: Recorder | None,
        first_fall: bool = False,
    ) -> Verdict:
        check_placement(tower, placement)
        if placement.piece.id in tower.ids:
            raise InputError(f"placement of {placement.piece.id!r}: the tower already holds that id")
        outcome, margin, taller = _by_column(tower, placement)
        setting = None
        if taller is None:
            setting = Setting.of_placement(tower, placement, top_only=top_only)
            if not setting.fouls:
                statics = analyse(setting.tower)
                gentle = not (placement.drop_mm or any(placement.velocity_mm_s) or any(placement.tilt_deg))
                margin, taller = statics.margin_mm, setting.tower
                outcome = STANDS if statics.stands and gentle and not top_only else UNDECIDED
        if self.physics == "auto" and outcome == STANDS and taller is not None:
            return Verdict(False, (), taller, margin, "statics", self._audited(tower, placement))
        setting = setting or Setting.of_placement(tower, placement, top_only=top_only)
        return self._simulate(setting, margin, outcome == FALLS, recorder, first_fall)

    def _simulate(
        self,
        setting: Setting,
        margin: float | None,
        doomed: bool,
        recorder: Recorder | None,
        first_fall: bool = False,
    ) -> Verdict:
        reference = self.physics == "bullet"
        fallen, standing = simulate(
            setting,
            reference=reference,
            doomed=doomed and not reference,
            first_fall=first_fall,
            watch=recorder,
        )
        ids = setting.tower.ids
        return Verdict(
            bool(fallen), tuple(ids[index] for index in sorted(fallen)), standing, margin, "bullet"
        )

    def _audited(self, tower: Tower, placement: Placement) -> bool | None:
        """Placements are picked by a hash of themselves, so that an audit draws none of a game's numbers."""
        if not self.audit:
            return None
        marks = (len(tower), tower.height_mm, placement.x_mm, placement.y_mm, placement.yaw_deg)
        key = repr((placement.piece.id, tower.ids, *map(float, marks))).encode()
        if int.from_bytes(hashlib.blake2b(key, digest_size=8).digest()) >= self.audit * 2**64:
            return None
        return Judge("bullet").survivor(tower, placement) is not None


def _by_column(tower: Tower, placement: Placement) -> tuple[int, float | None, Tower | None]:
    taller = on_column(tower, placement.landed())
    if taller is None or taller.column is None:
        return UNDECIDED, None, None
    swing = swing_mm(placement.resting_pose, math.hypot(*placement.tilt_deg))
    release = float(placement.drop_mm), math.hypot(*placement.velocity_mm_s), float(swing)
    return *outcome_of_release(*taller.column.arrays, *release), taller


def check_placement(tower: Tower, placement: Placement) -> None:
    piece, poses = placement.piece, len(placement.piece.shape.poses)
    total = placement.x_mm + placement.y_mm + placement.yaw_deg + placement.drop_mm
    if (
        not math.isfinite(total + sum(placement.velocity_mm_s) + sum(placement.tilt_deg))
        or placement.drop_mm < 0
    ):
        raise InputError(f"placement of {piece.id!r}: its numbers must be finite, and the drop not negative")
    if not 0 <= placement.pose < poses:
        raise InputError(f"placement of {piece.id!r}: it has poses 0 to {poses - 1}, not {placement.pose}")
    if len(tower) >= MAX_TOWER_PIECES:
        raise InputError(f"placement of {piece.id!r}: a tower holds at most {MAX_TOWER_PIECES} pieces")
