"""A solid of any size that is warped, by less or more than counts as flat, gets parts that fit it."""

import os

import numpy as np
import pytest
from manifold3d import CrossSection, Manifold
from scipy.spatial.transform import Rotation

from splash_sim.pieces.io.mesh_files import load_mesh
from splash_sim.pieces.mesh import decomposition
from splash_sim.pieces.mesh.solids import arrays_of, corners_of, union
from tests.pieces.models import block, ell, save

SEEDS = range(int(os.environ.get("SPLASH_SIM_MESH_SEEDS", "6")))
WARPS_MM = (1e-6, 0.002, 0.02, 0.05)
SCALES = (0.5, 1, 3, 8)

SOLIDS = {
    "cube": lambda: block((10, 10, 10)).refine(2),
    "disc": lambda: Manifold.cylinder(5, 10, 10, 16),
    "ell": ell,
    "stairs": lambda: union(block((20 - 5 * step, 10, 4), (0, 0, 4 * step)) for step in range(3)),
    "ring": lambda: Manifold.cylinder(5, 10, 10, 6) - Manifold.cylinder(5, 6, 6, 6),
}
U = np.array([(0, 0), (24, 0), (24, 18), (17, 18), (17, 7), (7, 7), (7, 18), (0, 18)])


@pytest.fixture(autouse=True)
def plane_cuts_suffice(monkeypatch):
    monkeypatch.setattr(decomposition, "by_coacd", lambda *_: pytest.fail("plane cuts gave up"))


def assert_fits_when_warped(folder, solid, vertices, faces, random):
    scale, warp = random.choice(SCALES), random.choice(WARPS_MM)
    solid = solid.scale([scale] * 3)
    vertices = scale * vertices + random.uniform(-warp, warp, vertices.shape)
    vertices = Rotation.from_quat(random.normal(size=4)).apply(vertices)
    lines = [f"v {x:.6f} {y:.6f} {z:.6f}" for x, y, z in vertices]
    lines += ["f " + " ".join(str(corner + 1) for corner in face) for face in faces]
    (folder / "warped.obj").write_text("\n".join(lines))
    shape = load_mesh(folder / "warped.obj", unit="mm")

    slack = 2 * warp * solid.surface_area()
    assert shape.volume_mm3 == pytest.approx(solid.volume(), abs=slack + 1e-3 * solid.volume())
    parts = union(Manifold.hull_points(part.vertices) for part in shape.parts)
    assert parts.volume() == pytest.approx(solid.volume(), abs=slack + 0.02 * solid.volume())
    assert shape.poses
    assert all(np.isfinite(pose.tipping_deg) for pose in shape.poses)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", SOLIDS)
def test_a_warped_solid(tmp_path, name, seed):
    solid = SOLIDS[name]()
    assert_fits_when_warped(tmp_path, solid, *arrays_of(solid), np.random.default_rng([seed, *name.encode()]))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("as_fans", [False, True])
def test_warped_concave_polygons(tmp_path, as_fans, seed):
    random, count = np.random.default_rng(seed), len(U)
    corners = np.roll(np.arange(count), random.integers(count))
    faces = [corners[::-1], corners + count]
    faces += [
        (corners[at - 1], corners[at], corners[at] + count, corners[at - 1] + count) for at in range(count)
    ]
    if as_fans:
        faces = [(face[0], face[at - 1], face[at]) for face in faces for at in range(2, len(face))]
    vertices = np.array([(x, y, z) for z in (0, 4) for x, y in U])
    assert_fits_when_warped(tmp_path, Manifold.extrude(CrossSection([U]), 4), vertices, faces, random)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_piece_drawn_on_a_corner_that_two_parts_share(tmp_path):
    vertices, triangles = arrays_of(Manifold.cylinder(5, 10, 10, 12) - Manifold.cylinder(5, 6, 6, 12))
    for seed in range(4):
        folder = tmp_path / str(seed)
        folder.mkdir()
        turned = Rotation.random(random_state=seed).apply(vertices)
        assert load_mesh(save(folder, turned[triangles])).poses[0].name == "flat"


@pytest.mark.parametrize("tip_mm", [0, 0.2])
def test_a_thin_blade_is_not_taken_for_a_fold(tmp_path, tip_mm):
    corners = [(x, y, z) for x, top in ((9, 5.2), (30, 5 + tip_mm)) for y in (2, 8) for z in (5, top)]
    solid = block((10, 10, 10)) + Manifold.hull_points(corners)
    shape = load_mesh(save(tmp_path, corners_of(solid)))
    assert shape.volume_mm3 == pytest.approx(solid.volume(), rel=1e-5)
