import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from manifold3d import Manifold

from splash_sim.core.errors import InputError
from splash_sim.geometry import polygons
from splash_sim.geometry.convex import part_volume
from splash_sim.pieces.mesh import coacd_job, decomposition
from splash_sim.pieces.mesh.solids import union
from tests.pieces.models import block, bowl, ell, is_inside, made, pose_named, round_cup, shape_of, square_cup


def floor_level(shape):
    """The height of the parts above the foot, along the axis."""
    heights = np.arange(0.0005, 4, 0.001)
    points = np.column_stack([0 * heights + 0.3, 0 * heights + 0.2, heights - shape.extent_mm[2] / 2])
    return is_inside(shape, points).sum() * 0.001


@pytest.mark.parametrize(("model", "parts"), [(ell, 2), (square_cup, 5)])
def test_a_polyhedron_is_split_exactly_into_few_parts(model, parts):
    shape = made(model)
    assert len(shape.parts) == parts
    assert sum(map(part_volume, shape.parts)) == pytest.approx(shape.volume_mm3)
    assert shape.parts_error == 0


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 2), st.sampled_from([-1, 1])), min_size=2, max_size=7))
def test_the_parts_of_any_polycube_fill_just_its_cubes(steps):
    cells = {(0, 0, 0)} | set(map(tuple, np.cumsum([np.eye(3)[axis] * way for axis, way in steps], axis=0)))
    shape = shape_of(union(block((5, 5, 5), 5 * np.array(cell)) for cell in cells))
    low, high = np.min(list(cells), axis=0), np.max(list(cells), axis=0) + 1
    points = np.random.default_rng(0).uniform(low, high, (500, 3))
    expected = [tuple(point) in cells for point in np.floor(points)]
    assert is_inside(shape, 5 * (points - (low + high) / 2)).tolist() == expected


def test_a_round_cup_keeps_its_floor_and_rim_and_reports_its_error():
    shape = made(round_cup)
    assert floor_level(shape) == pytest.approx(2, abs=1e-3)
    pose = shape.poses[pose_named(shape, "rim_up")]
    assert pose.height_mm == pytest.approx(16)
    assert sum(map(polygons.area, pose.tops)) == pytest.approx(np.pi * 36, rel=0.03)
    assert shape.volume_mm3 == pytest.approx(round_cup().volume())
    added = sum(map(part_volume, shape.parts)) / shape.volume_mm3 - 1
    assert shape.parts_error == pytest.approx(added, abs=1e-4)
    assert 0 < added < 0.02


def test_a_shallow_recess_is_kept():
    tray = shape_of(block((30, 30, 3)) - block((10, 10, 1), (10, 10, 2.95)))
    assert floor_level(tray) == pytest.approx(2.95, abs=1e-3)


def test_parts_are_cached_and_a_damaged_entry_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setenv("SPLASH_SIM_CACHE", str(tmp_path))
    first = shape_of(round_cup(16))
    (entry,) = tmp_path.rglob("*.parts")
    entry.write_bytes(entry.read_bytes()[:200])
    assert shape_of(round_cup(16)) == first
    monkeypatch.setattr(decomposition, "_compute", None)
    assert shape_of(round_cup(16)) == first


def test_an_unwritable_cache_does_no_harm(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SPLASH_SIM_CACHE", str(tmp_path / "file"))
    assert len(shape_of(round_cup(16)).parts) > 1


def test_coacd_is_silent_and_repeatable_and_its_parts_are_made_true(capfd):
    pytest.importorskip("coacd")
    first, second = (decomposition.by_coacd(ell(), 1e-3) for _ in range(2))
    assert [part.tolist() for part in first.clouds] == [part.tolist() for part in second.clouds]
    assert first.error < 0.002
    assert max(cloud[cloud[:, 0] > 6, 2].max(initial=0) for cloud in first.clouds) == pytest.approx(5)
    assert capfd.readouterr() == ("", "")


def test_an_intricate_shape_keeps_its_flat_faces():
    pytest.importorskip("coacd")
    shape = made(bowl)
    assert floor_level(shape) == pytest.approx(2, abs=1e-3)
    assert shape.poses[pose_named(shape, "rim_up")].height_mm == pytest.approx(10)
    assert len(shape.parts) <= decomposition.MAX_PARTS
    assert shape.parts_error < 0.12


def test_without_coacd_only_an_intricate_shape_asks_for_it(monkeypatch, tmp_path):
    monkeypatch.setenv("SPLASH_SIM_CACHE", str(tmp_path))
    monkeypatch.setattr(coacd_job, "find_spec", lambda name: None)
    assert len(shape_of(square_cup()).parts) == 5
    with pytest.raises(InputError, match=r'pip install ".\[concave\]"'):
        shape_of(bowl())


def test_a_cache_folder_that_cannot_be_made_only_costs_time(tmp_path, monkeypatch):
    (tmp_path / "home").write_text("a file, so nothing can be made under it")
    monkeypatch.setenv("SPLASH_SIM_CACHE", str(tmp_path / "home" / "cache"))
    egg = Manifold.sphere(5, 16).scale((1, 1.2, 1.5))
    assert egg.num_tri() >= decomposition.CACHED_FROM_TRIANGLES
    assert sum(map(part_volume, shape_of(egg).parts)) == pytest.approx(egg.volume(), rel=0.01)
