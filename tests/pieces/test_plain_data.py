import dataclasses
import json

import numpy as np
import pytest
from manifold3d import Manifold

import splash_sim
from splash_sim.core.errors import InputError
from splash_sim.pieces.io.piece_files import load_pieces
from splash_sim.pieces.io.plain_data import (
    piece_set_from_data,
    piece_set_to_data,
    pieces_from_data,
    pieces_to_data,
)
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from splash_sim.pieces.shapes.primitives import prism
from tests.pieces.models import bits, shape_of


def through_json(data):
    return json.loads(json.dumps(data, allow_nan=False))


@pytest.fixture(scope="module")
def varied():
    extra = {
        "square": prism(4, 8, 11),
        "odd": prism(5, 9.1, 7),
        "turned": shape_of(Manifold.cylinder(9, 5, 5, 30)),
    }
    kinds = (*load_pieces("workshop").kinds, *(PieceKind(name, shape, 2) for name, shape in extra.items()))
    changed = PieceSet(kinds).with_changes("arch", "size.0", 26.3).with_changes("block", "scale", 0.7)
    return changed.with_changes("*", "tolerance", 0.1)


def test_a_set_comes_back_to_the_last_bit(varied):
    again = piece_set_from_data(through_json(piece_set_to_data(varied)))
    assert bits(again) == bits(varied)
    assert again.kind("square").shape.dimensions() == {"sides": 4, "across": 8, "height": 11}


def test_miscut_pieces_come_back_to_the_last_bit(varied):
    pieces = varied.pieces(np.random.default_rng(1))
    data = through_json(pieces_to_data(pieces))
    assert bits(pieces_from_data(data)) == bits(pieces)
    assert sum("triangles" in shape for shape in data["shapes"]) == 2


def test_the_same_game_is_played_with_the_set_read_back(varied):
    again = piece_set_from_data(through_json(piece_set_to_data(varied)))
    old, new = (
        splash_sim.play(pieces=pieces, seed=3, players=2, strategies="random") for pieces in (varied, again)
    )
    assert old.events
    assert bits(old.events) == bits(new.events)


def test_each_primitive_is_stored_once_in_a_few_words():
    shapes = pieces_to_data(load_pieces().pieces())["shapes"]
    assert len(shapes) == 5
    assert len(json.dumps(shapes)) < 700


@pytest.mark.parametrize("name", ["block", "arch"])
def test_the_stored_order_of_poses_holds(name):
    piece = load_pieces("workshop").piece(name)
    shape = dataclasses.replace(piece.shape, poses=piece.shape.poses[::-1])
    (again,) = pieces_from_data(pieces_to_data([dataclasses.replace(piece, shape=shape)]))
    assert bits(again.shape.poses) == bits(shape.poses)


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        (("format_version",), 3, "upgrade"),
        (("kinds", 0, "shape"), -1, "kinds #1: shape"),
        (("kinds", 0, "count"), "many", "kinds #1.count"),
        (("kinds", 1, "friction"), -1, "kinds #2: friction"),
        (("shapes", 0, "size", 0), 19, "shapes #1: .*digest"),
        (("shapes", 0, "shape"), "blob", "unknown shape 'blob'"),
        (("shapes", 0, "poses"), ["afloat"], "shapes #1: poses"),
        (("shapes", 1, "volume_mm3"), 1.0, "shapes #2: .*damaged"),
        (("shapes", 1, "poses", 0), None, "shapes #2: .*damaged"),
        (("shapes", 1), [], "shapes #2"),
    ],
)
def test_damaged_data_is_refused_with_its_place(path, value, cause):
    data = holder = piece_set_to_data(load_pieces("workshop"))
    for step in path[:-1]:
        holder = holder[step]
    holder[path[-1]] = value
    with pytest.raises(InputError, match=cause):
        piece_set_from_data(data)
