"""The brief, as people type it."""

import pytest

from splash_sim import InputError, PieceSet, load_pieces
from splash_sim.analysis.review.brief import Brief, load_brief
from splash_sim.analysis.review.design import load_designs


def design(pieces=None, rules="leaflet", hands=("adult", "child"), **brief):
    return load_designs([pieces], rules, hands, 0, "pybullet", load_brief(**brief))[0]


@pytest.mark.parametrize(
    "typed",
    [("2-4", "6", "10-15"), ("2 \u2013 4 Players", "6+", "10 to 15 min"), ((2, 4), 6, [10, 15.0])],
)
def test_it_reads_as_on_a_box(typed):
    assert load_brief(*typed) == Brief((2, 4), 6, (10, 15))


def test_one_number_is_a_range_and_a_blank_asks_nothing():
    assert load_brief(3, "4,5 years", "10") == Brief((3, 3), 4.5, (8, 12))
    assert load_brief(" ", None, "") == Brief()


@pytest.mark.parametrize(
    ("key", "typed"),
    [
        *(("players", typed) for typed in ("1-4", "2-7", "2.5", "4-2", "2,4", "lots", True, (2, 3, 4))),
        *(("age", typed) for typed in ("1", "six", float("nan"))),
        *(("length", typed) for typed in ("0", "-5", "15-10", "1 hour", "1,000")),
    ],
)
def test_what_cannot_be_meant_is_refused_by_name(key, typed):
    with pytest.raises(InputError, match=f"^{key}: should"):
        load_brief(**{key: typed})


def test_the_child_of_that_age_plays_against_the_adult():
    def names(**keys):
        return [hand.name for hand in design(**keys).hands]

    assert names(age=4) == ["child(age=4)", "adult"]
    assert names(age=4, hands="child,expert") == ["child(age=4)", "expert"]
    assert names(age=14) == ["adult", "child"]


def test_rules_pieces_and_brief_decide_the_numbers_of_players():
    three = PieceSet(load_pieces().kinds[:1]).with_changes("*", "count", 3)
    assert design(three).player_counts == [2, 3]
    assert design(rules={"preset": "boxed", "teams": True}).player_counts == [4, 6]
    assert design(rules={"drops_to_end": [1, 2, 3]}).player_counts == [3]
    assert design(rules={"pieces_per_seat": 7}, players="3-5").player_counts == [3, 4]
    with pytest.raises(InputError, match="5 players need at least 5 pieces"):
        _ = design(three, players="5-6").player_counts
