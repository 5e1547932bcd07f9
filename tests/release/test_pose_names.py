"""A stored file may hold a name that a pose no longer has."""

import json
from pathlib import Path

import pytest
from manifold3d import Manifold

from splash_sim import InputError, load_pieces, load_towers, replay_game, stack_odds
from splash_sim.migrations.pose_names import present_pose_name
from splash_sim.pieces.io.plain_data import piece_set_from_data, piece_set_to_data
from tests.pieces.models import shape_of

V2 = Path(__file__).parent / "v2"
DISC = 'shape = "cylinder"\ndiameter = 20\nheight = 5'
TILE = 'shape = "prism"\nsides = 6\nacross = 20\nheight = 5'
HALF_BALL = 'shape = "hemisphere"\ndiameter = 20'
CONE = 'shape = "cone"\ndiameter = 20\nheight = 20'


def set_of(folder, keys):
    (folder / "set.toml").write_text(f'[[pieces]]\nname = "it"\n{keys}\n')
    return load_pieces(folder / "set.toml")


@pytest.mark.parametrize(
    ("keys", "older", "present"),
    [
        (DISC, "Upright", "flat"),
        (DISC, "lying", "on_edge"),
        (DISC.replace("height = 5", "height = 25"), "upright", "upright"),
        (TILE, "on_side", "on_edge"),
        (HALF_BALL, "rolling", "on_dome"),
        (CONE, "sloped", "upright"),
        (CONE + "\ntop_diameter = 10", "flat_2", "upside_down"),
    ],
)
def test_a_piece_file_opens(tmp_path, keys, older, present):
    kind = set_of(tmp_path, f'{keys}\nposes = ["{older}"]').kind("it")
    assert kind.poses == (present,) == tuple(kind.shape.poses[number].name for number in kind.playable)


def test_a_mesh_that_was_sloped_is_the_right_way_up():
    roof = shape_of(
        Manifold.hull_points([(0, 0, 0), (20, 0, 0), (0, 12, 0), (20, 12, 0), (5, 0, 9), (5, 12, 9)])
    )
    names = [pose.name for pose in roof.poses]
    found = {present_pose_name(name, roof.form, roof.poses) for name in ("sloped", "sloped_2", "sloped_3")}
    assert "right_way_up" in found and found <= set(names) and len(found) == 3


def test_stored_pieces_open(tmp_path):
    data = piece_set_to_data(set_of(tmp_path, DISC))
    data["shapes"][0]["poses"], data["kinds"][0]["poses"] = ["upright", "lying"], ["lying"]
    assert piece_set_from_data(data) == set_of(tmp_path, f'{DISC}\nposes = ["on_edge"]')


def test_a_tower_file_opens(tmp_path):
    (tmp_path / "tower.json").write_text(json.dumps({"pieces": [{"piece": "it", "pose": "lying"}]}))
    (tower,) = load_towers(tmp_path / "tower.json", pieces=set_of(tmp_path, DISC))
    assert tower.height_mm == pytest.approx(20, abs=0.1)


def test_a_log_opens_unless_it_names_another_pose():
    log = json.loads((V2 / "figures.json").read_text())
    disc = next(event for event in log["events"] if event["type"] == "place" and event["shape"] == "disc")
    disc["pose_name"] = "upright"
    assert replay_game(log).events == log["events"]
    disc["pose_name"] = "lying"
    with pytest.raises(InputError, match="pose_name is 'lying'"):
        replay_game(log)


def test_a_call_takes_only_the_present_name(tmp_path):
    with pytest.raises(InputError, match="unknown pose 'upright'"):
        stack_odds("it:upright", pieces=set_of(tmp_path, DISC))
