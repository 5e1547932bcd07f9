"""The placements that the planner weighs, and what it learns of their risks on the real tower."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from statistics import fmean

import numpy as np

from splash_sim.aiming.fits import carried, fits_on, least_risk
from splash_sim.aiming.risk import is_plain, quick_risk
from splash_sim.aiming.safe_region import safe_region
from splash_sim.aiming.scan import heading_of, length_deg, ways_of
from splash_sim.aiming.trials import bearable, hand_errors, holding
from splash_sim.game.footprints import footings, pose_index, steadiest_pose, top_heading_deg
from splash_sim.game.legality import is_legal_aim
from splash_sim.game.state import GameState
from splash_sim.game.strategies.aims import (
    LOOK_TRIES,
    aims_anywhere,
    distinct,
    over_top,
    overhanging,
    prospect,
    stances,
    strikers,
    wrecking,
)
from splash_sim.game.strategies.base import View
from splash_sim.game.strategies.planning.knocks import best_knock
from splash_sim.game.strategies.planning.moves import (
    TRAP_WORTH,
    Stance,
    chance_on,
    miss_of,
    sway_mm,
    upright_share,
    within,
)
from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.clipping import area_and_centre, common_part, normal_mass
from splash_sim.hands.hand import Hand
from splash_sim.judge.judge import Judge
from splash_sim.judge.rules import judge_for
from splash_sim.physics.model.perching import Perch, with_perched
from splash_sim.physics.model.placement import Placement, is_over_top
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.piece import Piece

_SITES = 3  # the safe regions that it tries, where a piece may go anywhere
_CENTRED, _LEANED = 14, 4  # how many places it keeps, and from how many of those it also leans
_PEEKS = 40  # the most places in which it seeks a perch
_TRIES_A_LOOK = 6  # of the towers that its tries leave, it looks at one in so many
_REPLIES = 8  # the pieces and poses that it weighs on each of those
_UNLISTED = 0.5  # assumed: the chance of a place that the table does not list, if it has a perch
_EDGES = 2.0, 1.35  # standard deviations of the miss, from a leaning aim to the edge of the safe region
# What a first guess at a risk is worth, in tries on the real tower.
_FIT_TRIES, _BLOCK_TRIES = 4.0, 24.0


@dataclass(eq=False)
class Aimed:
    """A placement, and what is known of how it ends."""

    placement: Placement
    region: Floats  # where its centre is thought to be safe
    hold: float  # the chance that it holds there
    risk: float
    evidence: float = math.inf  # behind the risk, in tries
    tried: int = 0
    perch: Perch | None = None  # unless its level foot tells the contact
    ends: tuple[int, ...] = ()  # how many pieces stood after each trial of it in the engine, in order
    sounds: tuple[float, ...] = ()  # the `soundness` of some towers that it left

    @property
    def sound(self) -> float:
        return fmean(self.sounds or (1.0,))

    def try_out(self, view: View, tries: int, most: int) -> None:
        """Set it down with the next few of `most` errors of the hand, and look at some towers that result."""
        if self.evidence == math.inf:
            return
        tower, rules, perches = view.tower, view.state.rules, [] if self.sounds else [self.perch]
        if tries:
            errors = hand_errors(view.hand, tower, self.placement, most)[self.tried : self.tried + tries]
            for perch in holding(tower, self.placement, errors, view.anywhere, rules.top_only):
                self.tried, self.evidence = self.tried + 1, self.evidence + 1
                self.risk += ((perch is None) - self.risk) / self.evidence
                perches.append(perch)
        if self.perch is not None and rules.traps_pay:
            for perch in [perch for perch in perches if perch][::_TRIES_A_LOOK]:
                left = with_perched(tower, self.placement.pose, perch.body)
                self.sounds += (soundness(view.state, view.hands, left),)


def soundness(state: GameState, hands: Sequence[Hand], tower: Tower) -> float:
    """The next builder's best chance on a real tower, by the table of fits and what the tower can bear.

    It is 1 for a column with a block on top, of which rectangles tell all.
    """
    if tower.top is None or state.rules.anywhere or _has_level_block(tower):
        return 1.0
    lower, hand = Stance(tower.top.piece, pose_index(tower.top)), hands[state.left_of(state.decision.seat)]
    chances = {one: chance_on(lower, Stance(*one), hand)[0] for one in stances(_following(state))}
    best = 0.0
    for one in sorted(chances, key=chances.__getitem__, reverse=True)[:_REPLIES]:
        if chances[one] > best:
            best = max(best, 1 - prospect(tower, *one, hand).risk)
    return best if chances else 1.0


def _following(state: GameState) -> list[Piece]:
    """The kinds that the next piece for the tower is likely to be one of."""
    seat = state.decision.seat
    return distinct(state.reserves[seat if state.rules.boxed else state.left_of(seat)])


def placements(view: View, trials: int) -> list[Aimed]:
    """The most promising first. `trials` is for each search of a way to knock other pieces down."""
    state, pieces = view.state, distinct(view.options, by_colour=view.state.rules.matching != "none")
    following = _following(state)
    found = [aimed for stance in stances(distinct(pieces)) for aimed in _centred(view, Stance(*stance))]
    found.sort(key=lambda aimed: -_promise(view, aimed, following))
    kept = list(islice(filter(lambda aimed: _perches(view, aimed), found[:_PEEKS]), _CENTRED))
    kept = kept or [_hopeless(view, Stance(*stance)) for stance in islice(stances(pieces), _LEANED)]
    if state.rules.traps_pay:
        # A block on a block is cheap to weigh, and any other is not.
        for at, aimed in enumerate(kept[:_CENTRED]):
            kept += _leaning(view, aimed, _EDGES if aimed.perch is None else _EDGES[: at < _LEANED])
    elif view.tower.top is not None:
        kept[:0] = _collapses(view, kept, trials)
    if not view.tower.bodies:
        kept = found  # any of them may be the base that the next player can or cannot fell
        if not state.rules.traps_pay:
            kept.sort(key=lambda aimed: -aimed.placement.resting_pose.tipping_deg)
    # The colour matters only to what can follow.
    return [
        replace(aimed, placement=replace(aimed.placement, piece=piece))
        for aimed in kept
        for piece in pieces
        if piece.name == aimed.placement.piece.name
    ]


def _centred(view: View, upper: Stance) -> Iterator[Aimed]:
    """The middle of each safe region: for a block lined up and crossed, and for any other at each fit."""
    tower, top = view.tower, view.tower.top
    if top is None:
        yield from _middle(view, Placement(*upper), safe_region(tower, *upper), 1.0)
        return
    for site in aims_anywhere(tower, *upper, _SITES) if view.anywhere else ():
        yield _guessed(view, site.placement, polygons.hull(site.outlook.region), 1.0)
    if _is_block_on_block(tower, upper):
        footing = footings(upper.piece.shape)[upper.pose]
        lined_up = top_heading_deg(tower) - upper.heading_deg
        hold = within(footing.foot_mm, sway_mm(upper, view.hand))
        for yaw_deg in (lined_up, lined_up + 90)[: 1 + (footing.top_mm[0] != footing.top_mm[1])]:
            region = safe_region(tower, *upper, yaw_deg)
            yield from _middle(view, Placement(*upper, yaw_deg=yaw_deg), region, hold)
        return
    lower = Stance(top.piece, pose_index(top))
    borne = bearable(tower, frozenset({tower.bodies.index(top)}), upper.piece.mass_g)
    for fit in fits_on(*lower, *upper, view.hand):
        aim, room = carried(fit, top, lower.pose, *upper), np.array([fit.room_mm, lower.deck_mm.min()])
        hold = min((1 - fit.risk) / max(within(room, miss_of(view.hand)[0]), 1e-9), 1.0)
        region = common_part((aim.x_mm, aim.y_mm) + (polygons.SQUARE * room) @ ways_of(top), borne)
        yield from _middle(view, aim, region, hold * upright_share(top, lower.pose))
    # The table knows nothing of what lies under the top piece, which may bear a load only elsewhere.
    region = common_part(top.shadow, borne)
    lined_up = length_deg(top) - heading_of(upper.piece.shape.poses[upper.pose].outline)
    for yaw_deg in (lined_up, lined_up + 180):
        yield from _middle(view, Placement(*upper, yaw_deg=yaw_deg), region, _UNLISTED)


def _is_block_on_block(tower: Tower, upper: Stance) -> bool:
    return upper.is_block and _has_level_block(tower)


def _has_level_block(tower: Tower) -> bool:
    top = tower.top
    return top is not None and tower.column is not None and Stance(top.piece, pose_index(top)).is_block


def _middle(view: View, placement: Placement, region: Floats, hold: float) -> Iterator[Aimed]:
    area, x, y = area_and_centre(region, len(region))
    if area > 0:
        yield _guessed(view, replace(placement, x_mm=x, y_mm=y), region, hold)


def _spread_mm(view: View, placement: Placement) -> float:
    low, growth = miss_of(view.hand)
    sway = sway_mm(Stance(placement.piece, placement.pose), view.hand)
    return math.hypot(low, growth * view.tower.height_mm, sway)


def _guessed(view: View, aim: Placement, region: Floats, hold: float) -> Aimed:
    inside = normal_mass(region, len(region), aim.x_mm, aim.y_mm, _spread_mm(view, aim))
    return Aimed(aim, region, hold, 1 - hold * inside, _FIT_TRIES)


def _promise(view: View, aimed: Aimed, following: Sequence[Piece]) -> float:
    """The chance that it holds, and more for the risk that the table then gives the next builder."""
    rules, lower = view.state.rules, Stance(aimed.placement.piece, aimed.placement.pose)
    if not (rules.traps_pay and following):
        return 1 - aimed.risk
    hand = view.hands[view.state.left_of(view.seat)]
    risks = [least_risk(*lower, piece, hand) for piece in following]
    return (1 - aimed.risk) * (1 + TRAP_WORTH * (max if rules.boxed else min)(risks))


def _perches(view: View, aimed: Aimed) -> bool:
    """Whether it is legal, and holds with no error. It learns the exact risk or the contact as it looks."""
    tower, aim, top = view.tower, aimed.placement, view.tower.top
    if not is_legal_aim(tower, aim, view.anywhere):
        return False
    if is_plain(tower, aim, view.anywhere):
        aimed.risk, aimed.evidence = quick_risk(tower, aim, view.hand, view.anywhere), math.inf
        return True
    perch = next(
        holding(tower, aim, np.zeros((1, 5)), view.anywhere, view.state.rules.top_only, curves=False)
    )
    if top is None or _is_block_on_block(tower, Stance(aim.piece, aim.pose)):
        aimed.evidence = _BLOCK_TRIES
    else:
        aimed.perch = perch
    return perch is not None


def _leaning(view: View, aimed: Aimed, edges: Sequence[float]) -> Iterator[Aimed]:
    """Moved towards each side of a region that has room to spare."""
    aim, top = aimed.placement, view.tower.top
    centre, spread = np.array([aim.x_mm, aim.y_mm]), max(_spread_mm(view, aim), 0.1)
    for way, edge in product(() if top is None else (*ways_of(top), *-ways_of(top)), edges):
        if (spare := float(((aimed.region - centre) @ way).max()) - edge * spread) > spread / 2:
            x, y = (centre + spare * way).tolist()
            leaning = _guessed(view, replace(aim, x_mm=x, y_mm=y), aimed.region, aimed.hold)
            if _perches(view, leaning):
                yield leaning


def _hopeless(view: View, upper: Stance) -> Aimed:
    aim = over_top(view.tower, prospect(view.tower, *upper, view.hand).placement, view.anywhere)
    return Aimed(aim, np.add(polygons.SQUARE, (aim.x_mm, aim.y_mm)), 0.5, 1.0, 1.0)


def _collapses(view: View, built: Sequence[Aimed], trials: int) -> Iterator[Aimed]:
    """Each piece off the edge, and the knocks that the engine finds to take other pieces too."""
    tower, judge = view.tower, judge_for(view.state.rules, Judge())
    for aimed in {aimed.placement.piece.name: aimed for aimed in reversed(built)}.values():
        aim = wrecking(tower, aimed.placement, view.hand, anywhere=view.anywhere)
        risk = quick_risk(tower, aim, view.hand, view.anywhere, tries=LOOK_TRIES)
        yield Aimed(aim, aimed.region, 1.0, risk, ends=(len(tower),))
    for piece in strikers(view.options):
        if knock := best_knock(tower, piece, view.hand, trials, judge):
            aim = overhanging(tower, piece, steadiest_pose(piece), *knock.way)
            if is_over_top(tower, aim):
                risk = float(np.mean(np.array(knock.standing) <= len(tower)))
                yield Aimed(aim, built[0].region, 1.0, risk, ends=knock.standing)
