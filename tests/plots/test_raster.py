"""The renderer, against rays cast one by one."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import splash_sim
from splash_sim.plots.raster import Camera, Solid, picture, view_from

COLOURS = ("#ff0000", "#00ff00", "#0000ff")


def first_hit(solids, origin, direction):
    """Which solid a ray meets first, by solving for its crossing with every triangle."""
    hits = []
    for number, solid in enumerate(solids):
        a, b, c = solid.corners.transpose(1, 0, 2)
        systems = np.stack([b - a, c - a, np.broadcast_to(-direction, a.shape)], axis=2)
        regular = np.abs(np.linalg.det(systems)) > 1e-9
        u, v, along = np.linalg.solve(systems[regular], (origin - a)[regular, :, None])[..., 0].T
        hits += [(distance, number) for distance in along[(u >= 0) & (v >= 0) & (u + v <= 1)]]
    return min(hits)[1] if hits else None


@pytest.mark.parametrize("seed", range(3))
def test_each_pixel_shows_the_nearest_solid_even_in_hollows(seed):
    rng = np.random.default_rng(seed)
    arch = splash_sim.load_pieces("workshop").piece("arch").shape
    turns = Rotation.from_quat(rng.normal(size=(3, 4))).as_matrix()
    solids = [
        Solid(arch.vertices[arch.triangles] @ turn.T + rng.uniform(-5, 5, 3), colour)
        for turn, colour in zip(turns, COLOURS, strict=True)
    ]
    points = np.concatenate([solid.corners.reshape(-1, 3) for solid in solids])
    camera = Camera.framing(points, view_from(rng.uniform(0, 360), 20), (300, 300))
    image = picture(solids, camera)
    assert not image[[0, -1]].any() and not image[:, [0, -1]].any()
    seen = []
    for column, row in rng.integers(60, 240, (120, 2)):
        *colour, opacity = image[row, column]
        place = camera.corner + camera.pixel_mm * (np.array([column, row]) + 0.5)
        hit = first_hit(solids, np.append(place, 1000) @ camera.view, -camera.view[2])
        assert (hit is not None) == bool(opacity)
        if len(set(colour)) > 1:  # not an outline
            assert np.argmax(colour) == hit
            seen.append(hit)
    assert set(seen) == {0, 1, 2}


def test_the_side_view_has_x_to_the_right_and_z_up():
    assert view_from(0, 0) @ [1, 2, 3] == pytest.approx([1, 3, -2])
    assert view_from(90, 0) @ [1, 2, 3] == pytest.approx([2, 3, 1])


@pytest.mark.parametrize(("span_mm", "note"), [(10, "1 mm"), (100, "10 mm"), (2000, "100 mm")])
def test_the_squares_suit_the_scene(span_mm, note):
    camera = Camera.framing(np.array([[0, 0, 0], [span_mm, span_mm, 0]]), view_from(0, 90), (400, 400))
    assert camera.grid_note == f"{note} squares"
    ruled = camera.table()[:, :, 0].max(axis=0) < 240
    assert np.count_nonzero(np.diff(ruled.astype(int)) > 0) == pytest.approx(
        1.1 * span_mm / camera.grid_mm, abs=1
    )
