import numpy as np
import pytest
from scipy import stats

from experiments.balance.toy_game import Toy, toy_results
from splash_sim.analysis.statistics.cells import split_cells
from splash_sim.analysis.tuning.outcome import Tuning, compare
from splash_sim.analysis.tuning.targets import Targets, misses, score
from splash_sim.core.errors import InputError

EVERY = Targets(
    equal_seats=True,
    equal_piece_values=True,
    equal_piece_risks=True,
    no_degenerate_strategy=True,
    turns=(10, 15),
)
UNFAIR = Toy(seat_edge=(0.04, 0.04, -0.08), value=(0.04, 0, 0), risk=(0, 0, 0.1), turns=20)


def missed(targets, *toys, games, seed=0):
    return [misses(targets, cell) for cell in split_cells(toy_results(*toys, games=games, seed=seed))]


def test_each_miss_is_the_planted_one():
    (found,) = missed(EVERY, UNFAIR, games=9000)
    truths = {"equal_seats": 0.08, "equal_piece_values": 0.04, "equal_piece_risks": 0.1, "turns": 5}
    for name, truth in truths.items():
        assert found[name].estimate == pytest.approx(truth, rel=0.2)
    assert found["no_degenerate_strategy"].estimate == found["finished_games"].estimate == 0
    assert score(EVERY, found) == pytest.approx(0.08 + 0.04 + 0.1 + 5 / 12.5, rel=0.08)


def tuning_of(targets, before, after, games):
    old, new = missed(targets, before, after, games=games)
    unused = dict.fromkeys(("trials", "before", "after", "study_file", "pieces_file"))
    better = score(targets, new) < score(targets, old)
    return Tuning(design={}, comparison=compare(old, new, 1), scores_better=better, **unused)


def test_a_gain_on_one_target_hides_no_miss_on_another():
    targets, edges = Targets(equal_seats=True, turns=(15, 25)), (0.52, -0.26, -0.26)
    tuning = tuning_of(targets, Toy(seat_edge=edges, turns=40), Toy(seat_edge=edges), games=300)
    assert tuning.targets == {"equal_seats": "missed", "turns": "met"}
    assert tuning.verdict.startswith("The tuned design is shown to meet 1 of 2 targets.")
    assert "equal_seats: missed. It is off by " in tuning.verdict
    assert "Confirmed" not in tuning.verdict
    assert tuning.plot().get_legend() is not None


@pytest.mark.parametrize(("games", "status"), [(40, "undecided"), (3000, "met")])
def test_a_target_is_met_only_when_the_games_show_it(games, status):
    tuning = tuning_of(Targets(equal_seats=True), Toy(seat_edge=(0.5, -0.25, -0.25)), Toy(), games)
    assert tuning.targets == {"equal_seats": status}


def test_only_a_wrecker_that_wins_is_degenerate():
    targets, edges = Targets(no_degenerate_strategy=True), (0.2, -0.1, -0.1)
    toys = (
        Toy(strategy_edge=edges, wrecker=True),
        Toy(strategy_edge=edges),
        Toy(strategy_edge=edges[::-1], wrecker=True),
    )
    found = [cell["no_degenerate_strategy"].estimate for cell in missed(targets, *toys, games=3000)]
    assert found == [pytest.approx(0.2, abs=0.03), 0, 0]


@pytest.mark.parametrize(("wanted", "miss"), [((15, 25), 0), (30, 10), ((5, 12), 8)])
def test_a_band_is_met_anywhere_inside(wanted, miss):
    (found,) = missed(Targets(turns=wanted), Toy(turns=20), games=3000)
    assert found["turns"].estimate == pytest.approx(miss, abs=0.5 if miss else 0)


def test_weights_scale_the_score():
    (found,) = missed(Targets(equal_seats=True), UNFAIR, games=300)
    weighted = Targets(equal_seats=True, weights={"Equal Seats": 3})
    assert score(weighted, found) == pytest.approx(3 * found["equal_seats"].estimate)


def test_the_gain_interval_holds_the_true_gain_and_luck_confirms_nothing():
    targets, repeats = Targets(equal_seats=True), 60
    held = found = lucky = 0
    for seed in range(repeats):
        before, after = missed(targets, Toy(seat_edge=(0.3, -0.15, -0.15)), Toy(), games=120, seed=seed)
        (other,) = missed(targets, Toy(), games=120, seed=seed + repeats)
        low, high = before["equal_seats"].gain_interval(after["equal_seats"], 0.05)
        held += low <= 0.3 <= high
        found += low > 0
        lucky += other["equal_seats"].gain_interval(after["equal_seats"], 0.05)[0] > 0
    assert held >= stats.binom.ppf(0.005, repeats, 0.95)
    assert lucky <= stats.binom.ppf(0.995, repeats, 0.025)
    assert found > repeats / 2


def test_one_shape_has_no_value_to_equalise():
    with pytest.raises(InputError, match="cannot measure equal_piece_values"):
        missed(
            Targets(equal_piece_values=True), Toy(shapes=("cube",), value=(0,), risk=np.zeros(1)), games=30
        )
