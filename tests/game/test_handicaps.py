"""Drops and pieces by seat, and a game's length in minutes."""

import pytest

from splash_sim import InputError, Rules, play, sweep
from splash_sim.study.games.splash_tables import game_row
from tests.game.scripted import Scripted, Table


@pytest.mark.parametrize("draft", ["choose", "random"])
def test_a_seat_with_its_pieces_is_passed_over_in_the_draft(draft):
    game = play(players=3, rules={"pieces_per_seat": [1, 3, 2], "draft": draft}, referee=Scripted())
    assert [event["seat"] for event in game.events if event["type"] == "draft"] == [0, 1, 2, 1, 2, 1]
    assert len(game.final.discarded) == 24 and (game.winners, game.turns) == ((0,), 1)


def test_each_seat_has_its_own_limit_of_drops():
    table = Table("Lr Lb Lg", "pr pb pg", drops_to_end=[1, 2]).put("Lr pr", falling=1)
    assert not table.over
    assert table.take("pr").give("pb").put("Lb", falling=1).winners == (0,)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"drops_to_end": [2, 3]}, "lists 2 seats, but there are 4"),
        ({"pieces_per_seat": 8}, "needs 32 pieces in all, but the set has 30"),
        ({"pieces_per_seat": [3, 0, 3, 3]}, "pieces_per_seat: should be a whole number from 1"),
        ({"drops_to_end": True}, "drops_to_end: should be a whole number"),
        ({"drops_to_end": 2.5}, "drops_to_end: should be a whole number"),
        ({"seconds_per_turn": -1}, "seconds_per_turn"),
    ],
)
def test_a_handicap_that_cannot_be_played_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        play(rules=options, referee=Scripted())


def test_minutes_follow_the_times_given_and_are_called_assumed():
    falls = iter([0, 1, 0, 1])
    game = play(players=2, rules={"drops_to_end": 2}, referee=Scripted(lambda: next(falls)))
    assert game.minutes == game.to_dict()["minutes"] == pytest.approx((4 * 12 + 2 * 20) / 60)
    assert "About 1.5 minutes, at an assumed 12 s a turn" in game.account()
    assert Rules(seconds_per_turn=30, seconds_per_collapse=60).minutes(4, 2) == 4


def test_handicaps_and_times_can_be_swept():
    grid = {"rules.pieces_per_seat": [[1, 2], [3, 2]], "rules.seconds_per_turn": [30, 60]}
    results = sweep({"games": 1, "players": 2, "hand": "perfect", "sweep": grid}, workers=1)
    assert results.games["winners"].tolist() == ["0", "0", "1", "1"]
    assert results.games["minutes"].tolist() == [0.5, 1, 2, 4]


def test_the_lead_counts_drops_that_lose():
    # Seat 0 holds fewer pieces throughout, but is a drop from losing at half time, and seat 1 is not.
    falls = iter([1, 0, 0, 0, 0, 1, 0, 1, 0, 1])
    rules = {"drops_result": "lose", "drops_to_end": [2, 3], "pieces_per_seat": 10, "max_take": 0}
    game = play(players=2, rules=rules, referee=Scripted(lambda: next(falls)))
    assert game.winners == (0,)
    assert game_row(game)["comeback"] and game_row(game)["lead_changes"] == 1
