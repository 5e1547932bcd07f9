"""What the release stored opens whole under an engine that is set up quite otherwise."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import splash_sim
from splash_sim.physics.dynamics.pybullet import engine as pybullet

STORED = Path(__file__).parent / "v1"


@pytest.fixture(autouse=True)
def icy_engine(monkeypatch):
    add = pybullet.PyBullet.add

    def add_without_friction(engine, number, body, *more, **options):
        add(engine, number, replace(body, piece=replace(body.piece, friction=0.0)), *more, **options)

    monkeypatch.setattr(pybullet.PyBullet, "add", add_without_friction)


@pytest.mark.parametrize("name", ["leaflet", "boxed", "workshop"])
def test_a_log_is_told_as_it_was(cli, name):
    assert cli("play", "--replay", STORED / f"{name}.json")[:2] == (0, (STORED / f"{name}.txt").read_text())


def test_checking_a_log_reports_the_turns_that_differ(cli):
    code, out, _ = cli("play", "--replay", STORED / "leaflet.json", "--check")
    assert code == 0 and splash_sim.replay_game(STORED / "leaflet.json").check().differences and "urn " in out


def test_a_folder_loads_reports_and_replays(cli, tmp_path):
    folder = shutil.copytree(STORED / "splash", tmp_path / "splash")
    assert len(splash_sim.load(folder).games) == 12
    assert cli("report", folder)[0] == 0
    replays = [cli("replay", folder, "--game", game) for game in range(6)]
    assert {code for code, _, _ in replays} == {0}
    assert any("plays this game differently" in out for _, out, _ in replays)
