"""Players with sawn figures."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from splash_sim import Careful, Placement, Tower, View, load_hand, make_strategy, play, stacked
from splash_sim.aiming import fits, glance
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from tests.game.scripted import Table
from tests.physics.builders import block, held, piece, sawn

CHILD, ADULT = load_hand("child"), load_hand("adult")
# On its snout it has a level top, and tips at about 5 degrees.
PIG = sawn(
    "pig",
    [(-14, 0), (-10, 0), (-10, 6), (2, 6), (2, 0), (6, 0), (6, 6), (9, 9.4), (16, 9.4), (16, 12.6), (9, 12.6),
     (7, 20), (3, 17), (-9, 17), (-12, 19), (-14, 19)],
)  # fmt: skip
PIG = replace(PIG, only_poses=tuple(PIG.shape.pose_named("standing")))
SLAB = Tower([block("slab", (50, 50, 8), (0, 0, 4))])


def view_of(tower, *options, hand=ADULT, seed=0):
    state = Table("Lr Lb", "Lg Ly").put("Lr").match.state
    decision = state.decision._replace(options=options)
    state = state.with_changes(tower=tower, reserves=(options, options), decision=decision)
    return View(state, (hand, hand), np.random.default_rng(seed))


def test_careful_does_not_stand_a_pig_on_its_snout_for_a_level_top():
    snout = min(PIG.playable, key=lambda pose: PIG.shape.poses[pose].tipping_deg)
    assert PIG.shape.poses[snout].tops and PIG.shape.poses[snout].tipping_deg < 8
    view = view_of(SLAB, PIG, replace(PIG, id="pig 2"), hand=CHILD)
    assert view.risk(Placement(PIG, snout)) > 0.08 > view.risk(Careful().place(view))


def test_careful_leaves_a_top_that_its_other_pieces_fit():
    """Both poses are safe, but nothing stays on the point."""
    cap = sawn("cap", [(-14, 0), (14, 0), (14, 5), (5, 14), (0, 24), (-5, 14), (-14, 5)], thickness=20)
    view = view_of(SLAB, cap, piece("brick", (10, 8, 6)))
    chosen = Careful().safest(SLAB, [cap], ADULT, later=view.options)
    assert chosen.resting_pose.name == "flat" and view.risk(held(cap)) < 0.02


def test_careful_tries_another_move_on_a_top_where_one_came_to_nothing():
    player, view = Careful(), view_of(SLAB, PIG, piece("brick", (20, 16, 6)))
    moves = [(aim.piece.id, aim.pose) for aim in (player.place(view) for _ in range(3))]
    assert moves[0] not in moves[1:]
    fresh = player.place(view_of(stacked(SLAB, Placement(piece("tile", (45, 45, 2)))), *view.options))
    assert (fresh.piece.id, fresh.pose) == moves[0]


def test_casual_stands_any_figure_on_its_feet_and_aims_roughly():
    other = replace(PIG, id="sow", name="sow")
    aims = [make_strategy("casual").place(view_of(SLAB, PIG, other, seed=seed)) for seed in range(30)]
    assert {aim.resting_pose.name for aim in aims} == {"as_drawn"}
    assert min(Counter(aim.piece.id for aim in aims).values()) > 7
    assert np.std([aim.y_mm for aim in aims]) == pytest.approx(1, abs=0.35)


def test_casual_turns_a_piece_over_if_its_feet_plainly_will_not_do():
    pin = sawn("pin", [(-0.3, 0), (0.3, 0), (0.3, 8), (9, 30), (-9, 30), (-0.3, 8)])
    assert make_strategy("casual").place(view_of(SLAB, pin, hand=CHILD)).resting_pose.name != "as_drawn"


def test_trapper_leaves_the_point_up():
    cap = sawn("cap", [(-14, 0), (14, 0), (14, 5), (5, 14), (0, 24), (-5, 14), (-14, 5)], thickness=20)
    view = view_of(SLAB, cap)
    state = view.state.with_changes(
        reserves=tuple((cap,) if seat == view.seat else (piece("brick", (10, 8, 6)),) for seat in range(2))
    )
    assert make_strategy("trapper").place(replace(view, state=state)).resting_pose.name != "flat"


def test_a_game_is_the_same_whether_the_table_is_new_or_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("SPLASH_SIM_CACHE", str(tmp_path))
    pieces, logs = PieceSet((PieceKind("pig", PIG.shape, 6),)), []
    for _ in range(2):
        fits._fits.cache_clear()
        logs.append(
            play(pieces=pieces, strategies="careful,casual", players=2, rules={"max_turns": 5}).events
        )
    assert logs[0] == logs[1] and any((tmp_path / "fits").iterdir())


def test_casual_looks_along_a_top_on_which_the_table_has_no_place(monkeypatch):
    """Only its hollow, 8 mm to one side, holds a brick."""
    monkeypatch.setattr(glance, "fits_on", lambda *_: ())
    lopsided = sawn("lopsided", [(-18, 0), (18, 0), (18, 14), (16, 14), (8, 8), (-18, 26)])
    tower = stacked(Tower(), held(lopsided))
    view = view_of(tower, piece("brick", (10, 8, 6)))
    assert view.risk(make_strategy("casual(roughness_mm=0)").place(view)) < 0.5
