import os

import pytest
from playwright.sync_api import sync_playwright

import splash_sim
from tests.workbench import browser as driver


@pytest.fixture
def bench():
    with splash_sim.open_workbench() as opened:
        yield opened


@pytest.fixture(scope="module")
def browser():
    if driver.chromium_path() is None:
        reason = "no Chromium was found; install it, or name it in CHROMIUM"
        (pytest.fail if os.environ.get("SPLASH_SIM_REQUIRE_BROWSER") else pytest.skip)(reason)
    with sync_playwright() as playwright:
        launched = driver.launch(playwright)
        yield launched
        launched.close()


@pytest.fixture
def tab(browser, bench, caplog):
    opened = driver.Tab(browser, bench.url)
    yield opened
    opened.context.close()
    own = (bench.url + "/", bench.url.replace("http", "ws") + "/", "data:", "blob:")
    assert bench.url + "/" in opened.asked_for
    assert [url for url in opened.asked_for if not url.startswith(own)] == []
    assert [record for record in caplog.get_records("call") if record.name.startswith("splash_sim")] == []
