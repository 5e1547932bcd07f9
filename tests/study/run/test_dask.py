import json
import pickle
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest

from splash_sim.core.errors import InputError, RunError
from splash_sim.study.run import dask_workers
from splash_sim.study.run.runner import sweep
from splash_sim.study.schedule import Chunk
from splash_sim.study.spec.definition import load_study
from splash_sim.study.spec.grid import build_cells

distributed = pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
PATIENCE_S = 120


@contextmanager
def dask(folder, *arguments):
    folder.mkdir()
    command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def address_in(file):
    deadline = time.monotonic() + PATIENCE_S
    while not (file.exists() and file.read_text().rstrip().endswith("}")):
        assert time.monotonic() < deadline, "the scheduler did not start"
        time.sleep(0.05)
    return json.loads(file.read_text())["address"]


def test_a_real_cluster_plays_the_same_games_and_its_loss_is_an_error(
    cli, own_study, own_csv, stacking, tmp_path, monkeypatch
):
    with ExitStack() as stack:
        file = tmp_path / "scheduler.json"
        stack.enter_context(dask(tmp_path / "scheduler", "scheduler", "--port=0", f"--scheduler-file={file}"))
        address = address_in(file)
        workers = [
            stack.enter_context(
                dask(tmp_path / name, "worker", address, "--nthreads=1", "--no-nanny", "--local-directory=.")
            )
            for name in ("first", "second")
        ]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=PATIENCE_S)

            # The user's files are gone once they are read, so the workers can have only what is sent.
            connect = dask_workers.DaskWorkers.__init__

            def forget_files(*arguments):
                for name in ("mine.py", "beside.py"):
                    (tmp_path / name).unlink(missing_ok=True)
                connect(*arguments)

            monkeypatch.setattr(dask_workers.DaskWorkers, "__init__", forget_files)
            code, _, err = cli("sweep", own_study, "--out", tmp_path / "out", "--scheduler", address)
            assert code == 0, err
            assert (tmp_path / "out" / "games.csv").read_bytes() == own_csv
            assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

        sweep(stacking, tmp_path / "there", scheduler=address, workers=1)
        sweep(stacking, tmp_path / "here", workers=1)
        assert (tmp_path / "there/games.csv").read_bytes() == (tmp_path / "here/games.csv").read_bytes()

        drawn = {"games": 1, "rules": {"max_turns": 1}, "uncertain": {"draws": 32, "hand.scale": [0.5, 2]}}
        drawn["metrics"] = {"miss_mm": lambda record: record.steps[0].placement.x_mm}
        there = sweep(drawn, scheduler=address).to_frame()
        assert there.equals(sweep(drawn, workers=1).to_frame()) and there["miss_mm"].nunique() == 32

        study = {"game": "lighthouse", "games": 1}
        old = dask_workers.versions() | {"numpy": "0.1"}
        with monkeypatch.context() as older, pytest.raises(RunError, match=r"numpy 0\.1, but"):
            older.setattr(dask_workers, "versions", lambda: old)
            sweep(study, scheduler=address)

        for worker in workers:
            worker.kill()
        monkeypatch.setattr(dask_workers, "WORKER_TIMEOUT_S", 0.5)
        with pytest.raises(RunError, match="no workers"):
            sweep(study, scheduler=address)


@pytest.fixture
def cluster():
    """A client of two workers in this process."""
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **options) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


def run_out_of_memory(worker):
    worker.memory_manager.memory_limit = 1
    while worker.status.name != "paused":
        time.sleep(0.01)


def test_the_chunks_of_a_worker_that_pauses_go_to_another(cluster, dice, monkeypatch):
    play, first = dask_workers.play_shipped, []

    def play_and_pause(cell, chunk):
        if not first:
            first.append(worker := distributed.get_worker())
            while not worker.state.ready:  # until a chunk waits behind this one
                time.sleep(0.01)
            run_out_of_memory(worker)
        return play(cell, chunk)

    monkeypatch.setattr(dask_workers, "play_shipped", play_and_pause)
    assert sweep(dice, scheduler=cluster.scheduler.address).games.equals(sweep(dice, workers=1).games)
    assert first[0].status.name == "paused"


def test_a_cluster_whose_workers_all_pause_is_an_error(cluster, dice, monkeypatch):
    for worker in cluster.cluster.workers.values():
        run_out_of_memory(worker)
    monkeypatch.setattr(dask_workers, "WORKER_TIMEOUT_S", 2)
    with pytest.raises(RunError, match=r"paused for lack of memory.*--memory-limit.*resume"):
        sweep(dice, scheduler=cluster.scheduler.address)


@pytest.mark.parametrize("change", [{"model": 0}, {"engine_version": "0.1"}, {"platform": "Amiga m68k"}])
def test_a_worker_with_other_physics_plays_nothing(stacking, change):
    (cell,) = build_cells(load_study(stacking))
    origin = dask_workers._origin(cell)
    origin["physics"] |= change
    with pytest.raises(RunError, match=r"the study uses physics model .*, but here it is"):
        dask_workers._play_remotely(pickle.dumps(cell), Chunk(0, 0, 1), origin)


def test_a_worker_with_another_python_refuses_a_strategy_by_name(own_study):
    origin = dask_workers._origin(build_cells(load_study(own_study))[0])
    origin["versions"] = origin["versions"] | {"python": "3.2.1"}
    with pytest.raises(RunError, match=r"'Tall'.* pickled by Python 3\.2\.1"):
        dask_workers._play_remotely(b"unreadable", Chunk(0, 0, 1), origin)


def test_an_absent_scheduler_is_refused_before_anything_is_written(dice, tmp_path, monkeypatch):
    monkeypatch.setattr(dask_workers, "CONNECT_TIMEOUT_S", 0.3)
    with socket.socket() as silent, pytest.raises(InputError, match="no Dask scheduler answers"):
        silent.bind(("127.0.0.1", 0))
        sweep(dice, tmp_path / "out", scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")
    assert not (tmp_path / "out").exists()


def test_a_missing_extra_says_how_to_install_it(dice, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"pip install \"\.\[dask\]\""):
        sweep(dice, scheduler="never used")
