"""The page, in Chromium. The `tab` fixture also checks that it asked for nothing but its own server."""

import json
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import expect

import splash_sim
from tests.workbench.browser import Tab
from tests.workbench.samples import ELL, unzip


def test_a_tower_is_built_saved_felled_and_kept_over_a_reload(tab, bench, cli, tmp_path):
    tab.choose("Piece", "small_cube")
    tab.press("Let go exactly")
    tab.shows("tower", "1 piece,")
    tab.wait_until_idle()
    tab.choose("Piece", "plate")
    x, y = tab.grab_x_arrow()
    tab.page.mouse.move(x + 20, y)
    tab.page.mouse.up()
    expect(tab.field("x (mm)")).to_have_value(re.compile(r"^(0\.[3-9]|[12])"))
    tab.shows("margin", f"{3.5 - float(tab.field('x (mm)').input_value()):.2f} mm")
    tab.type("x (mm)", 1.5)
    tab.press("+x")
    tab.shows("margin", "1.50 mm")
    tab.shows("odds", "%")
    tab.press("Let go exactly")
    tab.shows("verdict", "It stands (margin 1.500 mm")
    saved = tab.download("Save the tower", tmp_path)
    assert "stands (margin 1.500 mm" in cli("tower", saved)[1]

    tab.wait_until_idle()
    tab.type("x (mm)", 8)
    tab.shows("margin", "-1.50 mm")  # the two plates' centre is 5 mm out, over a cube 7 mm wide
    tab.press("Let go exactly")
    tab.shows("verdict", "collapses, and loses plate 1, plate 2")
    tab.wait_until_idle()
    tab.upload("Open a tower", "bad.json", b'{"pieces": [{"piece": "whale"}]}')
    tab.shows("error", "bad.json: pieces #1: unknown piece 'whale'")
    tab.page.reload()
    tab.shows("tower", "1 piece,")
    tab.press("Undo")
    tab.shows("tower", "2 pieces")
    assert bench.tower.ids == ("small_cube 1", "plate 1")
    expect(tab.page.locator(".tabler-icon-share")).to_have_count(0)


def test_an_outline_is_uploaded_changed_and_placed_and_its_name_stays_text(tab, bench, tmp_path):
    name = "<img src=x onerror=alert(1)>"
    tab.press("Pieces")
    box = f'pieces = [{{name = "{name}", shape = "box", size = [30, 30, 5]}}]'
    tab.upload("Open a set", "set.toml", box.encode())
    tab.shows("kind-line", f"1 x {name}: box")
    tab.upload("Add a drawing or a mesh", *ELL)
    tab.shows("kind-line", "1 x ell: outline, 20 x 10 x 30 mm")
    tab.type("Thickness (mm)", 8)
    tab.type("Count", 3)
    tab.choose("Played in", "as_drawn")
    tab.shows("kind-line", "3 x ell: outline, 20 x 8 x 30 mm")
    tab.wait_until_idle()
    files = unzip(tab.download("Download the set", tmp_path).read_bytes(), tmp_path)
    assert splash_sim.load_pieces(files / "pieces.toml") == bench.pieces

    tab.press("Build")
    tab.press("Let go exactly")
    tab.shows("tower", "1 piece,")
    tab.wait_until_idle()
    tab.choose("Piece", "ell")
    tab.shows("margin", "4.00 mm")  # half its thickness
    tab.press("Let go exactly")
    tab.shows("tower", "2 pieces, 35.0 mm high")
    assert tab.page.locator(".wb img").count() == 0


def test_a_game_is_played_to_its_end_saved_and_watched(tab, bench, cli, tmp_path):
    tab.press("Play")
    tab.page.locator("textarea:visible").fill("pieces_per_seat = 3")
    tab.choose("People's hand", "perfect")
    tab.choose("Others' hand", "perfect")
    tab.press("Start the game")
    tab.choose("Piece", "small_cube_green")
    tab.press("Draft this piece")
    tab.shows("seat.turn", "Seat 0 (person): 1 piece")
    tab.press("Finish the draft for us")
    tab.shows("asked", "Seat 0 (person) to place")
    tab.press("Hint")
    tab.shows("margin", "7.50 mm")
    tab.press("Let go")
    tab.shows("seat.turn", "Seat 0 (person): 2 pieces")
    tab.wait_until_idle()
    tab.choose("Piece", "small_cube_green")
    tab.type("x (mm)", 300)
    tab.press("Let go")
    tab.shows("error", "is not over the top piece")
    tab.type("x (mm)", 10)  # past the edge of a large cube
    tab.press("Let go")
    tab.press("Take this piece")
    tab.press("Give this piece")
    tab.shows("seat.turn", "Seat 0 (person): 1 piece, 1 of 3 drops")
    tab.press("Let go")
    outcome = "Seat 0 wins by having no piece left, after 5 turns and 1 collapse."
    tab.shows("outcome", outcome)

    log = tab.download("Save the log", tmp_path)
    told = cli("play", "--replay", log, "--check")[1]
    assert outcome in told and "Every turn goes as recorded" in told
    assert json.loads(log.read_text())["events"] == bench.game.events
    tab.press("Watch")
    tab.upload("Open a saved game", log.name, log.read_bytes())
    tab.shows("head.turn", "After turn 0 of 5")
    tab.page.get_by_role("slider").press("End")
    tab.shows("outcome", outcome)
    tab.press("Back")
    tab.shows("head.turn", "After turn 4 of 5")


def test_it_opens_on_a_game_in_the_frame_that_a_notebook_shows(browser, tmp_path):
    game = splash_sim.play(players=2, hand="perfect", rules={"max_turns": 3})
    files = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with (
        splash_sim.open_workbench(game=game) as bench,
        ThreadingHTTPServer(("127.0.0.1", 0), files) as notebook,
    ):
        (tmp_path / "index.html").write_text(bench._repr_html_())
        threading.Thread(target=notebook.serve_forever, daemon=True).start()
        tab = Tab(browser, f"http://localhost:{notebook.server_port}")
        try:
            expect(tab.page.frame_locator("iframe").locator(".wb .head.turn")).to_have_text(
                "After turn 0 of 3"
            )
        finally:
            tab.context.close()
            notebook.shutdown()
    assert bench._repr_html_() is None and "closed" in repr(bench)
