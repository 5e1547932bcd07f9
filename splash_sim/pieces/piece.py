"""One physical piece."""

import math
from dataclasses import dataclass
from numbers import Real

from splash_sim.core.errors import InputError
from splash_sim.pieces.shapes.shape import Shape

BEECH_KG_M3 = 700.0
WOOD_FRICTION = 0.4


@dataclass(frozen=True, kw_only=True)
class Piece:
    """One physical piece.

    Attributes:
        id: What tells it from every other piece in a game or a tower.
        name: Its kind, such as "stick".
        shape: Its geometry and its resting poses.
        mass_g: Its mass.
        colour: Its colour, which matters to the matching rule.
        friction: Against itself. A pair's friction is the geometric mean of the two pieces'.

    Raises:
        InputError: If the shape is not one, the mass is not above 0, or the friction is below 0.

    Example:
        >>> from splash_sim import Piece, load_pieces
        >>> stick = load_pieces().piece("stick")
        >>> Piece(id="brass", name="stick", shape=stick.shape, mass_g=5.3).friction
        0.4
    """

    id: str
    name: str
    shape: Shape
    mass_g: float
    colour: str = ""
    friction: float = WOOD_FRICTION

    def __post_init__(self) -> None:
        # Plain comparisons, since pieces are made in hot loops.
        try:
            if 0 < self.mass_g < math.inf and 0 <= self.friction < math.inf and isinstance(self.shape, Shape):
                return
        except (TypeError, ValueError):
            pass
        raise InputError(f"piece {self.id!r}: {self._fault()}")

    def _fault(self) -> str:
        if not isinstance(self.shape, Shape):
            return f"shape: should be a Shape, such as another piece's (got {self.shape!r:.60})"
        if not (isinstance(self.mass_g, Real) and 0 < self.mass_g < math.inf):
            return f"mass_g: should be a number above 0 (got {self.mass_g!r:.60})"
        return f"friction: should be a number, 0 or more (got {self.friction!r:.60})"
