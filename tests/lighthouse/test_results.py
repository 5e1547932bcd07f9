import io

import pytest
from matplotlib.figure import Figure

from lighthouse import InputError, Strategy, difficulty, load_setup, play, simulate, solve
from tests.lighthouse.tables import after, table

SMALL = table("", "", sea_cards=3).setup


def test_the_text_view_shows_the_table():
    lines = str(
        after(table("red blue", "green white green white*", boat=1, sea_cards=3), "red boat")
    ).splitlines()
    assert lines[0] == "Boat: . | ~ B ~ | ^  (step 2 of 4)"
    assert lines[2].split()[:6] == ["0", "0", "red-blue", "red", "blue", "red"]
    assert "Wally is here" in lines[2]
    assert "finished" in lines[3]
    assert lines[4] == "Seat 0 to place red."


def test_a_users_names_stay_text():
    colour = '"><script>$\\x$'
    setup = load_setup(
        islands=[[colour, "b"]] * 2, islands_per_player=1, dice=[[colour, "b"]], mode="competitive"
    )
    player = type("<script>$\\x$", (Strategy,), {})
    game, result = play(setup, player), simulate(setup, player, games=3)
    for value in (game, game.last, result):
        assert "<script>" not in value._repr_html_()
        assert "&lt;script&gt;" in value._repr_html_()
    for value in (result, difficulty(SMALL, player, games=2)):
        value.plot(Figure().add_subplot()).figure.savefig(io.BytesIO())


def test_difficulty_is_exact_for_optimal_and_simulated_for_the_rest():
    result = difficulty(SMALL, "random,optimal", players=[2, 3], games=2000, seed=3)
    frame = result.to_frame().set_index(["players", "strategy", "sea_cards"])
    assert len(frame) == 2 * 2 * 4
    assert frame.win_rate[3, "optimal", 1] == solve(SMALL.but(players=3, sea_cards=1)).win_probability
    assert (
        frame.win_rate[2, "random", 2]
        == simulate(SMALL.but(sea_cards=2), "random", games=2000, seed=3).win_rate
    )
    ax = Figure().add_subplot()
    assert result.plot(ax) is ax
    assert [y for line in ax.lines for y in line.get_ydata()] == frame.win_rate.tolist()
    with pytest.raises(InputError, match="co-operative"):
        difficulty(load_setup(mode="competitive"))


def test_a_solution_draws_and_tabulates_every_shorter_sea():
    solution = solve(SMALL)
    assert solution.to_frame().win_probability.tolist() == list(solution.by_sea_cards)
    assert tuple(solution.plot(Figure().add_subplot()).lines[0].get_ydata()) == solution.by_sea_cards


@pytest.mark.parametrize("mode", ["coop", "competitive"])
def test_a_simulation_shows_its_sample_and_its_bars_add_up(mode):
    result = simulate(load_setup(mode=mode), games=1500)
    ax = result.plot(Figure().add_subplot())
    assert sum(bar.get_height() for bar in ax.patches) == pytest.approx(1)
    assert result.to_frame().wins.tolist() == list(result.wins)
    for text in (ax.get_title(), repr(result), result._repr_html_()):
        assert all(part in text for part in ("1,500 games", "95% interval", "assumed"))


def test_a_game_draws_its_race_and_lists_its_events():
    game = next(game for seed in range(20) if (game := play(seed=seed)).winners)
    built, boat = game.plot(Figure().add_subplot()).lines
    assert (built.get_ydata()[0], built.get_ydata()[-1], boat.get_ydata()[-1]) == (0, 1, game.last.boat / 9)
    assert game.to_frame().kind.isin(["place", "free"]).sum() == 32


def test_player_counts_with_the_same_game_share_a_curve():
    result = difficulty(load_setup(sea_cards=4), "greedy", players=[2, 3, 4], games=500)
    assert list(result.curves()) == ["2 or 4 players, greedy", "3 players, greedy"]
    assert len(result.to_frame()) == 3 * 5
