"""One physical piece."""

from dataclasses import dataclass

from splash_sim.pieces.shapes.shape import Shape

BEECH_KG_M3 = 700.0
WOOD_FRICTION = 0.4


@dataclass(frozen=True, kw_only=True)
class Piece:
    """`name` is its kind, such as "stick". A pair's friction is the geometric mean of the two pieces'."""

    id: str
    name: str
    shape: Shape
    mass_g: float
    colour: str = ""
    friction: float = WOOD_FRICTION
