import json

import numpy as np
import pytest
from PIL import Image

from splash_sim.judge.judge import Judge
from splash_sim.physics.dynamics.engine import SimulationError


def thrown(name, scale=1):
    cube = {"id": "a", "shape": "box", "size": [10 * scale] * 3, "position": [0, 0, 100 * scale]}
    return json.dumps({"name": name, "pieces": [cube | {"velocity_mm_s": [50, 0, 0]}]})


@pytest.fixture
def towers(tmp_path):
    (path := tmp_path / "towers.jsonl").write_text("\n".join(map(thrown, ("one", "two", "three"))))
    return path


@pytest.mark.parametrize("engine", ["pybullet", "mujoco"])
def test_a_thrown_cube_follows_a_parabola(cli, towers, engine):
    pytest.importorskip(engine)
    code, output, _ = cli("motion", towers, "--seconds", 0.1, "--rate", 50, "--engine", engine, "--json")
    lines = [json.loads(line) for line in output.splitlines()]
    assert code == 0 and [(line["name"], line["engine"]) for line in lines] == [
        (name, engine) for name in ("one", "two", "three")
    ]
    time = np.arange(6) / 50
    assert lines[0]["time_s"] == pytest.approx(time)
    path = np.transpose([50 * time, 0 * time, 100 - 9810 * time**2 / 2])
    assert np.allclose(lines[0]["pieces"]["a"]["position"], path, atol=0.5)


@pytest.mark.parametrize(("scale", "seconds", "rate"), [(0.3, 0.02, 2000), (30, 1, 2), (1, 0, 100)])
def test_pictures_of_any_scale_and_rate(cli, tmp_path, scale, seconds, rate):
    (tmp_path / "t.json").write_text(thrown("toss $1$", scale))
    pictures = "--plot", tmp_path / "t.svg", "--gif", tmp_path / "t.gif"
    assert cli("motion", tmp_path / "t.json", "--seconds", seconds, "--rate", rate, *pictures)[0] == 0
    assert f"followed for {seconds:g} s" in (tmp_path / "t.svg").read_text()
    with Image.open(tmp_path / "t.gif") as film:
        assert (film.n_frames > 1) == (seconds > 0)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [(("--rate", 0), "rate"), (("--engine", "ode"), "unknown engine"), (("--gif", "a.gif"), "--name")],
)
def test_bad_flags_are_named(cli, towers, flags, cause):
    code, output, errors = cli("motion", towers, *flags)
    assert (code, output) == (2, "") and cause in errors


def test_a_tower_that_cannot_be_judged_does_not_stop_the_others(cli, towers, monkeypatch):
    settle = Judge.settle

    def failing(judge, tower):
        if tower.name == "two":
            raise SimulationError("it diverged")
        return settle(judge, tower)

    monkeypatch.setattr(Judge, "settle", failing)
    code, output, errors = cli("tower", towers, "--json")
    assert [json.loads(line).get("error") for line in output.splitlines()] == [None, "it diverged", None]
    assert code == 1 and "two: it diverged" in errors and "1 of 3 towers" in errors
