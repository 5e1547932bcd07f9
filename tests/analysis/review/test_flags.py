"""Trial towers, and the flags that they give."""

import math

import pytest

from splash_sim import Hand, PieceSet, RunError, load_pieces
from splash_sim.analysis.review.cards import piece_cards
from splash_sim.analysis.review.design import load_designs
from splash_sim.analysis.review.rounds import ROUNDS
from splash_sim.analysis.review.trials import Trials
from splash_sim.odds.stacking import Stacking


def cube(name, side):
    return f'{{name = "{name}", shape = "box", size = [{side}, {side}, {side}], count = 3}}'


def tried(tmp_path, *pieces, hand="adult", rounds=(0,)):
    (tmp_path / "set.toml").write_text(f"pieces = [{', '.join(pieces)}]")
    (design,) = load_designs([tmp_path / "set.toml"], "leaflet", hand, 1, "pybullet")
    trials, outcomes = Trials(design), {}
    with trials.engine_runs(1) as runs:
        for number in rounds:
            trials.extend(outcomes, ROUNDS[number], runs, lambda: None)
    return {card.name: card for card in piece_cards(trials, outcomes, ROUNDS[rounds[-1]])}


def test_planted_pieces_are_flagged_and_no_others(tmp_path):
    cone = '{name = "cone", shape = "cone", diameter = 16, height = 16}'
    cards = tried(tmp_path, cube("a", 16), cube("b", 14), cube("c", 13), cube("die", 4.5), cone)
    flags = {name: card.flags for name, card in cards.items()}
    assert flags == {"a": (), "b": (), "c": (), "die": ("hard",), "cone": ("dead_end", "hard")}


def test_equal_pieces_get_no_flag_however_shaky(tmp_path):
    cards = tried(tmp_path, cube("a", 6), cube("b", 6))
    assert [card.flags for card in cards.values()] == [(), ()]
    assert cards["a"].building_on == cards["b"].building_on
    assert cards["a"].building_on.estimate > 0.1


def test_the_risk_of_building_on_a_piece_is_that_of_missing_its_top(tmp_path):
    """A light die on a broad plate always stands. A plate falls off it if its centre is outside the top."""
    hand, plate = (
        Hand(name="aim", aim_sd_mm=2),
        '{name = "plate", shape = "box", size = [40, 40, 3], count = 2}',
    )
    card = tried(tmp_path, plate, cube("die", 6), hand=hand)["die"]
    first_misses = 1 - math.erf(3 / 2 / math.sqrt(2)) ** 2
    # The second plate is aimed to restore the balance, and moves the pair's centre by half of its error.
    second_misses = 1 - math.erf(3 / 1 / math.sqrt(2)) ** 2
    assert card.placing.estimate == 0
    assert card.building_on.ci_low < 1 - (1 - first_misses) * (1 - second_misses) < card.building_on.ci_high


def test_a_piece_is_no_dead_end_if_another_of_its_poses_carries(tmp_path):
    ridge = '{name = "ridge", shape = "prism", sides = 3, across = 16, height = 12%s}'
    assert tried(tmp_path, cube("a", 16), ridge % "")["ridge"].flags == ()
    assert "dead_end" in tried(tmp_path, cube("a", 16), ridge % ', poses = ["on_side"]')["ridge"].flags


def test_trials_in_two_rounds_are_those_of_one(tmp_path):
    pieces = cube("a", 16), cube("b", 8)
    assert tried(tmp_path, *pieces, rounds=(0, 1)) == tried(tmp_path, *pieces, rounds=(1,))


def test_a_trial_with_no_verdict_counts_in_nothing(tmp_path, monkeypatch):
    judge = Stacking.by_judge

    def fail_to_the_right(stacking, deviations):
        if deviations[0, 0] > 0:
            raise RunError("no verdict")
        return judge(stacking, deviations)

    monkeypatch.setattr(Stacking, "by_judge", fail_to_the_right)
    card = tried(tmp_path, cube("a", 30))["a"]
    assert card.placing.estimate == 0
    assert card.placing.games == pytest.approx(ROUNDS[0].level_trials / 2, rel=0.3)


def test_rules_and_pieces_decide_the_numbers_of_players():
    def counts(pieces, rules):
        return load_designs([pieces], rules, "adult", 0, "pybullet")[0].player_counts

    three = PieceSet(load_pieces().kinds[:1]).with_changes("*", "count", 3)
    assert counts(three, "leaflet") == [2, 3]
    assert counts(None, {"preset": "boxed", "teams": True}) == [4, 6]
    assert counts(None, {"drops_to_end": [1, 2, 3]}) == [3]
    assert counts(None, {"pieces_per_seat": 7}) == [2, 3, 4]
