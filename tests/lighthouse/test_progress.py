import threading

import pytest

from lighthouse import Cancelled, InputError, difficulty, handicap, load_setup, simulate, solve

SMALL = load_setup(islands=[["red", "blue"], ["red", "green"]], islands_per_player=1, sea_cards=2)
CALLS = {
    "games": lambda **options: simulate(SMALL, games=50_000, threads=2, **options),
    "states": lambda **options: solve(SMALL, threads=2, **options),
    "curves": lambda **options: difficulty(SMALL, "greedy,optimal", games=100, **options),
    "trials": lambda **options: handicap(SMALL.but(mode="competitive"), games=100, **options),
}


@pytest.mark.parametrize("unit", CALLS)
def test_progress_rises_to_its_total_and_changes_nothing(unit):
    told = []
    result = CALLS[unit](progress=lambda done, total: told.append((done, total)))
    assert result.to_dict() == CALLS[unit]().to_dict()
    assert told == sorted(told) and told[0][0] < told[-1][0]
    assert {total for _, total in told} == {told[-1][0]}


@pytest.mark.parametrize("unit", CALLS)
def test_cancelling_stops_at_once_and_leaves_no_thread(unit):
    told, threads = [], set(threading.enumerate())

    def cancel(done, total):
        told.append(done / total)
        raise Cancelled

    with pytest.raises(Cancelled):
        CALLS[unit](progress=cancel)
    assert len(told) == 1 and told[0] < 0.5
    assert set(threading.enumerate()) <= threads


@pytest.mark.parametrize("unit", CALLS)
def test_the_bar_names_what_it_counts(unit, capsys):
    CALLS[unit](progress=True)
    assert unit in capsys.readouterr().err


def test_anything_else_is_refused():
    with pytest.raises(InputError, match="progress"):
        solve(SMALL, progress="yes")
