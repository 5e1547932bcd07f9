import json

import numpy as np
import pytest

from splash_sim import InputError, Judge, Rules, load_pieces, placement_odds
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from splash_sim.pieces.shapes.primitives import box
from splash_sim.workbench.page import picture
from splash_sim.workbench.state.aiming import moved, odds_of, reading_of
from splash_sim.workbench.state.build import Builder
from splash_sim.workbench.state.transfers import File
from tests.physics.builders import sawn
from tests.workbench.samples import ELL, editor_of


def built(*steps, pieces=None, seed=0):
    builder = Builder(pieces or load_pieces(), seed)
    for name, x_mm in steps:
        builder.pick(name)
        builder.aim = moved(builder.aim, x_mm=x_mm)
        builder.let_go()
    return builder


@pytest.mark.parametrize("x_mm", [0, 1.25, -3, 4])
def test_a_reading_gives_the_closed_form_for_a_plate_on_a_small_cube(x_mm):
    builder = built(("small_cube", 0))
    builder.pick("plate")
    reading = reading_of(builder.tower, moved(builder.aim, x_mm=x_mm), builder.rules)
    assert reading.statics.margin_mm == pytest.approx(3.5 - abs(x_mm))
    assert reading.statics.weakest.upper == "plate 1"
    [(outline, level_mm)] = reading.regions
    assert (*outline.bounds, outline.area, level_mm) == pytest.approx((-3.5, -3.5, 3.5, 3.5, 49, 7))
    assert reading.centre_mm == pytest.approx(np.array([900 * x_mm, 0, 343 * 3.5 + 900 * 9]) / 1243)


def test_the_last_odds_are_the_librarys_default_estimate():
    builder = built(("large_cube", 0))
    aim = moved(builder.aim, x_mm=1)
    quick, full = odds_of(builder.tower, aim, builder.hand, builder.rules)
    assert full == (placement_odds(builder.tower, aim, hand="adult"), False)
    assert quick.provisional and quick.odds.samples < full.odds.samples


def test_a_fall_shows_the_motion_that_decided_and_is_undone():
    builder = built(("small_cube", 0), ("plate", 5))
    change = builder.last
    assert change.verdict.fallen == change.motion.fallen == ("plate 1",)
    assert change.motion.frames[-1][1].bounds[0, 2] == pytest.approx(0, abs=0.2)
    assert builder.tower.ids == ("small_cube 1",)
    builder.undo()
    assert (builder.aim.piece.name, builder.aim.x_mm, len(builder.tower)) == ("plate", 5, 1)
    builder.clear()
    assert len(builder.tower) == 0
    builder.undo()
    assert len(builder.tower) == 1
    builder.undo()
    with pytest.raises(InputError, match="nothing to undo"):
        builder.undo()


def test_a_piece_beside_the_top_one_stands_only_where_the_rules_allow():
    builder = built(pieces=load_pieces().with_changes("plate", "size", [60, 60, 4]))
    for name in ("plate", "large_cube"):
        builder.pick(name)
        builder.let_go()
    builder.pick("small_cube")
    aim = moved(builder.aim, x_mm=20)
    for place_on, falls in (("top", True), ("anywhere", False)):
        builder.rules, builder.aim = Rules(place_on=place_on), aim
        reading = reading_of(builder.tower, aim, builder.rules)
        assert bool(reading.misses) == falls
        assert sorted(round(region.level_mm) for region in reading.regions) == ([19] if falls else [4, 19])
        assert round(next(odds_of(builder.tower, aim, builder.hand, builder.rules)).odds.p_collapse) == falls
        assert builder.let_go().verdict.collapsed == falls
        builder.undo()


def test_on_a_figure_the_safest_aim_holds_and_the_piece_is_shown_where_it_will_rest():
    """Its only shelf slopes, and lies to one side of a spike."""
    chair = sawn("chair", [(0, 0), (44, 0), (44, 10), (20, 8), (10, 30), (0, 8)])
    kinds = PieceKind("chair", chair.shape, 1, poses=("as_drawn",)), PieceKind("die", box((10, 10, 10)), 1)
    builder = built(("chair", 0), pieces=PieceSet(kinds))
    builder.pick("die")
    builder.aim_safely()
    reading = reading_of(builder.tower, builder.aim, builder.rules)
    shown = picture.aiming(builder.tower, [], builder.aim, picture.HELD, reading)
    (ghost,), verdict = shown.solids, builder.let_go().verdict
    assert not verdict.collapsed and ghost.body.rotation[2].max() < 0.999
    assert ghost.body.centre_mm == pytest.approx(verdict.tower.bodies[-1].centre_mm, abs=0.01)


def test_a_hands_error_comes_from_the_seed():
    first, again, other = (built(seed=seed) for seed in (1, 1, 2))
    places = [one.let_go(one.hand).released.x_mm for one in (first, again, other)]
    assert 0 != places[0] == places[1] != places[2]


def test_a_saved_tower_with_an_outline_gives_the_same_on_the_command_line_and_opens_again(cli, tmp_path):
    editor = editor_of(load_pieces())
    editor.add_file(ELL)
    builder = built(("ell", 0), ("plate", -5), ("small_cube", -4), pieces=editor.history.design.pieces)
    saved = builder.saved()
    (path := tmp_path / saved.name).write_bytes(saved.content)
    result = json.loads(cli("tower", path, "--json")[1])
    assert result["standing"] == ["ell 1", "plate 1", "small_cube 1"]
    assert result["margin_mm"] == pytest.approx(builder.last.verdict.margin_mm, abs=1e-4)
    assert built().open(saved).verdict.margin_mm == pytest.approx(result["margin_mm"])


def test_an_opened_tower_is_let_go_and_the_files_others_are_kept():
    towers = [{"pieces": [{"piece": "small_cube"}, {"piece": "plate", "x_mm": x}]} for x in (5, 1)]
    builder = built()
    change = builder.open(File("two.jsonl", "\r\n".join(map(json.dumps, towers)).encode("utf-8-sig")))
    assert change.verdict.fallen == ("plate",)
    assert builder.put(builder.opened[1]).verdict.margin_mm == Judge().settle(builder.opened[1]).margin_mm


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"pieces": [{"piece": "plat"}]}', r"^t\.json: pieces #1: unknown piece 'plat'; did you mean"),
        (b'{"pieces": [', r"^t\.json: line 1, column 13: not valid JSON"),
        (b"[" * 100_000, r"^t\.json: line 1: nested too deeply"),
        (b"", r"^t\.json: holds no tower"),
        (b"\0\1\2", r"^t\.json: not a text file"),
    ],
    ids=["name", "cut", "deep", "empty", "binary"],
)
def test_a_bad_file_gives_the_librarys_message_and_loses_nothing(content, message):
    builder = built(("plate", 0))
    with pytest.raises(InputError, match=message):
        builder.open(File("t.json", content))
    assert (builder.tower.ids, len(builder.changes)) == (("plate 1",), 1)


def test_a_changed_set_changes_the_held_piece_but_not_the_tower():
    builder = built(("plate", 0))
    builder.use(builder.pieces.with_changes("plate", "size.2", 6))
    assert builder.let_go().verdict.tower.height_mm == pytest.approx(4 + 6)


@pytest.mark.parametrize("value", [float("nan"), float("inf"), 1e9])
def test_an_aim_off_the_table_is_refused(value):
    with pytest.raises(InputError, match="x_mm"):
        moved(built().aim, x_mm=value)
