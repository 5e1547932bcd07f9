"""Work that is kept from one start to the next."""

import json

import pytest

from splash_sim import InputError, Rules, load_hand, load_pieces, save_pieces
from splash_sim.workbench.state import work as work_module
from splash_sim.workbench.state.advice import Advice
from splash_sim.workbench.state.keeping import INDEX_FILE
from splash_sim.workbench.state.play import PERSON, Game
from splash_sim.workbench.state.typed import TypedRules
from splash_sim.workbench.state.work import open_work
from tests.workbench.samples import PLAIN_ELL, editor_of

BOXED = load_pieces()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(work_module, "user_data_path", lambda *_, **__: tmp_path / "home")


def test_the_set_its_changes_the_tower_and_the_game_come_back():
    with open_work(BOXED, 0, True) as work:
        work.editor.add_file(PLAIN_ELL)
        work.history.change("rules", rules=TypedRules("boxed", "max_take = "))
        work.builder.let_go(work.builder.hand)
        work.game = Game.new(Rules(), BOXED, [PERSON, PERSON], [load_hand("child(age=4)")] * 2)
        work.game.confirm()
        work.settings["Kerf"] = "0,3"
        work.keep()
    with open_work(BOXED, 0, True) as again:
        assert again.history.design.pieces == work.history.design.pieces
        assert again.history.design.pieces.kind("ell").paint == "#3366cc"
        assert (again.history.design.rules, again.settings) == (("boxed", "max_take = "), {"Kerf": "0,3"})
        assert (again.builder.tower.bodies[0].corners == work.builder.tower.bodies[0].corners).all()
        assert (again.game.events, again.game.hands) == (work.game.events, work.game.hands)
        again.history.undo()
        again.history.undo()
        assert again.history.design.pieces == BOXED
    with open_work(load_pieces("workshop"), 0, True) as other:
        assert (other.game, other.notices) == (None, [])


def test_a_sets_own_file_is_never_written_and_its_edits_are_taken_up(tmp_path):
    path = save_pieces(BOXED, tmp_path / "mine")
    before = {file: file.read_bytes() for file in path.parent.iterdir()}
    with open_work(load_pieces(path), 0, path.parent) as work:
        work.editor.change("count", 1)
        work.keep()
    assert {file: file.read_bytes() for file in before} == before
    path.write_text(path.read_text().replace("count = 6", "count = 5"))
    with open_work(edited := load_pieces(path), 0, path.parent) as again:
        assert again.history.design.pieces == edited and "has changed" in again.notices[0]
        again.history.undo()
        assert again.history.design.pieces == work.history.design.pieces


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:50], "not valid JSON"),
        (lambda _: '{"my": "notes"}', "not the workbench's own file"),
        (lambda text: json.dumps(json.loads(text) | {"format_version": 2}), "upgrade splash-sim"),
        (lambda text: json.dumps(json.loads(text) | {"opened": "../x"}), "names no part"),
    ],
)
def test_work_that_cannot_be_read_is_left_alone(spoil, message):
    with open_work(BOXED, 0, True) as work:
        work.keep()
    path = work.store.folder / INDEX_FILE
    path.write_text(spoilt := spoil(path.read_text()))
    with pytest.raises(InputError, match=message), open_work(BOXED, 0, path.parent):
        pass
    with open_work(BOXED, 0, True) as again:
        again.keep()
        assert message in again.notices[-1] and str(again.store.folder) in again.notices[-1]
    assert path.read_text() == spoilt


def test_a_damaged_tower_does_not_cost_the_set():
    with open_work(BOXED, 0, True) as work:
        work.editor.remove()
        work.keep()
    tower = json.loads((work.store.folder / INDEX_FILE).read_text())["tower"]
    next(work.store.folder.rglob(f"{tower}.json")).write_text("{}")
    with open_work(BOXED, 0, True) as again:
        assert len(again.editor.kinds) == 4 and "The tower could not" in again.notices[-1]
        again.keep()


def test_two_workbenches_never_share_a_folder():
    with open_work(BOXED, 0, True) as first, open_work(BOXED, 0, True) as second:
        assert first.store.folder != second.store.folder
        with pytest.raises(InputError, match="another workbench"), open_work(BOXED, 0, first.store.folder):
            pass


def test_parts_that_are_no_longer_needed_are_deleted(tmp_path):
    with open_work(BOXED, 0, tmp_path) as work:
        for _ in range(5):
            work.builder.let_go()
            work.keep()
    assert len(list(tmp_path.glob("*/*.json"))) == 2  # the set and the tower


def test_advice_changes_only_what_it_is_about_and_is_undone_whole():
    editor = editor_of(BOXED)
    editor.select("stick")
    editor.change("count", 2)  # since the review
    advised = BOXED.with_changes("stick", "size.0", 30)
    advice, before = Advice("Longer", "", advised, Rules(max_take=1)), editor.history.design
    assert not advice.is_in(before, BOXED, Rules())
    advice.try_on(editor.history, BOXED, Rules())
    after = editor.history.design
    assert (after.pieces, after.rules.read()) == (
        advised.with_changes("stick", "count", 2),
        Rules(max_take=1),
    )
    assert advice.is_in(after, BOXED, Rules())
    editor.history.undo()
    assert editor.history.design is before
    editor.rename("rod")
    with pytest.raises(InputError, match="no longer has 'stick'"):
        advice.try_on(editor.history, BOXED, Rules())
