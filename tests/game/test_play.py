import json
from pathlib import Path

import pytest

from splash_sim import Careful, Strategy, play, replay_game
from splash_sim.core.errors import InputError, RunError
from splash_sim.game.legality import IllegalChoice
from splash_sim.judge.judge import Judge
from splash_sim.pieces.io.piece_files import load_pieces
from tests.game.scripted import BOXED, Scripted, Statical

PLAYTHROUGHS = Path(__file__).parent / "playthroughs"


@pytest.fixture(scope="module")
def record():
    """A short game before the real judge."""
    return play(strategies="careful,saboteur,random", rules={"drops_to_end": 2}, seed=3)


@pytest.mark.parametrize("rules", ["leaflet", "boxed"])
def test_the_recorded_playthrough_still_holds(rules):
    falls = iter([0, 0, 0, 1, 0, 0, 0, 0, 5, 0, 0, 2, 0, 1] * 9)
    pieces = load_pieces().with_changes("*", "count", 4)
    referee = Scripted(lambda: next(falls))
    played = play(players=3, strategies="random", rules=rules, pieces=pieces, seed=1, referee=referee)
    assert played.account() + "\n" == (PLAYTHROUGHS / f"{rules}.txt").read_text()


def test_a_seed_fixes_the_game():
    def events(seed):
        return play(strategies="random,trapper", seed=seed, referee=Statical()).events

    assert events(1) == events(1) != events(2)


def test_each_seat_has_its_own_hand():
    frame = play(hand=["perfect", "child"], players=4, referee=Scripted()).to_frame()
    assert ((frame.placement_x_mm == frame.intended_x_mm) == (frame.seat % 2 == 0)).all()


def test_what_a_strategy_remembers_stays_in_its_seat_and_game():
    class Counting(Careful):
        def __init__(self):
            self.picks = []

        def draft(self, view):
            assert len(self.picks) == len(view.state.reserves[view.seat])
            self.picks.append(view.options[0])
            return view.options[0]

    strategy = Counting()
    assert play(strategies=strategy, referee=Scripted()).seating == ("Counting",) * 4
    assert strategy.picks == []


def test_a_strategy_that_raises_or_cheats_is_named_with_the_seed():
    class Broken(Strategy):
        def place(self, view):
            return 1 / 0

    class Cheat(Strategy):
        def draft(self, view):
            return BOXED["stick_red"]

    with pytest.raises(RunError, match=r"'Broken' raised ZeroDivisionError.*seed 9, turn 2, seat 1"):
        play(strategies=["careful", Broken], seed=9)
    with pytest.raises(IllegalChoice, match=r"'Cheat', seed 9.*seat 1, draft: 'stick_red' is not on offer"):
        play(strategies=Cheat, seed=9)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"players": 1}, "2 to 6"),
        ({"players": 7}, "2 to 6"),
        ({"players": 2.5}, "whole number"),
        ({"players": 3, "rules": {"teams": True}}, "4 or 6"),
        ({"players": 2, "strategies": "careful,random,trapper"}, "3 given for 2 players"),
        ({"strategies": []}, "0 given"),
        ({"seed": -1}, "seed"),
        ({"pieces": load_pieces().with_changes("*", "count", 1), "players": 6}, "at least 6 pieces"),
    ],
)
def test_a_game_that_cannot_be_set_up_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        play(**options)


def test_steps_can_be_filmed_to_the_same_verdict(record):
    assert [step.turn for step in record.steps] == list(range(1, record.turns + 1))
    step = next(step for step in record.steps if step.verdict.collapsed)
    assert Judge().film(step.tower, step.placement, top_only=step.top_only)[0].fallen == step.verdict.fallen


def test_a_saved_log_replays_to_the_same_bytes(record, tmp_path):
    saved = record.save(tmp_path / "game.json")
    assert replay_game(saved).save(tmp_path / "again.json").read_bytes() == saved.read_bytes()


@pytest.mark.parametrize(
    "rules", [{"draft": "random", "take": "any"}, {"preset": "boxed", "drops_result": "lose"}]
)
def test_a_game_with_miscut_pieces_made_in_python_replays(rules):
    pieces = load_pieces().with_changes("*", "count", 3).with_changes("*", "tolerance_mm", 0.2)
    played = play(strategies="random", rules=rules, pieces=pieces, referee=Statical())
    log = json.loads(json.dumps(played.to_dict()))
    assert replay_game(log, pieces=pieces).events == played.events
    assert replay_game(played).events == played.events
    assert replay_game(log).events == played.events
    with pytest.raises(InputError, match="other pieces"):
        replay_game(log, pieces="boxed")


def first(log, kind):
    return next(event for event in log["events"] if event["type"] == kind)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda log: log.update(format_version=4), "format_version is 4"),
        (lambda log: log.pop("rules"), "rules: is missing"),
        (lambda log: log.update(winners=[7]), r"winners is \[7\] in the log"),
        (lambda log: log.update(players=5), "disagree"),
        (lambda log: log["events"].pop(), "before the game's end"),
        (lambda log: log["events"].append({"type": "draft"}), "after the game's end"),
        (lambda log: log["events"].pop(0), "event #1: seat is 1"),
        (lambda log: first(log, "draft").update(piece="marble"), "event #1: .*'marble'"),
        (lambda log: first(log, "place").update(pose=9), "has poses 0 to"),
        (lambda log: first(log, "place")["placement"].update(x_mm=None), "placement: x_mm"),
        (lambda log: first(log, "place").update(collapsed=True), "collapsed is True in the log"),
        (lambda log: first(log, "take").update(pieces=3), "list of ids"),
    ],
)
def test_a_damaged_log_is_refused_with_the_place(damage, cause):
    log = json.loads(json.dumps(play(strategies="careful,saboteur", referee=Statical()).to_dict()))
    damage(log)
    with pytest.raises(InputError, match=cause):
        replay_game(log)
