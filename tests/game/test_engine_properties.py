import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from splash_sim import Strategy, play
from splash_sim.game.engine import step
from splash_sim.game.legality import IllegalChoice
from splash_sim.game.match import Match
from splash_sim.game.state import Landing
from splash_sim.game.strategies import View, make_strategy
from splash_sim.hands.hand import load_hand
from splash_sim.physics.model.placement import Placement
from tests.game.scripted import BOXED, Scripted, Table, cut, piece, set_ups, verdict_of


def states_of(rules, players, pieces, seed, names=("random",)):
    """Every state of a game in which a third of the placements fell one to five pieces."""
    rng, hands = np.random.default_rng(seed), (load_hand("adult"),) * players
    referee = Scripted(lambda: int(rng.integers(1, 6)) if rng.random() < 1 / 3 else 0)
    match = Match(rules=rules, pieces=pieces, hands=hands, referee=referee, seed=seed)
    seated = [make_strategy(names[seat % len(names)]) for seat in range(players)]
    yield match.state
    while not match.state.over:
        match.choose(seated[match.state.decision.seat].decide(View(match.state, hands, rng)))
        yield match.state


@settings(max_examples=150)
@given(set_ups(), st.integers(0, 2**32))
def test_pieces_are_conserved_and_every_game_ends_for_a_true_reason(set_up, seed):
    rules, players, pieces = set_up
    for count, state in enumerate(states_of(rules, players, pieces, seed)):
        assert sorted(piece.id for piece in state.pieces) == sorted(piece.id for piece in pieces)
        assert sum(state.drops) == state.collapses
        assert count <= len(pieces) + 4 * rules.max_turns
        assert state.over or (state.decision.options and state.decision.seat not in state.out)
    winners = state.winners
    assert {
        "last_piece": any(not state.reserves[seat] and seat not in state.out for seat in winners),
        "last_gift": rules.give_last == "wins" and any(not state.reserves[seat] for seat in winners),
        "drops": rules.drops_result == "win"
        and any(state.drops[seat] == np.broadcast_to(rules.drops_to_end, players)[seat] for seat in winners),
        "last_standing": all(seat in winners or seat in state.out for seat in range(players)),
        "unfinished": not winners and state.turns == rules.max_turns,
    }[state.ended_by]


@given(
    set_ups(),
    st.integers(0, 2**32),
    st.permutations(["careful", "trapper", "saboteur", "planner(budget=40)"]),
)
def test_every_strategy_plays_legally_under_any_rules(set_up, seed, names):
    *_, last = states_of(*set_up, seed, names)
    assert last.over


@given(set_ups(), st.integers(0, 2**32))
def test_no_illegal_choice_is_accepted(set_up, seed):
    for state in states_of(*set_up, seed):
        kind, _, options, least, most = state.decision
        strangers = [piece for piece in BOXED.values() if piece not in options][:: max(1, state.turns % 7)][
            :4
        ]
        strangers += [replace(piece, mass_g=0.001) for piece in options[:1]]
        wrong = [None, 0, "large_cube_red", *strangers, *map(Placement, strangers)]
        if kind == "take":
            wrong += [options[0], [options[0]] * 2, [*options[: max(least - 1, 0)], strangers[0]]]
            wrong += [options[:count] for count in range(len(options) + 1) if not least <= count <= most]
        elif options:
            wrong += [[options[0]], options[0] if kind == "place" else Placement(options[0])]
        for choice in wrong:
            with pytest.raises(IllegalChoice):
                step(state, choice)


@pytest.mark.parametrize(
    "change",
    [
        {"y_mm": 1e9},
        {"drop_mm": 5},
        {"velocity_mm_s": (100, 0)},
        {"tilt_deg": (0, 30)},
    ],
)
def test_an_illegal_placement_is_refused_and_changes_nothing(change):
    table = Table("Lr Lb", "pr pb").put("Lr")
    before, events = table.match.state, list(table.match.events)
    with pytest.raises(IllegalChoice, match="turn 2, seat 1, place"):
        table.match.choose(Placement(piece("pr"), **change))
    assert table.match.state is before and table.match.events == events


@pytest.mark.parametrize(
    "change",
    [{"pose": -1}, {"pose": 9}, {"pose": 0.5}, {"x_mm": math.nan}, {"x_mm": "1"}, {"yaw_deg": math.inf}],
)
def test_a_strategy_that_builds_no_placement_has_made_an_illegal_choice(change):
    class Wrong(Strategy):
        def place(self, view):
            return Placement(view.options[0], **change)

    with pytest.raises(IllegalChoice, match="turn 1, seat 0, place"):
        play(players=2, strategies=Wrong)


def test_a_verdict_that_loses_a_piece_is_refused():
    table, placement = Table("Lr Lb", "pr pb").put("Lr"), Placement(piece("pr"))
    aimed = step(table.match.state, placement)
    assert step(aimed, Landing(placement, verdict_of(table.tower, placement, 0))).turns == 2
    with pytest.raises(IllegalChoice, match="each piece once"):
        step(aimed, Landing(placement, cut(table.tower, 1)))
