"""A saved game needs no physics and no other file, and checking it is a step apart."""

import json

import numpy as np
import pytest

from splash_sim import Cancelled, InputError, Judge, play, replay_game
from splash_sim.physics.identity import physics_identity
from splash_sim.plots.animation import save_gif
from tests.game.scripted import Scripted, break_physics, fell_nothing

SET = '[[pieces]]\nname = "brick"\nshape = "box"\nsize = [20, 10, 8]\ncount = 8\ntolerance_mm = 0.2\n'


@pytest.fixture(scope="module")
def game():
    return play(players=2, strategies="careful,random", hand="child", rules={"drops_to_end": 2}, seed=3)


def plain(record):
    return json.loads(json.dumps(record.to_dict()))


def test_poses_come_back_to_the_last_bit_with_no_physics(game, monkeypatch, tmp_path):
    break_physics(monkeypatch)
    again = replay_game(game.save(tmp_path / "game.json"))
    assert (again.events, again.approximate_turns) == (game.events, ())
    assert again.physics_identity == physics_identity()
    for stored, played in zip(again.steps, game.steps, strict=True):
        assert stored.verdict.to_dict() == played.verdict.to_dict()
        for one, other in zip(stored.after.tower.bodies, played.after.tower.bodies, strict=True):
            assert np.array_equal(one.position, other.position) and np.array_equal(
                one.rotation, other.rotation
            )


def test_only_what_moved_is_stored():
    record = play(players=2, hand="perfect", rules={"max_turns": 5})
    moved = [list(turn["moved"]) for turn in record.to_dict()["poses"]]
    assert moved == [[step.placement.piece.id] for step in record.steps]


def test_the_piece_set_may_be_gone(tmp_path):
    (file := tmp_path / "set.toml").write_text(SET)
    played = play(players=2, pieces=file, referee=Scripted())
    file.unlink()
    assert replay_game(plain(played)).to_dict() == played.to_dict()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda log: log.pop("poses"), "poses: is missing"),
        (lambda log: log["poses"].pop(), "none for turn"),
        (lambda log: log["poses"].append({"moved": {}}), "entries for"),
        (lambda log: log["poses"][0]["moved"].clear(), "has no pose"),
        (lambda log: log["poses"][0]["moved"].update(marble=[0] * 12), "is not standing"),
        (lambda log: log["poses"][0].update(order=[]), "each standing piece once"),
        (lambda log: next(iter(log["poses"][0]["moved"].values())).reverse(), "not a rotation"),
        (lambda log: log["pieces"].update(data=[1]), "pieces.data"),
        (lambda log: log["pieces"].update(digest="0"), "does not match"),
    ],
)
def test_damaged_poses_or_pieces_are_refused(game, damage, cause):
    log = plain(game)
    damage(log)
    with pytest.raises(InputError, match=cause):
        replay_game(log)


def test_under_the_same_physics_a_stored_game_checks(game):
    found = replay_game(plain(game)).check()
    assert game.collapses and (found.agrees, found.turns) == (True, game.turns)
    assert str(found).endswith("Every turn goes as recorded.")


def test_a_check_lists_what_other_physics_changes(game, monkeypatch):
    monkeypatch.setattr(Judge, "place", fell_nothing)
    found = replay_game(plain(game)).check()
    falls = [step.turn for step in game.steps if step.verdict.fallen]
    assert [turn.turn for turn in found.differences if turn.fallen] == falls
    assert f"Turn {falls[0]}: " in str(found) and "now nothing would" in str(found)


def test_a_check_sees_pieces_that_rest_elsewhere(game):
    assert "mm from where they did" in str(game.check(referee=Scripted()))


def test_a_check_reports_physics_that_fails_and_can_be_cancelled(game, monkeypatch):
    def stop(done, total):
        raise Cancelled

    break_physics(monkeypatch)
    assert [turn.fallen_now for turn in game.check().differences] == [None] * game.turns
    with pytest.raises(Cancelled):
        game.check(progress=stop)


def test_saving_replaces_only_a_log_unless_asked(game, tmp_path):
    (notes := tmp_path / "notes.json").write_text('{"game": "splash"}')
    with pytest.raises(InputError, match="overwrite"):
        game.save(notes)
    assert notes.read_text() == '{"game": "splash"}'
    game.save(notes, overwrite=True)
    assert replay_game(play(referee=Scripted(), seed=8).save(notes)).seed == 8


def test_a_log_keeps_its_engine_for_checks_and_animations(tmp_path, monkeypatch):
    pytest.importorskip("mujoco")
    game = play(players=2, strategies="saboteur", rules={"drops_to_end": 1}, engine="MuJoCo")
    again = replay_game(game.save(tmp_path / "game.json"))
    last = again.to_frame().iloc[-1]
    assert (again.engine, last.decided_by, last.reruns) == ("mujoco", "mujoco", game.steps[-1].verdict.reruns)
    checked = again.check()
    assert checked.agrees and checked.present_physics["engine"] == "mujoco"
    engines, film = [], Judge.film
    monkeypatch.setattr(
        Judge, "film", lambda judge, *a, **k: engines.append(judge.engine) or film(judge, *a, **k)
    )
    save_gif(again, tmp_path / "game.gif", slow_motion=0.1, size=(320, 320))
    assert engines == ["mujoco"]
