import os
import signal
import subprocess
import sys
import time

import pandas as pd
import psutil
import pytest

import lighthouse
from splash_sim.core.errors import RunError
from splash_sim.game.strategies import Careful
from splash_sim.study.run.playing import GameFailed
from splash_sim.study.run.runner import run_study, sweep
from splash_sim.study.run.workers import LocalWorkers

PATIENCE_S = 120


@pytest.fixture(scope="module")
def pool():
    with LocalWorkers(2) as workers:
        yield workers


def test_two_workers_play_the_same_splash_as_one(pool, stacking, tmp_path):
    class Local(Careful):  # like a notebook's class, it cannot be imported
        def draft(self, view):
            return view.options[-1]

    study = {**stacking, "games": 8, "strategies": [Local, "random"]}
    one, two = sweep(study, tmp_path / "1", workers=1), sweep(study, tmp_path / "2", workers=pool)
    assert (tmp_path / "1" / "games.csv").read_bytes() == (tmp_path / "2" / "games.csv").read_bytes()
    pd.testing.assert_frame_equal(one.placements, two.placements, check_exact=True)
    assert one.placements.groupby("game")["margin_mm"].sum().nunique() == 8


def test_a_strategy_from_a_file_plays_the_same_in_workers(pool, own_study, own_csv, tmp_path):
    sweep(own_study, tmp_path / "out", workers=pool)
    assert (tmp_path / "out" / "games.csv").read_bytes() == own_csv


def test_a_strategy_that_raises_in_a_worker_is_named_with_its_seed(pool):
    class Quitter(lighthouse.Strategy):
        def choose(self, state, choices, rng):
            sys.exit("no more")

    with pytest.raises(GameFailed, match=r"game 0 of cell 0 \(seed \d{15}.*SystemExit: no more"):
        sweep({"game": "lighthouse", "games": 2, "strategies": Quitter}, workers=pool)


def test_a_worker_that_dies_is_replaced(own_study, own_csv, tmp_path, monkeypatch):
    (note := tmp_path / "die").touch()
    monkeypatch.setenv("DIE_ONCE", str(note))
    with LocalWorkers(1) as workers:
        sweep(own_study, tmp_path / "out", workers=workers)
    assert not note.exists()
    assert (tmp_path / "out" / "games.csv").read_bytes() == own_csv


def test_a_chunk_that_kills_every_worker_ends_the_run():
    class Fatal(lighthouse.Strategy):
        def choose(self, state, choices, rng):
            os._exit(9)

    with pytest.raises(RunError, match="a worker died each time it played games 0 to 1 of cell 0"):
        sweep({"game": "lighthouse", "games": 2, "strategies": Fatal}, workers=2)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_and_three_kills_lose_nothing_and_leave_no_worker(own_study, own_csv, tmp_path):
    out = tmp_path / "out"

    def finished():
        return {path: path.stat().st_mtime_ns for path in out.glob("games/*.parquet")}

    kept = {}
    for ending, workers in [
        (signal.SIGKILL, 2),
        (signal.SIGINT, 2),
        (signal.SIGKILL, 1),
        (signal.SIGKILL, 1),
    ]:
        command = [
            sys.executable,
            "-m",
            "splash_sim",
            "sweep",
            own_study,
            "--out",
            out,
            f"--workers={workers}",
        ]
        environment = {**os.environ, "PAUSE_S": "0.005"}
        with subprocess.Popen(
            command, env=environment, stderr=subprocess.PIPE, start_new_session=True
        ) as run:
            deadline = time.monotonic() + PATIENCE_S
            while len(finished()) == len(kept) and run.poll() is None and time.monotonic() < deadline:
                time.sleep(0.01)
            children = psutil.Process(run.pid).children()
            # A terminal sends Ctrl-C to the workers too, but a kill reaches the parent alone.
            (os.killpg if ending == signal.SIGINT else os.kill)(run.pid, ending)
            errors = run.communicate(timeout=PATIENCE_S)[1].decode()
        assert run.returncode == (130 if ending == signal.SIGINT else -ending), errors
        assert "Traceback" not in errors
        assert all(map(has_ended, children)) and bool(children) == (workers > 1)
        assert finished().items() > kept.items()
        kept = finished()
    assert 0 < run_study(own_study, out, workers=1).resumed < 1_000
    assert finished().items() > kept.items()
    assert (out / "games.csv").read_bytes() == own_csv


def has_ended(process):
    deadline = time.monotonic() + PATIENCE_S
    try:
        while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
            time.sleep(0.01)
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
