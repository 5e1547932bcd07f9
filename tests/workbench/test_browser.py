"""The page, in Chromium. The `tab` fixture also checks that it asked for nothing but its own server."""

import json
import math
import re
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import pytest
from playwright.sync_api import expect

import splash_sim
from splash_sim.workbench.page import view
from splash_sim.workbench.state import aiming, design
from tests.workbench.browser import PATIENCE_MS, Tab
from tests.workbench.samples import ELL, PLAIN_ELL, SCRATCHED_ELL, TWO_SQUARES, VAST, wedge_obj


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


def test_an_outline_is_uploaded_changed_placed_and_saved_as_zips_that_the_command_line_opens(
    tab, bench, cli, tmp_path
):
    name = "<img src=x onerror=alert(1)>"
    tab.view("Pieces")
    tab.open_tab("Set")
    box = f'pieces = [{{name = "{name}", shape = "box", size = [30, 30, 5]}}]'
    tab.upload("Open a set", "set.toml", box.encode())
    tab.shows("kind-line", f"1 x {name}: box")
    tab.open_tab("Piece")
    tab.upload("Add a drawing or a mesh", *ELL)
    tab.shows("kind-line", "1 x ell: outline, 20 x 10 x 30 mm")
    tab.type("Thickness (mm)", 8)
    tab.type("Count", 3)
    tab.choose("Played in", "as_drawn")
    tab.shows("kind-line", "3 x ell: outline, 20 x 8 x 30 mm")
    tab.open_tab("Set")
    zipped_set = tab.download("Download the set", tmp_path)
    assert splash_sim.load_pieces(zipped_set) == bench.pieces
    assert "3 x ell: outline, 20 x 8 x 30 mm" in cli("pieces", zipped_set)[1]

    tab.press("Build")
    tab.press("Let go exactly")
    tab.shows("tower", "1 piece,")
    tab.wait_until_idle()
    tab.choose("Piece", "ell")
    tab.shows("margin", "4.00 mm")  # half its thickness
    tab.press("Let go exactly")
    tab.shows("tower", "2 pieces, 35.0 mm high")
    assert tab.page.locator(".wb img").count() == 0
    zipped_tower = tab.download("Save the tower", tmp_path)
    assert zipped_tower.suffix == ".zip" and "stands (margin 4.000 mm" in cli("tower", zipped_tower)[1]


def test_a_game_is_played_to_its_end_saved_and_watched(tab, bench, cli, tmp_path):
    tab.press("Play")
    tab.type_rules("pieces_per_seat = 3")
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

    log = tab.download("Save the game", tmp_path)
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


def test_plain_pieces_are_added_renamed_copied_and_removed_as_fast_as_one_can_type(tab, bench):
    tab.view("Pieces")
    tab.press("From nothing")
    tab.shows("empty", "The set is empty")
    tab.press("Box")
    tab.shows("kind-line", "1 x box")
    tab.type_keys("Name", "crate")
    tab.type_keys("Size z (mm)", "12,5")
    tab.type("Count", 4)
    tab.press("Copy")
    tab.press("Ball")
    tab.type("Diameter (mm)", "1/2 in")
    tab.shows("kind-line", "1 x ball: sphere, 12.7 x")
    tab.choose("Piece", "crate")
    tab.button("Remove").dblclick()
    tab.shows("last", "remove crate")
    tab.wait_until_idle()
    assert [(kind.name, kind.count) for kind in bench.pieces.kinds] == [("crate_2", 4), ("ball", 1)]
    assert list(bench.pieces.kinds[0].shape.extent_mm) == [20, 20, 12.5]


def test_what_is_typed_while_the_browser_is_busy_all_reaches_the_set(tab, bench):
    tab.view("Pieces")
    tab.press("From nothing")
    tab.press("Box")
    tab.shows("kind-line", "1 x box")
    sizes = [
        [tab.field(f"Size {axis} (mm)").element_handle(), text]
        for axis, text in zip("xyz", "789", strict=True)
    ]
    # A busy browser hands over the events that it has kept back before any timer is due.
    tab.page.evaluate(
        """async ([sizes, button]) => {
          for (const [field, text] of sizes) {
            field.focus();
            field.select();
            await document.execCommand("insertText", false, text);
          }
          button.click();
        }""",
        [sizes, tab.button("Copy").element_handle()],
    )
    tab.shows("kind-line", "1 x box_2")
    assert [list(kind.shape.extent_mm) for kind in bench.pieces.kinds] == [[7, 8, 9]] * 2


def test_a_typed_width_stays_when_the_unit_changes_and_a_bad_file_is_explained_by_the_pages_fields(tab):
    tab.view("Pieces")
    tab.upload("Add a drawing or a mesh", *PLAIN_ELL)
    tab.type("Width (mm)", 40)
    tab.choose("File's unit", "cm")
    tab.shows("last", "read ell.svg in another way")
    tab.shows("kind-line", "ell: outline, 40 x 10 x 60 mm")
    for file, field, mend, value, piece in (
        (TWO_SQUARES, "File's body", tab.type, 2, "two: outline, 10 x 10 x 10 mm"),
        (VAST, "File's width", tab.type, 30, "vast: outline, 30 x 10 x 20 mm"),
        (wedge_obj(0.02), "File's unit", tab.choose, "m", "wedge: mesh, 20 x 20 x 20 mm"),
    ):
        tab.upload("Add a drawing or a mesh", *file)
        tab.shows("error", field)
        expect(tab.result("error")).not_to_contain_text(re.compile(" = |--"))
        mend(field, value)
        tab.shows("kind-line", piece)
    tab.upload("Add a drawing or a mesh", *TWO_SQUARES)
    expect(tab.page.get_by_alt_text("The drawing's figures")).to_be_visible()
    tab.press("Add every figure in it")
    tab.shows("set-line", "of 11 kinds")


def test_a_piece_has_the_colour_and_the_marks_that_it_was_drawn_with(tab, bench):
    tab.view("Pieces")
    tab.press("From nothing")
    tab.upload("Add a drawing or a mesh", *SCRATCHED_ELL)
    tab.shows("kind-line", "1 x ell")
    tab.view("Build")
    tab.press("Let go exactly")
    tab.shows("tower", "1 piece,")
    nodes = dict(bench._page.server.scene._handle_from_node_name)
    (name,) = [name for name, node in nodes.items() if getattr(node, "color", None) == (0x33, 0x66, 0xCC)]
    lengths = np.linalg.norm(np.diff(nodes[f"{name}/marks"].points, axis=1), axis=2)
    assert lengths.sum() == pytest.approx(2 * 14)  # on both faces


def test_the_figure_before_a_change_is_the_one_that_stood_before_it(tab, monkeypatch):
    def settled(name):
        expect(tab.result(f"{name}:not(.provisional)")).to_be_visible()
        return tab.result(name).text_content()

    monkeypatch.setattr(design, "_TYPING_S", math.inf)  # a busy machine is no pause in typing
    tab.view("Pieces")
    tab.choose("Piece", "small_cube")
    tab.shows("trial", "3 high, of small_cube")
    first = settled("odds")
    tab.type("Size z (mm)", 2)  # the first key of 20, which is built before the second comes
    tab.shows("kind-line", "7 x 7 x 2 mm")
    tab.type("Size z (mm)", 20)
    tab.shows("kind-line", "7 x 7 x 20 mm")
    assert settled("before") == first != (second := settled("odds"))
    tab.type("Size z (mm)", 30)
    tab.shows("kind-line", "7 x 7 x 30 mm")
    assert settled("before") == second
    tab.press("Undo")
    tab.shows("kind-line", "7 x 7 x 20 mm")
    assert (settled("before"), settled("odds")) == (first, second)
    tab.type("Count", 2)  # which no stack's odds depend on
    expect(tab.result("before")).to_have_count(0)


def test_the_first_odds_are_marked_as_provisional(tab, monkeypatch):
    def odds(*stack, samples=None, **effort):
        assert samples or read.wait(PATIENCE_MS / 1000)
        return splash_sim.placement_odds(*stack, **effort | ({"samples": samples} if samples else {}))

    read = threading.Event()
    monkeypatch.setattr(aiming, "placement_odds", odds)
    tab.watch("odds")
    tab.press("+x")
    try:
        tab.shows("odds", "provisional: 0")
    finally:
        read.set()
    tab.shows("odds", "under 0.0")
    assert {seen["text"][:5] for seen in tab.seen() if seen["bold"]} == {"under"}


@pytest.fixture
def held_fall(monkeypatch):
    """A motion stops at its first frame until this is set."""
    go_on, start = threading.Event(), time.monotonic()
    clock = SimpleNamespace(monotonic=lambda: time.monotonic() + 1000 if go_on.is_set() else start)
    monkeypatch.setattr(view, "time", clock)
    yield go_on
    go_on.set()


def test_the_controls_are_locked_while_a_fall_plays_and_a_tall_towers_fall_is_in_view(tab, bench, held_fall):
    tab.press("Front")
    sticks = [{"piece": "stick", "pose": "upright", "x_mm": 0.9 * level} for level in range(8)]
    tab.upload("Open a tower", "tall.json", json.dumps({"pieces": sticks}).encode())
    expect(tab.field("x (mm)")).to_be_disabled()
    expect(tab.field("Piece")).to_be_disabled()
    expect(tab.button("+x")).to_have_css("pointer-events", "none")
    tab.wait_for(lambda: bench._page.view.frame is not None)
    motion = bench._page.work.builder.last.motion
    corners = np.concatenate([body.corners for frame in motion.frames[:60] for body in frame])
    assert motion.fallen and corners[:, 2].max() == pytest.approx(200, abs=1)
    (client,) = bench._page.server.get_clients().values()
    tab.wait_for(lambda: is_in_view(corners, client.camera))
    held_fall.set()
    tab.type("x (mm)", 0.25)
    tab.press("+x")
    expect(tab.field("x (mm)")).to_have_value("0.75")


def is_in_view(points, camera):
    ahead = (camera.look_at - camera.position) / math.dist(camera.look_at, camera.position)
    right = np.cross(ahead, (0, 0, 1)) / math.hypot(*ahead[:2])
    x, y, depth = np.array([right, np.cross(right, ahead), ahead]) @ (points - camera.position).T
    reach = depth * math.tan(camera.fov / 2)
    return bool((abs(y) < reach).all() and (abs(x) < reach * camera.aspect).all())


def start_between_people(tab, options, hand="perfect"):
    tab.view("Play")
    tab.type_rules(options)
    tab.choose("Seat 1", "person")
    tab.choose("People's hand", hand)
    tab.press("Start the game")
    tab.shows("asked", "Seat 0 (person) to")


def place(tab, piece, x_mm):
    tab.wait_until_idle()
    tab.choose("Piece", piece)
    tab.type("x (mm)", x_mm)
    asked = tab.result("asked").text_content()
    tab.press("Let go")
    expect(tab.result("asked")).not_to_have_text(asked)


def test_a_double_click_is_one_decision_and_a_game_is_not_lost_unasked(tab, bench, tmp_path):
    start_between_people(tab, "max_take = 1")
    tab.shows("rules", "Rules: leaflet, with max_take = 1.")
    button = tab.button("Draft this piece")
    button.click()
    tab.shows("asked", "Seat 1 (person) to draft")
    expect(button).to_be_enabled()
    tab.page.mouse.down(click_count=2)  # the second half, however late it comes
    tab.page.mouse.up(click_count=2)
    saved = tab.download("Save the game", tmp_path)
    assert len(bench._page.work.game.events) == 1

    tab.press("Set up a new game")
    tab.choose("Rules", "boxed")
    tab.shows("rules", "Rules: boxed, with max_take = 1.")
    tab.press("Start the game")
    tab.shows("ask", "A game is under way")
    tab.press("Keep playing it")
    expect(button).to_be_visible()
    tab.shows("asked", "Seat 1 (person) to draft")
    for label in ("Set up a new game", "Start the game", "Give it up"):
        tab.press(label)
    tab.shows("asked", "Seat 0 (person) to draft")
    tab.shows("rules", "boxed")

    tab.press("Set up a new game")
    tab.upload("Resume a saved game", saved.name, saved.read_bytes())
    tab.press("Give it up")
    tab.shows("asked", "Seat 1 (person) to draft")
    tab.shows("rules", "Rules: leaflet, with max_take = 1.")


def test_a_minus_sign_stays_and_a_hint_gives_the_odds_under_the_games_rules(tab, bench):
    start_between_people(tab, 'lone_fall = "retry"\npieces_per_seat = 3', hand="adult")
    tab.press("Finish the draft for us")
    tab.type("x (mm)", 3)
    tab.type_keys("x (mm)", "-0.5")
    expect(tab.field("x (mm)")).to_have_value("-0.5")
    tab.press("Let go")
    tab.shows("asked", "Seat 1 (person) to place")
    game = bench._page.work.game
    assert next(event for event in game.events if event["type"] == "place")["intended"]["x_mm"] == -0.5

    tab.press("Hint")
    tab.shows("odds", "%")
    tab.type("x (mm)", 9)  # past the edge: it falls, but alone
    tab.shows("margin", "-")
    tab.shows("basis", "A piece that falls alone is no collapse. 95% interval")
    plain = splash_sim.placement_odds(game.state.tower, game.aim, samples=2000, engine_samples=4, workers=1)
    shown = float(re.search(r"[\d.]+", tab.result("odds").text_content())[0]) / 100
    assert shown < 0.2 and plain.p_collapse > 0.8


def test_a_hint_leaves_the_fallen_pieces_that_were_taken(tab, bench):
    start_between_people(tab, "max_take = 2\npieces_per_seat = 3")
    tab.choose("Show falls", "not at all")
    for pick, piece in enumerate(("small_cube_red", "plate_red", "plate_blue", "large_cube_red")):
        tab.choose("Piece", piece)
        tab.press("Draft this piece")
        tab.shows("asked", f"Seat {1 - pick % 2} (person) to draft")
        tab.wait_until_idle()
    tab.press("Finish the draft for us")
    tab.shows("asked", "to place")
    for piece, x_mm in (("small_cube_red", 0), ("plate_red", 0), ("plate_blue", 3), ("large_cube_red", 9)):
        place(tab, piece, x_mm)
    tab.shows("asked", "take 2 fallen pieces")
    tab.choose("Piece", "plate_blue")
    tab.press("Take this piece")
    tab.shows("asked", "(plate_blue so far)")
    tab.press("Hint")
    tab.shows("hint", "would choose")
    tab.shows("asked", "(plate_blue so far)")
    tab.press("Take this piece")
    tab.shows("asked", "give a piece")
    assert "plate_blue" in [piece.id for piece in bench._page.work.game.state.reserves[1]]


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
