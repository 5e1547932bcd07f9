"""One physical piece."""

import math
from dataclasses import dataclass, field
from numbers import Real

from splash_sim.core.errors import InputError
from splash_sim.pieces.shapes.shape import Shape

BEECH_KG_M3 = 700.0
WOOD_FRICTION = 0.4
ROLLING_RESISTANCE_MM = 0.02  # assumed: without any, a cylinder never stops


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
        restitution: Likewise, from 0 to 1. No measure of wood on wood is known, so 0 is assumed.
        rolling_resistance_mm: Likewise: the arm of the torque that slows a curved piece. It is assumed.
        only_poses: The numbers of the poses that it is limited to, or None. Read `playable` instead.
        paint: How pictures show it, as "#rrggbb", or "". It changes no game, and no comparison.

    Raises:
        InputError: If the shape is not one, the mass is not above 0, or a property is out of range.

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
    restitution: float = 0.0
    rolling_resistance_mm: float = ROLLING_RESISTANCE_MM
    only_poses: tuple[int, ...] | None = None
    paint: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        if self.only_poses is not None and isinstance(self.shape, Shape):
            self._check_poses()
        # Plain comparisons, since pieces are made in hot loops.
        try:
            sound = (
                0 < self.mass_g < math.inf and 0 <= self.friction < math.inf and 0 <= self.restitution <= 1
            )
            if sound and 0 <= self.rolling_resistance_mm < math.inf and isinstance(self.shape, Shape):
                return
        except (TypeError, ValueError):
            pass
        raise InputError(f"piece {self.id!r}: {self._fault()}")

    @property
    def playable(self) -> tuple[int, ...]:
        """The numbers of the poses in which it may be played, the steadiest first."""
        return self.only_poses or tuple(range(len(self.shape.poses)))

    def _check_poses(self) -> None:
        given, known = self.only_poses, range(len(self.shape.poses))
        if not isinstance(given, tuple | list) or not given or not all(pose in known for pose in given):
            raise InputError(
                f"piece {self.id!r}: only_poses: should list some of 0 to {known[-1]} (got {given!r:.60})"
            )
        object.__setattr__(self, "only_poses", tuple(sorted(set(map(int, given)))))

    def _fault(self) -> str:
        if not isinstance(self.shape, Shape):
            return f"shape: should be a Shape, such as another piece's (got {self.shape!r:.60})"
        if not (isinstance(self.mass_g, Real) and 0 < self.mass_g < math.inf):
            return f"mass_g: should be a number above 0 (got {self.mass_g!r:.60})"
        if not (isinstance(self.restitution, Real) and 0 <= self.restitution <= 1):
            return f"restitution: should be a number from 0 to 1 (got {self.restitution!r:.60})"
        sound = isinstance(self.friction, Real) and 0 <= self.friction < math.inf
        name = "rolling_resistance_mm" if sound else "friction"
        return f"{name}: should be a number, 0 or more (got {getattr(self, name)!r:.60})"
