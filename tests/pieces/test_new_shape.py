"""One file and one entry in a list make a shape work everywhere."""

import json

import numpy as np
import pytest

import splash_sim
from splash_sim import InputError, load_pieces, save_pieces
from splash_sim.physics.tower_files import parse_tower
from splash_sim.pieces.io.plain_data import pieces_from_data, pieces_to_data
from splash_sim.pieces.shapes.primitives import PRIMITIVES
from tests.pieces.frustum import Frustum
from tests.pieces.models import bits

TOML = '[[pieces]]\nname = "plinth"\nshape = "frustum"\nbase = 16\ntop = 10\nheight = 6\ncount = 6\n'


@pytest.fixture
def plinths(tmp_path):
    PRIMITIVES.append(Frustum)
    try:
        (tmp_path / "set.toml").write_text(TOML)
        yield load_pieces(tmp_path / "set.toml")
    finally:
        PRIMITIVES.remove(Frustum)


def test_it_is_read_from_toml_and_csv(plinths, tmp_path):
    assert plinths.kinds[0].shape.volume_mm3 == pytest.approx(6 / 3 * (16**2 + 16 * 10 + 10**2))
    (tmp_path / "set.csv").write_text("Name;Shape;Base (cm);Top;Height;Qty\nplinth;Frustum;1,6;1 cm;0,6;6")
    assert load_pieces(tmp_path / "set.csv") == plinths


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("top = 10\n", "", "needs 'top'"),
        ("top", "diameter", "has no 'diameter'"),
        ("10", "-1", "top: should be"),
    ],
)
def test_its_keys_are_checked(plinths, tmp_path, old, new, cause):
    (tmp_path / "bad.toml").write_text(TOML.replace(old, new))
    with pytest.raises(InputError, match=cause):
        load_pieces(tmp_path / "bad.toml")


@pytest.mark.parametrize(("x", "stands"), [(4.5, True), (5.5, False)])
def test_a_cube_stands_on_it_only_over_its_top(plinths, x, stands):
    plinth = {"shape": "frustum", "base": 16, "top": 10, "height": 6, "position": [0, 0, 3]}
    cube = {"shape": "box", "size": [8, 8, 8], "position": [x, 0, 10]}
    assert splash_sim.analyse(parse_tower({"pieces": [plinth, cube]})).stands == stands


def test_it_is_changed_and_exported(plinths, tmp_path):
    changed = plinths.with_changes("plinth", "top", 12).with_changes("*", "scale", 0.5)
    assert changed.kinds[0].shape.dimensions() == {"base": 8, "top": 6, "height": 3}
    assert load_pieces(save_pieces(changed, tmp_path / "out")) == changed
    printed = load_pieces(tmp_path / "out" / "plinth.stl").kinds[0].shape
    assert printed.volume_mm3 == pytest.approx(8**2 + 8 * 6 + 6**2)


def test_it_is_cut_within_its_tolerance_and_stored(plinths):
    pieces = plinths.with_changes("*", "tolerance", 0.2).pieces(np.random.default_rng(0))
    errors = [np.subtract(list(piece.shape.dimensions().values()), (16, 10, 6)) for piece in pieces]
    assert 0.1 < np.abs(errors).max() <= 0.2
    assert bits(pieces_from_data(json.loads(json.dumps(pieces_to_data(pieces))))) == bits(pieces)


def test_it_is_played_with_and_drawn(plinths):
    game = splash_sim.play(pieces=plinths, players=2, seed=1)
    assert game.events
    assert {piece.shape.form for piece in game.pieces} == {"frustum"}
    assert plinths._repr_png_().startswith(b"\x89PNG")
    assert game._repr_png_().startswith(b"\x89PNG")
