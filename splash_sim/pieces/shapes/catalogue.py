"""Every class of shape, by its name in files."""

from splash_sim.core.errors import match_name
from splash_sim.pieces.shapes.mesh import Mesh
from splash_sim.pieces.shapes.outline import Outline
from splash_sim.pieces.shapes.primitives import PRIMITIVES
from splash_sim.pieces.shapes.shape import Shape


def shape_classes() -> dict[str, type[Shape]]:
    classes: list[type[Shape]] = [*PRIMITIVES, Mesh, Outline]
    return {shape.form: shape for shape in classes}


def shape_class(name: object) -> type[Shape]:
    classes = shape_classes()
    return classes[match_name("shape", str(name), classes)]


def shape_keys() -> list[str]:
    """The keys that any shape has."""
    return list({key: None for shape in shape_classes().values() for key in shape.Keys.model_fields})
