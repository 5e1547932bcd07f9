"""A study of more cells than one figure can hold."""

import base64
import pickle
import re

import numpy as np
import pytest

import splash_sim
from splash_sim.analysis.statistics.strategies import solve_mix


@pytest.fixture(scope="module")
def tables():
    sweep = {"rules.sea_cards": [2, 5, 8, 11, 14], "rules.max_turns": list(range(991, 1001))}
    return splash_sim.balance(
        splash_sim.sweep({"game": "lighthouse", "games": 60, "sweep": sweep}, workers=1)
    )


def test_each_cell_has_its_own_rows_and_label_even_after_pickling(tables):
    tables.course.rows(0)
    course = pickle.loads(pickle.dumps(tables.course))
    for cell, rows in course.to_frame().groupby("cell"):
        assert [row.estimate for row in course.rows(cell)] == rows["estimate"].tolist()
        assert course.label(cell) == rows["label"].iloc[0]
    assert tables.piece_risks.rows(0) == []


def test_the_figure_beside_a_change_follows_the_setting_that_made_it(tables, tmp_path):
    page = splash_sim.report(tables, tmp_path / "report.html").read_text(encoding="utf-8")
    figure = base64.b64decode(re.search(r'base64,([^"]+)" alt="The figure for', page)[1]).decode()
    assert ">rules.sea_cards<" in figure


def test_a_stack_of_matrices_gives_a_mix_for_each():
    circle = np.array([[0, 1, -1], [-1, 0, 1], [1, -1, 0]])
    ladder = np.array([[0, 1, 1], [-1, 0, 1], [-1, -1, 0]])
    mixes = solve_mix(np.array([ladder, circle, -ladder]))
    np.testing.assert_allclose(mixes, [[1, 0, 0], [1 / 3] * 3, [0, 0, 1]])
