from itertools import islice

import pandas as pd
import pytest
from scipy import stats

from splash_sim.study.run import workers
from splash_sim.study.run.runner import sweep

# The first is nearly always lost, so its interval closes early.
STUDY = {"game": "lighthouse", "precision": 0.01, "sweep": {"rules.sea_cards": [0, 8]}}


def margin(games):
    wins = int((games["winners"] != "").sum())
    low, high = stats.binomtest(wins, len(games)).proportion_ci(method="wilson")
    return max(wins / len(games) - low, high - wins / len(games))


def test_each_cell_stops_at_the_first_boundary_that_is_tight_enough():
    results = sweep(STUDY, workers=1)
    easy, hard = (games for _, games in results.games.groupby("cell"))
    assert len(easy) == 2_000 < len(hard)
    assert margin(easy) <= 0.01 and margin(hard) <= 0.01 < margin(hard[:-2_000])
    assert [cell["precise"] for cell in results.summary()["cells"]] == [True, True]


@pytest.mark.parametrize("ahead", [3, 8])
def test_the_stop_does_not_depend_on_the_order_in_which_chunks_finish(monkeypatch, tmp_path, ahead):
    def backwards(self, tasks):
        while taken := list(islice(tasks, ahead)):
            for cell, chunk in reversed(taken):
                yield chunk, workers.play_chunk(cell, chunk)

    in_order = sweep(STUDY, workers=1)
    monkeypatch.setattr(workers.ThisProcess, "run", backwards)
    pd.testing.assert_frame_equal(sweep(STUDY, tmp_path, workers=1).games, in_order.games)


def test_games_is_a_ceiling_and_the_summary_says_so():
    cells = sweep({**STUDY, "games": 2_500}, workers=1).summary()["cells"]
    assert [(cell["games"], cell["precise"]) for cell in cells] == [(2_000, True), (2_500, False)]


def test_tightening_the_precision_extends(tmp_path):
    loose = sweep({**STUDY, "precision": 0.05}, tmp_path, workers=1)
    tight = sweep(STUDY, tmp_path, workers=1)
    assert len(loose.games) < len(tight.games)
    pd.testing.assert_frame_equal(tight.games, sweep(STUDY, workers=1).games)
