import io
import subprocess
import sys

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
