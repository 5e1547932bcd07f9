"""The release's event logs open whole, whatever has become of the physics."""

import json
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np
import pytest

from splash_sim import InputError, Judge, Piece, RunError, load_pieces, replay_game, save_gif
from splash_sim.game.match import cut_pieces
from splash_sim.game.record import digest_of
from tests.game.scripted import break_physics, fell_nothing

RELEASED = Path(__file__).parent / "v1"
every_log = pytest.mark.parametrize("name", ["leaflet", "boxed", "workshop"])


def log_of(name):
    return json.loads((RELEASED / f"{name}.json").read_text())


def placings(log):
    return [event for event in log["events"] if event["type"] == "place"]


@pytest.fixture(autouse=True)
def no_physics(monkeypatch):
    break_physics(monkeypatch)


@every_log
def test_it_is_told_as_the_release_told_it(name, cli):
    assert cli("play", "--replay", RELEASED / f"{name}.json") == (
        0,
        (RELEASED / f"{name}.txt").read_text(),
        "",
    )


@every_log
def test_each_step_has_the_recorded_verdict_height_and_top(name):
    log = log_of(name)
    record = replay_game(log)
    assert record.events == log["events"]
    assert record.physics_identity == {"model": 1, "engine": "pybullet"}
    for step, event in zip(record.steps, placings(log), strict=True):
        assert (list(step.verdict.fallen), step.verdict.margin_mm) == (event["fallen"], event["margin_mm"])
        assert step.after.tower.height_mm == pytest.approx(event["standing_mm"], abs=1e-6)
        assert (step.tower.top and step.tower.top.piece.id) == event["on"]


@every_log
def test_poses_are_approximate_from_a_simulation_until_the_table_is_bare(name):
    log, expected, moved = log_of(name), [], False
    for event in placings(log):
        moved = event["standing"] > 0 and (moved or event["decided_by"] == "bullet")
        expected += [event["turn"]] * moved
    assert list(replay_game(log).approximate_turns) == expected != []


@every_log
def test_saved_again_it_holds_its_pieces_and_stays_approximate(name, tmp_path):
    record = replay_game(log_of(name))
    saved = record.save(tmp_path / "new.json")
    again = replay_game(saved)
    assert json.loads(saved.read_text())["format_version"] == 3
    assert again.to_dict() == record.to_dict()
    assert (again.approximate_turns, again.account()) == (record.approximate_turns, record.account())


@every_log
def test_its_digest_holds_when_pieces_gain_a_property(name):
    @dataclass(frozen=True, kw_only=True)
    class Later(Piece):
        stickiness: float = 0.0

    log = log_of(name)
    box = cut_pieces(load_pieces(log["pieces"]["source"]), log["seed"])
    later = [Later(**{field.name: getattr(piece, field.name) for field in fields(piece)}) for piece in box]
    assert digest_of(box) == digest_of(later) == log["pieces"]["digest"]
    assert digest_of([replace(later[0], stickiness=0.5), *later[1:]]) != log["pieces"]["digest"]


@every_log
def test_a_move_is_not_refused_because_the_rebuilt_tower_differs(name):
    """Each piece is set down well aside, as if it had then slid to where the next player found it."""
    log, rng = log_of(name), np.random.default_rng(0)
    for event in placings(log):
        event["placement"]["x_mm"] += float(rng.choice([-14, 14]))
        event["decided_by"] = "bullet"
    assert replay_game(log).events == log["events"]


@every_log
def test_an_aim_far_from_an_approximate_tower_is_refused(name):
    log = log_of(name)
    steps = replay_game(log).steps
    turn = next(
        turn
        for turn in replay_game(log).approximate_turns
        if not any(body.rolls for body in steps[turn].tower.bodies)
    )
    placings(log)[turn]["intended"]["x_mm"] += 200
    with pytest.raises(InputError, match="not over the top piece"):
        replay_game(log)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda log: log.update(winners=[0, 1]), "winners is"),
        (lambda log: placings(log)[1].update(seat=0), "seat is 0"),
        (lambda log: placings(log)[1].update(fallen=["marble"]), "each piece once"),
        (lambda log: placings(log)[1].update(fallen=None), "list of ids"),
        (lambda log: placings(log)[1].update(fallen=[placings(log)[1]["piece"]]), "collapsed is False"),
        (lambda log: placings(log)[1].update(standing_mm="tall"), "standing_mm"),
        (lambda log: placings(log)[1].update(on="stick_red"), "on is 'stick_red'"),
        (lambda log: log["pieces"].update(source="workshop"), "other pieces"),
        (lambda log: log["pieces"].update(source=None), "made in Python"),
    ],
)
def test_a_log_that_breaks_the_rules_is_refused(damage, cause):
    log = log_of("boxed")
    damage(log)
    with pytest.raises(InputError, match=cause):
        replay_game(log)


def test_it_opens_where_a_piece_cannot_be_set_down(monkeypatch):
    def unsolved(tower, placement):
        raise RunError("the statics could not be solved")

    monkeypatch.setattr("splash_sim.game.poses.stacked", unsolved)
    assert replay_game(log_of("workshop")).events == log_of("workshop")["events"]


def test_it_is_drawn_and_animated(tmp_path):
    record = replay_game(log_of("workshop"))
    step = record.steps[record.approximate_turns[0] - 1]
    for value in (step.after, step.after.tower, step.verdict):
        texts = value.plot().figure.findobj(lambda artist: hasattr(artist, "get_text"))
        assert any("approximate poses" in text.get_text().lower() for text in texts)
    assert save_gif(record, tmp_path / "game.gif", size=(320, 320)).read_bytes().startswith(b"GIF")


@every_log
def test_a_check_lists_the_turns_that_other_physics_changes(name, monkeypatch, cli):
    monkeypatch.setattr(Judge, "place", fell_nothing)
    code, output, _ = cli("play", "--replay", RELEASED / f"{name}.json", "--check", "--json")
    found = json.loads(output)["check"]["differences"]
    falls = {event["turn"]: event["fallen"] for event in placings(log_of(name)) if event["fallen"]}
    assert code == 0
    assert {turn["turn"]: turn["fallen"] for turn in found if turn["fallen"] != turn["fallen_now"]} == falls
