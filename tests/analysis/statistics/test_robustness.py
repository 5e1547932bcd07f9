"""Findings over draws of the uncertain numbers, on a made-up game whose dependences are planted."""

import numpy as np
import pandas as pd
import pytest
from lxml import html
from scipy import stats
from scipy.stats import qmc

from experiments.balance.toy_game import Toy, toy_draws
from splash_sim import balance, report
from splash_sim.analysis.statistics.estimates import mean
from splash_sim.analysis.statistics.robustness import find_drivers


def first_seat_needs_friction(friction, **_):
    """The first seat's edge turns to a handicap in the lowest quarter of the range."""
    edge = 0.6 * (friction - 0.25)
    return Toy(seat_edge=(edge, -edge / 2, -edge / 2))


@pytest.fixture(scope="module")
def tables():
    return balance(toy_draws(first_seat_needs_friction, draws=16, games=300))


def test_a_finding_gets_its_share_of_the_draws_and_its_driver(tables):
    rows = tables.robustness.frame.set_index("finding")
    row = rows.loc["Playing first helps"]
    assert row["draws"] == 16
    assert abs(row["held"] - 12) <= 1
    assert row["contradicted"] >= 1
    assert row["driver"] == "friction"
    assert row["at_high"] - row["at_low"] == pytest.approx(0.4, abs=0.06)
    assert set(rows.drop("Playing first helps")["driver"]) == {""}
    assert f"in {row['held']} of 16 draws" in str(tables.main_findings[0])
    assert (
        "friction: the finding is stronger where that is high"
        in tables.to_dict()["findings"][0]["robustness"]
    )
    assert "16 draws" in tables.robustness.plot().get_xlabel()


def test_replaying_a_game_under_each_draw_adds_no_precision(tables):
    turns = tables.course.frame.query("measure == 'turns'").iloc[0]
    once = tables.results.games.query("cell == 0")["turns"]
    assert (turns["ci_low"], turns["ci_high"]) == pytest.approx(
        stats.ttest_1samp(once, 0).confidence_interval(), abs=1e-3
    )


def test_draws_get_no_sections_of_their_own(tmp_path):
    results = toy_draws(lambda **_: Toy(), lambda tremor, **_: Toy(turns=22 + 20 * tremor), draws=8, games=20)
    tables = balance(results)
    page = html.fromstring(report(tables, tmp_path / "page.html").read_text("utf-8"))
    assert page.xpath("//details[@class='cell']/summary/text()") == [
        "Cell 0: variant = 0",
        "Cell 8: variant = 1",
    ]
    assert "The finding holds in 8 of 8 draws" in page.xpath("//section")[0].text_content()
    assert balance(results, baseline=11).baseline.number == 8


@pytest.mark.parametrize(
    ("planted", "shared_luck", "least_named", "most_named"),
    [
        (lambda x: 0 * x, False, 0, 0),
        (lambda x: 0 * x, True, 0, 0),
        (lambda x: 0.5 * x, False, 0.9, 1),
        (lambda x: 0.5 * (abs(x - 0.5) < 0.25), False, 0.9, 1),
    ],
    ids=["null", "null with luck that friction shifts", "trend", "hump"],
)
def test_error_rates_over_seeds(planted, shared_luck, least_named, most_named):
    repeats, games, named = 60, np.arange(40), []
    for seed in range(repeats):
        rng = np.random.default_rng(seed)
        drawn = pd.DataFrame(qmc.Sobol(3, seed=seed).random(32), columns=["friction", "density", "tremor"])
        friction = drawn[["friction"]].to_numpy()
        luck = (rng.random(40) + friction) % 1 if shared_luck else rng.random((32, 40))
        effects = [mean(games, won) for won in luck < 0.3 + planted(friction)]
        (found,) = find_drivers([(drawn, effects)])
        named.append(found.get("driver"))
    false_alarms = stats.binom.ppf(0.99, repeats, 0.05)
    assert named.count("density") + named.count("tremor") <= false_alarms
    assert least_named * repeats <= named.count("friction") <= max(most_named * repeats, false_alarms)
