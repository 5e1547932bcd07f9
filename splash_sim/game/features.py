"""A state of Splash as one vector, for learning agents."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from splash_sim.aiming.safe_region import Outlook, safe_region
from splash_sim.core.errors import match_name
from splash_sim.game.footprints import footings, heading_deg, pose_index, top_heading_deg
from splash_sim.game.state import GameState
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.rotations import yaw_matrix
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.analysis import analyse
from splash_sim.physics.statics.bases import loose_bodies
from splash_sim.pieces.piece import Piece

EXTRAS = ("margin", "safe_region", "sizes")

_DIRECTIONS = np.arange(8) * math.pi / 4
_DECISIONS = ("draft", "place", "take", "give", "borrow")
# The columns of a piece's row. Its reserve, one-hot by seat, and then its pose, one-hot, follow.
_POOL, _FALLEN, _PICKED, _STANDING, _TOP, _ALONG, _ACROSS, _DEPTH, _COS, _SIN, _RESERVE = range(11)


class Features:
    """A row a piece, a row a seat, the decision, the turn and any extras. Seats start at the observer."""

    def __init__(self, pieces: Sequence[Piece], players: int, extras: Iterable[str] = ()) -> None:
        self._extras = {match_name("observation", str(name), EXTRAS) for name in extras}
        self._row = {piece.id: index for index, piece in enumerate(pieces)}
        self._shape = len(pieces), _RESERVE + players + max(len(piece.shape.poses) for piece in pieces)
        lengths = [float(piece.shape.extent_mm.max()) for piece in pieces]
        self._longest_mm, self._tallest_mm = max(lengths), sum(lengths)
        self._poses, self._heaviest_g = self._shape[1] - _RESERVE - players, max(p.mass_g for p in pieces)
        widths = 1, len(pieces) * len(_DIRECTIONS), len(pieces) * (1 + 5 * self._poses)
        self.size = math.prod(self._shape) + 5 * players + len(_DECISIONS) + 1
        self.size += sum(width for name, width in zip(EXTRAS, widths, strict=True) if name in self._extras)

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
                state.drops[seat] / state.rules.drop_limit(seat),
                seat == 0,
                seat == state.decision.seat,
                seat == state.previous,
                seat == state.owner and state.turns > 0,
            )
            for seat in seats
        ]
        decision = [state.decision.kind == kind for kind in _DECISIONS]
        makers = zip(EXTRAS, (self._margin, self._safe_regions, self._sizes), strict=True)
        extras = [make(state).ravel() for name, make in makers if name in self._extras]
        return np.concatenate(
            [rows.ravel(), np.ravel(by_seat), decision, [state.turns / state.rules.max_turns], *extras]
        )

    def site(self, tower: Tower, seen: Outlook) -> Floats:
        """A safe region's middle as seen from the top piece, and its clearance."""
        assert tower.top is not None
        turn = yaw_matrix(math.radians(top_heading_deg(tower)))[:2, :2]
        along, across = (seen.aim_mm - tower.top.centre_mm[:2]) @ turn
        return np.asarray(np.array([along, across, seen.clearance_mm]) / self._longest_mm)

    def _margin(self, state: GameState) -> Floats:
        if state.tower.top is None:
            return np.ones(1)
        return np.array([(analyse(state.tower).margin_mm or 0.0) / self._longest_mm])

    def _safe_regions(self, state: GameState) -> Floats:
        """A row for each piece. It is filled for those that may yet be placed."""
        rows = np.zeros((len(self._row), len(_DIRECTIONS)))
        alike: dict[tuple[float, float], Floats] = {}
        for piece in filter(None, (state.held, *(piece for held in state.reserves for piece in held))):
            if (load := (piece.mass_g, piece.friction)) not in alike:
                alike[load] = self._reaches(state.tower, piece)
            rows[self._row[piece.id]] = alike[load]
        return rows

    def _reaches(self, tower: Tower, piece: Piece) -> Floats:
        """How far the safe region reaches from the top piece's centre, in each direction."""
        if tower.top is None:
            return np.ones(len(_DIRECTIONS))
        if len(region := safe_region(tower, piece)) < 3:
            return -np.ones(len(_DIRECTIONS))
        angles = _DIRECTIONS + math.radians(top_heading_deg(tower))
        reaches: Floats = (region - tower.top.centre_mm[:2]) @ np.array([np.cos(angles), np.sin(angles)])
        return np.asarray(reaches.max(axis=0) / self._longest_mm)

    def _sizes(self, state: GameState) -> Floats:
        """Of the pieces as they were cut for this game."""
        rows = np.zeros((len(self._row), 1 + 5 * self._poses))
        for piece in state.pieces:
            poses = [
                (*one.foot_mm, *one.top_mm, one.height_mm) for one in footings(piece.shape)[: self._poses]
            ]
            row = rows[self._row[piece.id]]
            row[0], row[1 : 1 + 5 * len(poses)] = (
                piece.mass_g / self._heaviest_g,
                np.ravel(poses) / self._longest_mm,
            )
        return rows

    def _add_tower(self, rows: Floats, state: GameState) -> None:
        """Each body as seen from the top piece, in the directions in which aims are given."""
        if (top := state.tower.top) is None:
            return
        heading = math.radians(top_heading_deg(state.tower))
        cos, sin = math.cos(heading), math.sin(heading)
        for body in loose_bodies(state.tower):
            row = rows[self._row[body.piece.id]]
            x, y, z = body.centre_mm - top.centre_mm
            turn = math.radians(heading_deg(body)) - heading
            row[[_STANDING, _TOP, _DEPTH]] = 1, body is top, z / self._tallest_mm
            row[[_ALONG, _ACROSS]] = np.array([x * cos + y * sin, y * cos - x * sin]) / self._longest_mm
            row[[_COS, _SIN]] = math.cos(turn), math.sin(turn)
            row[_RESERVE + state.players + pose_index(body)] = 1
