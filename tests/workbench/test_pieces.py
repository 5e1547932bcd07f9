import json

import pytest

from splash_sim import InputError, load_hand, load_pieces, stack_odds
from splash_sim.workbench.state import transfers
from splash_sim.workbench.state.build import Builder
from splash_sim.workbench.state.pieces import PieceEditor, ReadAs, pose_choices, trial_odds, trial_stack
from splash_sim.workbench.state.transfers import File, received
from tests.workbench.samples import ELL, unzip, wedge_obj, zipped


@pytest.fixture
def editor():
    return PieceEditor(load_pieces())


def test_an_outline_is_added_changed_and_downloaded(editor, tmp_path):
    editor.add(ELL, ReadAs())
    assert (editor.kind.name, editor.kind.shape.volume_mm3) == ("ell", pytest.approx(400 * 10))
    assert {"flat", "standing", "as_drawn"} <= set(pose_choices(editor.kind))
    for field, value in (("thickness", 6), ("count", 4), ("poses", ["as_drawn"])):
        editor.change("ell", field, value)
    editor.read_again(ReadAs(unit="cm"))  # the drawing states its unit, and the thickness stays in mm
    saved = load_pieces(unzip(editor.saved().content, tmp_path) / "pieces.toml").kind("ell")
    assert (saved.shape.volume_mm3, saved.count, saved.poses) == (pytest.approx(400 * 6), 4, ("as_drawn",))
    assert (tmp_path / "ell.dxf").is_file()
    other = PieceEditor(load_pieces("workshop"))
    other.open_set(editor.saved())
    assert other.pieces == editor.pieces


def test_a_mesh_refused_for_its_size_is_read_once_its_unit_is_given(editor):
    with pytest.raises(InputError, match=r"^wedge\.obj: .*implausible"):
        editor.add(wedge_obj(0.02), ReadAs())
    assert editor.pieces == load_pieces()
    editor.read_again(ReadAs(unit="m"))
    assert editor.kind.shape.volume_mm3 == pytest.approx(20**3 / 6)


def test_a_second_file_of_one_name_is_a_second_piece_and_each_change_is_undone(editor):
    editor.add(ELL, ReadAs())
    editor.add(ELL, ReadAs())
    editor.select("stick")
    editor.remove()
    assert editor.pieces.names[2:] == ("plate", "octagonal_prism", "ell", "ell_2")
    for _ in range(3):
        editor.undo()
    assert editor.pieces == load_pieces()


def test_a_refused_change_loses_nothing(editor):
    for field, value in (("size.0", 0), ("count", 500), ("poses", ["sideways"])):
        with pytest.raises(InputError):
            editor.change("stick", field, value)
    for file in (File("x.svg", b"<svg"), File("x.stl", b""), File("x.toml", b""), File("x", b"1")):
        with pytest.raises(InputError, match=f"^{file.name}: "):
            editor.add(file, ReadAs())
    assert (editor.pieces, editor.earlier) == (load_pieces(), [])


def test_the_trial_stack_has_the_librarys_odds_and_a_larger_cube_is_safer(editor):
    def quick():
        stack = trial_stack(editor.pieces, "small_cube", "plate", 3)
        return next(trial_odds(editor.pieces, stack, load_hand("adult")))

    before = quick()
    same = stack_odds(
        "small_cube,plate,small_cube", samples=before.samples, engine_samples=before.engine_runs
    )
    assert before.p_collapse == same.p_collapse
    editor.change("small_cube", "size", 12)
    assert quick().ci_high < before.ci_low


def test_the_trial_stack_keeps_its_pose_when_another_becomes_the_steadiest(editor):
    drawing = ELL.content.replace(b"M0 0H10V20H20V30H0Z", b"M10 18L20 30H0Z")  # a low triangle
    editor.add(File("roof.svg", drawing), ReadAs())
    steadiest = set()
    for thickness in (3, 11.5):
        editor.change("roof", "thickness", thickness)
        steadiest.add(editor.kind.shape.poses[0].name)
        assert trial_stack(editor.pieces, "roof", "plate", 2)[0].resting_pose.name == "flat"
    assert len(steadiest) == 2
    assert trial_stack(editor.pieces, "stick", "stick", 2, "upright")[1].resting_pose.height_mm == 25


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
        editor.change("it", "poses", [choice])
        assert trial_stack(editor.pieces, "it", "it", 2)[0].pose in editor.kind.shape.pose_named(choice)


@pytest.mark.parametrize("route", ["toml", "csv", "tower", "tower lines"])
@pytest.mark.parametrize("climb", ["", "../" * 30, "..\\" * 30, "a/../" + "../" * 30], ids=len)
def test_an_upload_cannot_name_a_file_of_this_machine(editor, tmp_path, route, climb):
    (own := tmp_path / "ell.svg").write_bytes(ELL.content)
    path = climb + own.as_posix()
    tower = json.dumps({"pieces": [{" File": path, "thickness": 5, "position": [0, 0, 15]}]})
    read, name, text = {
        "toml": (editor.open_set, "s.toml", f"[[pieces]]\nname = 'a'\nFILE = '{path}'\nthickness = 5"),
        "csv": (editor.open_set, "s.csv", f"Name;File;Thickness\na;{path};5"),
        "tower": (Builder(editor.pieces).open, "t.json", tower),
        "tower lines": (Builder(editor.pieces).open, "t.jsonl", '{"pieces": [{"piece": "plate"}]}\n' + tower),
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
    for file, message in (
        (File("big.zip", b" " * 1_000_001), "larger than the limit of 1 MB"),
        (zipped("s.zip", {"s.toml": b" " * 1_000_001}), "unpacks to more than the limit"),
        (zipped("s.zip", {"a.toml": "", "b.toml": ""}), "but holds 2"),
        (File("s.zip", b"PK no archive"), "cannot be unpacked"),
    ):
        with pytest.raises(InputError, match=message):
            editor.open_set(file)
