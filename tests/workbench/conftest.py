import os

import pytest
from playwright.sync_api import sync_playwright

import splash_sim
from tests.workbench import browser as driver


@pytest.fixture(scope="module")
def browser():
    if driver.chromium_path() is None:
        reason = "no Chromium was found; install it, or name it in CHROMIUM"
        (pytest.fail if os.environ.get("SPLASH_SIM_REQUIRE_BROWSER") else pytest.skip)(reason)
    with sync_playwright() as playwright:
        launched = driver.launch(playwright)
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def shared_tab(browser):
    """Loading the page takes longer than most tests, so they share it. It finds each new server itself."""
    with splash_sim.open_workbench() as first:
        opened = driver.Tab(browser, first.url)
        opened.view("Watch")
    yield opened
    opened.context.close()


@pytest.fixture
def bench(shared_tab):
    with splash_sim.open_workbench(port=shared_tab.port) as opened:
        yield opened


@pytest.fixture
def tab(shared_tab, bench, caplog):
    shared_tab.is_on("Build")
    shared_tab.shows("tower", "0 pieces")
    yield shared_tab
    shared_tab.page.keyboard.press("Escape")
    shared_tab.view("Watch")  # so that the next test can tell when its own page has come
    own = (bench.url + "/", bench.url.replace("http", "ws") + "/", "data:", "blob:")
    assert bench.url + "/" in shared_tab.asked_for
    assert [url for url in shared_tab.asked_for if not url.startswith(own)] == []
    assert [record for record in caplog.get_records("call") if record.name.startswith("splash_sim")] == []
