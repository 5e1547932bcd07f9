"""A scripted test for each sentence of the rules."""

from collections import Counter

import pytest
from scipy.stats import chisquare

from lighthouse import InputError, Place, Rob, Roll, Spare, legal_choices, load_setup, start, step
from lighthouse.chance import roll_dice, splitmix
from tests.lighthouse.tables import DIE, after, stacks, table

RED_BLUE_DONE = "red blue red blue*"
GREEN_WHITE_DONE = "green white green white*"


def competitive(*built, **options):
    return table(*built, mode="competitive", **options)


@pytest.mark.parametrize(
    ("mode", "players", "each", "sea"),
    [
        ("coop", 2, 4, 8),
        ("coop", 3, 2, 8),
        ("coop", 4, 2, 8),
        ("competitive", 2, 3, 3),
        ("competitive", 4, 2, 3),
    ],
)
def test_the_deal_and_the_sea_follow_the_booklet(mode, players, each, sea):
    state = start(load_setup(mode=mode, players=players), seed=3)
    assert Counter(house.owner for house in state.lighthouses) == dict.fromkeys(range(players), each)
    assert len({house.card for house in state.lighthouses}) == players * each
    assert (state.setup.sea_cards, state.boat, state.seat) == (sea, 0, 0)


def test_wallys_island_is_always_in_play_and_he_starts_there():
    for seed in range(50):
        state = start(load_setup(players=3), seed=seed)
        assert state.lighthouses[state.wally_island].card == 0


def test_every_deal_is_equally_likely():
    setup = table("", "", "", players=3).setup
    deals = Counter(
        tuple(house.card for house in start(setup, seed=seed).lighthouses) for seed in range(3000)
    )
    assert len(deals) == 3 * 6
    assert chisquare(list(deals.values())).pvalue > 0.001


def test_the_dice_are_fair_and_independent():
    setup = load_setup()
    rolls = Counter(roll_dice(setup, seed, turn) for seed in range(100) for turn in range(50))
    assert len(rolls) == 36
    assert chisquare(list(rolls.values())).pvalue > 0.001


def test_the_generator_is_splitmix64():
    assert [splitmix(0, index) for index in (0, 1)] == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


def test_a_lighthouse_starts_with_either_colour():
    assert legal_choices(after(table("", ""), "red blue")) == (Place(0, "red"), Place(0, "blue"))


def test_the_colours_alternate():
    assert legal_choices(after(table("red", ""), "red blue")) == (Place(0, "blue"),)


def test_a_free_light_goes_on_with_the_fourth_disk():
    assert stacks(after(table("red blue red", ""), "blue boat", Place(0, "blue"))) == [RED_BLUE_DONE, ""]


def test_a_rolled_light_needs_a_yellow_face():
    state = after(table("red blue red", "", light="rolled"), "blue boat", Place(0, "blue"))
    assert stacks(state) == ["red blue red blue", ""]
    assert stacks(after(state, "yellow boat", Place(0, "yellow"))) == [RED_BLUE_DONE, ""]


def test_the_light_fits_only_on_four_disks():
    assert after(table("red blue red", "", light="rolled"), "yellow boat").wally == 1


@pytest.mark.parametrize("roll", ["boat yellow", "yellow boat", "boat boat"])
def test_the_boat_moves_one_step_also_when_both_dice_show_it(roll):
    assert after(table("", ""), roll).boat == 1


def test_the_boat_does_not_move_wally():
    assert after(table("", ""), "boat boat").wally == 0


def test_the_step_after_the_last_sea_card_loses():
    state = after(table("", "", sea_cards=2), "boat boat", "boat boat")
    assert not state.over
    state = after(state, "boat boat")
    assert (state.ended_by, state.winners) == ("boat", ())


def test_the_boats_arrival_beats_the_finishing_colour():
    state = after(table("red blue red", GREEN_WHITE_DONE, boat=8), "blue boat")
    assert (state.ended_by, state.winners, stacks(state)[0]) == ("boat", (), "red blue red")


def test_a_colour_that_fits_must_be_placed():
    state = after(table("", ""), "red yellow")
    for refused in (Roll(("red", "red")), Spare(), Place(0, "blue"), Place(1, "red"), Place(7, "red")):
        with pytest.raises(InputError):
            step(state, refused)


def test_the_player_chooses_which_colour_and_where_on_anyones_island():
    choices = legal_choices(after(table("", "", "", ""), "red green"))
    assert set(choices) == {Place(0, "red"), Place(3, "red"), Place(1, "green"), Place(2, "green")}


def test_the_second_die_fits_only_after_the_first():
    state = after(table("red", ""), "red blue", Place(0, "blue"))
    assert legal_choices(state) == (Place(0, "red"),)
    state = after(state, Place(0, "red"))
    assert (stacks(state)[0], state.wally, state.seat) == ("red blue red", 0, 1)


def test_a_double_colour_is_two_disks():
    state = after(table("", "", "", ""), "red red", Place(0, "red"), Place(3, "red"))
    assert stacks(state) == ["red", "", "", "red"]


def test_wally_moves_one_island_for_each_colour_left_over():
    state = table("", "", "", "")
    assert after(state, "red yellow", Place(0, "red")).wally_island == 1
    assert after(state, "yellow yellow").wally_island == 2
    assert after(state, "yellow yellow").phase == "roll"


@pytest.mark.parametrize(("wally", "lands"), [(2, 0), (3, 1)])
def test_wally_reaching_or_passing_his_island_gives_one_free_piece(wally, lands):
    state = after(table("red", GREEN_WHITE_DONE, "", "white", wally=wally), "yellow yellow")
    assert (state.wally_island, state.seat) == (lands, 0)
    assert legal_choices(state) == (Place(0, "blue"), Place(2, "blue"), Place(2, "green"), Place(3, "red"))
    state = after(state, Place(3, "red"))
    assert (stacks(state)[3], state.phase, state.seat) == ("white red", "roll", 1)


def test_the_free_piece_may_be_the_light():
    state = after(table("red blue red blue", GREEN_WHITE_DONE, light="rolled"), "red red")
    assert after(state, Place(0, "yellow")).winners == (0, 1)


def test_everyone_wins_the_moment_the_last_lighthouse_is_finished():
    state = after(table("red blue red", GREEN_WHITE_DONE, seat=1), "blue white", Place(0, "blue"))
    assert (state.ended_by, state.winners, state.wally) == ("lighthouses", (0, 1), 0)
    with pytest.raises(InputError, match="not time to roll"):
        after(state, "red red")


def test_the_turn_goes_round_the_seats():
    state = table("", "", "", players=3)
    assert [after(state, *["boat boat"] * turns).seat for turns in range(4)] == [0, 1, 2, 0]


@pytest.mark.parametrize("supply", [1, {"red": 1}])
def test_a_colour_that_has_run_out_does_not_fit(supply):
    state = after(table("red", "", "", "", supply=supply), "red boat")
    assert (state.phase, state.wally) == ("roll", 1)


def test_bonus_to_others_bars_ones_own_lighthouses():
    state = after(table("", "green", bonus_to="others"), "yellow yellow")
    assert legal_choices(state) == (Place(1, "white"),)


def test_a_free_piece_that_fits_nowhere_is_lost():
    state = after(table("", GREEN_WHITE_DONE, bonus_to="others"), "yellow yellow")
    assert (state.phase, state.seat, state.free_pieces) == ("roll", 1, 0)


def test_competitors_build_only_their_own_lighthouses():
    state = after(competitive("", "", "", "", seat=1), "red boat")
    assert legal_choices(state) == (Place(3, "red"),)
    assert after(competitive("", ""), "green boat").wally == 1


def test_the_boats_arrival_lets_the_mover_rob_and_then_build():
    state = after(competitive("red", "green white", boat=3), "boat blue")
    assert legal_choices(state) == (Rob(1), Spare())
    assert stacks(after(state, Rob(1), Place(0, "blue"))) == ["red blue", "green"]
    assert stacks(after(state, Spare(), Place(0, "blue"))) == ["red blue", "green white"]


def test_a_finished_or_bare_lighthouse_cannot_be_robbed():
    state = after(competitive("red", "", "blue green blue green*", "white", boat=3), "boat boat")
    assert legal_choices(state) == (Rob(3), Spare())
    assert after(competitive("red", "", "blue green blue green*", "", boat=3), "boat boat").phase == "roll"


def test_four_disks_without_their_light_can_be_robbed():
    state = after(competitive("", "green white green white", boat=3, light="rolled"), "boat boat", Rob(1))
    assert stacks(state)[1] == "green white green"


def test_an_island_robbed_bare_starts_with_either_colour():
    state = after(competitive("", "green", boat=3), "boat boat", Rob(1), "green white")
    assert legal_choices(state) == (Place(1, "green"), Place(1, "white"))


def test_a_robbed_disk_goes_back_to_the_supply():
    state = after(competitive("", "", "", "red", boat=3, supply=1), "boat red", Rob(3))
    assert legal_choices(state) == (Place(0, "red"),)


@pytest.mark.parametrize(("returns", "moves_to_arrive"), [("first", 4), ("last", 2)])
def test_the_boat_goes_back_before_the_first_or_the_last_sea_card(returns, moves_to_arrive):
    state = after(competitive("red", "green", boat=3, boat_returns=returns), "boat boat", Spare())
    state = after(state, *["boat boat"] * (moves_to_arrive - 1))
    assert (state.phase, after(state, "boat boat").phase) == ("roll", "rob")


def test_steal_on_every_move():
    assert after(competitive("", "green"), "boat boat").phase == "roll"
    assert after(competitive("", "green", steal_on="every_move"), "boat boat").phase == "rob"


def test_wallys_free_disk_goes_to_the_competitor_who_moved_him():
    state = after(competitive("", "green", seat=1, bonus_to="others"), "yellow yellow")
    assert legal_choices(state) == (Place(1, "white"),)


def test_bonus_on_every_island():
    state = after(competitive("", "", "", "", bonus_on="every_island"), "yellow yellow")
    state = after(state, Place(0, "red"), Place(0, "blue"))
    assert (stacks(state)[0], state.wally, state.seat) == ("red blue", 2, 1)


def test_the_first_to_finish_all_their_lighthouses_wins():
    state = competitive("", "", "blue green blue", "red white red", seat=1)
    state = after(state, "green white", Place(2, "green"))
    assert not state.over
    assert after(state, Place(3, "white")).winners == (1,)


def test_a_game_at_its_limit_is_unfinished_and_nobody_wins():
    state = after(table("", "", max_turns=2), "boat boat", "boat boat")
    assert (state.ended_by, state.winners) == ("unfinished", ())


@pytest.mark.parametrize("faces", [("red",), ("red", "pink"), ("red", "red", "red")])
def test_only_what_the_dice_can_show_is_a_roll(faces):
    with pytest.raises(InputError, match="cannot show"):
        step(table("", "", dice=[DIE, DIE]), Roll(faces))


@pytest.mark.parametrize("cards", [(1, 2), (0, 0), (0, 9), (0, 1, 2)])
def test_a_fixed_deal_must_be_possible(cards):
    with pytest.raises(InputError, match="Wally's card"):
        start(table("", "").setup, cards=cards)
