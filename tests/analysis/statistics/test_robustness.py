"""Findings over draws of the uncertain numbers, on a made-up game whose dependences are planted."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lxml import html
from scipy import stats

from experiments.balance.curved_effects import CURVES, clear, planted_effects
from experiments.balance.toy_game import Toy, toy_draws
from splash_sim import balance, report, sweep
from splash_sim.analysis.statistics.estimates import mean
from splash_sim.analysis.statistics.sensitivity import effects


def first_seat_needs_friction(friction, **_):
    """The first seat's edge turns to a handicap in the lowest quarter of the range."""
    edge = 0.6 * (friction - 0.25)
    return Toy(seat_edge=(edge, -edge / 2, -edge / 2))


@pytest.fixture(scope="module")
def tables():
    return balance(toy_draws(first_seat_needs_friction, draws=8, games=400))


def test_a_finding_gets_its_share_of_the_draws_and_its_driver(tables):
    row = tables.robustness.frame.set_index("finding").loc["Playing first helps"]
    assert (row["draws"], row["games"], row["driver"]) == (8, 3200, "friction")
    assert abs(row["held"] - 6) <= 1
    assert row["at_high"] - row["at_low"] == pytest.approx(0.4, abs=0.08)
    assert f"in {row['held']} of 8 draws" in str(tables.main_findings[0])
    assert "Taking friction from 0." in tables.to_dict()["findings"][0]["robustness"]
    assert "8 draws" in tables.robustness.plot().get_xlabel()


def test_each_number_has_its_effect_and_interval(tables):
    rows = tables.sensitivity.frame.query("measure == 'win rate of seat 0'").set_index("number")
    assert (rows["verdict"] == "clear").to_dict() == {"friction": True, "density": False, "tremor": False}
    truths = (rows["end"] - rows["start"]) * [0.6, 0, 0]
    assert ((rows["adjusted_low"] < truths) & (truths < rows["adjusted_high"])).all()
    for row in tables.sensitivity.frame.itertuples():
        assert (row.p_value < 0.05) == (not row.ci_low <= 0 <= row.ci_high)
        assert (row.verdict == "clear") == (not row.adjusted_low <= 0 <= row.adjusted_high)
    assert tables.sensitivity.plot().get_yticklabels()[0].get_text().startswith("friction from")


def test_a_pooled_estimate_has_every_game_and_its_spread(tables):
    games = tables.results.games
    first_seat = (games["winners"] == "0").groupby(games["cell"]).mean()
    for row in (tables.seats.frame.iloc[0], tables.seat_fairness.frame.iloc[0]):
        assert (row["games"], row["draws"]) == (3200, 8)
        assert (row["draw_low"], row["draw_high"]) == pytest.approx((first_seat.min(), first_seat.max()))
    assert f"3,200 games; {first_seat.min():.0%} to {first_seat.max():.0%} across 8 draws" in str(tables)
    for name, table in tables.tables.items():
        assert "draw_low" in table.frame or not len(table) or name in ("sensitivity", "robustness")


def test_an_even_average_does_not_hide_draws_that_are_not():
    def swing(tremor, **_):
        return Toy(strategy_edge=(0.6 * (tremor - 0.5), 0, -0.6 * (tremor - 0.5)))

    tables = balance(toy_draws(swing, draws=8, games=60, seed=2))
    (found,) = [one.to_dict() for one in tables.findings if one.subject == "strategies"]
    assert found["headline"] == "The strategies are evenly matched, on average over the draws"
    assert "more than luck explains. Taking tremor from" in found["robustness"]


def test_too_few_draws_are_not_taken_for_no_effect():
    tables = balance(toy_draws(lambda tremor, **_: Toy(turns=10 + 30 * tremor), draws=4, games=30))
    assert set(tables.sensitivity.frame["verdict"]) == {"too few draws"}
    assert "These 4 draws are too few to estimate what moves it: use 8 or more." in str(tables)


def test_draws_that_replay_the_same_deals_count_every_game_but_add_no_precision():
    tables = balance(toy_draws(lambda **_: Toy(), draws=8, games=25, fresh=False))
    turns = tables.course.frame.query("measure == 'turns'").iloc[0]
    once = stats.ttest_1samp(tables.results.games.query("cell == 0")["turns"], 0).confidence_interval()
    assert turns["games"] == 200
    assert (turns["ci_low"], turns["ci_high"]) == pytest.approx(once, abs=1e-3)
    seat = tables.seats.frame.iloc[0]
    assert seat["ci_high"] - seat["ci_low"] > 0.3


def test_draws_get_no_sections_of_their_own(tmp_path):
    def toy(turns):
        return lambda tremor, **_: Toy(turns=20 + turns * (0.1 + tremor))

    results = toy_draws(toy(0), toy(20), draws=8, games=20)
    results = replace(results, placements=results.placements[:0], holdings=results.holdings[:0])
    tables = balance(results)
    page = html.fromstring(report(tables, tmp_path / "page.html").read_text("utf-8"))
    assert page.xpath("//details[@class='cell']/summary/text()") == [
        "Cell 0: variant = 0",
        "Cell 8: variant = 1",
    ]
    assert "The finding holds in 8 of 8 draws" in page.xpath("//section")[0].text_content()
    assert balance(results, baseline=11).baseline.number == 8


def test_a_hand_of_uncertain_age_is_one_hand():
    study = {"games": 2, "players": 2, "hand": ["child", "adult"], "rotate_hands": True}
    study |= {"rules": {"max_turns": 1, "draft": "random"}, "uncertain": {"draws": 2, "hand.0.age": [3, 9]}}
    (cell,) = balance(sweep(study, workers=1)).cells
    assert cell.games["hands"].value_counts().to_dict() == {"child|adult": 2, "adult|child": 2}
    assert any("extrapolated" in note for note in cell.assumed)


def test_draws_that_stop_at_a_precision_count_equally():
    study = {"game": "lighthouse", "precision": 0.012, "uncertain": {"draws": 2, "rules.sea_cards": [1, 12]}}
    results = sweep(study, workers=1)
    played, row = results.cells["games"], balance(results).course.frame.iloc[0]
    assert played.max() > played.min()
    assert row["games"] == 2 * played.min()
    assert row["estimate"] == pytest.approx((row["draw_low"] + row["draw_high"]) / 2)


@pytest.mark.parametrize(
    ("curve", "draws", "games"),
    [("line", 8, 25), ("inverse square", 8, 25), ("peak", 16, 25), ("line", 128, 1)],
)
def test_a_planted_driver_is_found_and_a_null_is_not(curve, draws, games):
    named = [clear(planted_effects(CURVES[curve], draws, games, seed)) for seed in range(30)]
    assert sum("driver" in names for names in named) >= 27
    assert sum("null" in names for names in named) <= 3


def test_a_choice_is_compared_with_the_first():
    values = pd.DataFrame({"wood": ["ash", "beech", "oak", "ash"] * 4})
    rng, means = np.random.default_rng(0), values["wood"].map({"ash": 5, "beech": 7, "oak": 5})
    by_draw = {at: mean(at * 50 + np.arange(50), rng.normal(means[at], 1, 50)) for at in values.index}
    beech, oak = effects(values, by_draw)
    assert beech.term.change == "from ash to beech"
    assert (beech.estimate, oak.estimate) == pytest.approx((2, 0), abs=0.25)
    assert beech.error == pytest.approx((1 / 400 + 1 / 200) ** 0.5, rel=0.35)
