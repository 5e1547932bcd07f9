"""From a real state to the arrays that imagined games start from."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from splash_sim.game.footprints import footings, pose_index, steadiest, steadiest_pose
from splash_sim.game.state import GameState
from splash_sim.game.strategies.aims import distinct, frail_stances, stances
from splash_sim.game.strategies.planning import knocks, records
from splash_sim.game.strategies.planning.column import make_stand
from splash_sim.game.strategies.planning.moves import (
    WIDE_MM,
    Stance,
    along,
    miss_of,
    move_of,
    quarters_of,
    rectangle_of,
    table_of_moves,
)
from splash_sim.game.strategies.planning.plans import Aimed, soundness
from splash_sim.game.strategies.planning.records import AWAY, FIRST_ENDS, GAME, NOBODY, POOL, TABLE, Records
from splash_sim.hands.hand import Hand
from splash_sim.physics.model.placement import Placement, is_over_top
from splash_sim.physics.model.tower import Body, Tower
from splash_sim.physics.statics.bases import base_of, loose_bodies, parts_of
from splash_sim.physics.tolerances import TOUCH_MM

HORIZON_TURNS = 200  # an imagined game that lasts longer is won by nobody
_HEEDED_TURNS = 3  # placements whose risks count in full, when the choice is about the present tower
_PLACE_WIDTHS = 1.5  # assumed: a piece on a base takes up a square this many times its own length


class Imagination:
    """Encodes `state`, and the states one choice on from it, which share its pieces and its tower.

    `trials` is for each search of a way to knock a base over.
    """

    def __init__(self, state: GameState, hands: Sequence[Hand], trials: int = 0) -> None:
        self.pieces, self._hands = sorted(state.pieces, key=lambda piece: (piece.name, piece.id)), hands
        self._number = {piece.id: index for index, piece in enumerate(self.pieces)}
        self._kinds = {piece.name: piece for piece in distinct(self.pieces)}
        rules, bodies = state.rules, _column_of(state.tower)
        played = [Stance(*stance) for stance in stances(self._kinds.values())]
        lying = [Stance(self._kinds[body.piece.name], pose_index(body)) for body in bodies]
        lowers = tuple(dict.fromkeys(played + lying))
        self._stance = {(piece.name, pose): number for number, (piece, pose) in enumerate(lowers, 1)}
        self.moves = table_of_moves(lowers, len(played), tuple(hands), rules.traps_pay, rules.boxed)
        self.table = self._encode_table(state, hands)
        self._heading = _heading_deg(bodies[-1]) if bodies else 0.0
        self._built = _filled(self._encode_column(state.tower, bodies), room=_room(state))
        if rules.traps_pay:
            self._built["column"]["sound"][0, len(bodies)] = soundness(state, hands, state.tower)
        knockable = not rules.traps_pay and rules.base is None
        self._frailties = self._try_bases(state.tower, hands, trials) if knockable else {}
        self._encode_frailties(state.tower)

    def game(self, state: GameState, first: Aimed | None = None) -> Records:
        """An array of one game. `first` is how the piece in hand will be aimed."""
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
            fades=(state.turns + _HEEDED_TURNS)
            * (state.held is not None and state.rules.lone_fall != "retry"),
            counts=[len(reserve) for reserve in state.reserves],
            drops=list(state.drops),
            where=where,
        )
        return game if first is None else self._with_first(game, state, first)

    def _with_first(self, game: Records, state: GameState, first: Aimed) -> Records:
        aim, tower, height = first.placement, state.tower, int(game["height"][0])
        move, top = (
            move_of(aim, self._heading, self._hands[state.builder], first.perch),
            game["column"][0, height],
        )
        middle, room = rectangle_of(along(first.region, self._heading))
        stance = self._stance[aim.piece.name, aim.pose]
        if not tower.bodies:
            _filled(game, base_frailty=self._frailties.get((aim.piece.name, aim.pose), []))
        ends = [end for end in first.ends if end <= len(tower)]
        count = min(len(ends), FIRST_ENDS)
        spread = [ends[int((index + 0.5) * len(ends) / count)] for index in range(count)]
        return _filled(
            game,
            fate=records.HOLDS,
            first=_filled(move, stance=stance, hold=first.hold, aim=middle - top["centre"], room=room)[0],
            first_aim=along(np.array([aim.x_mm, aim.y_mm]), self._heading),
            first_sound=first.sound,
            first_aside=state.rules.anywhere and _is_aside(tower, aim),
            first_trials=count,
            first_ends=[max(end - len(tower) + height, 0) for end in spread],
        )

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
        rules, pieces, kinds = state.rules, self.pieces, list(self._kinds)
        colours = [piece.colour for piece in pieces]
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
            wrecks=not rules.traps_pay,
            kind=[kinds.index(piece.name) for piece in pieces],
            colour=[colours.index(colour) if colour else -1 for colour in colours],
            mass=[piece.mass_g for piece in pieces],
            miss=[miss_of(hand) for hand in hands],
        )

    def _encode_column(self, tower: Tower, bodies: Sequence[Body]) -> Records:
        stack = [self._number[body.piece.id] for body in bodies]
        game = _filled(np.zeros(1, GAME), height=len(bodies), stack=stack)
        game["column"]["deck"][0, 0], game["column"]["sound"] = WIDE_MM, 1.0
        for at, body in enumerate(bodies, 1):
            stance, index = Stance(body.piece, pose_index(body)), tower.bodies.index(body)
            under = [one.points for one in tower.contacts if one.upper == index and one.supports]
            middle, half = rectangle_of(along(np.vstack(under or [body.corners]), self._heading))
            quarters = quarters_of(_heading_deg(body) - self._heading)
            _filled(
                game["column"][0, at:],
                stance=self._stance[body.piece.name, stance.pose],
                quarters=quarters,
                mass=body.piece.mass_g,
                rise=body.bounds[1, 2],
                centre=along(body.centre_mm, self._heading),
                deck=np.roll(stance.deck_mm, quarters),
                low=middle - half,
                high=middle + half,
            )
        make_stand(game[0])
        return game


def _column_of(tower: Tower) -> list[Body]:
    """From the bottom up. On a base, the column is the part that has the top piece."""
    part = next(part for part in parts_of(tower) if not tower.bodies or tower.top in part.bodies)
    upwards = (part.bodies[index] for index in part.upwards if part.bodies[index] is not base_of(tower))
    return sorted(upwards, key=lambda body: body is tower.top)


def _heading_deg(body: Body) -> float:
    """The first axis of the frame of its stance."""
    stance = Stance(body.piece, pose_index(body))
    (xx, xy, _), (yx, yy, _), _ = body.rotation @ body.piece.shape.poses[stance.pose].rotation.T
    return stance.heading_deg + math.degrees(math.atan2(yx - xy, xx + yy))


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


def _phase(state: GameState) -> int:
    if state.over:
        return records.OVER
    if state.pool:
        return records.DRAFT
    if state.held is not None:
        return records.LAND
    return records.GIFT if state.decision.kind == "give" and not state.rules.boxed else records.OFFER
