import json

import numpy as np
import pandas as pd
import pytest

from experiments import children_towers
from splash_sim import Hand, InputError, hand_odds, load_hand, play, replay_game, save_hand, stack_odds
from splash_sim.analysis.review.design import hand_pair
from splash_sim.hands import ages
from splash_sim.hands.origins import origin
from splash_sim.odds.names import split_hands
from splash_sim.plots import style
from splash_sim.study.spec.definition import load_study
from splash_sim.study.spec.grid import build_cells
from splash_sim.workbench.state.hands import HANDS

SHORT = {"max_turns": 2}


def seated(study, folder):
    cells = build_cells(load_study({"games": 2, "players": 2, **study}, folder=folder))
    return [cell.conditions for cell in cells]


@pytest.fixture(scope="module")
def table():
    return children_towers.simulate(engine_samples=None)


def test_the_constants_are_the_fit_to_the_real_towers(reference, table):
    counts = children_towers.usable(pd.read_csv(reference / "real/children_towers.csv"))
    curve = children_towers.fit(table, counts)
    for age in (1.5, 2, 2.5, 3, 3.5):
        assert ages.FITTED.at(age) == pytest.approx(curve.at(age), rel=0.025)
    assert (children_towers.shipped(counts, None) - counts.passed / counts.tested).abs().mean() < 0.025


def test_the_fit_recovers_a_known_curve(table):
    known = ages.Curve(2.2, 2.0, 2.0)
    rows = [(months, cubes, 5000) for months in range(18, 43, 6) for cubes in (4, 6, 8)]
    counts = pd.DataFrame(rows, columns=["age_months", "cubes", "tested"])
    shares = children_towers.passing(table, known, counts)
    found = children_towers.fit(table, children_towers.replica(counts, shares, np.random.default_rng(0)))
    for age in (1.5, 2.5, 3.5):
        assert found.at(age) == pytest.approx(known.at(age), rel=0.03)


def test_every_error_shrinks_smoothly_towards_the_adults():
    years = np.linspace(1.5, 12, 1051)
    slopes = np.diff(np.log([ages.unsteadiness(age) for age in years])) / np.diff(np.log(years))
    assert slopes.max() < 0 and np.abs(np.diff(slopes)).max() < 0.02
    for key, size in ages.sizes_at(12).items():
        assert 1 < size / getattr(load_hand("adult"), key) < 1.2
    assert 4 <= load_hand("child").tilt_sd_deg <= 5


def test_every_way_to_give_an_age_gives_one_hand(tmp_path):
    hand = Hand(age=2.5)
    assert (hand.name, hand.sets_down) == ("child(age=2.5)", True)
    tables = {"age": 2.5}, {"Preset": "child", "Age": 2.5}, {"preset": "child(age=2.5)"}
    for source in ("child(age=2.5)", " Child ( AGE = 2.50 ) ", *tables):
        assert load_hand(source) == hand
    (tmp_path / "kim.toml").write_text("age = 2.5")
    assert load_hand(tmp_path / "kim.toml") == Hand(name="kim", age=2.5)
    assert load_hand("child") == Hand(name="child", age=6)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("child(age=1.4)", "age: should be from 1.5 to 12 years"),
        ({"age": 30}, "age: should be from 1.5 to 12 years"),
        ("child(age=nan)", "age: should be a finite number"),
        ("child(age=five)", "age: should be a valid number"),
        ({"age": True}, "age: should be a number"),
        ("child(age=2,5)", "key=value"),
        ("child(5)", "key=value"),
        ("child(age=2.5", "never closed"),
        ("child(age=2, age=3)", "given twice"),
        ("child(ages=3)", "did you mean 'age'"),
        ("chlid(age=2.5)", "did you mean 'child'"),
        ("adult(age=5)", "only the preset child"),
    ],
)
def test_a_bad_age_is_refused(source, cause):
    with pytest.raises(InputError, match=cause):
        load_hand(source)


@pytest.mark.parametrize(
    "source", ["child", "child(age=2)", "child(age=9, tilt_sd_deg=0)", "child(age=4, release=drop)"]
)
def test_a_child_round_trips_through_a_file_and_a_log(tmp_path, source):
    save_hand(hand := load_hand(source), tmp_path / "hand.toml")
    assert load_hand(tmp_path / "hand.toml") == hand
    log = play(players=2, hand=source, rules=SHORT).save(tmp_path / "game.json")
    assert replay_game(log).hands == (hand, hand)


def test_lists_part_only_at_commas_outside_brackets():
    text = "child(age=2.5, scale=2),adult"
    assert split_hands(f"{text},a(.toml,b") == ["child(age=2.5, scale=2)", "adult", "a(.toml", "b"]
    assert play(hand=text, rules=SHORT).hands == hand_pair(text)
    assert hand_pair("child(age=3)")[1].name == "adult"


def test_a_sweep_of_age_keeps_own_keys_and_spares_a_grown_up(tmp_path):
    sweep = {"sweep": {"hand.age": [2, 8]}}
    assert [one.hands[0] for one in seated(sweep, tmp_path)] == [Hand(age=2), Hand(age=8)]
    for one, age in zip(
        seated({"hand": ["adult", "child(age=2.5)"], **sweep}, tmp_path), (2, 8), strict=True
    ):
        assert one.hands == (load_hand("adult"), Hand(age=age))
    level, _ = seated({"hand": {"age": 5, "tilt_sd_deg": 0}, **sweep}, tmp_path)
    assert level.hands[0] == Hand(name="custom", age=2, tilt_sd_deg=0)


@pytest.mark.parametrize(("age", "marked"), [(3.5, False), (3.6, True)])
def test_only_an_older_child_is_called_extrapolated(age, marked, cli, tmp_path):
    hand = f"child(age={age})"
    quick = "--stack", "plate,stick", "--samples", 100, "--engine-samples", 0
    game = play(players=2, hand=hand, rules=SHORT)
    texts = [game.account(), json.dumps(game.to_dict()), cli("odds", *quick, "--hands", f"{hand},adult")[1]]
    texts += [cli("odds", *quick, "--hand", hand, "--json")[1]]
    texts += [" ".join(seated({"hand": hand}, tmp_path)[0].assumptions())]
    effort = {"samples": 100, "engine_samples": 0}
    with style.offscreen():
        for odds in (stack_odds("plate", hand=hand, **effort), hand_odds("plate", [hand], **effort)):
            figure = style.figure_of(odds.plot())
            texts.append(
                " ".join(one.get_text() for one in figure.findobj(lambda it: hasattr(it, "get_text")))
            )
    assert ["extrapolated" in text for text in texts] == [marked] * len(texts)


def test_a_changed_hand_does_not_pass_for_a_fitted_one():
    hand = Hand(age=3)
    assert [origin(one) for one in (hand, hand.with_keys({"scale": 2}))] == ["fitted", "given"]
    assert load_hand("child").scaled(2, "mine").age is None


def test_the_workbench_offers_ages():
    assert HANDS["child(age=4)"] == load_hand("child(age=4)")
