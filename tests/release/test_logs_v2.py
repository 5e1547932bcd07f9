"""Event logs of format version 2 replay as they were played, whatever has become of the physics."""

import json
from pathlib import Path

import pytest

from splash_sim import replay_game
from tests.game.scripted import break_physics

V2 = Path(__file__).parent / "v2"
every_log = pytest.mark.parametrize("name", ["boxed", "figures"])


@pytest.fixture(autouse=True)
def no_physics(monkeypatch):
    break_physics(monkeypatch)


@every_log
def test_it_is_told_as_the_release_told_it(name, cli):
    assert cli("play", "--replay", V2 / f"{name}.json") == (0, (V2 / f"{name}.txt").read_text(), "")


@every_log
def test_each_turn_has_the_recorded_verdict_and_poses(name):
    log = json.loads((V2 / f"{name}.json").read_text())
    record, poses = replay_game(log), {}
    assert record.events == log["events"] and record.physics_identity == log["physics_identity"]
    assert record.collapses == log["collapses"] > 0 and not record.approximate_turns
    placings = [event for event in log["events"] if event["type"] == "place"]
    for step, event, turn in zip(record.steps, placings, log["poses"], strict=True):
        poses |= turn["moved"]
        assert (list(step.verdict.fallen), len(step.after.tower)) == (event["fallen"], event["standing"])
        assert step.after.tower.height_mm == pytest.approx(event["standing_mm"], abs=1e-6)
        for body in step.after.tower.bodies:
            assert [*body.position, *body.rotation.ravel()] == poses[body.piece.id]


@every_log
def test_saved_again_it_is_the_same_game(name, tmp_path):
    log = json.loads((V2 / f"{name}.json").read_text())
    again = replay_game(replay_game(log).save(tmp_path / "again.json")).to_dict()
    assert all(again[key] == log[key] for key in ("events", "poses", "winners", "seed", "table"))
    assert again["pieces"]["digest"] == log["pieces"]["digest"]
    assert all(now.items() >= was.items() for now, was in zip(again["hands"], log["hands"], strict=True))
