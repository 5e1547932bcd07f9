"""Contact and perches off a column."""

import json
import math

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.spatial.transform import Rotation
from trimesh.convex import convex_hull

from splash_sim import (
    Body,
    InputError,
    Judge,
    Placement,
    Tower,
    analyse,
    load_towers,
    stacked,
)
from splash_sim.geometry.rotations import tilt_matrix, yaw_matrix
from splash_sim.physics.model.contacts import UP, lift_to_clear
from splash_sim.pieces.shapes.cylinder import Cylinder
from splash_sim.pieces.shapes.from_mesh import shape_from_mesh
from tests.physics.builders import block, on_slope, piece, stands, tidied

TILE = piece("tile", (16, 12, 4), friction=0.8)


def ramp(angle_deg):
    tower = on_slope((5, 5, 5), angle_deg, 0.8)
    return tower.with_bodies(tower.bodies[:1])


def test_a_lowered_solid_stops_where_a_linear_programme_says():
    rng, hits = np.random.default_rng(0), 0
    hulls = [convex_hull(rng.normal(0, 5, (12, 3))) for _ in range(4)]
    shapes = [shape_from_mesh(hull.vertices, hull.faces) for hull in hulls]
    # Triangles within microns of one plane become one face, which has no exact plane to compare with.
    pieces = [piece("rock", shape) for shape in shapes if max(map(len, shape.parts[0].faces)) == 3]
    for _ in range(40):
        turns = Rotation.random(2, random_state=rng).as_matrix()
        still, moving = (Body(pieces[at], (*rng.normal(0, 5, 2), 50), turns[at]) for at in range(2))
        (a,), (b,) = still.parts, moving.parts
        rows = np.block([[a.normals, 0 * a.normals[:, 2:]], [b.normals, -b.normals[:, 2:]]])
        best = linprog([0, 0, 0, -1], rows, np.concatenate([a.offsets, b.offsets]), bounds=(None, None))
        lift = lift_to_clear(moving, [still], 0.0)
        assert lift == pytest.approx(best.x[3] if best.success else -moving.bounds[0, 2], abs=1e-6)
        contacts = Tower([still, Body(moving.piece, moving.position + lift * UP, moving.rotation)]).contacts
        assert any(one.lower == 0 and abs(one.depth_mm) < 1e-6 for one in contacts) == best.success
        hits += best.success
    assert 10 < hits < 40


@pytest.mark.parametrize("angle", [10, 37, 38.5, 39, 45])
def test_turning_shifting_and_reordering_change_nothing(angle):
    tower = on_slope((10, 10, 4), angle, 0.8)
    first = analyse(tower)
    assert first.stands is (angle < math.degrees(math.atan(0.8)))
    for yaw in (0.3, 1.1):
        turn = yaw_matrix(yaw)
        moved = [
            Body(b.piece, turn @ b.position + np.array([70, -9, 0]), turn @ b.rotation)
            for b in tower.bodies[::-1]
        ]
        again = analyse(tower.with_bodies(moved))
        assert (again.stands, again.margin_mm) == (first.stands, pytest.approx(first.margin_mm, abs=1e-5))


def test_a_gentle_placement_turns_to_a_slope_without_an_engine():
    placement = Placement(TILE, yaw_deg=20, drop_mm=0.1)
    verdict = Judge().place(ramp(3), placement)
    assert (verdict.collapsed, verdict.decided_by) == (False, "statics")
    perched, run = verdict.tower.bodies[1], Judge("bullet").place(ramp(3), placement).tower.bodies[1]
    assert perched.rotation[:, 2] == pytest.approx(tilt_matrix(0, math.radians(3))[:, 2], abs=2e-4)
    assert perched.position == pytest.approx(run.position, abs=0.15)


@pytest.mark.parametrize("release", [{"drop_mm": 8}, {"velocity_mm_s": (300, 0)}])
def test_a_hard_landing_on_a_slope_is_left_to_the_engine(release):
    assert Judge().place(ramp(3), Placement(TILE, **release)).decided_by == "bullet"


def test_a_piece_that_also_touches_a_second_is_not_passed_under_top_only():
    tower = Tower([block(f"pier{x}", (8, 20, 10), (x, 0, 5)) for x in (-6, 6)])
    bridge = Placement(TILE, drop_mm=0.01)
    assert Judge().place(tower, bridge).decided_by == "statics"
    assert Judge().place(tower, bridge, top_only=True).fallen == ("tile",)


def test_what_the_engine_tips_onto_a_slope_is_proved_by_statics():
    verdict = Judge().place(ramp(14), Placement(piece("slab", (12, 12, 6), friction=0.8), yaw_deg=5))
    assert (verdict.collapsed, verdict.decided_by) == (False, "bullet")
    assert stands(verdict.tower)
    assert verdict.margin_mm == analyse(verdict.tower).margin_mm > 3
    assert max(abs(contact.depth_mm) for contact in verdict.tower.contacts) < 2e-3


@pytest.mark.parametrize("rise", [-0.05, 0.08])
def test_a_piece_near_its_perch_is_put_on_it(rise):
    tower = on_slope((10, 10, 4), 12, 0.5)
    slope, exact = tower.bodies
    near = Body(exact.piece, exact.position + rise * UP, tilt_matrix(0.004, -0.003) @ exact.rotation)
    perched = tidied(tower.with_bodies([slope, near]))
    assert analyse(perched).margin_mm == pytest.approx(analyse(tower).margin_mm, abs=1e-3)


def towers_of(tmp_path, *entries, pieces=None):
    (tmp_path / "t.json").write_text(json.dumps({"pieces": entries}))
    return load_towers(tmp_path / "t.json", pieces)


def test_pieces_are_put_down_by_name(tmp_path):
    (tmp_path / "set.toml").write_text('pieces = [{name = "brick", shape = "box", size = [20, 10, 4]}]')
    entries = {"piece": "brick"}, {"Piece": "Brick", "pose": "upright", "x_mm": -9}
    (tower,) = towers_of(tmp_path, *entries, pieces=tmp_path / "set.toml")
    assert tower.ids == ("brick", "brick 2")
    assert tower.bodies[1].centre_mm == pytest.approx((-9, 0, 14))
    assert analyse(tower).margin_mm == pytest.approx(1)


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"piece": "whale"}, "whale"),
        ({"piece": "plate", "pose": "sideways"}, "sideways"),
        ({"piece": "plate", "pose": 9}, "not 9"),
        ({"piece": "plate", "position": [0, 0, 2]}, "position"),
        ({"piece": "plate", "x_mm": "left"}, "x_mm"),
    ],
)
def test_a_bad_name_is_refused_by_its_place(tmp_path, entry, cause):
    with pytest.raises(InputError, match=f"t.json: pieces #2.*{cause}"):
        towers_of(tmp_path, {"piece": "plate"}, entry)


def test_a_wheel_that_rolls_off_a_thin_tile_is_not_followed_across_the_table():
    wheel = piece("wheel", Cylinder.of(20, 8))
    rolling = next(at for at, pose in enumerate(wheel.shape.poses) if not pose.feet)
    tower = stacked(Tower(), Placement(piece("tile", (20, 20, 0.5))))
    x, y, _ = np.cross(wheel.shape.poses[rolling].rotation[:, 2], UP)
    verdict, film = Judge().film(tower, Placement(wheel, rolling, velocity_mm_s=(300 * x, 300 * y)))
    assert verdict.fallen == ("wheel",) and film.decided_frames * film.step_s < 0.5


def test_a_piece_that_an_engine_leaves_sunk_is_lifted_out_with_its_load():
    sunk = Tower([block(f"c{at}", (10, 10, 10), (at, 0, z)) for at, z in enumerate((5, 14.7, 24.5))])
    assert [body.position[2] for body in tidied(sunk).bodies] == pytest.approx([5, 15, 25])
