import splash_sim
from splash_sim.analysis.review.advice import TUNING_FILE
from splash_sim.analysis.tuning.definition import load_problem
from splash_sim.workbench.state.review import ReviewRun
from tests.workbench.samples import unzip


def test_a_cancelled_review_goes_on_and_is_downloaded_with_a_tuning_file_that_opens(tmp_path):
    cubes = splash_sim.PieceSet(splash_sim.load_pieces().kinds[:1])
    review = ReviewRun(cubes, splash_sim.Rules(), seed=0)
    review.cancelled.set()
    review.run(minutes=10, moved=lambda: None, workers=1)
    assert (review.verdict, review.page()) == ("", None)
    review.cancelled.clear()
    seen = []
    review.run(minutes=0, moved=lambda: seen.append(review.percent), workers=1)
    assert review.verdict and seen[-1] == 100 and "large_cube" in review.page()
    saved, page = review.saved(), review.page()
    review.close()
    assert (unzip(saved.content, tmp_path) / "review.html").read_text(encoding="utf-8") == page
    assert not (tmp_path / "work").exists()
    load_problem(tmp_path / TUNING_FILE)
