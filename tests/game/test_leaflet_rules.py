import pytest

from splash_sim.game.engine import new_game, step
from splash_sim.game.legality import IllegalChoice
from splash_sim.game.play import play
from splash_sim.judge.rules import Rules
from splash_sim.physics.model.placement import Placement
from tests.game.scripted import BOXED, Scripted, Table, codes, piece

THREE = "Lr Lb Lg Ly", "pr pb pg py", "or ob og oy"


@pytest.mark.parametrize(
    ("players", "each", "spare"), [(2, 15, 0), (3, 10, 0), (4, 7, 2), (5, 6, 0), (6, 5, 0)]
)
def test_the_draft_goes_round_until_no_full_round_is_left(players, each, spare):
    state, seats = new_game(Rules(), players, BOXED.values()), []
    while state.decision.kind == "draft":
        seats.append(state.decision.seat)
        state = step(state, state.pool[-1])
    assert seats == list(range(players)) * each
    assert [len(reserve) for reserve in state.reserves] == [each] * players
    assert len(state.discarded) == spare
    assert state.decision[:2] == ("place", 0)


def test_a_random_draft_depends_on_the_seed_and_not_on_the_players():
    def deal(strategy, seed):
        record = play(strategies=strategy, rules={"draft": "random", "max_turns": 1}, seed=seed)
        return [event["piece"] for event in record.events if event["type"] == "draft"]

    assert deal("careful", 1) == deal("trapper", 1) != deal("careful", 2)


def test_when_it_stands_the_next_seat_plays():
    table = Table(*THREE).put("Lr pr or")
    assert table.waiting == ("place", 0)
    assert (len(table.tower), table.drops, table.offered) == (3, (0, 0, 0), "Lb Lg Ly")
    assert table.referee.top_only == [False] * 3


def test_a_piece_may_not_go_on_the_table_beside_the_tower():
    table = Table(*THREE).put("Lr")
    with pytest.raises(IllegalChoice, match="not over the top piece"):
        table.match.choose(Placement(piece("pr"), x_mm=15.5))


def test_a_collapse_gives_a_drop_three_pieces_and_a_gift():
    table = Table(*THREE).put("Lr pr or Lb pb", falling=4)
    assert (table.drops, table.waiting, table.offered) == ((0, 1, 0), ("take", 1), "pr or Lb pb")
    table.take("pr or Lb")
    assert (codes(table.discarded), table.waiting) == ("pb", ("give", 1))
    table.give("Lb")
    assert table.holdings == ["Lg Ly", "pg py pr or", "ob og oy Lb"]
    assert (table.waiting, table.tower.ids) == (("place", 2), ("large_cube_red",))


def test_after_a_total_collapse_a_new_tower_starts_anywhere():
    table = Table(*THREE).put("Lr pr", falling=2).take("Lr pr").give("Lr")
    table.referee.falling = 0
    table.match.choose(Placement(piece("or"), x_mm=200))
    assert table.tower.ids == ("octagonal_prism_red",)


def test_with_no_collapse_seat_0_wins_with_its_last_piece():
    record = play(players=3, referee=Scripted())
    assert (record.winners, record.ended_by, record.turns) == ((0,), "last_piece", 28)


def test_a_last_piece_that_collapses_does_not_win():
    table = Table("Lr Lb", "pr pb").put("Lr pr Lb", falling=2).take("pr Lb").give("pr")
    assert (table.over, table.holdings) == (False, ["Lb", "pb pr"])


def knock_off(table, code):
    """Drop one piece, take it back and give it away."""
    return table.put(code, falling=1).take(code).give(code)


def test_the_third_drop_wins_at_once():
    table = Table("Lr Lb Lg Ly", "pr pb pg py").put("Lr")
    for wrecked, built in (("pr", "Lb"), ("pb", "Lg")):
        knock_off(table, wrecked).put(built)
    assert not table.over
    table.put("pg", falling=1)
    assert (table.winners, table.ended_by, table.drops) == ((1,), "drops", (0, 3))


def test_drops_to_end():
    assert Table(*THREE, drops_to_end=1).put("Lr pr", falling=1).winners == (1,)


@pytest.mark.parametrize(
    ("options", "falling", "least", "most"),
    [
        ({}, 2, 2, 2),
        ({}, 5, 3, 3),
        ({"max_take": 4}, 5, 4, 4),
        ({"max_take": 0}, 5, 0, 0),
        ({"take": "any"}, 2, 0, 2),
        ({"take": "any"}, 5, 0, 3),
    ],
)
def test_how_many_fallen_pieces_are_taken(options, falling, least, most):
    table = Table(*THREE, **options).put("Lr pr or Lb pb", falling=falling)
    for count in range(falling + 1):
        chosen = table.decision.options[:count]
        if least <= count <= most:
            assert len(step(table.match.state, chosen).reserves[1]) == 2 + count
        else:
            with pytest.raises(IllegalChoice):
                step(table.match.state, chosen)


@pytest.mark.parametrize("options", [{"take": "any"}, {"max_take": 0}])
def test_an_empty_reserve_must_take_one(options):
    table = Table("Lr Lb", "pr pb", **options).put("Lr pr Lb", falling=2)
    with pytest.raises(IllegalChoice):
        table.take("")
    assert table.take("pr").holdings[0] == "pr"


def test_a_lone_fall_is_a_collapse():
    table = Table(*THREE).put("Lr pr", falling=1)
    assert (table.collapses, table.drops, table.waiting) == (1, (0, 1, 0), ("take", 1))


def test_with_retry_a_lone_fall_goes_back_and_the_turn_passes():
    table = Table(*THREE, lone_fall="retry").put("Lr pr", falling=1)
    assert (table.collapses, table.drops, table.waiting) == (0, (0, 0, 0), ("place", 2))
    assert table.holdings[1] == "pb pg py pr"
    assert table.put("or", falling=2).drops == (0, 0, 1)


def test_a_retried_last_piece_does_not_win():
    assert not Table("Lr Lb", "pr pb", lone_fall="retry").put("Lr pr Lb", falling=1).over


def test_the_last_piece_is_kept_and_not_given():
    table = Table("Lr Lb", "pr pb").put("Lr pr Lb", falling=1).take("Lb")
    assert (table.holdings, table.waiting) == (["Lb", "pb"], ("place", 1))


def test_giving_the_last_piece_may_win():
    table = Table("Lr Lb", "pr pb", give_last="wins").put("Lr pr Lb", falling=1).take("Lb").give("Lb")
    assert (table.winners, table.ended_by) == ((0,), "last_gift")


def test_the_drop_may_go_to_the_previous_builder():
    table = Table(*THREE, drop_to="previous").put("Lr pr or", falling=2)
    assert (table.drops, table.waiting) == ((0, 1, 0), ("take", 2))


def test_with_no_previous_builder_still_playing_the_builder_gets_the_drop():
    table = Table(*THREE, drop_to="previous", drops_result="lose", drops_to_end=1).put("Lr", falling=1)
    assert table.out == (0,)
    table.put("pr", falling=1)
    assert (table.drops, table.winners) == ((1, 1, 0), (2,))


def test_when_drops_lose_the_player_leaves_and_the_last_one_wins():
    table = Table(*THREE, drops_result="lose", drops_to_end=1).put("Lr pr", falling=1)
    assert (table.out, table.holdings[1], table.waiting) == ((1,), "", ("place", 2))
    assert sorted(codes(table.discarded).split()) == ["pb", "pg", "pr", "py"]
    assert table.put("or Lb").waiting == ("place", 2)
    table.put("ob", falling=1)
    assert (table.winners, table.ended_by) == ((0,), "last_standing")


def test_a_gift_passes_over_a_player_who_is_out():
    table = Table("Lr Lb Lg Ly", "pr pb pg py", "or ob og oy", drops_result="lose", drops_to_end=2).put("Lr")
    knock_off(table, "pr").put("or Lb pb", falling=1).put("ob")
    assert knock_off(table, "Lg").holdings == ["Ly", "", "og oy pr Lg"]


def test_matching_under_the_leaflet_binds_the_builder():
    table = Table("Lr Lb Lg", "pr py sy", "or ob og", matching="colour_or_shape").put("Lr")
    assert table.offered == "pr"
    table.put("pr or")
    assert (table.waiting, table.offered) == (("borrow", 0), "ob og")
    assert table.hand("ob").holdings == ["Lb Lg", "py sy", "og"]


def test_a_game_that_reaches_max_turns_is_unfinished():
    table = Table(*THREE, max_turns=2).put("Lr pr")
    assert (table.winners, table.ended_by) == ((), "unfinished")


def test_a_win_on_the_last_allowed_turn_counts():
    assert Table("Lr Lb", "pr pb", max_turns=3).put("Lr pr Lb").winners == (0,)
