"""Piece sets out of the pickles that the first release kept in a study's folder."""

from dataclasses import replace
from typing import Any

from splash_sim.core.errors import InputError, located
from splash_sim.pieces.mesh.packing import packed
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from splash_sim.pieces.shapes.catalogue import shape_class
from splash_sim.pieces.shapes.shape import Shape

_KIND_FIELDS = ("name", "count", "density_kg_m3", "friction", "tolerance_mm")


def released_piece_set(state: Any) -> PieceSet:
    """The set that `state` stands for. It and what it holds need only have the released attributes."""
    with located("stored pieces"):
        try:
            return PieceSet(tuple(map(_kind, state.kinds)), tuple(state.notes))
        except InputError:
            raise
        except (AttributeError, TypeError, ValueError) as error:
            raise InputError(f"damaged ({error})") from None


def _kind(state: Any) -> PieceKind:
    fields = {name: getattr(state, name) for name in _KIND_FIELDS}
    with located(f"piece {state.name!r}"):
        return PieceKind(shape=_shape(state.shape), colours=tuple(state.colours), **fields)


def _shape(state: Any) -> Shape:
    data: dict[str, Any] = {"poses": [pose.name for pose in state.poses]}
    if state.prism_mm:
        form, data = "prism", data | dict(zip(("sides", "across", "height"), state.prism_mm, strict=True))
    elif state.box_mm:
        form, data = "box", data | {"size": state.box_mm}
    elif state.cylinder_mm:
        form, data = "cylinder", data | dict(zip(("diameter", "height"), state.cylinder_mm, strict=True))
        if sides := state.digest.partition("-")[2]:
            data |= {"mesh_sides": int(sides), "volume_mm3": state.volume_mm3}
    else:
        form, data = "mesh", packed(state.digest, state, state.poses)
    shape = shape_class(form).from_data(data)
    if shape.digest != state.digest:
        raise InputError("its lengths do not match its digest")
    return replace(shape, notes=tuple(state.notes))
