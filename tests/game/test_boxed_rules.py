import pytest

from splash_sim.game.legality import IllegalChoice
from tests.game.scripted import Table, codes


def boxed(*reserves, **options):
    return Table(*reserves, preset="boxed", **options)


THREE = "Lr Lb pr sg", "Lg Ly pb sy", "Lo Lp ob og"


def test_the_first_player_places_and_gives_and_the_builder_gives_next():
    table = boxed(*THREE)
    assert (table.waiting, table.offered) == (("place", 0), THREE[0])
    assert table.put("Lr").waiting == ("give", 0)
    table.give("Lb")
    assert (table.waiting, table.offered) == (("place", 1), "Lb")
    with pytest.raises(IllegalChoice):
        table.put("Lg")
    assert table.put("Lb").waiting == ("give", 1)
    assert table.holdings[:2] == ["pr sg", THREE[1]]


def test_the_gift_matches_in_colour_or_shape_and_the_cubes_differ():
    table = boxed(*THREE).put("Lr")
    assert table.offered == "Lb pr"
    with pytest.raises(IllegalChoice):
        table.give("sg")


def test_matching_can_be_switched_off():
    assert boxed(*THREE, matching="none").put("Lr").offered == "Lb pr sg"


def test_a_giver_with_no_match_takes_one_from_another_reserve():
    table = boxed("Lr sb sg", "pr pb pg", "Lb ob og").put("Lr")
    assert (table.waiting, table.offered) == (("borrow", 0), "pr Lb")
    assert table.give("Lb").waiting == ("place", 1)
    assert table.holdings == ["sb sg", "pr pb pg", "ob og"]


def test_when_nobody_has_a_match_any_piece_will_do():
    table = boxed("Lr sb sg", "py pb pg").put("Lr")
    assert (table.waiting, table.offered) == (("give", 0), "sb sg")


def test_a_piece_may_touch_only_the_top_piece():
    assert boxed(*THREE).put("Lr").hand("Lb").referee.top_only == [True, True]


def test_on_a_collapse_the_giver_gets_the_drop_and_the_builder_takes_and_gives():
    table = boxed(*THREE).put("Lr").hand("Lb").hand("Lg").hand("Lo").hand("Ly", falling=4)
    assert (table.drops, table.waiting) == ((1, 0, 0), ("take", 1))
    table.take("Lb Lg Lo")
    assert (codes(table.discarded), table.tower.top.piece.id) == ("Ly", "large_cube_red")
    assert (table.waiting, table.offered) == (("give", 1), "Lb Lg Lo")


def test_enough_drops_win_for_the_giver():
    table = boxed(*THREE, drops_to_end=1).put("Lr").hand("Lb", falling=1)
    assert (table.winners, table.ended_by) == ((0,), "drops")


@pytest.mark.parametrize("falling", [0, 2])
def test_an_empty_reserve_wins_once_the_placement_is_resolved(falling):
    table = boxed("Lr Lb", "pr pb").put("Lr").give("Lb")
    assert not table.over
    table.put("Lb", falling)
    if falling:
        table.take("Lr Lb")
    assert (table.winners, table.ended_by) == ((0,), "last_piece")


def test_a_reserve_emptied_by_borrowing_wins():
    table = boxed("Lr sb", "Lb Lg", "pr pb").put("Lr").hand("pr").hand("pb")
    assert (table.winners, table.ended_by) == ((2,), "last_piece")


def test_the_giver_wins_a_tie():
    table = boxed("Lr sb", "Lb Lg", "pr pb", drops_to_end=1).put("Lr").hand("pr").hand("pb", falling=1)
    assert (table.holdings[2], table.winners, table.ended_by) == ("", (1,), "drops")


def test_the_giver_wins_a_tie_when_the_builder_gets_the_drop():
    table = boxed("Lr Lb", "pr pb", drops_to_end=1, drop_to="builder").put("Lr").hand("Lb", falling=1)
    assert (table.drops, table.winners, table.ended_by) == ((0, 1), (0,), "last_piece")


def test_a_builder_whose_last_piece_was_borrowed_and_fell_does_not_win():
    table = boxed("Lr sg sy", "pr pb tb").put("Lr").hand("pr").hand("pb").hand("tb", falling=1)
    assert (table.take("tb").over, table.holdings) == (False, ["sg sy", "tb"])


def test_a_retried_piece_goes_back_to_its_owner():
    table = boxed(*THREE, lone_fall="retry").put("Lr").hand("Lb", falling=1)
    assert (table.holdings[0], table.drops, table.waiting) == ("pr sg Lb", (0, 0, 0), ("give", 1))


def test_a_giver_who_loses_by_drops_leaves_and_the_builder_goes_on():
    table = boxed(*THREE, drops_result="lose", drops_to_end=1).put("Lr").hand("Lb", falling=1).take("Lb")
    assert (table.out, table.waiting) == ((0,), ("give", 1))
    assert table.hand("Lg").give("Lo").waiting == ("place", 1)


@pytest.mark.parametrize(
    ("reserves", "winners"),
    [
        (("Lr Lb", "pr pb", "or ob", "sr sb"), (0, 2)),
        (("Lr Lb", "pr pb", "or ob", "sr sb", "tr tb", "Lg Ly"), (0, 3)),
    ],
)
def test_players_sitting_opposite_win_together(reserves, winners):
    assert boxed(*reserves, teams=True).put("Lr").hand("Lb").winners == winners


def test_a_team_outlasts_the_other_only_when_both_of_those_are_out():
    reserves = "Lr Lb Lg", "pr pb pg", "or ob og", "sr sb sg"
    table = boxed(*reserves, teams=True, matching="none", drops_result="lose", drops_to_end=1)
    table.put("Lr").hand("Lb", falling=1).take("Lb").hand("pr")
    assert not table.over
    table.hand("or", falling=1)
    assert (table.out, table.winners, table.ended_by) == ((0, 2), (1, 3), "last_standing")
