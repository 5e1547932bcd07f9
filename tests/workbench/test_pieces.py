import json
import re

import pytest

from splash_sim import InputError, load_hand, load_pieces, stack_odds
from splash_sim.core import archives
from splash_sim.workbench.state import design, transfers
from splash_sim.workbench.state.build import Builder
from splash_sim.workbench.state.pieces import pose_choices
from splash_sim.workbench.state.transfers import File, received
from splash_sim.workbench.state.trial import Trial, Trials
from splash_sim.workbench.state.typed import is_only_begun, typed_length, typed_number
from tests.workbench.samples import ELL, PLAIN_ELL, TWO_SQUARES, VAST, editor_of, wedge_obj, zipped

ADULT = load_hand("adult")


@pytest.fixture
def editor():
    return editor_of(load_pieces())


def set_of(editor):
    return editor.history.design.pieces


def trial_of(editor, name, partner, height, pose=""):
    return Trial.of(editor.history.design, name, partner, height, ADULT, pose)


def test_an_outline_is_added_changed_and_downloaded(editor, tmp_path):
    editor.add_file(ELL)
    assert (editor.kind.name, editor.kind.shape.volume_mm3) == ("ell", pytest.approx(400 * 10))
    assert {"flat", "standing", "as_drawn"} <= set(pose_choices(editor.kind))
    for field, value in (("thickness", 6), ("count", 4), ("poses", ["as_drawn"])):
        editor.change(field, value)
    editor.read_again(unit="cm")  # the drawing states its unit, and the thickness stays in mm
    (path := tmp_path / "pieces.zip").write_bytes(editor.saved().content)
    saved = load_pieces(path).kind("ell")
    assert (saved.shape.volume_mm3, saved.count, saved.poses) == (pytest.approx(400 * 6), 4, ("as_drawn",))
    other = editor_of(None)
    other.open_set(editor.saved())
    assert set_of(other) == set_of(editor)


@pytest.mark.parametrize(
    ("file", "typed", "size"),
    [
        (PLAIN_ELL, [("width", 40)], [40, 10, 60]),
        (PLAIN_ELL, [("width", 40), ("thickness", 7), ("height", 15)], [10, 7, 15]),
        (wedge_obj(6), [("size.0", 25)], [25, 60, 60]),
    ],
)
def test_typed_sizes_outlast_a_change_of_unit_and_a_rename(editor, file, typed, size):
    editor.add_file(file)
    for field, value in typed:
        editor.change(field, value)
    editor.rename("mine")
    editor.read_again(unit="cm")
    assert (editor.kind.name, editor.kind.shape.extent_mm) == ("mine", pytest.approx(size))


@pytest.mark.parametrize(
    ("file", "field", "remedy", "volume"),
    [
        (wedge_obj(0.02), "File's unit", {"unit": "m"}, 20**3 / 6),
        (TWO_SQUARES, "File's body", {"body": 1}, 640),
        (VAST, "File's width", {"sizes": (("width", 30),)}, 6000),
    ],
)
def test_a_refused_file_names_the_field_that_mends_it(editor, file, field, remedy, volume):
    with pytest.raises(InputError, match=f"^{file.name}: .*{field}") as refusal:
        editor.add_file(file)
    assert not re.search(r" = |--", str(refusal.value)) and set_of(editor) == load_pieces()
    editor.read_again(**remedy)
    assert editor.kind.shape.volume_mm3 == pytest.approx(volume)


def test_each_change_is_undone_back_to_an_empty_set():
    editor, seen = editor_of(None), []
    for change, *values in (
        (editor.add_file, ELL),
        (editor.add_file, ELL),
        (editor.add_plain, "ball"),
        (editor.rename, " Bälle "),
        (editor.copy,),
        (editor.change, "diameter", 9),
        (editor.remove,),
    ):
        seen.append(editor.history.design)
        change(*values)
    assert set_of(editor).names == ("ell", "ell_2", "Bälle")
    for before in reversed(seen):
        editor.history.undo()
        assert editor.history.design is before
    with pytest.raises(InputError, match="nothing to undo"):
        editor.history.undo()


def test_keys_typed_in_one_go_are_one_change(editor, monkeypatch):
    monkeypatch.setattr(design, "_TYPING_S", float("inf"))
    for size in (2, 25, 25.5, 30):
        editor.change("size.0", size)
    assert [edit.before.pieces.kinds[0].shape.extent_mm[0] for edit in editor.history.edits] == [15, 25.5]


def test_a_refused_change_loses_nothing(editor):
    for field, value in (("size.0", 0), ("count", 500), ("count", 2.5), ("poses", ["sideways"])):
        with pytest.raises(InputError):
            editor.change(field, value)
    with pytest.raises(InputError, match="another piece is called 'Small Cube'"):
        editor.rename("Small Cube")
    for file in (File("x.svg", b"<svg"), File("x.stl", b""), File("x.toml", b""), File("x", b"1")):
        with pytest.raises(InputError, match=f"^{file.name}: "):
            editor.add_file(file)
    assert (set_of(editor), editor.history.edits) == (load_pieces(), [])


def test_numbers_are_read_as_people_type_them():
    assert [typed_number("n", text) for text in ("-0.5", "\u22120,5", " +.5 ", "15°", "3.")] == [
        -0.5,
        -0.5,
        0.5,
        15,
        3,
    ]
    assert [typed_length("n", text) for text in ("-0,5 mm", "1/4 in", "2cm")] == [-0.5, 6.35, 20]
    assert all(map(is_only_begun, ("", "-", "-.", ","))) and not is_only_begun("-0")
    for text in ("1,000", "nan", "3 mm", "1.2.3"):
        with pytest.raises(InputError, match=r"^Count: "):
            typed_number("Count", text)


def test_the_odds_before_a_change_are_the_librarys_for_the_earlier_set(editor):
    editor.select("small_cube")
    editor.change("size", 12)
    now = trial_of(editor, "small_cube", "plate", 3)
    *_, last = Trials().compared(now, now.under(editor.history.edits[-1].before), None)
    assert last.before.odds.p_collapse == stack_odds("small_cube,plate,small_cube", workers=1).p_collapse
    assert last.now.odds.ci_high < last.before.odds.ci_low and not last.before.provisional
    editor.change("count", 2)
    assert trial_of(editor, "small_cube", "plate", 3) == now


def test_the_trial_stack_keeps_its_pose_when_another_becomes_the_steadiest(editor):
    drawing = ELL.content.replace(b"M0 0H10V20H20V30H0Z", b"M10 18L20 30H0Z")  # a low triangle
    editor.add_file(File("roof.svg", drawing))
    steadiest = set()
    for thickness in (3, 11.5):
        editor.change("thickness", thickness)
        steadiest.add(editor.kind.shape.poses[0].name)
        assert trial_of(editor, "roof", "plate", 2).stack[0].resting_pose.name == "flat"
    assert len(steadiest) == 2
    assert trial_of(editor, "stick", "stick", 2, "upright").stack[1].resting_pose.height_mm == 25


def test_the_trial_stack_is_set_down_and_not_held_in_the_air(editor):
    """A tray with a peg at one end. The cube goes on its floor, and not at the height of the peg."""
    editor.add_file(File("tray.svg", ELL.content.replace(b"M0 0H10V20H20V30H0Z", b"M0 20H1V25H20V30H0Z")))
    (tower,) = trial_of(editor, "tray", "small_cube", 2, "as_drawn").built(lambda *_: None)
    assert tower.bodies[1].bounds[0, 2] == pytest.approx(5, abs=0.05)


@pytest.mark.parametrize(
    "keys",
    [
        'shape = "sphere", diameter = 12',
        'shape = "hemisphere", diameter = 12',
        'shape = "cone", diameter = 12, height = 20, top_diameter = 4',
        'shape = "cylinder", diameter = 8, height = 30',
        'shape = "box", size = [9, 12, 15], edge_radius = 1',
    ],
)
def test_every_shape_has_a_trial_stack_and_poses_that_can_be_chosen(editor, keys):
    editor.open_set(File("s.toml", f'pieces = [{{name = "it", {keys}}}]'.encode()))
    for choice in pose_choices(editor.kind):
        editor.change("poses", [choice])
        assert trial_of(editor, "it", "it", 2).stack[0].pose in editor.kind.shape.pose_named(choice)


@pytest.mark.parametrize("route", ["toml", "csv", "tower", "tower lines"])
@pytest.mark.parametrize("climb", ["", "../" * 30, "..\\" * 30, "a/../" + "../" * 30], ids=len)
def test_an_upload_cannot_name_a_file_of_this_machine(editor, tmp_path, route, climb):
    (own := tmp_path / "ell.svg").write_bytes(ELL.content)
    path = climb + own.as_posix()
    tower = json.dumps({"pieces": [{" File": path, "thickness": 5, "position": [0, 0, 15]}]})
    read, name, text = {
        "toml": (editor.open_set, "s.toml", f"[[pieces]]\nname = 'a'\nFILE = '{path}'\nthickness = 5"),
        "csv": (editor.open_set, "s.csv", f"Name;File;Thickness\na;{path};5"),
        "tower": (Builder(load_pieces()).open, "t.json", tower),
        "tower lines": (Builder(load_pieces()).open, "t.jsonl", '{"pieces": [{"piece": "plate"}]}\n' + tower),
    }[route]
    with pytest.raises(InputError, match=f"^{name}: .*reads only what you give it"):
        read(File(name, text.encode()))


def test_a_zipped_folder_brings_the_files_that_its_set_names(editor):
    sheet = "name,file,thickness\nell,art/ell.svg,5\n"
    files = {"set/pieces.csv": sheet, "set/art/ell.svg": ELL.content, "__MACOSX/set/._pieces.csv": "x"}
    with pytest.raises(InputError, match=r"^pieces\.csv: .*ell\.svg: cannot be read.*as a ZIP file"):
        editor.open_set(File("pieces.csv", sheet.encode()))
    editor.open_set(zipped("set.zip", files))
    assert editor.kind.shape.volume_mm3 == pytest.approx(400 * 5)


@pytest.mark.parametrize(
    "name", ["../../up.svg", "C:\\up.svg", "..", "", "a\0b.svg", "é" * 300 + ".svg"], ids=len
)
def test_an_uploads_name_stays_in_its_folder(name):
    with received(File(name, b"1")) as path:
        assert path.parent.name.startswith("splash-sim-") and list(path.parent.iterdir()) == [path]
    assert not path.parent.exists()


def test_uploads_keep_their_limits(editor, monkeypatch):
    with pytest.raises(InputError, match=r"^big\.toml: larger than the limit of 50 MB"):
        editor.open_set(File("big.toml", b" " * 50_000_001))
    monkeypatch.setattr(transfers, "MAX_UPLOAD_BYTES", 1_000_000)
    monkeypatch.setattr(archives, "MAX_UNZIPPED_BYTES", 1_000_000)
    for file, message in (
        (File("big.zip", b" " * 1_000_001), "larger than the limit of 1 MB"),
        (zipped("s.zip", {"s.toml": b" " * 1_000_001}), "unpacks to more than the limit"),
        (zipped("s.zip", {"a.toml": "", "b.toml": ""}), "but holds 2"),
        (File("s.zip", b"PK no archive"), "cannot be unpacked"),
    ):
        with pytest.raises(InputError, match=message):
            editor.open_set(file)
