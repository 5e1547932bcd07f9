"""The tables, on a made-up game whose true values are known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from experiments.balance.toy_game import Toy, toy_results
from splash_sim import balance
from splash_sim.analysis.statistics.cells import split_cells
from splash_sim.analysis.statistics.pieces import RiskModel
from splash_sim.analysis.statistics.values import DealModel
from splash_sim.core.errors import InputError
from splash_sim.study.win_rates import win_rates

UNEVEN = Toy(seat_edge=(0.06, 0, -0.06), strategy_edge=(0.1, 0, -0.1), value=(0.04, 0, 0), risk=(0, 0, 0.1))


@pytest.fixture(scope="module")
def uneven():
    return balance(toy_results(UNEVEN, games=12_000))


def pick(table, query):
    (row,) = table.frame.query(query).itertuples()
    return row


@pytest.mark.parametrize(
    ("table", "query", "truth"),
    [
        ("strategies", "strategy == 'a'", 1 / 3 + 0.1),
        ("seats", "seat == 2", 1 / 3 - 0.06),
        ("seat_fairness", "best == 'seat 0'", 1 / 3 + 0.06),
        ("course", "measure == 'comebacks'", 0.25),
        ("head_to_head", "strategy == 'c' and opponent == 'a'", 0.35),
        ("skill", "stronger == 'a' and weaker == 'c'", 0.3),
        ("advantages", "strategy == 'c'", -0.1),
        ("equilibrium", "strategy == 'a'", 1),
        ("piece_risks", "risk == 'building on' and shape == 'peg'", UNEVEN.true_risk(2)),
        ("pose_risks", "risk == 'building on' and shape == 'cube'", UNEVEN.true_risk(0)),
        ("excess_risks", "risk == 'building on' and shape == 'peg'", 0.1),
        ("excess_risks", "risk == 'placing' and shape == 'peg'", 0),
        ("piece_values", "shape == 'cube'", 0.04),
        ("piece_values", "shape == 'peg'", -0.02),
        ("shape_differences", "measure == 'value' and shape == 'cube' and other == 'peg'", 0.04),
    ],
)
def test_each_estimate_is_near_its_true_value(uneven, table, query, truth):
    row = pick(getattr(uneven, table), query)
    width = row.ci_high - row.ci_low
    assert width < 0.08
    assert row.ci_low <= row.estimate <= row.ci_high
    assert abs(row.estimate - truth) <= 0.75 * width + 1e-12


def test_intervals_cover_and_equal_shapes_seldom_differ():
    repeats, held, alarms = 200, np.zeros(3), np.zeros(2)
    for seed in range(repeats):
        (cell,) = split_cells(toy_results(UNEVEN, games=90, seed=seed))
        risks, deals = RiskModel(cell.attempts, "building on"), DealModel(cell)
        checks = ((risks.contrast("peg"), 0.1), (deals.value("cube"), 0.04), (deals.swap("disc", "peg"), 0))
        held += [found.interval()[0] <= truth <= found.interval()[1] for found, truth in checks]
        alarms += [
            risks.contrast("cube", "disc").p_value() < 0.05,
            deals.swap("disc", "peg").p_value() < 0.05,
        ]
    least, most = stats.binom.interval(0.995, repeats, 0.05)
    for failures in (*(repeats - held), *alarms):
        assert least <= failures <= most


def test_a_shape_kept_for_tall_towers_is_not_blamed():
    tables = balance(toy_results(Toy(last_shape_late=True, risk_per_piece=0.04), games=3000))
    peg, cube = (pick(tables.piece_risks, f"risk == 'placing' and shape == '{s}'") for s in ("peg", "cube"))
    assert peg.ci_low > cube.ci_high + 0.03
    excess = pick(tables.excess_risks, "risk == 'placing' and shape == 'peg'")
    assert excess.ci_low < 0 < excess.ci_high


def test_a_shape_that_players_put_on_narrow_tops_is_not_blamed():
    results = toy_results(Toy(risk=(0, 0, 0.3)), games=1500)
    placements = results.placements.copy()
    placements.loc[(placements["on_shape"] == "peg") & (placements["game"] % 3 > 0), "shape"] = "disc"
    tables = balance(replace(results, placements=placements))
    disc, cube = (pick(tables.piece_risks, f"risk == 'placing' and shape == '{s}'") for s in ("disc", "cube"))
    assert disc.ci_low > cube.ci_high + 0.05
    excess = pick(tables.excess_risks, "risk == 'placing' and shape == 'disc'")
    assert excess.ci_low < 0 < excess.ci_high


def test_collapses_on_purpose_are_not_charged_to_the_pieces():
    toy = Toy(wrecker=True, risk_per_piece=0)
    risks = balance(toy_results(toy, games=900)).piece_risks.frame
    np.testing.assert_allclose(risks["estimate"], toy.true_risk(0), atol=0.025)


def test_a_rare_shape_with_a_lucky_run_is_not_called_safe():
    results = toy_results(Toy(risk_per_piece=0), games=300)
    placements = results.placements.astype({"shape": str})
    lucky = placements[(placements["tower_size"] == 3) & ~placements["collapsed"]].index[:15]
    placements.loc[lucky, "shape"] = "rare"
    (cell,) = split_cells(replace(results, placements=placements))
    assert RiskModel(cell.attempts, "placing").contrast("rare").p_value() > 0.9**15 / 2


def test_pairing_finds_a_change_that_separate_intervals_miss():
    tables = balance(toy_results(Toy(), Toy(turns=20.5), games=300))
    before, after = tables.course.frame.query("measure == 'turns'").itertuples()
    assert after.ci_low < before.estimate < after.ci_high
    changes = tables.differences.frame
    assert changes.query("p_adjusted < 0.05")["measure"].tolist() == ["turns"]
    assert changes.query("measure == 'turns'")["estimate"].item() == pytest.approx(before.estimate / 40)
    backwards = balance(tables, baseline=1).differences.frame
    np.testing.assert_allclose(backwards["estimate"], -changes["estimate"])


def test_piece_values_and_risks_are_compared_between_cells_game_by_game():
    tables = balance(toy_results(Toy(), Toy(value=(0.04, 0, 0), risk=(0, 0, 0.03)), games=1500))
    for measure, truth, alone in (
        ("value of cube", 0.04, pick(tables.piece_values, "cell == 1 and shape == 'cube'")),
        (
            "risk of building on peg",
            0.03,
            pick(tables.piece_risks, "cell == 1 and risk == 'building on' and shape == 'peg'"),
        ),
    ):
        change = pick(tables.differences, f"measure == '{measure}'")
        assert 0 < change.adjusted_low < truth < change.adjusted_high
        assert change.after == alone.estimate
        assert change.ci_high - change.ci_low < alone.ci_high - alone.ci_low
    assert pick(tables.differences, "measure == 'risk of building on cube'").estimate == 0


def test_a_shape_is_compared_with_the_shapes_named():
    (cell,) = split_cells(toy_results(Toy(risk=(0, 0.1, 0.3)), games=1500))
    model = RiskModel(cell.attempts, "building on")
    assert model.contrast("peg", ["cube"]).estimate == pytest.approx(0.3, abs=0.03)
    assert model.contrast("peg", {"cube", "disc"}).estimate == pytest.approx(0.25, abs=0.03)
    assert model.contrast("peg", ["absent"]) is None


@pytest.mark.parametrize("strategies", [("a", "b"), ("a", "b", "c")])
def test_a_sweep_and_its_report_give_a_win_rate_one_interval(strategies):
    results = toy_results(Toy(strategies=strategies), games=31)
    for by, table in (("strategy", balance(results).strategies), ("seat", balance(results).seats)):
        columns = ["games", "ci_low", "ci_high"]
        np.testing.assert_allclose(table.frame[columns], win_rates(results.games, by)[columns])


def test_flags_tell_a_strong_strategy_from_one_that_wins_by_wrecking(uneven):
    flags = uneven.advantages.frame
    assert flags["dominant"].tolist() == [True, False, False]
    assert not flags["degenerate"].any()
    for edge, degenerate in ((0.2, True), (-0.2, False)):
        toy = Toy(strategy_edge=(edge, -edge / 2, -edge / 2), wrecker=True)
        flags = balance(toy_results(toy, games=300)).advantages.frame
        assert flags["degenerate"].tolist() == [degenerate, False, False]


def test_chosen_pieces_give_a_draft_order_and_no_causal_value():
    results = toy_results(Toy(random_deal=False), games=30)
    holdings = results.holdings.assign(shape=np.array(["peg", "cube", "disc"])[results.holdings["pick"] // 3])
    tables = balance(replace(results, holdings=holdings))
    order = tables.draft_order.frame
    assert dict(zip(order["shape"], order["estimate"], strict=True)) == {"peg": 2, "cube": 5, "disc": 8}
    assert not len(tables.piece_values)


@pytest.mark.parametrize("seed", range(4))
def test_intervals_keep_their_bounds_and_agree_with_their_p_values(seed):
    lopsided = Toy(seat_edge=(0.12, 0, -0.12), strategy_edge=(0.2, -0.1, -0.1), risk=(0, 0, 0.08))
    tables = balance(toy_results(lopsided, Toy(turns=21), games=60, seed=seed))
    for name, table in tables.tables.items():
        for row in table.frame.itertuples():
            least, most = {"share": (0, 1), "points": (-1, 1), "number": (-np.inf, np.inf)}[
                table.unit_of(row)
            ]
            assert least <= row.ci_low <= row.estimate <= row.ci_high <= most
            if hasattr(row, "p_value") and not np.isnan(row.p_value):
                null = getattr(row, "fair_share", 0.5 * (name == "head_to_head"))
                assert (row.p_value < 0.05) == (not row.ci_low <= null <= row.ci_high), (name, row)
                assert (row.p_adjusted < 0.05) == (not row.adjusted_low <= null <= row.adjusted_high), row


def test_a_strategy_cannot_seem_to_win_more_than_its_seats_allow():
    results = toy_results(Toy(), games=24)
    games = results.games.assign(seating=["a|a|b", "a|b|a", "b|a|a"] * 8, winners=["0", "0", "1"] * 8)
    tables = balance(replace(results, games=games))
    assert pick(tables.strategies, "strategy == 'a'").ci_high == 0.5
    assert pick(tables.advantages, "strategy == 'a'").ci_high == pytest.approx(1 / 2 - 1 / 3)
    assert pick(tables.advantages, "strategy == 'b'").ci_low == pytest.approx(-1 / 3)


def test_a_strategy_against_itself_has_no_interval_unless_games_go_unwon():
    results = toy_results(Toy(strategies=("a",)), games=30)
    row = pick(balance(results).strategies, "cell == 0")
    assert row.ci_low == row.ci_high == pytest.approx(1 / 3)
    games = results.games.assign(winners=["0", "1", ""] * 10)
    row = pick(balance(replace(results, games=games)).strategies, "cell == 0")
    assert row.ci_low < 2 / 9 < row.ci_high <= 1 / 3


def test_a_shape_is_not_blamed_for_who_laid_it():
    """`a` likes pegs, and lays everything so that the next piece falls a third more often."""
    results = toy_results(Toy(risk_per_piece=0), games=1200)
    rows, rng = results.placements.copy(), np.random.default_rng(1)
    rows.loc[(rows["strategy"] == "a") & (rng.random(len(rows)) < 0.7), "shape"] = "peg"
    on_tower = rows["tower_size"] > 0
    rows.loc[on_tower, "on_shape"] = rows["shape"].shift().astype(str)[on_tower]
    # With seats that rotate, the builder would give away who went before.
    rows["strategy"] = rows["strategy"].where(rows["strategy"] == "a", "b")
    rows["collapsed"] |= on_tower & (rows["strategy"].shift() == "a") & (rng.random(len(rows)) < 1 / 3)
    tables = balance(replace(results, placements=rows))
    peg, cube = (
        pick(tables.piece_risks, f"risk == 'building on' and shape == '{s}'") for s in ("peg", "cube")
    )
    assert peg.ci_low > cube.ci_high + 0.05
    excess = pick(tables.excess_risks, "risk == 'building on' and shape == 'peg'")
    assert excess.ci_low < 0 < excess.ci_high


def test_the_top_piece_is_traced_to_who_laid_it_through_collapses():
    results = toy_results(Toy(), games=1)
    moves = [
        ("a", "cube", "", 0, False),
        ("b", "peg", "cube", 1, False),
        ("c", "peg", "peg", 2, True),  # falls alone
        ("a", "cube", "peg", 2, False),
        ("c", "disc", "cube", 3, True),  # leaves only the base
        ("b", "disc", "cube", 1, False),
    ]
    columns = pd.DataFrame(moves, columns=["strategy", "shape", "on_shape", "tower_size", "collapsed"])
    (cell,) = split_cells(replace(results, placements=results.placements[:6].assign(**columns)))
    assert ["abc"[who] for who in cell.attempts["laid_by"]] == list("abbaa")


def test_team_mates_are_one_side():
    results = toy_results(Toy(), games=100)
    results.manifest["cells"][0]["settings"]["players"] = 4
    games = results.games.assign(seating="a|a|a|a", winners=["0|2"] * 30 + ["1|3"] * 70)
    row = pick(balance(replace(results, games=games)).seat_fairness, "cell == 0")
    assert (row.best, row.fair_share, row.estimate) == ("the team in seats 1 and 3", 0.5, 0.7)
    assert row.p_value == pytest.approx(stats.binomtest(70, 100).pvalue)


def test_the_long_frame_has_a_size_and_an_interval_for_every_estimate(uneven):
    frame = uneven.to_frame()
    assert len(frame) == sum(map(len, uneven.tables.values()))
    assert pd.notna(frame[["of", "games", "estimate", "ci_low", "ci_high"]]).all(axis=None)


def test_no_games_and_an_unknown_baseline_are_refused():
    results = toy_results(Toy(), games=3)
    with pytest.raises(InputError, match="no game has been recorded"):
        balance(replace(results, games=results.games[:0]))
    with pytest.raises(InputError, match="cell 4 has no games"):
        balance(results, baseline=4)
