from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from experiments.balance.toy_game import Toy, toy_results
from splash_sim import balance
from splash_sim.analysis.statistics.wording import quote


def said(*cells, games, tone=None):
    findings = balance(toy_results(*cells, games=games)).findings
    return "\n".join(finding.text for finding in findings if tone in (None, finding.tone))


def test_planted_faults_are_named():
    toy = Toy(
        seat_edge=(0, 0.1, -0.1), strategy_edge=(0.1, -0.05, -0.05), value=(0, 0, -0.04), risk=(0, 0, 0.2)
    )
    text = said(replace(toy, wrecker=True), games=3000)
    for claim in ("a is degenerate", "seat 1 wins", "peg is a burden", "peg is harder to build on"):
        assert claim in text
    assert "harder to place" not in text


def test_an_even_game_is_called_even_only_with_enough_games():
    few, many = said(Toy(), games=60), said(Toy(), games=6000)
    assert "Too few games to tell whether the seats are fair" in few
    assert "Too few games to tell which shape is hardest to build on" in few
    assert said(Toy(), games=60, tone="sound") == ""
    assert "Too few" not in many
    assert "The seats are fair" in many
    assert "The shapes are worth the same" in many


@pytest.mark.parametrize("games", [1, 2, 19])
def test_a_handful_of_games_supports_no_claim(games):
    lopsided = Toy(seat_edge=(2 / 3, -1 / 3, -1 / 3))
    lines = said(lopsided, Toy(), games=games).splitlines()
    assert len(lines) == 3
    assert all(line.startswith("Too few games to tell") for line in lines)


def test_a_change_between_cells_is_told_with_its_direction():
    text = said(Toy(strategy_edge=(0.3, -0.15, -0.15), wrecker=True), Toy(wrecker=True), games=300)
    assert text.startswith("With “variant = 0”: a is degenerate")
    assert "also finds" not in text
    assert "the win rate of strategy a falls from 6" in text


def test_fixed_seats_support_no_claim_about_seat_or_strategy():
    results = toy_results(Toy(seat_edge=(0.4, -0.2, -0.2)), games=300)
    findings = balance(replace(results, games=results.games.assign(seating="a|b|c"))).findings
    (only,) = [finding for finding in findings if "seat" in finding.text]
    assert "cannot be told" in only.text


def with_hands(hands, winners):
    results = toy_results(Toy(strategies=("a",)), games=len(winners))
    games = results.games.assign(hands=hands, winners=[str(seat) for seat in winners])
    return {found.subject: found for found in balance(replace(results, games=games)).findings}


def test_a_steady_hand_is_not_taken_for_a_good_seat():
    found = with_hands("adult|child|child", [0, 0, 0, 0, 1, 2] * 20)
    assert not {"seats", "unequal seats"} & set(found)
    assert found["unequal hands"].text.startswith("A player wins 67% of games")
    assert "with the adult hand and 17%" in found["unequal hands"].text
    assert "any effect of the seat" in found["unequal hands"].text
    assert "rotate_hands" in found["seating"].text


def test_hands_that_rotate_are_told_from_seats():
    hands = ["adult|child|child", "child|adult|child", "child|child|adult"] * 40
    by_hand, by_seat = with_hands(hands, [0, 1, 2] * 40), with_hands(hands, [2] * 120)
    assert by_hand["unequal hands"].headline == "The adult hand wins more than its share"
    assert by_seat["unequal seats"].headline == "Playing third helps"
    assert "unequal seats" not in by_hand
    assert "unequal hands" not in by_seat


def test_hands_are_read_from_the_settings_where_games_do_not_record_them():
    results = toy_results(Toy(strategies=("a",)), games=30)
    hands = [{"name": "mine", "sigma": sigma} for sigma in (1, 2, 1)]
    results.manifest["cells"][0]["settings"]["hands"] = hands
    assert balance(results).hands.frame["hand"].tolist() == ["mine 1", "mine 2"]


def test_one_bad_seat_is_named():
    text = said(Toy(seat_edge=(0.07, 0.07, -0.14)), games=150)
    assert "seat 2 wins" in text


def test_a_bad_pose_is_blamed_and_not_its_shape():
    results = toy_results(Toy(risk_per_piece=0), games=600)
    rows, rng = results.placements.astype({"on_pose": str}), np.random.default_rng(1)
    on_end = (rows["on_shape"] == "peg") & (rng.random(len(rows)) < 0.5)
    rows.loc[on_end, "on_pose"] = "upright"
    rows["collapsed"] |= on_end & (rng.random(len(rows)) < 0.4)
    (hard,) = [
        found.text for found in balance(replace(results, placements=rows)).findings if "harder" in found.text
    ]
    assert hard.startswith("In its “upright” pose, peg is harder to build on")
    assert "Laid otherwise: “flat”" in hard


def test_bases_that_a_wrecker_laid_blame_no_shape():
    results = toy_results(Toy(wrecker=True, risk_per_piece=0), games=600)
    rows = results.placements.copy()
    trap = (rows["game"] % 3 == 0) & (rows["tower_size"] > 0) & (rows["on_shape"] == "peg")
    rows["collapsed"] |= trap
    assert "harder" not in str(balance(replace(results, placements=rows)))


def test_beating_a_player_who_throws_the_game_is_no_skill():
    edges = (-1 / 3, 1 / 6, 1 / 6)
    assert "as if strategy settled 100%" in said(Toy(strategy_edge=edges), games=300)
    assert "strategy settled" not in said(Toy(strategy_edge=edges, wrecker=True), games=300)


def test_no_lead_is_told_that_ignores_drops_that_lose():
    results = toy_results(Toy(), games=30)
    assert "The lead changes" in str(balance(results))
    results.manifest["cells"][0]["settings"]["rules"]["drops_result"] = "lose"
    results.manifest["format_version"] = 2
    assert "The lead changes" in str(balance(results))
    results.manifest["format_version"] = 1
    assert "lead" not in str(balance(results))


def test_a_folder_that_lost_games_is_unfinished():
    results = toy_results(Toy(), Toy(), games=30)
    assert balance(results).caveats == []
    part = {name: getattr(results, name).query("cell == 0") for name in ("games", "placements", "holdings")}
    summary = balance(replace(results, **part)).summary()
    assert summary.startswith("This study is unfinished: it holds 30 of 60 games, and none from 1 cell.")


def test_games_that_could_not_be_judged_are_told_and_count_in_nothing():
    results = toy_results(Toy(), games=30)
    judged = {name: getattr(results, name).query("game >= 4") for name in ("games", "placements", "holdings")}
    tables = balance(replace(results, **judged, failures=results.games.query("game < 4")))
    (caveat,) = tables.caveats
    assert caveat.startswith("4 of 30 games could not be judged")
    assert tables.to_frame()["games"].max() == 26
    assert "Nobody won" not in str(tables)


def test_a_pair_that_differs_is_named_when_no_shape_stands_out():
    tables = balance(toy_results(Toy(value=(-0.04, 0, 0.04)), games=900))
    tables.piece_values.frame["p_adjusted"] = 1.0
    (only,) = [finding.text for finding in tables.findings if "holder" in finding.text]
    assert only.startswith("peg is worth more to its holder than cube: the difference is +")


def test_games_that_nobody_wins_are_a_problem():
    results = toy_results(Toy(), games=30)
    findings = balance(replace(results, games=results.games.assign(winners=""))).findings
    assert findings[0].tone == "problem"
    assert findings[0].text.startswith("Nobody won 100% of games")


@pytest.mark.parametrize(
    ("values", "unit", "text"),
    [
        ((0.6234, 0.55, 0.69), "share", "62% (55% to 69%; 1,200 games)"),
        ((0.62341, 0.6224, 0.6244), "share", "62.34% (62.24% to 62.44%; 1,200 games)"),
        ((-0.001, -0.05, 0.048), "points", "0 points (-5 to +5; 1,200 games)"),
        ((0.08, 0.003, 0.157), "points", "+8.0 points (+0.3 to +15.7; 1,200 games)"),
        ((0.996, 0.94, 1), "share", "over 99% (94% to 100%; 1,200 games)"),
        ((21.26, 19.1, 23.4), "number", "21.3 (19.1 to 23.4; 1,200 games)"),
    ],
)
def test_numbers_are_rounded_to_their_precision(values, unit, text):
    estimate, low, high = values
    assert quote(SimpleNamespace(estimate=estimate, ci_low=low, ci_high=high, games=1200), unit) == text
