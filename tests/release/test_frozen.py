import json
from pathlib import Path

from tests.release.frozen import everything


def test_seeded_games_and_verdicts_are_those_of_the_release():
    assert everything() == json.loads(Path(__file__).with_name("frozen.json").read_text())
