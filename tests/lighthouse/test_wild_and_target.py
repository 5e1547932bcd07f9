import json
from math import comb

import pytest

from lighthouse import Place, difficulty, legal_choices, load_setup, simulate, solve
from splash_sim import InputError
from tests.lighthouse.tables import DIE, after, stacks, table

WILD_DICE = [[*DIE, "wild"]] * 2
# Each roll places a disk or moves the boat, at even odds, and eight disks win.
RACE = {"islands": [["red", "blue"]] * 2, "islands_per_player": 1, "dice": [["wild", "boat"]]}


def race_chance(sea_cards, disks=8):
    return sum(comb(disks - 1 + boats, boats) / 2 ** (disks + boats) for boats in range(sea_cards + 1))


def test_a_wild_face_is_any_one_colour_that_fits():
    state = after(table("red", "", dice=WILD_DICE), "wild boat")
    assert legal_choices(state) == (Place(0, "blue"), Place(1, "green"), Place(1, "white"))
    state = after(state, Place(1, "white"))
    assert stacks(state) == ["red", "white"] and state.phase == "roll" and state.wally == 0


def test_a_die_that_shows_the_colour_is_spent_before_the_wild_one():
    state = after(table("red", "", dice=WILD_DICE), "wild blue")
    assert after(state, Place(0, "blue")).colours == ("wild",)
    assert after(state, Place(1, "green")).colours == ("blue",)


def test_a_wild_face_lights_a_lighthouse_and_moves_wally_if_nothing_fits():
    built = "red blue red blue"
    state = table(built, "", dice=WILD_DICE, light="rolled")
    assert stacks(after(state, "wild boat", Place(0, "yellow")))[0] == built + "*"
    assert after(table("", "", dice=WILD_DICE, supply=0), "wild boat").wally == 1


def test_wild_is_no_colour_of_an_island_and_needs_no_note():
    assert load_setup(**RACE).notes == ()
    with pytest.raises(InputError, match="'wild' is a face of the dice"):
        load_setup(islands=[["red", "Wild"]] * 8)


def test_a_race_of_wilds_has_its_closed_form():
    assert solve(load_setup(**RACE, sea_cards=5)).win_probability == pytest.approx(race_chance(5), abs=1e-12)


def test_the_search_for_a_target_goes_beyond_the_boxs_sea_cards():
    needed = next(sea for sea in range(100) if race_chance(sea) >= 0.9)
    found = difficulty(load_setup(**RACE), "random,optimal", target=0.9, games=40_000)
    assert needed > 8 and [point.sea_cards for point in found.fewest_cards().values()] == [needed] * 2
    assert f"winning 90% of games takes {needed} sea cards" in str(found)
    assert "target, 90%" in [text.get_text() for text in found.plot().get_legend().get_texts()]


@pytest.mark.parametrize(
    ("target", "sea_cards", "disks"), [(0.6, 8, 0), (0.75, 10, 0), (0.72, 7, 2), (0.65, 4, 4)]
)
def test_a_head_start_lands_between_two_sea_cards(target, sea_cards, disks):
    found = difficulty(load_setup(**RACE), "random,optimal", target=target, games=40_000)
    simulated, exact = found.closest().values()
    assert (exact.sea_cards, exact.head_start) == (sea_cards, disks)
    assert exact.win_rate == pytest.approx(race_chance(sea_cards, 8 - disks), abs=1e-12)
    assert simulated.win_rate == pytest.approx(
        race_chance(simulated.sea_cards, 8 - simulated.head_start), abs=0.01
    )


def test_the_search_adds_to_a_head_start_by_seat_and_shows_what_it_found():
    found = difficulty(load_setup(**RACE, head_start=[1, 0]), "optimal", target=0.72)
    assert found.points[8].win_rate == pytest.approx(race_chance(8, 7), abs=1e-12)
    assert "Nearer: sea_cards = 7 with head_start = [1, 1], at 70.95%" in str(found)
    (star,) = found.plot().collections[1].get_offsets()
    assert list(star) == pytest.approx([7, race_chance(7, 6)])


def test_three_players_can_win_about_70_per_cent():
    (found,) = difficulty(None, "flexible", players=[3], target=0.7).closest().values()
    assert found.sea_cards == 7 and found.head_start in (1, 2)
    fresh = simulate(load_setup(players=3, sea_cards=7, head_start=found.head_start), games=20_000, seed=9)
    assert fresh.win_rate == pytest.approx(0.7, abs=0.025)


def test_a_target_out_of_reach_is_said_to_be():
    found = difficulty(load_setup(**RACE, supply=1), "random", target=0.5, games=100)
    assert found.fewest_cards() == {"2 players, random": None} and len(found.points) == 9
    assert "even 100 sea cards do not" in str(found)


def test_the_command_takes_a_target(cli):
    command = "lighthouse", "difficulty", "--strategies", "flexible", "--games", "500", "--target"
    (found,) = json.loads(cli(*command, "0.9", "--json")[1])["fewest_cards"]
    assert found["sea_cards"] > 8 and found["win_rate"] >= 0.9
    (near,) = json.loads(cli(*command, "0.7", "--players", "3", "--head-start", "0,0,1", "--json")[1])[
        "closest"
    ]
    assert (near["sea_cards"], len(near["head_start"])) == (7, 3)
    assert "80% is 0.8" in cli(*command, "80")[2]
