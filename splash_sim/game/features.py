"""A state of Splash as one vector, for learning agents."""

import math
from collections.abc import Sequence

import numpy as np

from splash_sim.game.footprints import heading_deg, pose_index, top_heading_deg
from splash_sim.game.state import GameState
from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.piece import Piece

_DECISIONS = ("draft", "place", "take", "give", "borrow")
# The columns of a piece's row. Its reserve, one-hot by seat, and then its pose, one-hot, follow.
_POOL, _FALLEN, _PICKED, _STANDING, _TOP, _ALONG, _ACROSS, _DEPTH, _COS, _SIN, _RESERVE = range(11)


class Features:
    """A row a piece, a row a seat, then the decision and the turn. Seats count from the observer's."""

    def __init__(self, pieces: Sequence[Piece], players: int) -> None:
        self._row = {piece.id: index for index, piece in enumerate(pieces)}
        self._shape = len(pieces), _RESERVE + players + max(len(piece.shape.poses) for piece in pieces)
        lengths = [float(piece.shape.extent_mm.max()) for piece in pieces]
        self._longest_mm, self._tallest_mm = max(lengths), sum(lengths)
        self.size = math.prod(self._shape) + 5 * players + len(_DECISIONS) + 1

    def encode(self, state: GameState, observer: int, picked: Sequence[Piece] = ()) -> Floats:
        """`picked` are the pieces already chosen in the pending decision."""
        seats = [(observer + offset) % state.players for offset in range(state.players)]
        rows = np.zeros(self._shape)
        reserves = [(_RESERVE + offset, state.reserves[seat]) for offset, seat in enumerate(seats)]
        for column, pieces in [(_POOL, state.pool), (_FALLEN, state.fallen), (_PICKED, picked), *reserves]:
            rows[[self._row[piece.id] for piece in pieces], column] = 1
        self._add_tower(rows, state)
        by_seat = [
            (
                state.drops[seat] / state.rules.drops_to_end,
                seat == 0,
                seat == state.decision.seat,
                seat == state.previous,
                seat == state.owner and state.turns > 0,
            )
            for seat in seats
        ]
        decision = [state.decision.kind == kind for kind in _DECISIONS]
        return np.concatenate(
            [rows.ravel(), np.ravel(by_seat), decision, [state.turns / state.rules.max_turns]]
        )

    def _add_tower(self, rows: Floats, state: GameState) -> None:
        """Each body as seen from the top piece, in the directions in which aims are given."""
        if (top := state.tower.top) is None:
            return
        heading = math.radians(top_heading_deg(state.tower))
        cos, sin = math.cos(heading), math.sin(heading)
        for body in state.tower.bodies:
            row = rows[self._row[body.piece.id]]
            x, y, z = body.centre_mm - top.centre_mm
            turn = math.radians(heading_deg(body)) - heading
            row[[_STANDING, _TOP, _DEPTH]] = 1, body is top, z / self._tallest_mm
            row[[_ALONG, _ACROSS]] = np.array([x * cos + y * sin, y * cos - x * sin]) / self._longest_mm
            row[[_COS, _SIN]] = math.cos(turn), math.sin(turn)
            row[_RESERVE + state.players + pose_index(body)] = 1
