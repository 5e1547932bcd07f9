"""From a real state to the arrays that imagined games start from."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from splash_sim.game.footprints import (
    footings,
    heading_deg,
    pose_index,
    steadiest,
    steadiest_pose,
    top_heading_deg,
)
from splash_sim.game.state import GameState
from splash_sim.game.strategies.aims import frail_stances
from splash_sim.game.strategies.planning import column, knocks, misses, records
from splash_sim.game.strategies.planning.figures import (
    Figures,
    is_block,
    is_block_on_block,
    is_figure,
    length_of,
    sides_of,
)
from splash_sim.game.strategies.planning.records import AWAY, FIRST_ENDS, GAME, NOBODY, POOL, TABLE
from splash_sim.geometry.arrays import Floats
from splash_sim.hands.hand import Hand
from splash_sim.physics.model.perching import perch_of
from splash_sim.physics.model.placement import Placement, is_over_top
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.bases import base_of, loose_bodies, parts_of
from splash_sim.physics.tolerances import TOUCH_MM
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.shapes.shape import RestingPose

Records = NDArray[np.void]  # always of length one
HORIZON_TURNS = 200  # an imagined game that lasts longer is won by nobody
_PLACE_WIDTHS = 1.5  # assumed: a piece on a base takes up a square this many times its own length


class Imagination:
    """Encodes `state`, and the states one choice on from it, which share its pieces and its tower.

    `trials` is for each search of a way to knock a base over.
    """

    def __init__(self, state: GameState, hands: Sequence[Hand], trials: int = 0) -> None:
        self.pieces = sorted(state.pieces, key=lambda piece: piece.id)
        self._number = {piece.id: index for index, piece in enumerate(self.pieces)}
        self._heading = top_heading_deg(state.tower)
        self._figures = Figures(self.pieces, hands)
        self.fits = self._figures.entries
        self.table = self._encode_table(state, hands)
        self.scatters = misses.tabulate(tuple(hand.model for hand in hands))
        self._built = _filled(self._encode_tower(state), room=_room(state))
        knockable = not state.rules.traps_pay and state.rules.base is None
        self._frailties = self._try_bases(state.tower, hands, trials) if knockable else {}
        self._encode_frailties(state.tower)

    def game(
        self, state: GameState, first: Placement | None = None, risk: float = 0.0, ends: Sequence[int] = ()
    ) -> Records:
        """`first` is how the piece in hand will be aimed, and `risk` its real chance of a collapse.

        `ends`, in order, are how many pieces stood after trials of it. They stand in for `risk`.
        """
        where = [AWAY] * len(self.pieces)
        for place, pieces in ((POOL, state.pool), *enumerate(state.reserves)):
            for piece in pieces:
                where[self._number[piece.id]] = place
        game = _filled(
            self._built.copy(),
            phase=_phase(state),
            seat=state.decision.seat,
            builder=state.builder,
            previous=NOBODY if state.previous is None else state.previous,
            owner=state.owner,
            held=self._number[state.held.id] if state.held else AWAY,
            turns=state.turns,
            winner=state.winners[0] if state.winners else NOBODY,
            first_risk=-1 if first is None else max(risk, 0),
            counts=[len(reserve) for reserve in state.reserves],
            drops=list(state.drops),
            where=where,
        )
        if first is not None:
            self._encode_first(game, state.tower, first)
            game["first_aside"] = state.rules.anywhere and _is_aside(state.tower, first)
            if not state.tower.bodies:
                _filled(game, base_frailty=self._frailties.get((first.piece.name, first.pose), []))
        if count := min(len(ends), FIRST_ENDS):
            spread = [ends[int((index + 0.5) * len(ends) / count)] for index in range(count)]
            unseen = len(state.tower) - int(game["height"][0])
            _filled(game, first_trials=count, first_ends=[max(end - unseen, 0) for end in spread])
        return game

    def _encode_first(self, game: Records, tower: Tower, first: Placement) -> None:
        piece, pose = first.piece, first.pose
        _filled(
            game,
            first_aim=self._turned(first.x_mm, first.y_mm),
            first_sides=self._lined_up(piece, pose, footings(piece.shape)[pose].heading_deg + first.yaw_deg),
            first_stance=self._figures.reach(piece, pose),
            first_facing=self._facing(first.resting_pose, first.yaw_deg),
        )
        if not is_block_on_block(tower, piece, pose) and (perch := perch_of(tower, first)):
            _filled(game, first_is_perched=1, first_contact=self._corners(perch.touches))

    def _try_bases(
        self, tower: Tower, hands: Sequence[Hand], trials: int
    ) -> dict[tuple[str, int], list[float]]:
        """By kind and pose, each seat's chance of knocking a base over. Those left out count as firm."""
        return {
            (piece.name, pose): [
                knocks.frailty(piece, pose, tower.table, self.pieces, hand, trials) for hand in hands
            ]
            for piece, pose in frail_stances(self.pieces)
        }

    def _encode_frailties(self, tower: Tower) -> None:
        frailty = self.table["frailty"][0]
        for (name, pose), chances in sorted(self._frailties.items(), key=lambda entry: sum(entry[1])):
            for number, piece in enumerate(self.pieces):
                if piece.name == name:
                    frailty[number, int(pose != steadiest_pose(piece)) :, : len(chances)] = chances
        if tower.bodies:
            base = tower.bodies[tower.upwards[0]]
            _filled(self._built, base_frailty=self._frailties.get((base.piece.name, pose_index(base)), []))

    def _encode_table(self, state: GameState, hands: Sequence[Hand]) -> Records:
        rules, pieces = state.rules, self.pieces
        colours, poses = [piece.colour for piece in pieces], list(map(_steady_and_narrow, pieces))
        heaviest = max(piece.mass_g for piece in pieces)
        return _filled(
            np.zeros(1, TABLE),
            planner=state.decision.seat,
            players=state.players,
            pieces=len(pieces),
            boxed=rules.boxed,
            matching=rules.matching != "none",
            teams=rules.teams,
            take_all=rules.take == "full",
            retry=rules.lone_fall == "retry",
            last_gift_wins=rules.give_last == "wins",
            drop_to_previous=rules.drop_to == "previous",
            drops_win=rules.drops_result == "win",
            based=rules.base is not None,
            max_take=rules.max_take,
            drops_to_end=[rules.drop_limit(seat) for seat in range(state.players)],
            shares=list(state.shares),
            max_turns=min(rules.max_turns, state.turns + HORIZON_TURNS),
            traps=rules.traps_pay,
            wrecks=not rules.traps_pay,
            kind=[self._figures.kind_of[piece.name] for piece in pieces],
            colour=[colours.index(colour) if colour else -1 for colour in colours],
            mass=[piece.mass_g for piece in pieces],
            heft=[piece.mass_g / heaviest * (rules.boxed and rules.traps_pay) for piece in pieces],
            round_normal=[hand.model.round_normal or _as_if_normal(hand) for hand in hands],
            tilt=[math.radians(hand.scale * hand.tilt_sd_deg) * hand.sets_down for hand in hands],
            scattered=[hand.model.round_normal is None for hand in hands],
            heading=(math.cos(math.radians(self._heading)), math.sin(math.radians(self._heading))),
            sides=[[sides_of(piece, pose) for pose in two] for piece, two in zip(pieces, poses, strict=True)],
            stance=[
                [self._figures.reach(piece, pose) for pose in two]
                for piece, two in zip(pieces, poses, strict=True)
            ],
        )

    def _encode_tower(self, state: GameState) -> Records:
        tower = state.tower
        # On a base, the column is the part that has the top piece.
        part = next(part for part in parts_of(tower) if not tower.bodies or tower.top in part.bodies)
        upwards = (part.bodies[index] for index in part.upwards if part.bodies[index] is not base_of(tower))
        bodies = sorted(upwards, key=lambda body: body is tower.top)
        stack = [self._number[body.piece.id] for body in bodies]
        game = _filled(np.zeros(1, GAME), height=len(bodies), stack=stack)
        levels, is_on_block = game["column"][0], True
        for level, body in enumerate(bodies):
            piece, pose = body.piece, pose_index(body)
            sides = self._lined_up(piece, pose, heading_deg(body))
            column.put(levels, level, *self._turned(*body.centre_mm[:2]), float(piece.mass_g), sides)
            game["stances"][0, level], resting = self._figures.reach(piece, pose), piece.shape.poses[pose]
            (xx, xy, _), (yx, yy, _), _ = body.rotation @ resting.rotation.T
            levels[level, column.FACING :] = self._facing(resting, math.degrees(math.atan2(yx - xy, xx + yy)))
            if not (is_on_block and is_block(piece, pose)):
                index = tower.bodies.index(body)
                if under := [one.points for one in tower.contacts if one.upper == index and one.supports]:
                    levels[level, column.LOW : column.MASS] = self._corners(np.vstack(under))
            is_on_block = is_block(piece, pose)
        column.make_stand(levels, len(bodies))
        return game

    def _lined_up(self, piece: Piece, pose: int, heading: float) -> Floats:
        """The sides of a piece that points along `heading`, taken to the nearest quarter turn."""
        sides = sides_of(piece, pose)
        return sides[[1, 0, 3, 2, 4]] if 45 < (heading - self._heading) % 180 < 135 else sides

    def _facing(self, pose: RestingPose, yaw_deg: float) -> tuple[float, float]:
        turn = math.radians(length_of(pose)[0] + yaw_deg - self._heading)
        return math.cos(turn), math.sin(turn)

    def _corners(self, points: Floats) -> Floats:
        """The low and the high corner of the rectangle round some points."""
        turned = np.array([self._turned(x, y) for x, y in points[:, :2].tolist()])
        return np.concatenate([turned.min(axis=0), turned.max(axis=0)])

    def _turned(self, x: float, y: float) -> tuple[float, float]:
        cos, sin = math.cos(math.radians(self._heading)), math.sin(math.radians(self._heading))
        return float(x * cos + y * sin), float(y * cos - x * sin)


def _room(state: GameState) -> int:
    """Roughly how many more pieces the base has room for."""
    if not state.rules.anywhere or (base := base_of(state.tower)) is None:
        return 0
    widths = [max(steadiest(piece).foot_mm) for piece in state.pieces]
    along, across = footings(base.piece.shape)[pose_index(base)].top_mm
    places = along * across / (_PLACE_WIDTHS * max(float(np.mean(widths)), 1.0)) ** 2
    lying = sum(base.bounds[1, 2] + TOUCH_MM >= body.bounds[0, 2] for body in state.tower.bodies[1:])
    return max(int(places) - int(lying), 0)


def _is_aside(tower: Tower, placement: Placement) -> bool:
    """Whether the piece misses the column that there is."""
    return bool(loose_bodies(tower)) and not is_over_top(tower, placement)


def _filled(record: Records, **fields: Any) -> Records:
    """A list fills the start of its field."""
    for name, value in fields.items():
        record[name][(0, slice(len(value))) if isinstance(value, list) else 0] = value
    return record


@lru_cache(maxsize=2048)
def _steady_and_narrow(piece: Piece) -> tuple[int, int]:
    """Its two poses where the table of fits has no say. A figure then starts a tower, and tips least."""
    if is_figure(piece):
        return piece.playable[0], piece.playable[0]
    every = footings(piece.shape)
    standing = [pose for pose in piece.playable if min(every[pose].foot_mm) > 0]
    return steadiest_pose(piece), min(standing, key=lambda pose: sorted(every[pose].top_mm))


def _as_if_normal(hand: Hand) -> tuple[float, float]:
    return hand.scale * hand.aim_sd_mm, hand.scale * hand.judgement_sd_mm


def _phase(state: GameState) -> int:
    if state.over:
        return records.OVER
    if state.pool:
        return records.DRAFT
    if state.held is not None:
        return records.LAND
    return records.GIFT if state.decision.kind == "give" and not state.rules.boxed else records.OFFER
