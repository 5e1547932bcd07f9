import runpy
import sys
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[2] / "experiments" / "lighthouse"


def printed_rows(monkeypatch, capsys, script, *arguments):
    monkeypatch.setattr(sys, "argv", [script, *arguments])
    runpy.run_path(str(FOLDER / script), run_name="__main__")
    return [line for line in capsys.readouterr().out.splitlines() if line.startswith("|")]


@pytest.mark.parametrize("study", sorted(path.stem for path in FOLDER.glob("*.toml")))
def test_each_study_gives_its_table(monkeypatch, capsys, study):
    rows = printed_rows(monkeypatch, capsys, "findings.py", study, "--games", "30", "--workers", "1")
    assert len(rows) >= 2 + 6
    assert all("| 30 |" in row and "% to " in row for row in rows[2:])


def test_the_benchmark_runs_at_a_small_size(monkeypatch, capsys):
    rows = printed_rows(monkeypatch, capsys, "benchmark.py", "--quick")
    assert rows[-1].startswith("| 4 | 140,580 | 0.9613")
