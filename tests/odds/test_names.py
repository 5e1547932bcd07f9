import json

import pytest

from splash_sim import Hand, InputError, hand_odds, load_pieces, save_hand, stack_odds
from splash_sim.odds.names import label, read_piece, read_stack
from splash_sim.physics.model.placement import Placement
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from splash_sim.pieces.shapes.primitives import box

NAMES = ["cube, red: big", '1/2" plank', "a", "b", "a,b", "a:upright", "x,", '"q"', "积木"]
PIECES = PieceSet(tuple(PieceKind(name, box((25, 5, 5))) for name in NAMES))
QUICK = ("--samples", 100, "--engine-samples", 0, "--json")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ('"Cube, Red: Big", 1/2" plank,"cube, red: big":upright', [NAMES[0], NAMES[1], NAMES[0]]),
        ("a,b", ["a", "b"]),
        ('"a,b",a,"a,b":upright', ["a,b", "a", "a,b"]),
        ('"x,","""q""",a:upright,"a":upright,积木', ["x,", '"q"', "a:upright", "a", "积木"]),
    ],
)
def test_a_stack_is_cut_only_between_names(text, names):
    assert [step.piece.name for step in read_stack(text, PIECES)] == names


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("pose", [0, 1])
def test_every_piece_and_pose_is_read_from_its_label(name, pose):
    step = read_piece(label(Placement(PIECES.piece(name), pose), PIECES), PIECES)
    assert (step.piece.name, step.pose) == (name, pose)


def test_a_slip_is_blamed_on_its_own_entry():
    with pytest.raises(InputError, match="piece 2: unknown piece 'zzz'"):
        read_stack('"cube, red: big",zzz,a', PIECES)


def test_a_name_that_a_comma_cut_short_asks_for_quotes():
    with pytest.raises(InputError, match=r"piece 2: .*'cube, red: big' holds a comma.*double quotes"):
        read_stack("a,cube, red: big", PIECES)


def test_a_hand_file_may_have_a_comma(tmp_path, cli):
    save_hand(Hand(name="Ana, tired"), path := tmp_path / "ana, tired.toml")
    printed = json.loads(cli("odds", "--stack", "plate", "--hands", f'child,"{path}", adult', *QUICK)[1])
    assert [row["hand"] for row in printed["rows"]] == ["child", "Ana, tired", "adult"]
    odds = hand_odds("plate", f'"{path}"', samples=10, engine_samples=0)
    assert "Ana, tired" in str(odds) and odds.to_dict()["rows"] == list(odds.rows)


def test_the_reference_names(reference):
    pieces = load_pieces(reference / "faults/files/names.toml")
    quoted = ['"' + name.replace('"', '""') + '"' for name in pieces.names]
    odds = stack_odds(",".join(quoted), pieces=pieces, samples=10, engine_samples=0)
    assert all(row["piece"].startswith(name) for row, name in zip(odds.rows, pieces.names, strict=True))
