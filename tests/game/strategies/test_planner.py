import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from splash_sim.aiming.risk import quick_risk
from splash_sim.core.intervals import wilson
from splash_sim.game import match as match_module
from splash_sim.game.engine import new_game, step
from splash_sim.game.play import play
from splash_sim.game.rules import Rules
from splash_sim.game.state import Landing
from splash_sim.game.strategies import Planner, View
from splash_sim.game.strategies.aims import best_aim
from splash_sim.game.strategies.planning import column, planner, records, rollout
from splash_sim.game.strategies.planning.imagine import Imagination
from splash_sim.hands.hand import Hand, load_hand
from splash_sim.judge.judge import Judge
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
    winner = rollout.play_on(imagination.table[0], imagination.scatters, imagination.fits, game, log)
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
    imagination = Imagination(state, [hand] * 2)
    levels, cube = imagination.game(state)["column"][0], piece("Lb")
    aim = best_aim(state.tower, cube, 0, hand).placement
    spans = [column.safe_span(levels, 3, cube.mass_g, axis) for axis in (0, 1)]
    risk = 1 - column.chance_within(spans[0][1], 3.0) * column.chance_within(spans[1][1], 3.0)
    assert spans[0][0] == pytest.approx(aim.x_mm, abs=1e-6)
    assert risk == pytest.approx(quick_risk(state.tower, aim, Hand(aim_sd_mm=3.0)), abs=0.005)
    falls = 0
    for x, y in np.random.default_rng(0).normal((aim.x_mm, aim.y_mm), 3.0, (4000, 2)):
        column.put(levels, 3, x, y, cube.mass_g, np.array([7.5, 7.5, 7.5, 7.5, 15]))
        falls += column.breaks_at(levels, 4) != column.STANDS
    low, high = wilson(falls, 4000, 0.999)
    assert low < risk < high


def imagined_falls(state, hand, games=3000):
    """The share of imagined games in which the next placement collapses."""
    imagination, log, falls = Imagination(state, [hand] * 2), np.zeros((2, 2), np.int64), 0
    start = imagination.game(state)
    for seed in range(games):
        game = start.copy()[0]
        game["seed"] = seed
        rollout.play_on(imagination.table[0], imagination.scatters, imagination.fits, game, log)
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


def test_blocks_need_no_table_of_fits():
    assert not Imagination(new_game(Rules(), 2, BOXED.values()), [load_hand("adult")] * 2).fits.any()


def test_luck_averages_to_nothing_and_explains_most_of_who_wins():
    state = new_game(Rules(preset="boxed"), 2, BOXED.values())
    imagination = Imagination(state, [load_hand("adult")] * 2)
    won, luck = rollout.outcomes(
        imagination.table, imagination.scatters, imagination.fits, imagination.game(state), np.arange(5000)
    ).T
    assert abs(luck.mean()) < 3 * luck.std() / np.sqrt(len(luck))
    assert np.var(won - luck) < np.var(won) / 2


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


@pytest.mark.parametrize("budget", [0, 1, 7, 100, 1000])
def test_the_budget_counts_imagined_games(monkeypatch, budget):
    spent = []
    monkeypatch.setattr(
        planner, "outcomes", lambda *given: spent.append(len(given[-1])) or rollout.outcomes(*given)
    )
    decide(Table("Lr Lb tg sy", "pr pb og ty").put("Lr"), budget)
    assert 0.9 * budget - 5 <= sum(spent) <= budget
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
    start = imagination.game(step(state, aim), aim, 1.0, ends=(0, 0, 0, 1))
    won = rollout.outcomes(imagination.table, imagination.scatters, imagination.fits, start, np.arange(2000))[
        :, 0
    ]
    low, high = wilson(won.sum(), 2000, 0.999)
    assert low < 0.75 < high
