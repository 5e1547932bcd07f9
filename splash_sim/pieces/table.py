"""The table that a set is played on, and the properties of contact that it shares with pieces."""

from dataclasses import asdict, dataclass

from splash_sim.core.checks import number
from splash_sim.pieces.piece import ROLLING_RESISTANCE_MM, WOOD_FRICTION

CONTACT_RANGES = {"friction": (0, 5), "restitution": (0, 1), "rolling_resistance_mm": (0, 100)}
ASSUMED = {"restitution": 0.0, "rolling_resistance_mm": ROLLING_RESISTANCE_MM}  # neither was measured


@dataclass(frozen=True)
class Table:
    """Each property is against itself, as a piece's is. A pair takes the geometric mean."""

    friction: float = WOOD_FRICTION
    restitution: float = 0.0
    rolling_resistance_mm: float = ROLLING_RESISTANCE_MM

    def __post_init__(self) -> None:
        for name, (low, high) in CONTACT_RANGES.items():
            object.__setattr__(self, name, number(name, getattr(self, name), low, high))

    def stated(self) -> dict[str, float]:
        """The properties that differ from the default table's."""
        return {name: value for name, value in asdict(self).items() if value != getattr(Table, name)}
