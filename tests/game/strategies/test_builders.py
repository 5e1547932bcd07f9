import numpy as np
import pytest

from splash_sim import load_hand
from splash_sim.aiming.risk import quick_risk
from splash_sim.game.footprints import footings
from splash_sim.game.play import play
from splash_sim.game.strategies import View, make_strategy
from splash_sim.game.strategies.aims import best_aim
from splash_sim.geometry import polygons
from splash_sim.hands.hand import Hand
from splash_sim.judge.judge import Judge
from splash_sim.physics.model.placement import Placement, stacked
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.analysis import analyse
from splash_sim.pieces.io.piece_files import load_pieces
from tests.game.scripted import BOXED, Scripted, Statical, Table, piece

HAND = Hand(aim_sd_mm=1.5)


def choice(name, table, **changes):
    state = table.match.state.with_changes(**changes)
    return make_strategy(name).decide(View(state, (HAND,) * state.players, np.random.default_rng(0)))


def risk_for_next(tower, placement, code):
    taller = stacked(tower, placement)
    return quick_risk(taller, best_aim(taller, piece(code), 0, HAND).placement, HAND)


def test_careful_builds_broad_and_square_on_a_sound_tower():
    table = Table("Lr Lb Lg", "sr tb pg").put("Lr")
    placement = choice("careful", table)
    assert (placement.piece, placement.resting_pose.name) == (piece("pg"), "flat")
    assert analyse(stacked(table.tower, placement)).margin_mm == pytest.approx(7.5)


def test_careful_lines_a_stick_up_with_the_one_below():
    tower = stacked(Tower(), Placement(piece("tr"), yaw_deg=33))
    assert choice("careful", Table("Lr Lb", "tb tg").put("Lr"), tower=tower).yaw_deg % 180 == pytest.approx(
        33
    )


def test_careful_puts_a_light_piece_on_a_tower_that_a_heavy_one_might_tip():
    tower = stacked(Tower(), Placement(piece("sr")))
    tower = stacked(stacked(tower, Placement(piece("Lr"))), Placement(piece("sb"), x_mm=7))
    tower = stacked(tower, Placement(piece("pb"), x_mm=7))
    table = Table("Lr Lb", "Lg og").put("Lr")
    assert choice("careful", table, tower=tower).piece == piece("og")


def test_careful_keeps_the_easy_pieces_and_gives_the_hard_one():
    table = Table("tr Lb Lg", "pr sb pg", take="any").put("tr pr", falling=2)
    assert choice("careful", table) == []
    assert choice("careful", table.take("tr")) == piece("tr")


def test_careful_does_not_borrow_a_last_piece():
    table = Table("Lr sb sg", "pr pb pg", "Lb ob og", preset="boxed").put("Lr")
    reserves = (*table.reserves[:2], (piece("Lb"),))
    assert choice("careful", table, reserves=reserves) == piece("pr")


def test_trapper_leaves_a_worse_tower_at_little_more_risk():
    table = Table("Lr Lb Lg", "Ly pb tg").put("Lr")
    careful, trap = choice("careful", table), choice("trapper", table)
    assert quick_risk(table.tower, trap, HAND) <= quick_risk(table.tower, careful, HAND) + 0.05
    assert risk_for_next(table.tower, trap, "Lb") > risk_for_next(table.tower, careful, "Lb") + 0.1


@pytest.mark.parametrize("reserve", ["pr Lr pg", "pr pg Lr"])
def test_trapper_hands_over_the_heavy_piece_when_the_base_is_narrow(reserve):
    tower = stacked(stacked(Tower(), Placement(piece("sb"))), Placement(piece("pr"), x_mm=2))
    assert choice("trapper", Table(reserve, "Lb Lg Ly", preset="boxed").put("pr"), tower=tower) == piece("Lr")


@pytest.mark.parametrize("below", ["Lr", "sr", "tr", "pr", "or"])
@pytest.mark.parametrize("held", ["Lb", "sb", "tb", "pb", "ob"])
def test_saboteur_collapses_whatever_it_holds(below, held):
    table = Table(f"{below} Lg", f"{held} {held[0]}y").put(below)
    placement = choice("saboteur", table)
    assert Judge().survivor(table.tower, placement) is None
    assert quick_risk(table.tower, placement, HAND) > 0.8
    table.match.choose(placement)


def test_where_a_lone_fall_is_forgiven_saboteur_topples_the_tower():
    table = Table("sr pg Lg", "pr Lb Ly", lone_fall="retry").put("sr pr pg")
    assert len(Statical().place(table.tower, choice("saboteur", table)).fallen) > 1


@pytest.mark.parametrize(("result", "wins"), [("win", 6), ("lose", 0)])
def test_saboteur_wins_under_the_leaflet_only_as_printed(result, wins):
    seatings = [["careful"] * seat + ["saboteur"] + ["careful"] * (2 - seat) for seat in range(3)] * 2
    records = [
        play(strategies=seating, rules={"drops_result": result}, seed=seed, referee=Statical())
        for seed, seating in enumerate(seatings)
    ]
    assert sum(record.seating[record.winners[0]] == "saboteur" for record in records) == wins


def test_random_tries_every_kind_and_pose():
    frames = [play(strategies="random", seed=seed, referee=Scripted()).to_frame() for seed in range(4)]
    tried = {pair for frame in frames for pair in zip(frame["shape"], frame["pose"], strict=True)}
    assert tried == {(piece.name, pose) for piece in BOXED.values() for pose in range(len(piece.shape.poses))}


def test_a_gap_in_the_top_is_no_room_to_build_on():
    arch = load_pieces("workshop").piece("arch").shape
    for pose, footing in zip(arch.poses, footings(arch), strict=True):
        assert 4 * np.prod(footing.top_mm) == pytest.approx(sum(map(polygons.area, pose.tops)), rel=1e-3)


@pytest.mark.parametrize(
    ("knocker", "takes"), [("knocker", False), ("knocker(overhang=0.5,turn_deg=45)", True)]
)
def test_a_knock_takes_a_frail_base_as_often_as_in_the_other_engine_converged(knocker, takes):
    step = play(strategies=['knocker(base="frail")', knocker], hand="perfect", rules={"max_turns": 2}).steps[
        1
    ]
    hand, rng = load_hand({"preset": "adult", "release": "drop"}), np.random.default_rng(0)
    releases = [hand.release(step.placement, step.tower, rng) for _ in range(30)]
    ours, theirs = (
        sum(not judge.place(step.tower, release).tower.bodies for release in releases)
        for judge in (Judge(), Judge("bullet", engine="mujoco"))
    )
    assert abs(ours - theirs) <= 5 and (ours > 3) == takes
