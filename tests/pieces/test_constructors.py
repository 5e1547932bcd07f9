import math
from dataclasses import replace

import numpy as np
import pytest

from splash_sim import InputError, PieceSet, load_pieces
from splash_sim.pieces.shapes.primitives import box, cylinder, prism


@pytest.mark.parametrize("value", [-1, math.nan, math.inf, "heavy", None, np.ones(2)])
@pytest.mark.parametrize("field", ["mass_g", "friction", "shape"])
def test_a_bad_piece_is_refused(field, value):
    with pytest.raises(InputError, match=f"piece 'stick': {field}: should be"):
        replace(load_pieces().piece("stick"), **{field: value})


@pytest.mark.parametrize("kinds", [None, 3, "boxed", [1], ()])
def test_a_bad_set_is_refused(kinds):
    with pytest.raises(InputError, match="should"):
        PieceSet(kinds)


@pytest.mark.parametrize("value", [-1, math.nan, None, True, [None]])
@pytest.mark.parametrize("field", ["name", "shape", "count", "density_kg_m3", "tolerance_mm", "colours"])
def test_a_bad_kind_is_refused(field, value):
    with pytest.raises(InputError, match=field):
        replace(load_pieces().kind("stick"), **{field: value})


def test_each_shape_keeps_its_released_attributes():
    shapes = (
        box((3, 4, 5)),
        prism(6, 4, 5),
        prism(4, 4, 5),
        cylinder(4, 5),
        load_pieces("workshop").kind("arch").shape,
    )
    assert [(shape.form, shape.box_mm, shape.prism_mm, shape.cylinder_mm) for shape in shapes] == [
        ("box", (3, 4, 5), None, None),
        ("prism", None, (6, 4, 5), None),
        ("box", (4, 4, 5), (4, 4, 5), None),
        ("cylinder", None, None, (4, 5)),
        ("mesh", None, None, None),
    ]
    assert shapes[2].resized("scale", 2).prism_mm == (4, 8, 10)
    assert shapes[2].resized("sides", 6) == shapes[1]
