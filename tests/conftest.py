import gc
import sys
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings

from splash_sim.cli import main

# With every library loaded, the default pace of collection takes a sixth of the suite's time.
gc.set_threshold(50_000, 20, 20)
matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_figure_left_open():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@pytest.fixture(scope="session")
def reference():
    """The folder of reference cases that may lie beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the reference cases are not beside this checkout")
    return folder


@pytest.fixture
def cli(capfd):
    """Run `splash-sim` in this process, and give its exit code, output and errors."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        captured = capfd.readouterr()
        return stop.value.code, captured.out, captured.err

    return run
