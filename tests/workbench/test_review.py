import pytest

import splash_sim
from splash_sim import InputError
from splash_sim.analysis.review.tuning_file import TUNING_FILE
from splash_sim.analysis.tuning.definition import load_problem
from splash_sim.workbench.state.review import Brief, Budget, Question
from splash_sim.workbench.state.work import open_work
from tests.workbench.samples import unzip


def test_a_finished_review_outlasts_a_second_one_and_a_restart_and_its_tuning_file_opens(tmp_path):
    cubes = splash_sim.PieceSet(splash_sim.load_pieces().kinds[:1])
    question = Question(cubes, splash_sim.Rules(), Brief(players="2"))
    with open_work(cubes, 0, tmp_path / "kept") as work:
        reviews = work.reviews
        reviews.play(run := reviews.begin(question, Budget(0)), workers=1)
        first = reviews.finished
        assert run.percent == 100 and "large_cube" in first.page and len(first.parts) == 1
        with pytest.raises(InputError, match="age"):
            reviews.begin(question._replace(brief=Brief(age="young")), Budget(10))
        run = reviews.begin(question._replace(brief=Brief(players="3")), Budget(10))
        run.cancelled.set()
        reviews.play(run, workers=1)
        assert reviews.finished is first
        work.keep()
    with open_work(cubes, 0, tmp_path / "kept") as again:
        assert vars(again.reviews.finished) == vars(first)
    files = unzip(first.saved().content, tmp_path / "saved")
    assert first.page in (files / "review.html").read_text(encoding="utf-8") and not (files / "work").exists()
    load_problem(files / TUNING_FILE)
