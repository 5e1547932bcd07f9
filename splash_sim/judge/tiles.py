"""The tile that play starts on, if the rules have one."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from pydantic import model_serializer, model_validator

from splash_sim.core.errors import InputError
from splash_sim.physics.model.body import Body
from splash_sim.physics.model.column import column_of
from splash_sim.physics.statics.bases import Base
from splash_sim.pieces.io.spec import ShapeSpec
from splash_sim.pieces.piece import BEECH_KG_M3, WOOD_FRICTION, Piece
from splash_sim.pieces.table import Table

TILE_ID = "base tile"

_LEAST_HEIGHT_MM = 1.0  # on a thinner tile, an engine's sag could be taken for a touch of the table
_WEIGHT = 20  # times the heaviest piece, so that no blow moves it in an engine


class Tile(ShapeSpec):
    """A shape as a piece set would give it. It lies as it is described, in the middle of the table."""

    @model_validator(mode="after")
    def _can_be_built_on(self) -> Self:
        if self.file is not None:
            raise InputError("should be a shape with its sizes, such as a box or a cylinder, and not a file")
        body = self.body((), Table())
        column = column_of([body], WOOD_FRICTION)
        if column is None or not len(column.deck):
            raise InputError(f"needs a level top and underside, which this {self.shape} lacks")
        if column.height_mm < _LEAST_HEIGHT_MM:
            raise InputError(f"should be at least {_LEAST_HEIGHT_MM:g} mm high (got {column.height_mm:g})")
        return self

    @model_serializer
    def _as_typed(self) -> dict[str, Any]:
        keys = self.own_keys.model_dump(mode="json", exclude_defaults=True)
        return {"shape": self.shape, **keys, **({"unit": self.unit} if self.unit else {})}

    def body(self, pieces: Iterable[Piece], table: Table) -> Body:
        """The tile in place. Its surface is the table's."""
        shape = self.build()
        tile = Base(
            id=TILE_ID,
            name=TILE_ID,
            shape=shape,
            mass_g=max([shape.volume_mm3 * BEECH_KG_M3 / 1e6, *(_WEIGHT * piece.mass_g for piece in pieces)]),
            friction=table.friction,
            restitution=table.restitution,
            rolling_resistance_mm=table.rolling_resistance_mm,
        )
        return Body(tile, np.array([0.0, 0.0, shape.extent_mm[2] / 2]), np.eye(3))
