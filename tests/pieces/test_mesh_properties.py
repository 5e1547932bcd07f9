"""A mesh that is warped by microns, triangulated afresh and numbered anew is the same piece."""

import os
from functools import cache

import numpy as np
import pytest
from manifold3d import Manifold
from scipy.spatial.transform import Rotation

from splash_sim.pieces.io.mesh_files import load_mesh
from splash_sim.pieces.mesh.solids import arrays_of
from splash_sim.pieces.shapes.from_mesh import shape_from_mesh
from tests.pieces.models import block, ell, square_cup
from tests.pieces.test_round_shapes import eased, half_ball

SEEDS = range(int(os.environ.get("SPLASH_SIM_MESH_SEEDS", "3")))

MODELS = {
    "cube": lambda: block((15, 15, 15)),
    "stick": lambda: block((25, 5, 5)),
    "hexagon": lambda: Manifold.cylinder(12, 6, 6, 6),
    "disc": lambda: Manifold.cylinder(5, 10, 10, 32),
    "wedge": lambda: Manifold.hull_points([(x, y, z) for x, z in ((0, 0), (20, 0), (0, 6)) for y in (0, 12)]),
    "ell": ell,
    "u": lambda: block((24, 18, 4)) - block((10, 18, 4), (7, 7, 0)),
    "standee": lambda: block((24, 1.2, 26), (-12, -0.6, 0)) + block((1.2, 24, 8), (-0.6, -12, 0)),
    "cup": square_cup,
    "ball": lambda: Manifold.sphere(7, 24),
    "half_ball": lambda: half_ball(24),
    "cork": lambda: Manifold.cylinder(14, 8, 5, 32),
    "rounded": lambda: eased((20, 12, 9), 2, 16),
}


@cache
def original(name):
    return shape_from_mesh(*arrays_of(MODELS[name]()))


def retriangulated(vertices, triangles, random):
    """Some triangles are divided at a point inside them, and some edges at their middle."""
    for _ in range(random.integers(0, 8)):
        a, b, c = np.roll(triangles[at := random.integers(len(triangles))], random.integers(3))
        new = len(vertices)
        if random.random() < 0.5:
            point, gone = random.dirichlet([5] * 3) @ vertices[[a, b, c]], [at]
            added = [(a, b, new), (b, c, new), (c, a, new)]
        else:
            gone = np.flatnonzero(np.isin(triangles, (a, b)).sum(axis=1) == 2)
            point, d = vertices[[a, b]].mean(axis=0), triangles[gone].sum() - 2 * a - 2 * b - c
            added = [(a, new, c), (new, b, c), (b, new, d), (new, a, d)]
        vertices, triangles = np.vstack([vertices, point]), np.vstack([np.delete(triangles, gone, 0), added])
    return vertices, triangles


def obj_text(vertices, triangles, random):
    """With the vertices and faces shuffled, and each index counted from either end."""
    order = random.permutation(len(vertices))
    faces = np.argsort(order)[random.permutation(triangles)]
    faces += np.where(random.random(faces.shape) < 0.5, 1, -len(vertices))
    lines = [f"v {x:.6f} {y:.6f} {z:.6f}" for x, y, z in vertices[order]]
    return "\n".join(lines + ["f {} {} {}".format(*np.roll(face, random.integers(3))) for face in faces])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", MODELS)
def test_it_has_the_same_volume_and_poses(tmp_path, name, seed):
    random, solid = np.random.default_rng([seed, *name.encode()]), MODELS[name]()
    vertices, triangles = retriangulated(*arrays_of(solid), random)
    warp_mm = (0.005, 0.002, 0.0005, 0.0)[seed % 4]
    vertices = vertices + random.uniform(-warp_mm, warp_mm, vertices.shape)
    if random.random() < 0.5:
        vertices = Rotation.from_quat(random.normal(size=4)).apply(vertices)
    (tmp_path / "model.obj").write_text(obj_text(vertices, triangles, random))
    shape, expected = load_mesh(tmp_path / "model.obj", keep_axes=False), original(name)

    assert shape.volume_mm3 == pytest.approx(solid.volume(), abs=2 * warp_mm * solid.surface_area() + 0.1)
    assert len(shape.poses) == len(expected.poses)
    for pose, known in zip(shape.poses, expected.poses, strict=True):
        # A solid that is turned in its file has another way up.
        assert pose.name == known.name or "right_way_up" in (pose.name, known.name)
        assert pose.height_mm == pytest.approx(known.height_mm, abs=0.05)
        assert pose.tipping_deg == pytest.approx(known.tipping_deg, abs=0.3)
        assert (bool(pose.feet), bool(pose.tops)) == (bool(known.feet), bool(known.tops))
