"""How a piece or the table behaves in contact."""

from typing import NamedTuple

from splash_sim.pieces.piece import Piece


class Surface(NamedTuple):
    """Each is against itself. A pair takes the geometric mean of the two."""

    friction: float
    restitution: float
    rolling_resistance_mm: float

    @classmethod
    def of(cls, piece: Piece) -> "Surface":
        return cls(piece.friction, piece.restitution, piece.rolling_resistance_mm)
