import io
import sys
from types import SimpleNamespace

import pytest

from splash_sim import Cancelled, load
from splash_sim.core import progress_bar
from splash_sim.study.run.runner import sweep


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_terminal_gets_a_bar_that_reaches_the_end(dice, monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    sweep(dice, workers=1)
    assert "10000/10000" in terminal.getvalue()


@pytest.mark.parametrize("workers", [1, 2])
def test_a_callback_can_cancel_and_the_study_resumes(dice, tmp_path, workers):
    def stop(done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        sweep(dice, tmp_path, workers=workers, progress=stop)
    with pytest.warns(UserWarning, match="unfinished"):
        kept = len(load(tmp_path).games)
    told = []
    resumed = sweep(dice, tmp_path, workers=1, progress=lambda *counts: told.append(counts))
    assert 0 < kept < 10_000 and told == sorted(told)
    assert (told[0], told[-1]) == ((kept, 10_000), (10_000, 10_000))
    assert resumed.games.equals(sweep(dice, workers=1).games)


def test_a_pipe_gets_nothing_even_with_colour_forced(dice, monkeypatch, capfd):
    monkeypatch.setenv("FORCE_COLOR", "1")
    sweep(dice, workers=1)
    assert capfd.readouterr() == ("", "")


def test_a_notebook_gets_one_display_that_is_updated(dice, monkeypatch):
    shown = []
    handle = SimpleNamespace(update=lambda page, raw: shown.append(page["text/html"]))
    monkeypatch.setattr(progress_bar, "Console", lambda stderr: SimpleNamespace(is_jupyter=True))
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=lambda *_, **__: handle))
    sweep(dice, workers=1)
    assert 'value="0"' in shown[0] and '<progress value="10000" max="10000">' in shown[-1]
