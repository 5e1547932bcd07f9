import pytest
import tomli_w

from splash_sim.study.run.runner import sweep

STRATEGY_FILE = """
import os
import time
from pathlib import Path

import lighthouse
from beside import taste


class Tall(lighthouse.Strategy):
    def __init__(self, sign=1):
        self.sign = sign
        self.seen = 0

    def score(self, state, place):
        # It remembers, so a game would change if an earlier one could reach it.
        self.seen += 1
        return self.sign * taste(state, place) + self.seen % 2

    def choose(self, state, choices, rng):
        if not self.seen and (pause := os.environ.get("PAUSE_S")):
            time.sleep(float(pause))
        if (note := os.environ.get("DIE_ONCE")) and Path(note).exists():
            Path(note).unlink(missing_ok=True)
            os._exit(9)
        return super().choose(state, choices, rng)
"""


def write_own_study(folder):
    """A quick study whose strategy is in a user's file, which imports another beside it."""
    (folder / "mine.py").write_text(STRATEGY_FILE)
    (folder / "beside.py").write_text("def taste(state, place):\n    return place.island\n")
    study = {
        "game": "lighthouse",
        "seed": 3,
        "games": 500,
        "strategies": ["mine.py:Tall", "mine.py:Tall(sign=-1)"],
        "rules": {"islands_per_player": 1},
        "sweep": {"rules.sea_cards": [1, 2]},
    }
    (folder / "study.toml").write_text(tomli_w.dumps(study))
    return folder / "study.toml"


@pytest.fixture
def own_study(tmp_path):
    return write_own_study(tmp_path)


@pytest.fixture(scope="session")
def own_csv(tmp_path_factory):
    """The `games.csv` of that study, from one undisturbed process."""
    folder = tmp_path_factory.mktemp("undisturbed")
    sweep(write_own_study(folder), folder / "out", workers=1)
    return (folder / "out" / "games.csv").read_bytes()


@pytest.fixture
def dice():
    """A study of several chunks that the compiled simulator plays in moments."""
    return {
        "game": "lighthouse",
        "seed": 5,
        "games": 5_000,
        "players": 3,
        "strategies": ["greedy", "random"],
        "rules": {"mode": "competitive"},
        "sweep": {"rules.sea_cards": [2, 3]},
    }


@pytest.fixture
def stacking():
    """A study of short games of Splash."""
    return {
        "seed": 2,
        "games": 6,
        "strategies": ["careful", "random"],
        "pieces": {"*.count": 0, "large_cube.count": 4, "plate.count": 4},
        "rules": {"drops_to_end": 1},
    }


@pytest.fixture
def contents():
    """Every file in a folder, with its bytes."""
    return lambda folder: {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
