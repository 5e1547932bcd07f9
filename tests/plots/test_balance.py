from itertools import combinations

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure

from experiments.balance.toy_game import Toy, toy_results
from splash_sim import balance
from splash_sim.analysis.statistics.catalogue import TOPICS
from splash_sim.core.errors import InputError
from splash_sim.plots import style
from splash_sim.plots.balance import plot_estimates, plot_piece_risks, plot_piece_values, plot_win_rates

AWKWARD = ("$x^{$ and a name that goes on for rather too long", "_<b>", "=1+1")


@pytest.fixture(autouse=True)
def offscreen():
    with style.offscreen():
        yield


@pytest.fixture(scope="module")
def awkward():
    toy = Toy(strategies=AWKWARD, shapes=AWKWARD)
    results = toy_results(toy, Toy(strategies=AWKWARD, shapes=AWKWARD, random_deal=False), games=30)
    results.games["hands"] = "|".join(AWKWARD)
    results.placements["pose"] = np.resize(["flat", "on end"], len(results.placements))
    return balance(results)


def test_dots_and_bars_are_the_tables_numbers():
    results = toy_results(Toy(seat_edge=(0.2, 0, -0.2)), games=90)
    ax = Figure().add_subplot()
    before = dict(matplotlib.rcParams)
    assert plot_win_rates(results, ax, by="seat") is ax
    assert dict(matplotlib.rcParams) == before
    dots, _, (bars,) = ax.containers[0]
    wins = results.games["winners"].value_counts().sort_index()
    np.testing.assert_allclose(np.asarray(dots.get_xdata(), dtype=float), 100 * wins / 90)
    seats = balance(results).seats.frame
    np.testing.assert_allclose(np.array(bars.get_segments())[:, :, 0], 100 * seats[["ci_low", "ci_high"]])
    assert [label.get_text() for label in ax.get_yticklabels()] == ["seat 0", "seat 1", "seat 2"]
    assert "90 games" in ax.get_xlabel()


@pytest.mark.parametrize("name", [name for name in TOPICS if name != "robustness"])
def test_every_table_draws_within_its_figure_whatever_the_names(awkward, name):
    ax = plot_estimates(awkward.tables[name])
    figure = style.figure_of(ax)
    figure.draw_without_rendering()
    drawn, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
    assert min(drawn.x0, drawn.y0, width - drawn.x1, height - drawn.y1) >= -0.01
    boxes = [label.get_window_extent() for label in ax.get_yticklabels()]
    assert boxes
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_the_hardest_shape_comes_first():
    ax = plot_piece_risks(toy_results(Toy(risk=(0, 0.3, 0)), games=60))
    assert ax.get_yticklabels()[0].get_text() == "disc"


def test_a_numeric_sweep_is_drawn_as_lines():
    course = balance(toy_results(*(Toy(turns=turns) for turns in (10, 20, 30, 40)), games=30)).course
    line = plot_estimates(course, measure="turns").containers[0][0]
    assert list(line.get_xdata()) == [0, 1, 2, 3]
    np.testing.assert_allclose(np.asarray(line.get_ydata(), float) / line.get_ydata()[0], [1, 2, 3, 4])


def test_what_cannot_be_drawn_says_why(awkward):
    with pytest.raises(InputError, match='draft = "random"'):
        plot_piece_values(toy_results(Toy(random_deal=False), games=30))
    with pytest.raises(InputError, match="no cell 7"):
        plot_win_rates(awkward, cell=7)
    with pytest.raises(InputError, match="did you mean 'turns'"):
        plot_estimates(awkward.course, measure="turn")


def test_users_text_is_drawn_literally():
    assert style.plain("$5 or $6\n") == r"\$5 or \$6 "
    assert style.plain("a" * 50 + "_end", 11) == "aaaaa…a_end"
