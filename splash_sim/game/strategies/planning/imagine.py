"""From a real state to the arrays that imagined games start from."""

import math
from collections.abc import Sequence

import numpy as np

from splash_sim.game.footing import Footing, footings, heading_deg, pose_index, steadiest, top_heading_deg
from splash_sim.game.hands import Hand
from splash_sim.game.state import GameState
from splash_sim.game.strategies.planning import column, rollout
from splash_sim.game.strategies.planning.rollout import AWAY, NOBODY, POOL, Opening, Position, Table
from splash_sim.physics.placement import Placement
from splash_sim.physics.tower import Tower
from splash_sim.pieces.arrays import Floats, Ints

HORIZON_TURNS = 200  # an imagined game that lasts longer is won by nobody


class Imagination:
    """Encodes `state`, and the states one choice on from it, which share its pieces and its tower."""

    def __init__(self, state: GameState, hands: Sequence[Hand]) -> None:
        self.pieces = sorted(state.pieces, key=lambda piece: piece.id)
        self._number = {piece.id: index for index, piece in enumerate(self.pieces)}
        self._heading = top_heading_deg(state.tower)
        self._stack, self._column = self._encode_tower(state.tower)
        rules = state.rules
        names, colours = [piece.name for piece in self.pieces], [piece.colour for piece in self.pieces]
        rise = sum(piece.shape.poses[0].height_mm for piece in self.pieces) / len(self.pieces)
        heights = [level * rise for level in range(len(self.pieces))]
        self.table = Table(
            kind=np.array([names.index(name) for name in names]),
            colour=np.array([colours.index(colour) if colour else -1 for colour in colours]),
            mass=np.array([piece.mass_g for piece in self.pieces], float),
            sides=np.array([_sides(steadiest(piece)) for piece in self.pieces]),
            shake_mm=np.array([[hand.spread_mm(height) for height in heights] for hand in hands]),
            boxed=rules.boxed,
            matching=rules.matching != "none",
            teams=rules.teams,
            take_all=rules.take == "full",
            retry=rules.lone_fall == "retry",
            last_gift_wins=rules.give_last == "wins",
            drop_to_previous=rules.drop_to == "previous",
            drops_win=rules.drops_result == "win",
            max_take=rules.max_take,
            drops_to_end=rules.drops_to_end,
            max_turns=min(rules.max_turns, state.turns + HORIZON_TURNS),
        )

    def position(self, state: GameState) -> Position:
        where = np.full(len(self.pieces), AWAY)
        for place, pieces in ((POOL, state.pool), *enumerate(state.reserves)):
            where[[self._number[piece.id] for piece in pieces]] = place
        now = np.zeros(rollout.LOGGED + 1, np.int64)
        now[rollout.PHASE], now[rollout.SEAT] = _phase(state), state.decision.seat
        now[rollout.BUILDER], now[rollout.OWNER] = state.builder, state.owner
        now[rollout.PREVIOUS] = NOBODY if state.previous is None else state.previous
        now[rollout.HELD] = self._number[state.held.id] if state.held else -1
        now[rollout.HEIGHT], now[rollout.TURNS] = len(state.tower), state.turns
        now[rollout.WINNER] = state.winners[0] if state.winners else NOBODY
        held = np.array([len(reserve) for reserve in state.reserves])
        return Position(now, where, held, np.array(state.drops), self._stack, self._column)

    def opening(self, placement: Placement | None, risk: float = 0.0, wrecker: int = NOBODY) -> Opening:
        if placement is None:
            return Opening(0.0, 0.0, np.zeros(4), -1.0, wrecker)
        sides = _sides(footings(placement.piece.shape)[placement.pose])
        return Opening(*self._turned(placement.x_mm, placement.y_mm), sides, float(risk), wrecker)

    def _encode_tower(self, tower: Tower) -> tuple[Ints, Floats]:
        stack, levels = np.zeros(len(self.pieces), np.int64), np.zeros((len(self.pieces), column.WIDTH))
        bodies = sorted((tower.bodies[index] for index in tower.upwards), key=lambda body: body is tower.top)
        for level, body in enumerate(bodies):
            sides = _sides(footings(body.piece.shape)[pose_index(body)])
            if 45 < (heading_deg(body) - self._heading) % 180 < 135:
                sides = sides[[1, 0, 3, 2]]
            stack[level] = self._number[body.piece.id]
            column.put(levels, level, *self._turned(*body.centre_mm[:2]), float(body.piece.mass_g), sides)
        column.make_stand(levels, len(bodies))
        return stack, levels

    def _turned(self, x: float, y: float) -> tuple[float, float]:
        cos, sin = math.cos(math.radians(self._heading)), math.sin(math.radians(self._heading))
        return float(x * cos + y * sin), float(y * cos - x * sin)


def _sides(footing: Footing) -> Floats:
    return np.array([*footing.foot_mm, *footing.top_mm])


def _phase(state: GameState) -> int:
    if state.over:
        return rollout.OVER
    if state.pool:
        return rollout.DRAFT
    if state.held is not None:
        return rollout.LAND
    return rollout.GIFT if state.decision.kind == "give" and not state.rules.boxed else rollout.OFFER
