"""The judge: whether a tower or a placement collapses, what falls, and what still stands."""

import copy
import hashlib
from dataclasses import replace

from splash_sim.core.checks import number, whole_number
from splash_sim.core.errors import InputError, match_name
from splash_sim.geometry.linear_programme import UnsolvedProgramme
from splash_sim.judge.falls import FALL_RULES, SplashFalls
from splash_sim.judge.landing import landing_of
from splash_sim.judge.verdict import Verdict
from splash_sim.physics.dynamics.engine import SimulationError
from splash_sim.physics.dynamics.engines import DEFAULT_ENGINE, ENGINES, checked_engine
from splash_sim.physics.dynamics.run import Method
from splash_sim.physics.dynamics.short_cuts import NO_SHORT_CUTS, ShortCuts
from splash_sim.physics.dynamics.simulation import simulate
from splash_sim.physics.dynamics.trajectory import Recorder, Trajectory, still_frame
from splash_sim.physics.model.body import TABLE, Body
from splash_sim.physics.model.placement import Placement, stacked
from splash_sim.physics.model.supports import supports_of
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.bases import base_of
from splash_sim.physics.statics.proof import prove
from splash_sim.physics.statics.skip_rule import FALLS, STANDS, UNDECIDED
from splash_sim.physics.tolerances import MAX_TOWER_PIECES

__all__ = ["Judge", "Verdict"]

PHYSICS_MODES = ("auto", "bullet")
PLACES = ("top", "anywhere")
WEDGED_GRIPS = (1.0, 0.7, 0.4, 0.1)  # an engine may hold a wedged tower, so friction is scaled down in turn


class Judge:
    """Says whether a tower or a placement collapses, by Splash's rule for what has fallen.

    Args:
        physics: "auto" simulates unless statics proves that all stands. "bullet" simulates all, finely.
        audit: The share of placements settled by statics that the engine checks. It changes no verdict.
        engine: "pybullet" or "mujoco".
        audit_engine: The engine of the audit. The same one by default.
        short_cuts: Which short cuts a simulation may take: all under "auto", and none under "bullet".
        refinement: Divides every step, to see whether a result depends on the step.
        falls_when: A piece has fallen when it has "tipped" or left its support, or only when it reaches
            the "table".
        place_on: A piece must come down on the "top" piece, or may rest "anywhere" but on the table.

    Raises:
        InputError: For an unknown name, or a placement of an id that the tower already holds.
        RunError: If a simulation gives no verdict.

    Example:
        >>> from splash_sim import Judge, Placement, Tower, load_pieces, stacked
        >>> pieces = load_pieces()
        >>> tower = stacked(Tower(), Placement(pieces.piece("small_cube")))
        >>> Judge().place(tower, Placement(pieces.piece("plate"), x_mm=4)).collapsed
        True
    """

    def __init__(
        self,
        physics: str = "auto",
        audit: float = 0.0,
        *,
        engine: str = DEFAULT_ENGINE,
        audit_engine: str | None = None,
        short_cuts: ShortCuts | None = None,
        refinement: int = 1,
        falls_when: str = "tipped",
        place_on: str = "top",
    ) -> None:
        self.physics = match_name("physics", physics, PHYSICS_MODES)
        self.audit = number("audit", audit, 0, 1)
        self.engine = checked_engine(engine)
        self.audit_engine = checked_engine(audit_engine or self.engine, "audit_engine")
        reference = self.physics == "bullet"
        short_cuts = short_cuts or (NO_SHORT_CUTS if reference else ShortCuts())
        refinement = whole_number("refinement", refinement, 1, 64)
        self._method = Method(ENGINES[self.engine], short_cuts, reference, refinement)
        self._read_by(falls_when, place_on)

    def _read_by(self, falls_when: str, place_on: str) -> None:
        self.falls_when = match_name("falls_when", falls_when, FALL_RULES)
        self.place_on = match_name("place_on", place_on, PLACES)
        self._rule, self._anywhere = FALL_RULES[self.falls_when], self.place_on == "anywhere"

    def under(self, *, falls_when: str, place_on: str) -> "Judge":
        """The same physics, read by those rules."""
        if (falls_when, place_on) == (self.falls_when, self.place_on):
            return self
        other = copy.copy(self)
        other._read_by(falls_when, place_on)
        return other

    def settle(self, tower: Tower) -> Verdict:
        """What becomes of a tower that is let go."""
        return self._final(self._settle(tower, None))

    def place(self, tower: Tower, placement: Placement, *, top_only: bool = False) -> Verdict:
        """What becomes of a placement. By default, a piece that misses the top piece has fallen.

        With `top_only`, so has one that comes to rest touching any other.
        """
        try:
            return self._final(self._place(tower, placement, top_only, None))
        except UnsolvedProgramme as error:
            failure = SimulationError(str(error))
            failure.tower = stacked(tower, placement)
            raise failure from error

    def film(
        self, tower: Tower, placement: Placement | None = None, *, top_only: bool = False
    ) -> tuple[Verdict, Trajectory]:
        """The same verdict as `settle` or `place`, and the motion that gave it."""
        recorder = Recorder(self._method.engine)
        if placement is None:
            verdict = self._final(self._settle(tower, recorder))
        else:
            verdict = self._final(self._place(tower, placement, top_only, recorder))
        if verdict.decided_by == "statics":
            return verdict, still_frame(verdict.tower)
        return verdict, recorder.trajectory(verdict.fallen)

    def survivor(self, tower: Tower, placement: Placement, *, top_only: bool = False) -> Tower | None:
        """The tower that `place` would leave standing whole, or None for a collapse. It follows no fall."""
        verdict = self._place(tower, placement, top_only, None, first_fall=True)
        return None if verdict.collapsed or (verdict := self._lasting(verdict)).collapsed else verdict.tower

    def _settle(self, tower: Tower, recorder: Recorder | None) -> Verdict:
        if not tower.bodies:
            return Verdict(False, (), tower, None, "statics")
        falls = self._rule.of_tower(tower)
        statics, is_still = prove(falls.scenario.tower).statics, falls.scenario.tower is tower
        if self.physics == "auto" and statics.stands and is_still:
            return Verdict(False, (), tower, statics.margin_mm, "statics")
        doomed = is_still and statics.stands is False and not statics.wedged
        for grip in WEDGED_GRIPS if statics.wedged and self.physics == "auto" else (1.0,):
            loosened = replace(falls, scenario=replace(falls.scenario, grip=grip))
            verdict = self._simulate(loosened, statics.margin_mm, doomed, recorder)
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
        """Perch the piece, prove the tower, and simulate what that leaves open."""
        check_placement(tower, placement)
        if placement.piece.id in tower.ids:
            raise InputError(f"placement of {placement.piece.id!r}: the tower already holds that id")
        landing = landing_of(tower, placement, self._rule, top_only=top_only, anywhere=self._anywhere)
        outcome = landing.outcome if self.physics == "auto" else UNDECIDED
        margin = None if first_fall else landing.margin_mm
        if outcome == STANDS and landing.perched is not None:
            return Verdict(False, (), landing.perched, margin, "statics", self._audited(tower, placement))
        if first_fall and outcome == FALLS and self.falls_when == "tipped":
            return Verdict(True, (), tower, None, "statics")
        topples = self.physics == "auto" and landing.topples
        return self._simulate(landing.falls, margin, topples, recorder, first_fall)

    def _simulate(
        self,
        falls: SplashFalls,
        margin: float | None,
        topples: bool,
        recorder: Recorder | None,
        first_fall: bool = False,
    ) -> Verdict:
        if recorder:
            recorder.scenario = falls.scenario
        start, doomed = falls.scenario.tower, topples and self.falls_when == "tipped"
        (fallen, standing), reruns = simulate(
            falls.scenario, falls, self._method, doomed=doomed, first_fall=first_fall, watch=recorder
        )
        names = tuple(start.bodies[at].piece.id for at in sorted(fallen))
        decided_by = "bullet" if self.engine == "pybullet" else self.engine
        return Verdict(
            bool(fallen), names, _with_base_home(standing, start), margin, decided_by, reruns=reruns
        )

    def _final(self, verdict: Verdict) -> Verdict:
        """What lasts of `verdict`, with the margin of a tower that had to move to stand."""
        if verdict.decided_by == "statics":
            return verdict
        verdict = self._lasting(verdict)
        proof = prove(verdict.tower)
        if not verdict.collapsed:
            margin = proof.statics.margin_mm
            verdict = replace(verdict, margin_mm=None if margin is None or margin < 0 else margin)
        return replace(verdict, stability_known=not proof.rolls or proof.stands is not None)

    def _lasting(self, verdict: Verdict) -> Verdict:
        """`verdict`, less any piece that falls when what it leaves is judged again."""
        while verdict.decided_by != "statics" and not prove(left := verdict.tower).stands:
            lost: tuple[str, ...] = ()
            if not prove(left).is_unstable:  # an engine has held that once already
                again = self._settle(left, None)
                lost, left = again.fallen, again.tower
                verdict = replace(verdict, reruns=verdict.reruns + again.reruns)
            if not lost and (self.physics == "auto" or prove(left).is_unstable):
                lost, left = _toppled(left)
            if not lost:
                return replace(verdict, tower=left) if prove(left).stands else verdict
            verdict = replace(verdict, collapsed=True, fallen=verdict.fallen + lost, tower=left)
        return verdict

    def _audited(self, tower: Tower, placement: Placement) -> bool | None:
        """Placements are picked by a hash of themselves, so that an audit draws none of a game's numbers."""
        if not self.audit:
            return None
        marks = (len(tower), tower.height_mm, placement.x_mm, placement.y_mm, placement.yaw_deg)
        key = repr((placement.piece.id, tower.ids, *map(float, marks))).encode()
        if int.from_bytes(hashlib.blake2b(key, digest_size=8).digest()) >= self.audit * 2**64:
            return None
        reference = Judge(
            "bullet", engine=self.audit_engine, falls_when=self.falls_when, place_on=self.place_on
        )
        return reference.survivor(tower, placement) is not None


def _with_base_home(standing: Tower, start: Tower) -> Tower:
    """An engine knows a base only as a heavy piece. If it has crept, it goes back with all it carries."""
    base, home = base_of(standing), base_of(start)
    if base is None or home is None or base is home:
        return standing
    turn = home.rotation @ base.rotation.T
    carried = (
        Body(body.piece, home.position + turn @ (body.position - base.position), turn @ body.rotation)
        for body in standing.bodies[1:]
    )
    return standing.with_bodies((home, *carried))


def _toppled(tower: Tower) -> tuple[tuple[str, ...], Tower]:
    """What statics proves to fall though an engine holds it, and what is left."""
    if not (moving := prove(tower).toppling()):
        return (), tower
    supports = supports_of(tower)
    # A piece that only rolls along the table, from under another, has not fallen.
    rollers = {at for at in moving if TABLE in supports.under[at] and tower.bodies[at].rolls}
    gone = supports.with_dependants(moving - rollers or moving)
    left = tower.with_bodies(body for at, body in enumerate(tower.bodies) if at not in gone)
    return tuple(tower.ids[at] for at in sorted(gone)), left


def check_placement(tower: Tower, placement: Placement) -> None:
    piece = placement.piece
    if len(tower) >= MAX_TOWER_PIECES:
        raise InputError(f"placement of {piece.id!r}: a tower holds at most {MAX_TOWER_PIECES} pieces")
