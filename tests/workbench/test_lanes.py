import queue
import threading

from splash_sim.workbench.lanes import Follower, Lane

WAIT_S = 30


def test_a_lane_keeps_order_skips_replaced_jobs_and_outlives_a_fault():
    done, gate = queue.Queue(), threading.Event()
    lane = Lane(lambda error: done.put(type(error)))
    lane.submit(gate.wait)
    lane.submit(lambda: done.put("old"), key="drag")
    lane.submit(lambda: 1 / 0)
    lane.submit(lambda: done.put("new"), key="drag")
    gate.set()
    assert [done.get(timeout=WAIT_S) for _ in range(2)] == [ZeroDivisionError, "new"]
    lane.close()
    assert done.empty()


def test_a_follower_cancels_an_old_question_and_never_gives_its_answer_for_a_new_one():
    answered = threading.Semaphore(0)
    follower = Follower(answered.release)

    def endless(progress):
        yield "rough"
        while True:
            progress(0, 1)

    follower.ask("first", endless)
    assert answered.acquire(timeout=WAIT_S)
    assert follower.ask("first", endless) == "rough"
    assert follower.ask("second", lambda _: ["exact"]) != "rough"
    assert answered.acquire(timeout=WAIT_S)
    assert follower.ask("second", endless) == "exact"
    follower.ask("third", lambda _: [1 / 0])
    assert answered.acquire(timeout=WAIT_S)
    assert isinstance(follower.ask("third", endless), ZeroDivisionError)
    follower.close()
