"""A shell that passes through itself is weighed once, or refused by name."""

from itertools import pairwise

import numpy as np
import pytest
from manifold3d import Manifold
from scipy.spatial.transform import Rotation

from splash_sim.core.errors import InputError
from splash_sim.geometry.winding import miswound_shares
from splash_sim.pieces.io.mesh_files import load_mesh
from splash_sim.pieces.mesh import skin
from splash_sim.pieces.mesh.solids import arrays_of, corners_of
from tests.pieces.models import block, bowl, is_inside, save, square_cup


def swept(rings):
    """The outward triangles of a bar through (n, 4, 3) cross-sections."""
    quads = [rings[0][::-1], rings[-1]]
    quads += [
        np.array([near[at - 1], near[at], far[at], far[at - 1]])
        for near, far in pairwise(rings)
        for at in range(4)
    ]
    return np.array(quads)[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3, 3)


def bar_along(left, right, low, high):
    return swept(
        np.array([[(*a, low), (*b, low), (*b, high), (*a, high)] for a, b in zip(left, right, strict=True)])
    )


def figure_four():
    """A bar 4 mm square that turns left three times, and crosses itself with its top and bottom level."""
    left = [(0, 8), (20, 8), (20, 16), (10, 16), (10, -3)]
    right = [(0, 4), (24, 4), (24, 20), (6, 20), (6, -3)]
    return bar_along(left, right, 0, 4)


FOUR_AS_BOXES = [
    ((0, 4, 0), (24, 8, 4)),
    ((20, 8, 0), (24, 20, 4)),
    ((6, 16, 0), (20, 20, 4)),
    ((6, 8, 0), (10, 16, 4)),
    ((6, -3, 0), (10, 4, 4)),
]


def measures_of(boxes):
    """The volume, centre and inertia of unit mass of boxes that do not overlap."""
    low, high = np.array(boxes, dtype=float).transpose(1, 0, 2)
    volumes, middles = (high - low).prod(axis=1), (low + high) / 2
    shares = volumes / volumes.sum()
    arms = middles - shares @ middles
    spread = np.diag(shares @ (high - low) ** 2 / 12) + (arms.T * shares) @ arms
    return volumes.sum(), shares @ middles, np.trace(spread) * np.eye(3) - spread


@pytest.mark.parametrize("inward", [False, True])
@pytest.mark.parametrize("seed", [None, 1, 2])
def test_a_bar_that_crosses_itself_has_the_volume_centre_and_inertia_of_its_union(tmp_path, seed, inward):
    turn = np.eye(3) if seed is None else Rotation.random(random_state=seed).as_matrix()
    corners = figure_four()[:, :: -1 if inward else 1] @ turn.T
    shape = load_mesh(save(tmp_path, corners))
    volume, centre, inertia = measures_of(FOUR_AS_BOXES)
    middle = (corners.min(axis=(0, 1)) + corners.max(axis=(0, 1))) / 2

    assert shape.volume_mm3 == pytest.approx(volume, rel=1e-4)
    assert shape.centre_mm + middle == pytest.approx(turn @ centre, abs=1e-3)
    assert shape.inertia_mm2 == pytest.approx(turn @ inertia @ turn.T, abs=1e-2)
    crossing, hole = np.array([(8, 6, 2), (15, 12, 2)]) @ turn.T - middle
    assert is_inside(shape, np.array([crossing + 0.1, hole])).tolist() == [True, False]
    assert shape.parts_error < 1e-3
    assert any("passes through itself" in note for note in shape.notes)


def coil(steps):
    """A bar that goes round a ring of 16 sides, and on along its own track."""
    angles = np.arange(steps + 1) * np.pi / 8
    around = np.column_stack([np.cos(angles), np.sin(angles)])
    return bar_along(6 * around, 10 * around, 0, 4)


@pytest.mark.parametrize("steps", [20, 37])
def test_a_coil_whose_turns_coincide_weighs_as_one_ring(tmp_path, steps):
    shape = load_mesh(save(tmp_path, coil(steps)))
    assert shape.volume_mm3 == pytest.approx(8 * np.sin(np.pi / 8) * (10**2 - 6**2) * 4, rel=1e-4)
    assert shape.centre_mm == pytest.approx([0, 0, 0], abs=1e-3)


def test_a_pentagram_drawn_in_one_line_counts_its_middle_once(tmp_path):
    angles = np.arange(5) * 4 * np.pi / 5
    tips = 10 * np.column_stack([np.cos(angles), np.sin(angles), np.zeros(5)])
    upper = np.array([(tips[at - 1], tips[at], (0, 0, 6)) for at in range(5)])
    shape = load_mesh(save(tmp_path, np.vstack([upper, upper[:, ::-1] * (1, 1, -1)])))
    notch = 10 * np.cos(2 * np.pi / 5) / np.cos(np.pi / 5)
    assert shape.volume_mm3 == pytest.approx(5 * 10 * notch * np.sin(np.pi / 5) * 12 / 3, rel=1e-4)


def plate_with_pocket(depth):
    """A plate 20 x 20 x 4 with a pocket 8 x 8."""
    corners = corners_of(block((20, 20, 4)) - block((8, 8, 4), (6, 6, 2)))
    corners[..., 2][corners[..., 2] == 2] = 4 - depth
    return corners


def test_a_pocket_that_just_breaks_through_is_a_hole(tmp_path):
    shape = load_mesh(save(tmp_path, plate_with_pocket(4.1)))
    assert shape.volume_mm3 == pytest.approx((400 - 64) * 4, rel=1e-4)


def test_much_that_is_inside_out_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"passes through itself.*inside out"):
        load_mesh(save(tmp_path, plate_with_pocket(7)))


def test_too_many_crossings_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(skin, "MAX_SELF_CUTS", 5)
    with pytest.raises(InputError, match="passes through itself too intricately"):
        load_mesh(save(tmp_path, coil(20)))


@pytest.mark.parametrize("solid", [square_cup(), bowl(), block((100, 80, 0.2)), Manifold.sphere(5, 64)])
def test_a_sound_surface_is_not_suspected(solid):
    assert miswound_shares(*arrays_of(solid)) == pytest.approx((0, 0), abs=1e-9)
