"""What the rules count as a collapse is what the odds count."""

from dataclasses import replace

import numpy as np
import pytest

from splash_sim import (
    InputError,
    Judge,
    Placement,
    Tower,
    load_hand,
    load_rules,
    placement_odds,
    stack_heights,
    stack_odds,
    stacked,
)
from splash_sim.game.match import Transcript
from splash_sim.game.state import Decision
from splash_sim.hands.deviation import COLUMNS, X_MM
from splash_sim.odds.sampling_kernel import AT_BALANCE
from splash_sim.odds.stacking import Stacking
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from splash_sim.pieces.shapes.primitives import box
from tests.physics.builders import cubes, held, piece, sawn

BLOCK = piece("block", (10, 10, 10))
# Its short leg stands on a cube, and its long one on the slab beside that.
STEP = sawn("step", [(0, 0), (6, 0), (6, 14), (18, 14), (18, 10), (24, 10), (24, 20), (0, 20)])
STAIRS = stacked(
    stacked(Tower(), Placement(piece("slab", (70, 40, 4)))), Placement(piece("cube", (10, 10, 10)), x_mm=10)
)
EXACT = {"hand": "perfect", "samples": 16, "engine_samples": 16, "workers": 1}


def collapses_in_a_game(rules, tower, aim):
    spares = [piece(f"spare {number}", (5, 5, 5)) for number in range(2)]
    game = Transcript(load_rules(rules), 2, [aim.piece, *spares], Judge())
    reserves, turn = ((aim.piece, spares[0]), (spares[1],)), Decision("place", 0, (aim.piece,))
    game.state = game.state.with_changes(tower=tower, pool=(), reserves=reserves, decision=turn)
    game.advance(aim)
    game.land(Placement(aim.piece, aim.pose, aim.x_mm, aim.y_mm, release="set_down"))
    return game.state.collapses


@pytest.mark.parametrize(
    ("rules", "tower", "aim", "collapses"),
    [
        ("leaflet", STAIRS, held(STEP), 0),
        ("boxed", STAIRS, held(STEP), 1),
        ({"preset": "boxed", "place_on": "anywhere"}, STAIRS, held(STEP), 0),
        ("leaflet", cubes(0), Placement(BLOCK, x_mm=8), 1),
        ({"lone_fall": "retry"}, cubes(0), Placement(BLOCK, x_mm=8), 0),
        ({"lone_fall": "retry"}, cubes(0, 4), Placement(BLOCK, x_mm=8), 1),
    ],
)
def test_a_placement_has_the_fate_that_a_game_gives_it(rules, tower, aim, collapses):
    assert collapses_in_a_game(rules, tower, aim) == collapses
    assert placement_odds(tower, aim, rules=rules, **EXACT).p_collapse == pytest.approx(collapses, abs=1e-9)


def test_a_rules_file_is_read_and_a_key_beside_it_wins(tmp_path):
    (tmp_path / "rules.toml").write_text('preset = "boxed"')
    odds = [
        placement_odds(STAIRS, held(STEP), rules=tmp_path / "rules.toml", **EXACT, **beside)
        for beside in ({}, {"place_on": "anywhere"})
    ]
    assert [one.p_collapse for one in odds] == pytest.approx([1, 0], abs=1e-9)


def test_a_stack_starts_on_the_base():
    rules, hand = {"base": {"shape": "box", "size": [10, 10, 4]}}, {"aim_sd_mm": 5, "aim_axes": "x"}
    assert stack_odds([BLOCK], hand=hand, rules=rules, samples=4000).p_collapse == pytest.approx(
        0.317, abs=0.01
    )
    assert stack_heights([BLOCK], hand=hand, rules=rules, limit=1).mean() == pytest.approx(0.683, abs=0.02)


def test_a_stack_goes_on_without_a_piece_that_fell_alone():
    dice = PieceSet((PieceKind("die", box((10, 10, 10)), 3),))
    stacking = Stacking(
        Tower(),
        (Placement(dice.piece("die")),) * 3,
        load_hand("perfect"),
        AT_BALANCE,
        rules=load_rules({"lone_fall": "retry"}),
    )
    misses = np.zeros((3, COLUMNS))
    misses[1, X_MM] = 30
    assert stacking.by_judge(misses) == 3 and replace(stacking, rules=load_rules()).by_judge(misses) == 1
    with pytest.raises(InputError, match="statics alone"):
        stack_heights("die", pieces=dice, rules=stacking.rules)
