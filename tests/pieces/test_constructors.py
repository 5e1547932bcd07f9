import math
from dataclasses import replace

import numpy as np
import pytest

from splash_sim import InputError, PieceSet, load_pieces
from splash_sim.pieces.shapes.primitives import prism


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


def test_a_prism_of_four_sides_is_a_box_that_is_resized_as_a_prism():
    square = prism(4, 4, 5)
    assert (square.form, square.box_mm) == ("box", (4, 4, 5))
    assert square.resized("scale", 2).dimensions() == {"sides": 4, "across": 8, "height": 10}
    assert square.resized("sides", 6) == prism(6, 4, 5)
