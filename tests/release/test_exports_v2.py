"""The tower and the piece set that version 0.2 exported open whole."""

import json
import shutil
from pathlib import Path

import pytest

from splash_sim import load_pieces, load_towers, save_pieces

V2 = Path(__file__).parent / "v2"
MEASURES = json.loads((V2 / "measures.json").read_text())


def test_the_tower_has_each_piece_where_it_stood():
    (tower,) = load_towers(V2 / "tower/tower.json")
    assert list(tower.ids) == list(MEASURES["tower"])
    for body in tower.bodies:
        measured = [body.piece.mass_g, *body.bounds.ravel()]
        assert measured == pytest.approx(MEASURES["tower"][body.piece.id], abs=1e-6)


def test_the_set_is_the_one_that_was_exported():
    pieces = load_pieces(V2 / "pieces/pieces.toml")
    assert list(pieces.names) == list(MEASURES["pieces"]) and pieces.kind("dog").poses == ("standing",)
    for kind in pieces.kinds:
        assert [kind.count, kind.friction, kind.shape.volume_mm3] == pytest.approx(
            MEASURES["pieces"][kind.name]
        )


@pytest.mark.parametrize(
    "file", ["dog.stl", "dog.svg", "dog.dxf", "boat.stl", "boat.svg", "boat.dxf", "disc.stl"]
)
def test_each_mesh_and_drawing_has_its_volume(file, cli):
    board = () if file.endswith(".stl") else ("--thickness", 8)
    (piece,) = json.loads(cli("pieces", V2 / "pieces" / file, *board, "--json")[1])["pieces"]
    assert piece["volume_mm3"] == pytest.approx(MEASURES["pieces"][Path(file).stem][2], rel=0.01)


def test_an_unedited_export_may_be_made_again(tmp_path):
    folder = shutil.copytree(V2 / "pieces", tmp_path / "pieces")
    pieces = load_pieces(V2 / "figures.toml").with_changes("dog", "count", 5)
    assert load_pieces(save_pieces(pieces, folder)).kind("dog").count == 5
