"""A set's restitution, rolling resistance, table and playable poses, through every form that it takes."""

import json
from dataclasses import replace

import numpy as np
import pytest

from splash_sim import InputError, load_pieces, save_pieces
from splash_sim.pieces.io import plain_data

TOML = """
restitution = 0.3
[table]
friction = 0.9
rolling_resistance_mm = 0.5
[[pieces]]
name = "stick"
shape = "box"
size = [25, 5, 5]
poses = ["standing"]
tolerance_mm = 0.1
[[pieces]]
name = "die"
shape = "box"
size = [8, 8, 8]
restitution = 0
rolling_resistance_mm = 0.1
"""
CSV = """name,shape,size,poses,tolerance,friction,restitution,rolling resistance (mm)
*,,,,,,0.3,
stick,box,25x5x5,Standing,0.1,,,
die,box,8x8x8,,,,0,0.1
Table,,,,,0.9,,0.5
"""


def loaded(folder, text=TOML, name="set.toml"):
    (folder / name).write_text(text)
    return load_pieces(folder / name)


def test_a_kind_takes_the_sets_default_unless_it_has_its_own(tmp_path):
    pieces = loaded(tmp_path)
    assert [(p.restitution, p.rolling_resistance_mm) for p in pieces.pieces()] == [(0.3, 0.02), (0, 0.1)]
    assert vars(pieces.table) == {"friction": 0.9, "restitution": 0, "rolling_resistance_mm": 0.5}
    assert "restitution 0.3, rolling resistance 0.02 mm (assumed)" in str(pieces)


def test_sheets_exports_and_stored_data_hold_it_all(tmp_path):
    pieces = loaded(tmp_path)
    assert loaded(tmp_path, CSV, "set.csv") == pieces
    assert load_pieces(save_pieces(pieces, tmp_path / "out")) == pieces
    assert (
        plain_data.piece_set_from_data(json.loads(json.dumps(plain_data.piece_set_to_data(pieces)))) == pieces
    )
    cut = pieces.pieces(np.random.default_rng(1))
    assert plain_data.pieces_from_data(json.loads(json.dumps(plain_data.pieces_to_data(cut)))) == cut
    assert [round(cut[0].shape.poses[number].height_mm) for number in cut[0].playable] == [25]


def test_every_change_shows_in_what_studies_know_a_set_by():
    boxed = load_pieces()
    assert "restitution" not in json.dumps([boxed.describe(), plain_data.piece_set_to_data(boxed)])
    for change in [("*", "restitution", 0.2), ("table", "restitution", 0.2), ("stick", "poses", ["upright"])]:
        assert boxed.with_changes(*change).describe() != boxed.describe()
    both = boxed.with_changes("table", "friction", 1).with_changes("*", "rolling_resistance_mm", 1)
    assert (both.table.friction, {piece.rolling_resistance_mm for piece in both.pieces()}) == (1, {1})


def test_a_kind_named_table_keeps_its_name(tmp_path):
    pieces = loaded(tmp_path, TOML.replace('"die"', '"table"'))
    assert pieces.with_changes("table", "friction", 1).kind("table").friction == 1
    assert pieces.with_changes("[table]", "friction", 1).table.friction == 1


def test_a_limit_on_poses_outlasts_resizing():
    assert load_pieces().piece("stick").playable == (0, 1)
    lying = load_pieces().with_changes("stick", "poses", "lying").with_changes("stick", "size.1", 6)
    stick = lying.piece("stick")
    assert [stick.shape.poses[number].height_mm for number in stick.playable] in ([5], [6])
    with pytest.raises(InputError, match="only_poses"):
        replace(stick, only_poses=(7,))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("restitution = 0.3", "restitution = 3", "restitution"),
        ("friction = 0.9", "fiction = 0.9", "table: unknown key 'fiction'"),
        ('"standing"', '"standng"', "stick.*did you mean 'standing'"),
        ('["standing"]', "[]", "poses"),
    ],
)
def test_bad_values_are_refused(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        loaded(tmp_path, TOML.replace(old, new))
