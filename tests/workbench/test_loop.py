"""A designer's whole loop, in Chromium, on the command as it is installed."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import psutil
from playwright.sync_api import expect

import splash_sim
from tests.workbench.browser import Tab
from tests.workbench.samples import PLAIN_ELL, unzip


@contextmanager
def command(browser, folder, stopped_by):
    """The page that it serves, in a new tab, as the command itself would open it."""
    env = os.environ | {"PYTHONPATH": str(Path(splash_sim.__file__).parents[1])}
    words = [sys.executable, "-m", "splash_sim", "workbench", "--no-browser", "--json"]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a job in the background ignores Ctrl-C
    options = {"cwd": folder, "env": env, "stdout": subprocess.PIPE, "text": True, "preexec_fn": heed}
    with subprocess.Popen([*words, "--keep", "kept"], **options) as process:
        try:
            tab = Tab(browser, json.loads(process.stdout.readline())["url"])
            with tab.context:
                yield tab
        finally:
            helpers = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(stopped_by)
    assert process.returncode == (0 if stopped_by == signal.SIGINT else -stopped_by)
    assert psutil.wait_procs(helpers, timeout=60)[1] == []


def test_from_nothing_to_a_cutting_sheet_through_a_reload_a_ctrl_c_and_a_crash(browser, tmp_path):
    with command(browser, tmp_path, stopped_by=signal.SIGINT) as tab:
        make_a_set(tab)
        tab.page.reload()
        tab.shows("set-line", "8 pieces of 3 kinds")
        review_twice(tab)  # the second is cut short

    with command(browser, tmp_path, stopped_by=signal.SIGKILL) as tab:
        tab.shows("status .notice", "Your work is as you left it")
        before = saved_set(tab, tmp_path)
        tab.view("Review")
        tab.press("Try advice 1")
        expect(tab.result("advice").first).to_contain_text("(being tried)")
        advised = saved_set(tab, tmp_path)
        assert advised != before
        tab.view("Play")
        tab.press("Start the game")
        tab.press("Draft this piece")
        tab.shows("seat.turn", "Seat 0 (person): 1 piece")

    with command(browser, tmp_path, stopped_by=signal.SIGINT) as tab:
        tab.shows("status .notice", "Your work is as you left it")
        tab.shows("seat.turn", "Seat 0 (person): 1 piece")
        assert saved_set(tab, tmp_path) == advised
        tab.view("Review")
        tab.press("Undo")
        expect(tab.result("advice").first).not_to_contain_text("(being tried)")
        assert saved_set(tab, tmp_path) == before

        tab.view("Cut")
        expect(tab.result("caution").first).to_contain_text("small-parts")
        tab.type("Other boards", 10)
        files = unzip(tab.download("Download the cutting sheet", tmp_path).read_bytes(), tmp_path / "cut")
        tab.shows("sheet-line", "10 mm board: 8 pieces")
        assert (files / "sheet_10mm_1.svg").is_file() and (files / "sheet_10mm_1.dxf").is_file()


def make_a_set(tab):
    tab.view("Pieces")
    tab.press("From nothing")
    tab.upload("Add a drawing or a mesh", *PLAIN_ELL)
    tab.shows("kind-line", "1 x ell")
    tab.type("Width (mm)", 24)
    tab.choose("Played in", "flat")
    tab.shows("last", "poses of ell to flat")
    tab.press("Ball")
    tab.shows("kind-line", "1 x ball")
    tab.press("Remove")
    tab.press("Box")
    tab.shows("kind-line", "1 x box")
    tab.type("Name", "crate")
    tab.type("Size x (mm)", 28)
    tab.press("Copy")
    tab.shows("kind-line", "1 x crate_2: box, 28 x 20 x 10 mm")
    tab.type("Count", 6)
    tab.shows("kind-line", "6 x crate_2")


def review_twice(tab):
    tab.view("Review")
    for label, text in (
        ("For players", 2),
        ("Youngest age", 10),
        ("Game length", "0.5-0.9"),
        ("Or rounds", 9),
    ):
        tab.type(label, text)
    tab.watch("progress")
    tab.press("Start a review")
    tab.wait_for(lambda: tab.result("reviewed").count() or tab.result("error").count())
    expect(tab.result("part")).to_have_count(3)
    tab.shows("rules", "Rules: leaflet.")
    under_way = [re.match(r"([1-8]\d)% done.* left", seen["text"]) for seen in tab.seen()]
    assert len({found[1] for found in under_way if found}) >= 2

    advice = tab.result("advice").all_text_contents()
    tab.type("For players", 3)
    tab.press("Start a review")
    tab.shows("progress", "% done")
    tab.shows("stale", "has changed")
    assert tab.result("advice").all_text_contents() == advice != []
    assert "child" in tab.page.request.get(f"{tab.page.url}review").text()


def saved_set(tab, folder):
    tab.view("Pieces")
    tab.open_tab("Set")
    return splash_sim.load_pieces(tab.download("Download the set", folder))
