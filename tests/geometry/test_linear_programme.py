from concurrent.futures import ThreadPoolExecutor

import highspy
import numpy as np
import pytest

from splash_sim.geometry.linear_programme import LinearProgramme


def cheapest_split():
    """The least cost of two shares that add up to 1."""
    programme = LinearProgramme(np.ones((2, 1)), np.ones(1))
    return programme.minimise(np.array([3.0, 2.0]), np.zeros(2), np.ones(2)).value


def callers_run(threads):
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("threads", threads)
    highs.addVariable(0, 1)
    return highs.run()


@pytest.mark.parametrize("threads", [0, 1, 3])
def test_a_caller_may_use_highs_with_any_threads_before_and_after(threads):
    assert cheapest_split() == 2
    assert callers_run(threads) == highspy.HighsStatus.kOk
    assert cheapest_split() == 2


def test_a_callers_pool_costs_no_second_try(monkeypatch):
    assert callers_run(3) == highspy.HighsStatus.kOk
    runs, run = [], highspy.Highs.run
    monkeypatch.setattr(highspy.Highs, "run", lambda highs: runs.append(run(highs)))
    assert cheapest_split() == 2 and runs == [highspy.HighsStatus.kOk]


def test_a_callers_runs_on_another_thread_are_not_disturbed():
    with ThreadPoolExecutor(1) as pool:
        theirs = [pool.submit(callers_run, 3) for _ in range(200)]
        assert {cheapest_split() for _ in range(200)} == {2}
    assert {run.result() for run in theirs} == {highspy.HighsStatus.kOk}
