"""The pieces on the table, as an immutable value."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from splash_sim.core.checks import number
from splash_sim.core.drawable import Drawable
from splash_sim.physics.model.body import TABLE, Body
from splash_sim.physics.model.column import Column, column_of
from splash_sim.physics.model.contacts import Contact, find_contacts
from splash_sim.physics.model.surface import Surface
from splash_sim.physics.tolerances import TOUCH_MM
from splash_sim.pieces.piece import ROLLING_RESISTANCE_MM, WOOD_FRICTION

__all__ = ["Body", "Tower"]


@dataclass(frozen=True, eq=False, repr=False)
class Tower(Drawable):
    """The pieces on the table, as an immutable value.

    Attributes:
        bodies: In the order in which they were placed.
        table_friction: It counts as a piece's `friction` does.
        name: What results and figures call it.
        table_restitution, table_rolling_resistance_mm: They too count as a piece's do.

    Raises:
        InputError: If a property of the table is negative, or its restitution is over 1.

    Example:
        >>> from splash_sim import Placement, Tower, load_pieces, stacked
        >>> pieces = load_pieces()
        >>> tower = stacked(Tower(), Placement(pieces.piece("small_cube")))
        >>> tower
        Tower(1 pieces, 7.0 mm)
    """

    bodies: tuple[Body, ...] = ()
    table_friction: float = WOOD_FRICTION
    name: str = ""
    table_restitution: float = 0.0
    table_rolling_resistance_mm: float = ROLLING_RESISTANCE_MM

    def __post_init__(self) -> None:
        object.__setattr__(self, "bodies", tuple(self.bodies))
        _check_table(self.table)

    def __len__(self) -> int:
        return len(self.bodies)

    @property
    def table(self) -> Surface:
        return Surface(self.table_friction, self.table_restitution, self.table_rolling_resistance_mm)

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple([body.piece.id for body in self.bodies])

    @cached_property
    def height_mm(self) -> float:
        return max((float(body.bounds[1, 2]) for body in self.bodies), default=0.0)

    @cached_property
    def top(self) -> Body | None:
        """The piece to build on: the one that reaches highest, and of equals the last placed."""
        tallest = (body for body in self.bodies[::-1] if body.bounds[1, 2] >= self.height_mm - TOUCH_MM)
        return next(tallest, None)

    @cached_property
    def upwards(self) -> list[int]:
        """The indices of the bodies, lowest first. This is the order of the rows of `column`."""
        return sorted(range(len(self.bodies)), key=lambda index: self.bodies[index].bounds[0, 2])

    @cached_property
    def column(self) -> Column | None:
        """Its compiled form, if each piece lies level on the one below."""
        return column_of([self.bodies[index] for index in self.upwards], self.table_friction)

    @cached_property
    def contacts(self) -> list[Contact]:
        return find_contacts(self.bodies)

    def friction_at(self, contact: Contact) -> float:
        below = self.table_friction if contact.lower == TABLE else self.bodies[contact.lower].piece.friction
        return math.sqrt(below * self.bodies[contact.upper].piece.friction)

    def with_bodies(self, bodies: Iterable[Body]) -> "Tower":
        return Tower(tuple(bodies), self.table_friction, self.name, *self.table[1:])

    def remnant(self, bodies: Iterable[Body]) -> "Tower":
        """As `with_bodies`, but quicker where the lowest bodies are this column's own."""
        tower = self.with_bodies(bodies)
        if self.column is not None:
            upwards, shared = [tower.bodies[index] for index in tower.upwards], 0
            while (
                shared < min(len(self), len(tower)) and upwards[shared] is self.bodies[self.upwards[shared]]
            ):
                shared += 1
            tower.__dict__["column"] = column_of(upwards, self.table_friction, self.column, shared)
        return tower

    def topped(self, body: Body, column: Column) -> "Tower":
        """This column with `body` on top, where the caller has already worked out the result."""
        tower = self.with_bodies((*self.bodies, body))
        upwards = [*self.upwards, len(self.bodies)]
        tower.__dict__.update(column=column, top=body, height_mm=column.height_mm, upwards=upwards)
        return tower

    def __repr__(self) -> str:
        return f"Tower({len(self)} pieces, {self.height_mm:.1f} mm)"


def _check_table(table: Surface) -> None:
    try:
        if 0 <= table.friction < math.inf and 0 <= table.restitution <= 1 and 0 <= table[2] < math.inf:
            return  # towers are made in hot loops
    except TypeError:
        pass
    for name, value in zip(table._fields, table, strict=True):
        number(f"table_{name}", value, 0, 1 if name == "restitution" else math.inf)
