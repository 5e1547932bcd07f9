"""Version 0.2 gave every draw the same seeds. Its drawn number here changes no game."""

import shutil
from pathlib import Path

import pytest

import splash_sim
from splash_sim.core.errors import InputError
from splash_sim.study.run.playing import batch_of
from splash_sim.study.schedule import Chunk
from splash_sim.study.store.cells import read_cell
from splash_sim.study.store.manifest import read_manifest

V2 = Path(__file__).parent / "v2"


def test_a_row_replays_with_its_old_seed():
    rows = splash_sim.load(V2 / "doubts").games.query("cell == 2")
    cell = read_cell(V2 / "doubts", read_manifest(V2 / "doubts"), 2, trust=False)
    assert batch_of(cell, Chunk(2, 0, 25)).seeds.tolist() == rows["seed"].tolist()
    assert splash_sim.replay(V2 / "doubts", cell=2, game=7).turns == rows["turns"].iloc[7]


def test_every_game_is_counted_and_each_deal_informs_once(tmp_path):
    tables = splash_sim.balance(V2 / "doubts")
    turns = tables.course.frame.query("measure == 'turns'").iloc[0]
    once = tables.results.games.query("cell == 0")["turns"]
    assert (turns["games"], turns["draws"]) == (75, 3)
    assert turns["ci_high"] - turns["estimate"] == pytest.approx(2.064 * once.sem(), rel=0.01)
    page = splash_sim.report(tables, tmp_path / "page.html").read_text("utf-8")
    assert "replay the same deals" in page and "strategies.optimal.memory_gb, from 1 to 2" in page


def test_its_study_gives_the_stored_games_and_adds_none(tmp_path):
    folder = shutil.copytree(V2 / "doubts", tmp_path / "doubts")
    with pytest.warns(UserWarning, match="no game was played now"):
        assert splash_sim.sweep(V2 / "doubts.toml", folder, workers=1).games["seed"].nunique() == 25
    (tmp_path / "more.toml").write_text((V2 / "doubts.toml").read_text().replace("draws = 3", "draws = 4"))
    with pytest.raises(InputError, match="cannot be mixed"):
        splash_sim.sweep(tmp_path / "more.toml", folder, workers=1)
