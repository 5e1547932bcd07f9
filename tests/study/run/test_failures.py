"""Games that the physics cannot judge. A stand-in fails for chosen seeds, so no engine fault is needed."""

import json
from dataclasses import replace

import numpy as np
import pytest
import tomli_w

import splash_sim
from splash_sim.core.errors import RunError
from splash_sim.physics.dynamics.engine import SimulationError
from splash_sim.study.games import splash
from splash_sim.study.run.failures import allowed_failures
from splash_sim.study.schedule import game_seeds

STUDY = {
    "seed": 4,
    "games": 12,
    "players": 2,
    "hand": "perfect",
    "pieces": {"*.count": 0, "plate.count": 4},
}


def thrown_plate():
    body = splash_sim.Body(splash_sim.load_pieces().piece("plate"), (0, 0, 9), np.eye(3), (30.0, 0.0, 0.0))
    return splash_sim.Tower((body,))


@pytest.fixture
def fail(monkeypatch):
    """Makes these games of a study with seed 4 fail, where `when` holds of the arguments of `play`."""
    real = splash.play

    def choose(*games, when=lambda _: True):
        seeds = game_seeds(STUDY["seed"], np.array(games, dtype=int)).tolist()

        def play(**options):
            if options["seed"] in seeds and when(options):
                error = SimulationError("the pieces were still moving")
                error.tower = thrown_plate()
                raise error
            return real(**options)

        monkeypatch.setattr(splash, "play", play)

    return choose


def test_a_failed_game_is_recorded_with_its_tower_and_counts_nowhere(cli, fail, tmp_path):
    whole = splash_sim.sweep(STUDY, workers=1)
    fail(1, 6)
    (tmp_path / "study.toml").write_text(tomli_w.dumps(STUDY))
    command = ("sweep", tmp_path / "study.toml", "--out", tmp_path / "out", "--workers", 1)
    code, out, _ = cli(*command)
    assert code == 0 and "2 of 12 games could not be judged" in out

    results = splash_sim.load(tmp_path / "out")
    for table in ("games", "placements", "holdings"):
        assert set(getattr(results, table)["game"]) == set(range(12)) - {1, 6}
    assert results.games["seed"].tolist() == whole.games["seed"].drop([1, 6]).tolist()
    assert results.failures["seed"].tolist() == whole.games["seed"][[1, 6]].tolist()
    assert results.cells[["games", "failed"]].values.tolist() == [[10, 2]]
    assert len((tmp_path / "out/games.csv").read_text().splitlines()) == 11
    summary = json.loads(cli(*command, "--json")[1])
    assert summary["failures"] == results.summary()["failures"] and summary["resumed"] == 12
    assert {rate["games"] for rate in summary["cells"][0]["by_seat"]} == {10}

    shown = tmp_path / "out" / results.failures["tower_file"][0]
    assert splash_sim.load_towers(shown)[0].bodies[0].velocity_mm_s == (30, 0, 0)
    assert cli("tower", shown)[0] == 0
    assert json.loads(cli("replay", tmp_path / "out", "--game", 7, "--json")[1])["matches"] is True


def test_a_chunk_may_fail_whole_and_python_warns(fail):
    fail(0)
    with pytest.warns(UserWarning, match="1 of 5 games could not be judged"):
        assert len(splash_sim.sweep(STUDY | {"games": 5}, workers=1).games) == 4
    fail(4)
    with pytest.warns(UserWarning):
        assert splash_sim.sweep(STUDY | {"games": 5}, workers=1).failures["game"].tolist() == [4]


def test_too_many_failures_stop_the_study_again_on_a_resume(fail, tmp_path):
    fail(0, 1, 5, 6)
    for _ in range(2):
        with pytest.raises(RunError, match=r"more than 3 of 12; one is game 0 of cell 0"):
            splash_sim.sweep(STUDY, tmp_path, workers=1)
    assert len(list((tmp_path / "failed").glob("*.json"))) == 4


def test_a_precision_is_reached_on_the_judged_games_and_endless_failure_ends(fail):
    study = STUDY | {"games": None, "precision": 0.2}
    fail(2)
    with pytest.warns(UserWarning):
        assert splash_sim.sweep(study, workers=1).summary()["cells"][0]["precise"]
    fail(*range(1000))
    with pytest.raises(RunError, match="could not be judged"):
        splash_sim.sweep(study, workers=1)


@pytest.mark.parametrize(("games", "allowed"), [(1, 0), (4, 2), (50, 3), (399, 3), (5_000, 50)])
def test_one_game_in_a_hundred_may_fail(games, allowed):
    assert allowed_failures(games) == allowed


def test_a_strategy_that_raises_is_no_failure_of_the_physics_unless_it_was_simulating():
    class Raising(splash_sim.Careful):
        error = RunError("mine")

        def place(self, view):
            raise self.error

    with pytest.raises(RunError, match=r"game 0 of cell 0 .* failed: .*mine"):
        splash_sim.sweep(STUDY | {"strategies": [Raising]}, workers=1)
    Raising.error = SimulationError("no verdict")
    with pytest.raises(RunError, match="could not be judged"):
        splash_sim.sweep(STUDY | {"strategies": [Raising]}, workers=1)


def test_reruns_for_energy_are_counted(monkeypatch):
    place = splash_sim.Judge.place
    monkeypatch.setattr(splash_sim.Judge, "place", lambda *a, **k: replace(place(*a, **k), reruns=2))
    summary = splash_sim.sweep(STUDY | {"games": 2}, workers=1).summary()
    assert summary["reruns"] == 2 * summary["placements"] > 0


def test_the_tuner_goes_on_past_failures_and_stops_at_too_many(fail, tmp_path):
    pytest.importorskip("optuna")
    search = {"ranges": {"pieces.plate.count": [2, 6]}, "targets": {"turns": 2}, "confirm_games": 20}
    problem = STUDY | {"games": 20, "tune": search | {"trials": 2, "finalists": 1}}
    fail(3, when=lambda options: len(options["pieces"]) == 6)
    with pytest.warns(UserWarning, match="1 of 40 games could not be judged"):
        trials = splash_sim.tune(problem, tmp_path / "few", workers=1).trials
    assert dict(zip(trials["pieces.plate.count"], trials["failed"], strict=True)) == {2: 0, 6: 1}
    (shown,) = (tmp_path / "few/failed").glob("trial_*/cell*.json")
    assert len(splash_sim.load_towers(shown)) == 1

    fail(*range(20))
    for _ in range(2):
        with pytest.raises(RunError, match="over 1% of the search's 40 games"):
            splash_sim.tune(problem, tmp_path / "many", workers=1)
