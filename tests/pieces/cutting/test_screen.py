"""The screen, against closed forms."""

import math

import numpy as np
import pytest
import shapely
from scipy.spatial.transform import Rotation

from splash_sim.pieces.cutting.narrows import narrowest_slot_mm
from splash_sim.pieces.cutting.screen import NO_SAFETY_TEST, cautions_in_words, screen, thinnest_neck_mm
from splash_sim.pieces.cutting.small_parts import fits_small_parts_cylinder
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from splash_sim.pieces.shapes.from_mesh import shape_from_mesh
from splash_sim.pieces.shapes.outline import Outline
from splash_sim.pieces.shapes.primitives import box, cylinder
from splash_sim.pieces.shapes.sphere import Sphere

BLOCK = shapely.box(0, 0, 60, 50)
RIM = 31.75 / 2 * np.exp(2j * np.pi * np.arange(48) / 48)
# Each just fits: any larger copy does not.
JUST_FITS = {
    "a needle, from the deepest point to the far rim": np.array(
        [[0, 0, 0], [math.hypot(31.75, 57.15), 0, 0]]
    ),
    "a cube, by its face's diagonal": box([31.75 / math.sqrt(2)] * 3).vertices,
    "a coin": cylinder(31.75, 1).vertices,
    "a ball": Sphere.of(31.75).vertices,
    "a cast of the cylinder": np.array([(p.real, p.imag, z) for p in RIM for z in (0, -41.275 - p.real)]),
    "the cylinder's section": np.array([[0, 0, 0], [31.75, 0, 0], [31.75, 57.15, 0], [0, 25.4, 0]]),
}


def rings(polygon):
    return [shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(polygon)]


def turned(polygon):
    return rings(shapely.affinity.rotate(polygon, 37))


@pytest.mark.parametrize("name", JUST_FITS)
def test_a_piece_fits_the_cylinder_up_to_its_closed_form_size_however_it_is_turned(name):
    points = Rotation.random(random_state=len(name)).apply(JUST_FITS[name].copy()) + 100
    assert fits_small_parts_cylinder(points * 0.997)
    assert not fits_small_parts_cylinder(points * 1.005)


def test_the_slanted_bottom_keeps_out_a_wide_plug_that_is_shorter_than_the_deep_side():
    assert fits_small_parts_cylinder(cylinder(31.5, 25.4).vertices)
    assert not fits_small_parts_cylinder(cylinder(31.5, 27).vertices)


@pytest.mark.parametrize(
    ("wood", "width"),
    [
        (BLOCK | shapely.box(60, 20, 61, 21.2) | shapely.box(61, 0, 90, 50), 1.2),  # a short neck
        (BLOCK | shapely.box(10, -8, 11.5, 0), 1.5),  # a leg
        (BLOCK | shapely.box(10, -3.5, 11.8, 0), 1.8),  # a stout one
        (BLOCK - shapely.Point(30, 5.8).buffer(5, 32), 0.8),  # the wall beside a hole
        (BLOCK | shapely.box(10, -1, 11, 0), 51),  # a stub is no leg
        (shapely.Polygon([(0, 0), (20, 0), (0, 6)]), 120 / math.hypot(20, 6)),  # nor is a wedge's edge
        (BLOCK - shapely.box(30, 20, 30.1, 50), 20),  # nor is the air in a slot
    ],
)
def test_the_thinnest_wood_is_measured(wood, width):
    assert thinnest_neck_mm(turned(wood)) == pytest.approx(width, abs=0.01)


@pytest.mark.parametrize(
    ("air", "width"),
    [
        (shapely.box(30, 40, 30.15, 50), 0.15),
        (shapely.box(30, 10, 30.1, 30), 0.1),
        (shapely.Point(30, 30).buffer(0.08), 0.16),
        (shapely.box(30, 40, 30.25, 50), math.inf),
        (shapely.Polygon([(30, 30), (40, 50), (20, 50)]), math.inf),
    ],
)
def test_slots_and_holes_narrower_than_the_kerf_are_measured(air, width):
    assert narrowest_slot_mm(turned(BLOCK - air), 0.2) == pytest.approx(width, abs=0.005)


def test_a_set_is_screened_whether_its_figures_are_drawings_or_meshes():
    frail = Outline.of(rings((BLOCK | shapely.box(10, -8, 11, 0)) - shapely.box(30, 40, 30.15, 50)), 6)
    shapes = {
        "frail": frail,
        "meshed": shape_from_mesh(frail.vertices, frail.triangles),
        "sound": Outline.of(rings(BLOCK), 6),
        "die": box([16] * 3),
        "bead": Sphere.of(10),
    }
    kinds = [PieceKind(name, shape) for name, shape in shapes.items()]
    pieces = PieceSet((*kinds, PieceKind("unused", box([5] * 3), count=0)))
    found = screen(pieces)
    assert [(one.piece, one.kind) for one in found] == [
        *((name, kind) for name in ("frail", "meshed") for kind in ("thin", "slot")),
        ("die", "small_part"),
        ("bead", "small_part"),
    ]
    assert "slot" not in {one.kind for one in screen(pieces, kerf_mm=0.1)}
    thin, _, small, last = cautions_in_words(found)
    assert thin.startswith("frail, meshed: a neck or leg is 1 mm") and "assumed" in thin
    assert small.startswith("die, bead: small enough") and last == NO_SAFETY_TEST
