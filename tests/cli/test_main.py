import errno
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("command", [["pieces"], ["play", "--players", 2, "--pieces"]])
def test_a_name_that_the_console_cannot_show_is_escaped(cli, tmp_path, monkeypatch, command):
    (tmp_path / "set.csv").write_text("name,shape,size,count\nZoë,box,9x9x9,2", encoding="utf-8")
    console = io.TextIOWrapper(io.BytesIO(), encoding="ascii", write_through=True)
    with monkeypatch.context() as patch:
        patch.setattr("sys.stdout", console)
        assert cli(*command, tmp_path / "set.csv")[0] == 0
    assert rb"Zo\xeb" in console.buffer.getvalue()


def test_help_imports_no_heavy_library():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "splash_sim", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in run.stderr.splitlines()}
    assert "tower" in run.stdout and "typer" in imported
    assert not imported & {
        "numpy",
        "scipy",
        "numba",
        "pandas",
        "pybullet",
        "matplotlib",
        "trimesh",
        "pyarrow",
    }


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("flags", [["--help"], ["--sea-cards", "0"], ["--json"]])
def test_output_to_a_full_disk_exits_1(flags, unbuffered):
    command = [sys.executable, "-m", "splash_sim", "lighthouse", "play", *flags]
    with Path("/dev/full").open("w") as full:
        env = os.environ | {"PYTHONUNBUFFERED": unbuffered}
        run = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, env=env)
    [line] = run.stderr.splitlines()
    assert run.returncode == 1 and line.startswith("error: ") and os.strerror(errno.ENOSPC) in line


def test_deep_nesting_exits_2_with_the_limit(cli, tmp_path):
    (tmp_path / "deep.toml").write_text("players = " + "[" * 300 + "]" * 300)
    code, _, errors = cli("lighthouse", "play", tmp_path / "deep.toml")
    assert code == 2 and "the limit is 32" in errors


def test_a_file_on_a_full_disk_exits_1_and_keeps_the_old_one(cli, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (figure := tmp_path / "a.svg").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    code, _, errors = cli("lighthouse", "play", "--plot", figure, "--overwrite")
    assert (code, figure.read_text()) == (1, "old") and "a.svg: cannot be written" in errors
