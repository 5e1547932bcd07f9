import math

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from manifold3d import Manifold

from splash_sim.geometry.convex import part_volume
from splash_sim.pieces.io.piece_files import load_pieces
from splash_sim.pieces.mesh.solids import arrays_of, drawing_surface
from splash_sim.pieces.shapes import primitives
from splash_sim.pieces.shapes.from_mesh import shape_from_mesh
from splash_sim.pieces.tolerances import MAX_PART_VERTICES
from tests.pieces.models import block, ell, made, round_cup, shape_of

lengths = st.floats(2, 40)
angles = st.tuples(*[st.floats(0, 360)] * 3)


def test_an_ell_has_the_mass_properties_of_its_two_blocks():
    shape = made(ell)
    blocks = [(np.array([20, 5, 5]), np.array([0, 0, -5])), (np.array([5, 5, 10]), np.array([-7.5, 0, 2.5]))]
    centre = sum(size.prod() * at for size, at in blocks) / 750
    spread = sum(
        size.prod() * (np.diag(size**2 / 12) + np.outer(at - centre, at - centre)) for size, at in blocks
    )
    assert shape.volume_mm3 == pytest.approx(750)
    assert shape.centre_mm == pytest.approx(centre)
    assert shape.inertia_mm2 == pytest.approx((np.trace(spread) * np.eye(3) - spread) / 750)


@given(st.integers(3, 23), lengths, lengths)
def test_a_prisms_closed_forms_agree_with_trimesh(sides, across, height):
    shape = primitives.prism(sides, across, height)
    mesh = trimesh.Trimesh(shape.vertices, shape.triangles)
    assert shape.volume_mm3 == pytest.approx(mesh.volume)
    assert shape.centre_mm == pytest.approx(mesh.center_mass, abs=1e-9)
    assert shape.inertia_mm2 == pytest.approx(mesh.moment_inertia / mesh.volume, abs=1e-7)


@given(st.tuples(lengths, lengths, lengths), angles)
def test_a_box_is_recognised_however_it_lies(size, turn):
    shape = shape_from_mesh(*arrays_of(block(size).rotate(turn).translate((900, -40, 7))))
    assert sorted(shape.box_mm) == pytest.approx(sorted(size), abs=2e-3)


def test_a_notched_box_is_no_box():
    assert shape_of(block((15, 15, 15)) - block((3, 3, 3))).form == "mesh"


def test_a_mesh_with_many_sides_is_a_cylinder_with_the_meshs_volume():
    solid = Manifold.cylinder(14, 6, 6, 32)
    shape = shape_of(solid)
    assert shape.cylinder_mm == (12, 14)
    assert shape.volume_mm3 == pytest.approx(solid.volume())


def test_a_wedge_rests_on_its_four_different_faces():
    poses = load_pieces("workshop").kind("wedge").shape.poses
    assert sorted(pose.height_mm for pose in poses) == pytest.approx([120 / math.hypot(20, 6), 6, 12, 20])
    on_end = max(poses, key=lambda pose: pose.height_mm)
    assert on_end.tipping_deg == pytest.approx(math.degrees(math.atan(6 / 20)))
    assert [bool(pose.tops) for pose in poses].count(True) == 1


def test_a_face_that_the_centre_overhangs_is_no_pose():
    leaning = block((5, 5, 20)).transform([[1, 0, 0.5, 0], [0, 1, 0, 0], [0, 0, 1, 0]])
    assert max(pose.height_mm for pose in shape_of(leaning).poses) == pytest.approx(5)


def test_a_small_chamfer_adds_no_poses():
    corners = [block(np.roll((15, 14.4, 14.4), axis), np.roll((0, 0.3, 0.3), axis)) for axis in range(3)]
    (pose,) = shape_of(Manifold.batch_hull(corners)).poses
    assert pose.height_mm == pytest.approx(15)
    assert pose.tipping_deg == pytest.approx(math.degrees(math.atan(7.2 / 7.5)))


def test_a_rounded_edge_is_no_pose():
    rod = Manifold.cylinder(15, 2, 2, 32).rotate((0, 0, 180 / 32 + 45))
    poses = shape_of(Manifold.batch_hull([rod.translate((x, y, 0)) for x in (0, 9) for y in (0, 9)])).poses
    assert sorted(round(pose.height_mm) for pose in poses if pose.feet) == [13, 15]
    assert len(poses) == 2


@pytest.mark.parametrize("turn", [(90, 0, 0), (20, 33, 47), (180, 0, 111)])
def test_poses_do_not_depend_on_the_files_axes(turn):
    for straight, turned in zip(made(ell).poses, shape_of(ell().rotate(turn)).poses, strict=True):
        assert turned.name == straight.name
        assert turned.tipping_deg == pytest.approx(straight.tipping_deg)
        for end in (np.min, np.max):
            assert end(turned.outline, axis=0) == pytest.approx(end(straight.outline, axis=0), abs=1e-5)


@pytest.mark.parametrize(
    ("model", "standing"),
    [(lambda: Manifold.sphere(7, 32), 0), (lambda: Manifold.cylinder(14, 7, 0, 48), 1), (round_cup, 2)],
    ids=["ball", "cone", "cup"],
)
def test_a_curved_surface_gives_one_rolling_pose(model, standing):
    assert [bool(pose.feet) for pose in made(model).poses] == [True] * standing + [False]


def test_a_fine_mesh_keeps_its_mass_and_reports_what_its_hull_lost():
    solid = Manifold.sphere(7, 72).scale((1, 1, 1.2))
    shape = shape_of(solid)
    (part,) = shape.parts
    assert len(part.vertices) <= MAX_PART_VERTICES
    assert shape.volume_mm3 == pytest.approx(solid.volume())
    assert shape.parts_error == pytest.approx(1 - part_volume(part) / solid.volume(), abs=1e-4)
    assert 0 < shape.parts_error < 0.03
    assert len(drawing_surface(shape)[1]) <= 2000 < len(shape.triangles)
