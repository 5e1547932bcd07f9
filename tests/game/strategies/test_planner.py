from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from splash_sim.aiming.risk import quick_risk
from splash_sim.core.intervals import wilson
from splash_sim.game import match as match_module
from splash_sim.game.engine import new_game, step
from splash_sim.game.play import play
from splash_sim.game.state import Landing
from splash_sim.game.strategies import Planner, Trapper, View
from splash_sim.game.strategies.aims import best_aim
from splash_sim.game.strategies.planning import column, planner, records, rollout
from splash_sim.game.strategies.planning.imagine import Imagination
from splash_sim.game.strategies.planning.plans import Aimed, placements
from splash_sim.geometry.polygons import SQUARE
from splash_sim.hands.hand import Hand, load_hand
from splash_sim.judge.judge import Judge
from splash_sim.judge.rules import Rules
from splash_sim.physics.model.placement import Placement, stacked
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.io.piece_files import load_pieces
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from splash_sim.pieces.shapes.primitives import box
from tests.game.scripted import BOXED, Scripted, Statical, Table, piece, set_ups, verdict_of
from tests.physics.builders import held, notch, sawn


def follow(state, log, pieces):
    """The states that the real engine goes through on an imagined game's choices."""
    rows = log.tolist()
    while rows or state.decision.kind == "take":
        if state.decision.kind == "take":
            choice = []
            while rows and rows[0][0] == records.TAKE:
                choice.append(pieces[rows.pop(0)[1]])
        elif rows[0][0] != records.LAND:
            chosen = pieces[rows.pop(0)[1]]
            choice = Placement(chosen) if state.decision.kind == "place" else chosen
        elif (aim := state.intended) is None:
            choice = Placement(state.held)
        else:
            choice = Landing(aim, verdict_of(state.tower, aim, len(state.tower) + 1 - rows.pop(0)[1]))
        yield (state := step(state, choice))


def imagine_and_check(state, seed):
    imagination = Imagination(state, [Hand(aim_sd_mm=2.2)] * state.players)
    game, log = imagination.game(state)[0], np.zeros((1000, 2), np.int64)
    game["seed"] = seed
    winner = rollout.play_on(imagination.table[0], imagination.moves, game, log)
    states = list(follow(state, log[: game["logged"]], imagination.pieces))
    last = states[-1]
    assert last.over and last.winners == (() if winner == records.NOBODY else last.side_of(winner))
    assert (last.turns, last.drops) == (game["turns"], tuple(game["drops"][: last.players]))
    assert [len(reserve) for reserve in last.reserves] == game["counts"][: last.players].tolist()
    return states


@settings(max_examples=150)
@given(set_ups(), st.integers(0, 2**32))
def test_imagined_games_are_legal_games_with_the_same_end(set_up, seed):
    states = imagine_and_check(new_game(*set_up), seed)
    if middles := [state for state in states if state.decision.kind not in ("take", "over")]:
        imagine_and_check(middles[seed % len(middles)], seed + 1)


@pytest.mark.parametrize("offset", [0.0, 1.5])
def test_the_imagined_column_has_the_odds_of_the_real_one(offset):
    state, hand = Table("Lr Lb Lg", "sr pr pb").put("Lr sr").match.state, Hand(aim_sd_mm=1.5)
    state = state.with_changes(tower=stacked(state.tower, Placement(piece("pg"), x_mm=offset)))
    imagination, cube = Imagination(state, [hand] * 2), piece("Lb")
    game, kind = imagination.game(state)[0], imagination.table["kind"][0, imagination.pieces.index(cube)]
    move = imagination.moves[0, game["column"][3]["stance"], kind]
    aim = best_aim(state.tower, cube, 0, hand).placement
    assert np.mean(column.safe_span(game, move, cube.mass_g, 0)[:2]) == pytest.approx(aim.x_mm, abs=1e-4)
    real = quick_risk(state.tower, aim, Hand(aim_sd_mm=3.0))
    assert column.risk_of(game, move, cube.mass_g, 3.0) == pytest.approx(real, abs=0.005)


@pytest.mark.parametrize("quarters", range(4))
def test_an_imagined_room_turns_with_the_piece_that_it_is_on(quarters):
    game, move = np.zeros(1, records.GAME)[0], np.zeros(1, records.MOVE)[0]
    game["column"][0]["quarters"], move["aim"], move["room"] = quarters, (5, 2), (3, 1)
    corners = np.array([2 + 1j, 8 + 3j]) * 1j**quarters
    assert [column.safe_span(game, move, 1.0, axis)[:2] for axis in (0, 1)] == [
        tuple(sorted(corners.real)),
        tuple(sorted(corners.imag)),
    ]


def imagined_falls(state, hand, games=3000):
    """The share of imagined games in which the next placement collapses."""
    imagination, log, falls = Imagination(state, [hand] * 2), np.zeros((2, 2), np.int64), 0
    start = imagination.game(state)
    for seed in range(games):
        game = start.copy()[0]
        game["seed"] = seed
        rollout.play_on(imagination.table[0], imagination.moves, game, log)
        falls += log[1, 1] <= len(state.tower)
    return falls / games


def facing(base, kind):
    """A game in which seat 0 must put a piece of `kind` on `base`, and collapses do not pay."""
    pieces = PieceSet((kind,)).pieces()
    state = new_game(Rules(drops_result="lose", matching="none"), 2, pieces)
    while state.decision.kind == "draft":
        state = step(state, state.decision.options[0])
    return state.with_changes(tower=stacked(Tower(), base))


@pytest.mark.parametrize("tilt_deg", [0, 6])
def test_an_imagined_post_tips_as_often_as_a_real_one(tilt_deg):
    hand = Hand(release="set_down", aim_sd_mm=1, tilt_sd_deg=tilt_deg)
    post = PieceKind("post", box((30, 5, 5)), 8, poses=("upright",))
    state = facing(Placement(piece("Lr")), post)
    real = quick_risk(state.tower, View(state, (hand,) * 2, None).aim(state.decision.options[0]), hand)
    assert imagined_falls(state, hand) == pytest.approx(real, abs=0.03) and (real > 0.1) == bool(tilt_deg)


@pytest.mark.parametrize(
    ("figure", "holds"),
    [(notch("notch"), True), (sawn("spike", [(0, 0), (30, 0), (15, 30)]), False)],
    ids=["hollow", "spike"],
)
def test_an_imagined_figure_holds_what_the_real_one_does(figure, holds):
    hand = load_hand("expert")
    state = facing(held(figure, yaw_deg=40), PieceKind("block", box((12, 12, 12)), 8))
    real = quick_risk(state.tower, View(state, (hand,) * 2, None).aim(state.decision.options[0]), hand)
    assert imagined_falls(state, hand) == pytest.approx(real, abs=0.2) and (real < 0.5) == holds


def test_taking_luck_out_keeps_the_mean_and_most_of_the_noise_goes():
    state = new_game(Rules(drops_result="lose"), 2, BOXED.values())
    imagination, log = Imagination(state, [load_hand("adult")] * 2), np.zeros((0, 2), np.int64)
    start, seeds, won = imagination.game(state), np.arange(3000), []
    for seed in seeds:
        game = start.copy()[0]
        game["seed"] = seed
        won.append(rollout.play_on(imagination.table[0], imagination.moves, game, log) == 0)
    (less_luck,) = rollout.outcomes(imagination.table, imagination.moves, start, 0 * seeds, seeds)
    assert less_luck.mean() == pytest.approx(np.mean(won), abs=3 * 0.5 / np.sqrt(len(seeds)))
    assert np.var(less_luck) < np.var(won) / 4


def decide(table, budget=2000):
    hands = (load_hand("adult"),) * table.players
    return Planner(budget).decide(View(table.match.state, hands, np.random.default_rng(0)))


def test_it_gives_the_piece_that_stops_a_neighbour_going_out():
    # After Lb, seat 1 wins by giving pb. After sr it must borrow sy, and Lb is then seat 0's last.
    table = Table("Lr Lb sr sy", "Lg Ly Lo pb", preset="boxed").put("Lr")
    table.match.state = table.match.state.with_changes(reserves=(table.reserves[0], (piece("pb"),)))
    assert decide(table) == piece("sr")


@pytest.mark.parametrize(("result", "collapses"), [("win", True), ("lose", False)])
def test_it_collapses_on_purpose_exactly_when_that_wins(result, collapses):
    table = Table("Lr Lb Lg Ly", "pr pb pg py", drops_to_end=1, drops_result=result).put("Lr")
    assert (quick_risk(table.tower, decide(table), load_hand("adult")) > 0.5) == collapses


@pytest.mark.parametrize("budget", [0, 7, 12, 100, 1000])
def test_the_budget_counts_imagined_games(monkeypatch, budget):
    spent = []

    def counted(*given):
        spent.append((results := rollout.outcomes(*given)).size)
        return results

    monkeypatch.setattr(planner, "outcomes", counted)
    decide(Table("Lr Lb tg sy", "pr pb og ty").put("Lr"), budget)
    assert 0.9 * budget * (budget >= 12) <= sum(spent) <= budget
    assert all(spent)


def test_it_cannot_see_the_random_numbers_to_come(monkeypatch):
    def game():
        return play(strategies="planner(budget=64)", rules="boxed", seed=5, referee=Statical()).events

    first, stream = game(), match_module.stream
    monkeypatch.setattr(match_module, "stream", lambda seed, *key: stream(seed + 1, *key))
    second = game()
    # Other luck for the hands changes nothing that is chosen before a hand has shaken.
    index = next(index for index, event in enumerate(first) if event["type"] == "place")
    assert first[:index] == second[:index]
    assert first[index]["intended"] == second[index]["intended"]
    assert first[index]["placement"] != second[index]["placement"]


def test_thinking_harder_does_not_change_how_the_hands_shake():
    def errors(budget):
        record = play(
            players=2, strategies=Planner(budget), hand=Hand(aim_sd_mm=1), rules="boxed", referee=Statical()
        )
        frame = record.to_frame()[:5]
        return frame.placement_x_mm - frame.intended_x_mm

    assert np.allclose(errors(0), errors(200))


def test_it_wins_the_race_to_run_out_where_no_hand_shakes():
    won, pieces = 0, load_pieces().with_changes("*", "count", 4)
    for seed in range(20):
        seats = ["planner(budget=300)", "careful"][:: 1 - 2 * (seed % 2)]
        record = play(
            strategies=seats, rules="boxed", pieces=pieces, hand="perfect", seed=seed, referee=Scripted()
        )
        won += record.winners == (seed % 2,)
    assert wilson(won, 20)[0] > 0.5


@pytest.fixture
def slender_stick(monkeypatch):
    """The boxed stick on end is seldom knocked over."""
    slender = load_pieces().with_changes("stick", "size", [40, 3, 3])
    monkeypatch.setitem(BOXED, "stick_red", slender.piece("stick"))


def test_it_knocks_a_frail_base_over_where_that_wins_the_race(slender_stick):
    # Seat 0 is a drop from winning, so seat 1 must leave it nothing to fell.
    state = Table("tr Lr Lb Lg", "Ly Lo sr sb").put("tr").match.state
    tower = stacked(Tower(), Placement(piece("tr"), 1, x_mm=30, yaw_deg=50))
    hands, rng = (load_hand("adult"),) * 2, np.random.default_rng(1)
    aim = Planner().decide(View(state.with_changes(tower=tower, drops=(2, 1)), hands, rng))
    left = [len(Judge().place(tower, hands[1].release(aim, tower, rng)).tower) for _ in range(20)]
    assert wilson(left.count(0), 20)[0] > 0.4


@pytest.mark.parametrize(("drops", "frail"), [((1, 0), False), ((0, 0), True)])
def test_it_lays_a_firm_base_when_it_leads_and_a_frail_one_when_it_trails(drops, frail, slender_stick):
    table = Table("tr pr Lr Lb Lg", "Ly Lo Lp sr sb")
    table.match.state = table.match.state.with_changes(drops=drops)
    assert (decide(table, 4096).resting_pose.tipping_deg < 20) == frail


def test_an_imagined_placement_ends_as_its_trials_did():
    # Seat 1 then has two drops, as seat 0 has. It wins exactly if it clears the table.
    state = Table("Lr Lb Lg Ly", "Lo Lp pr pb").put("Lr").match.state.with_changes(drops=(2, 1))
    imagination, aim = Imagination(state, [load_hand("perfect")] * 2), Placement(piece("Lo"), x_mm=10)
    start = imagination.game(step(state, aim), Aimed(aim, SQUARE, 1.0, 1.0, ends=(0, 0, 0, 1)))
    fates = np.full(2000, records.FAILS)
    won = rollout.outcomes(imagination.table, imagination.moves, start, fates, np.arange(2000))
    # One opponent in ten is imagined only to build, and loses as well.
    assert won.mean() == pytest.approx(0.75 + 0.25 * 0.1, abs=0.03)


def view_on(tower, mine, theirs):
    state = new_game(Rules(drops_result="lose"), 2, (*mine, *theirs, *(body.piece for body in tower.bodies)))
    decision = state.decision._replace(kind="place", options=mine)
    state = state.with_changes(pool=(), reserves=(mine, theirs), tower=tower, decision=decision)
    return View(state, (load_hand("adult"),) * 2, np.random.default_rng(0))


def test_it_leans_a_tower_that_the_next_players_heavy_pieces_will_tip():
    tower = stacked(stacked(Tower(), Placement(piece("sr"))), Placement(piece("pr")))
    view = view_on(
        tower, tuple(map(piece, ("sb", "sg", "sy", "so"))), tuple(map(piece, ("Lr", "Lb", "Lg", "Ly")))
    )

    def risk_after(aim):
        left = stacked(tower, aim)
        return quick_risk(left, best_aim(left, piece("Lr"), 0, view.hand).placement, view.hand)

    aim = Planner().decide(view)
    assert view.risk(aim) < 0.15 and risk_after(aim) > risk_after(view.aim(aim.piece)) + 0.25


def test_it_leaves_a_figures_point_up_and_knows_its_own_risk():
    cap = sawn("cap", [(-14, 0), (14, 0), (14, 5), (5, 14), (0, 24), (-5, 14), (-14, 5)], thickness=20)
    caps = tuple(replace(cap, id=f"cap {number}") for number in range(4))
    view = view_on(stacked(Tower(), held(notch("notch"))), caps, tuple(map(piece, ("Lr", "Lb", "Lg", "Ly"))))
    for aimed in placements(view, 0)[:3]:
        aimed.try_out(view, 32, 64)
        assert aimed.risk == pytest.approx(view.risk(aimed.placement), abs=0.2)
    view = view_on(stacked(Tower(), Placement(piece("Lo"))), caps, view.state.reserves[1])
    assert Planner().decide(view).resting_pose.name != "flat"


def test_with_no_budget_it_is_the_trapper():
    view = view_on(stacked(Tower(), Placement(piece("pr"))), (piece("tr"), piece("sb")), (piece("Lr"),))
    assert Planner(0).decide(view) == Trapper().decide(view)
