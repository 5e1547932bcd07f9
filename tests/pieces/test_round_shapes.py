"""Balls, half-balls, cones and eased boxes, against fine meshes that Manifold makes and trimesh measures."""

import json
import math
from itertools import product

import numpy as np
import pytest
import trimesh
from manifold3d import Manifold

from splash_sim import InputError, load_pieces, save_pieces
from splash_sim.geometry.convex import mapped, part_volume
from splash_sim.pieces.io.plain_data import pieces_from_data, pieces_to_data
from splash_sim.pieces.mesh.solids import arrays_of
from splash_sim.pieces.shapes.box import Box
from splash_sim.pieces.shapes.cone import Cone
from splash_sim.pieces.shapes.cylinder import Cylinder
from splash_sim.pieces.shapes.from_mesh import shape_from_mesh
from splash_sim.pieces.shapes.sphere import Hemisphere, Sphere
from tests.pieces.models import bits, block, ell, made, piece_of, round_cup, shape_of


def eased(size, radius, sides):
    centres = product(*[(radius - length / 2, length / 2 - radius) for length in size])
    return Manifold.batch_hull([Manifold.sphere(radius, sides).translate(at) for at in centres])


def half_ball(sides):
    return Manifold.sphere(9, sides).trim_by_plane((0, 0, 1), 0).translate((0, 0, -4.5))


MODELS = {
    "ball": (lambda: Sphere.of(14), lambda sides: Manifold.sphere(7, sides)),
    "half_ball": (lambda: Hemisphere.of(18), half_ball),
    "cone": (lambda: Cone.of(16, 18, 0), lambda sides: Manifold.cylinder(18, 8, 0, sides, center=True)),
    "cork": (lambda: Cone.of(16, 9, 10), lambda sides: Manifold.cylinder(9, 8, 5, sides, center=True)),
    "rounded": (lambda: Box.of(20, 12, 9, 2, 0), lambda sides: eased((20, 12, 9), 2, sides)),
    "chamfered": (lambda: Box.of(20, 12, 9, 0, 1), lambda sides: eased((20, 12, 9), 1, 4)),
}
each_model = pytest.mark.parametrize(("make", "solid"), MODELS.values(), ids=MODELS)

TOML = """pieces = [
  { name = "ball", shape = "sphere", diameter = 1.4, unit = "cm" },
  { name = "half_ball", shape = "hemisphere", diameter = 18 },
  { name = "cone", shape = "cone", diameter = 16, height = 18 },
  { name = "cork", shape = "cone", diameter = 16, height = 9, top_diameter = 10 },
  { name = "rounded", shape = "box", size = [2, 1.2, 0.9], edge_radius = 0.2, unit = "cm" },
  { name = "chamfered", shape = "box", size = [20, 12, 9], chamfer = 1 },
]"""


def height_over(curve, points):
    along = (points - curve.point) @ curve.axis
    away = points - curve.point - (0 if curve.kind == "sphere" else np.outer(along, curve.axis))
    spanned = (curve.span[0] - 1e-9 <= along) & (along <= curve.span[1] + 1e-9)
    return np.where(spanned, np.linalg.norm(away, axis=1) - curve.radius - curve.slope * along, np.inf)


@each_model
def test_mass_properties_are_those_of_a_fine_mesh(make, solid):
    shape, mesh = make(), trimesh.Trimesh(*arrays_of(solid(128)), process=False)
    assert shape.volume_mm3 == pytest.approx(mesh.volume, rel=2e-3)
    assert shape.centre_mm == pytest.approx(mesh.center_mass, abs=3e-3)
    assert shape.inertia_mm2 == pytest.approx(mesh.moment_inertia / mesh.volume, rel=2e-3, abs=2e-3)
    assert shape.extent_mm == pytest.approx(mesh.extents)


@each_model
def test_the_part_is_coarse_and_its_facets_have_their_corners_on_the_curves(make, solid):
    shape = make()
    (part,) = shape.parts
    assert len(part.vertices) <= 150
    assert shape.parts_error == pytest.approx(1 - part_volume(part) / shape.volume_mm3, abs=1e-9)
    assert part.curved.any() == bool(shape.curves())
    for face in np.flatnonzero(part.curved):
        heights = [height_over(curve, part.vertices[part.faces[face]]) for curve in shape.curves()]
        assert np.abs(heights).min(axis=0).max() < 1e-9


@each_model
@pytest.mark.parametrize(("sides", "turn"), [(24, (0, 0, 0)), (32, (20, 33, 47)), (64, (180, 90, 11))])
def test_it_is_recognised_in_a_mesh(make, solid, sides, turn):
    meshed = solid(sides).rotate(turn).translate((50, -9, 3))
    shape = shape_from_mesh(*arrays_of(meshed.refine(2) if sides == 32 else meshed))
    assert shape.form == make().form
    assert shape.dimensions() == pytest.approx(make().dimensions(), abs=5e-3)
    assert shape.volume_mm3 == pytest.approx(meshed.volume())
    pieces = [piece_of(shape), piece_of(shape.miscut(np.array([0.1, -0.1, 0.05])))]
    assert bits(pieces_from_data(json.loads(json.dumps(pieces_to_data(pieces))))) == bits(pieces)


@pytest.mark.parametrize(
    "solid",
    [
        lambda: Manifold.sphere(7, 32).trim_by_plane((0, 0, 1), -6.6),
        lambda: Manifold.sphere(7, 32).trim_by_plane((0, 0, 1), 1),
        lambda: Manifold.sphere(7, 32).scale((1, 1, 1.03)),
        lambda: Manifold.hull_points(trimesh.creation.icosahedron().vertices * 8),
        lambda: Manifold.cylinder(14, 7, 0, 8),
        lambda: Manifold.cylinder(14, 7, 4, 32) - Manifold.cylinder(1, 2, 2, 4),
        lambda: eased((15, 15, 15), 2, 16) - block((2, 2, 2), (0, 0, 6.5)),
        lambda: eased((15, 15, 15), 2, 16).scale((1, 1, 1.5)),
    ],
    ids=["flatted", "cap", "egg", "d20", "pyramid", "drilled", "dented", "stretched"],
)
def test_a_near_miss_stays_a_mesh(solid):
    assert shape_of(solid()).form == "mesh"


def test_a_mesh_that_must_keep_its_axes_keeps_its_wide_end_up():
    assert shape_of(Manifold.cylinder(9, 5, 8, 32)).dimensions() == Cone.of(10, 9, 16).dimensions()


@each_model
def test_only_a_pose_without_feet_rolls(make, solid):
    assert all(make().rolls(pose.rotation) != bool(pose.feet) for pose in make().poses)


def test_a_half_ball_on_its_dome_is_level_under_its_flat_face():
    flat, on_dome = Hemisphere.of(18).poses
    assert (flat.name, on_dome.name) == ("flat", "on_dome")
    assert flat.centre_height_mm == pytest.approx(3 / 8 * 9)
    assert (on_dome.height_mm, on_dome.centre_height_mm) == pytest.approx((9, 5 / 8 * 9))
    assert not flat.tops
    assert np.hypot(*on_dome.tops[0].T) == pytest.approx(9)


def test_a_cone_lies_on_its_side_unless_it_would_fall_back():
    lying = Cone.of(16, 18, 0).poses[-1]
    assert lying.centre_height_mm == pytest.approx(3 / 4 * 18 * 8 / math.hypot(8, 18))
    assert all(pose.feet for pose in Cone.of(20, 2, 16).poses)


def test_files_give_them_and_exports_keep_them(tmp_path):
    (tmp_path / "set.toml").write_text(TOML)
    pieces = load_pieces(tmp_path / "set.toml")
    assert [kind.shape for kind in pieces.kinds] == [make() for make, _ in MODELS.values()]
    assert load_pieces(save_pieces(pieces, tmp_path / "out")) == pieces
    for kind in pieces.kinds:
        printed = load_pieces(tmp_path / "out" / f"{kind.name}.stl").kinds[0].shape
        assert printed.dimensions() == pytest.approx(kind.shape.dimensions())
    assert pieces.with_changes("rounded", "scale", 2).kind("rounded").shape == Box.of(40, 24, 18, 4, 0)


@pytest.mark.parametrize(
    ("keys", "cause"), [("chamfer = 1, edge_radius = 1", "not both"), ("chamfer = 4.5", "at most 4.45")]
)
def test_impossible_edges_are_refused(tmp_path, keys, cause):
    (tmp_path / "set.toml").write_text(TOML.replace("chamfer = 1", keys))
    with pytest.raises(InputError, match=cause):
        load_pieces(tmp_path / "set.toml")


def test_a_miscut_box_keeps_its_edge_radius():
    cut = Box.of(20, 12, 9, 2, 0).miscut(np.array([0.2, -0.1, 0.0]))
    assert list(cut.dimensions().values()) == pytest.approx([20.2, 11.9, 9, 2])
    assert cut.extent_mm == pytest.approx([20.2, 11.9, 9])


def test_the_facets_of_a_mesh_are_marked_and_its_flats_are_not():
    (part,) = shape_of(Manifold.cylinder(10, 8, 8, 48).trim_by_plane((0, 1, 0), -5)).parts
    flats = part.normals[~part.curved].round(6).tolist()
    assert sorted(flats) == [[0, -1, 0], [0, 0, -1], [0, 0, 1]]
    assert (mapped(part, np.diag([1.0, 2, 3])).curved == part.curved).all()
    assert not any(part.curved.any() for part in made(ell).parts)
    assert not any(part.curved[np.abs(part.normals[:, 2]) > 0.9].any() for part in made(round_cup).parts)


def test_a_disc_lies_flat():
    assert [pose.name for pose in Cylinder.of(20, 5).poses] == ["flat", "on_edge"]
    assert [pose.name for pose in Cylinder.of(5, 20).poses] == ["upright", "lying"]


def test_a_mesh_on_its_base_is_the_right_way_up():
    roof = Manifold.hull_points([(0, 0, 0), (20, 0, 0), (0, 12, 0), (20, 12, 0), (5, 0, 9), (5, 12, 9)])
    (pose,) = [pose for pose in shape_of(roof).poses if pose.rotation[2, 2] > 0.99]
    assert pose.name == "right_way_up"
