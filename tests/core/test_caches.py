import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_a_command_works_where_neither_the_installation_nor_the_home_can_be_written(tmp_path):
    # Files stand where the folders would go, since permissions do not bind an administrator.
    installed, scratch = tmp_path / "installed", tmp_path / "scratch"
    for package in ("splash_sim", "lighthouse"):
        shutil.copytree(ROOT / package, installed / package, ignore=shutil.ignore_patterns("__pycache__"))
    for module in list(installed.rglob("*.py")):
        (module.parent / "__pycache__").touch()
    (tmp_path / "file").touch()
    scratch.mkdir()
    own = ("XDG_", "MPL", "NUMBA_", "SPLASH_SIM_")
    env = {name: value for name, value in os.environ.items() if not name.startswith(own)}
    env |= {"HOME": str(tmp_path / "file" / "home"), "TMPDIR": str(scratch), "PYTHONPATH": str(installed)}
    (tmp_path / "small.toml").write_text(
        '[rules]\nislands_per_player = 1\nislands = [["red", "blue"], ["red", "green"]]'
    )
    command = [sys.executable, "-m", "splash_sim", "lighthouse", "solve", "small.toml", "--plot", "a.png"]
    run = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert [line for line in run.stderr.splitlines() if not line.startswith(("note:", "Fontconfig"))] == []
    assert "Best play wins" in run.stdout and (tmp_path / "a.png").stat().st_size
    assert not list(scratch.iterdir())
