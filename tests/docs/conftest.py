import shutil

import pytest

from tests.docs.pages import ROOT


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    """A folder like a fresh checkout's top, to work in. One worker saves starting processes."""
    shutil.copytree(ROOT / "experiments", tmp_path / "experiments", ignore=shutil.ignore_patterns("results"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    return tmp_path
