"""The piece sets that the release stored open whole."""

import json
import pickle
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from splash_sim import InputError, load_pieces, save_pieces
from splash_sim.migrations.piece_sets import piece_set_data
from splash_sim.pieces.io.plain_data import piece_set_from_data
from splash_sim.pieces.mesh.packing import packed
from tests.pieces.models import bits

V1 = Path(__file__).parent / "v1"


class StandIn:
    def __new__(cls, *arguments):
        return super().__new__(cls)

    def __init__(self, *arguments):
        pass

    def __setstate__(self, state):
        if isinstance(state, dict):
            vars(self).update(state)


def stored_sets(study):
    found = []

    class SetStandIn(StandIn):
        def __setstate__(self, state):
            found.append(SimpleNamespace(**state))

    class Reader(pickle.Unpickler):
        def find_class(self, module, name):
            if module.startswith("numpy"):
                return super().find_class(module, name)
            if name.islower():  # a function, which gave the class of a user's strategy
                return lambda *arguments: StandIn
            return SetStandIn if name == "PieceSet" else StandIn

    with (V1 / study / "cells.pickle").open("rb") as file:
        Reader(file).load()
    return found


@pytest.mark.parametrize("study", ["splash", "own", "tuning/confirm/trial_0"])
def test_a_pickled_set_keeps_every_number(study):
    states = stored_sets(study)
    assert states
    for state in states:
        pieces = piece_set_from_data(json.loads(json.dumps(piece_set_data(state, packed))))
        for old, new in zip(state.kinds, pieces.kinds, strict=True):
            stored = {name: value for name, value in vars(old).items() if name != "shape"}
            assert {name: getattr(new, name) for name in stored} == stored
            for name, value in vars(old.shape).items():
                if name in ("parts", "poses"):
                    for was, now in zip(value, getattr(new.shape, name), strict=True):
                        for key, item in vars(was).items():
                            assert repr(bits(getattr(now, key))) == repr(bits(item)), (name, key)
                elif name == "parts_error":  # a primitive's is worked out again, and no verdict reads it
                    assert new.shape.parts_error == pytest.approx(value, abs=1e-12)
                elif name in ("box_mm", "prism_mm", "cylinder_mm"):
                    assert value is None or tuple(new.shape.dimensions().values()) == value
                else:
                    assert bits(getattr(new.shape, name)) == bits(value), name


def test_a_pickled_set_that_lacks_a_part_is_refused():
    state = stored_sets("own")[0]
    del state.kinds[1].shape.parts
    with pytest.raises(InputError, match=r"damaged.*parts"):
        piece_set_data(state, packed)


@pytest.mark.parametrize(
    ("folder", "study"), [("pieces", "own"), ("tuning/pieces", "tuning/confirm/trial_0")]
)
def test_an_exported_set_opens_whole_and_is_replaced_only_on_request(tmp_path, folder, study):
    copy = shutil.copytree(V1 / folder, tmp_path / "pieces")
    exported = piece_set_from_data(piece_set_data(stored_sets(study)[0], packed))
    assert load_pieces(copy / "pieces.toml") == exported
    for kind in exported.kinds:
        mesh = load_pieces(copy / f"{kind.name}.stl").kinds[0].shape
        assert mesh.extent_mm == pytest.approx(kind.shape.extent_mm)
    with pytest.raises(InputError, match="holds work of yours"):
        save_pieces(exported, copy)
    assert load_pieces(save_pieces(exported, copy, overwrite=True)) == exported
