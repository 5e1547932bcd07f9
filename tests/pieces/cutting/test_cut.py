"""Sheets, read back by other programs' readers."""

import csv
import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import shapely
import trimesh
from lxml import etree

from experiments.cutting import distance_mm, left_by_the_beam, matches, read_dxf, read_svg
from splash_sim import InputError, PieceSet, load_pieces, save_pieces
from splash_sim.pieces.io.piece_files import load_single
from splash_sim.pieces.io.typed_lengths import length_mm, size_mm
from splash_sim.pieces.piece_set import PieceKind
from splash_sim.pieces.shapes.box import Box
from splash_sim.pieces.shapes.from_mesh import shape_from_mesh
from splash_sim.pieces.shapes.outline import Outline
from splash_sim.pieces.shapes.primitives import box, cylinder, prism
from splash_sim.pieces.shapes.sphere import Sphere
from splash_sim.reports.cutting import cut

# It has no symmetry, so a mirror image would not match.
FLAG = shapely.Polygon([(0, 0), (6, 0), (6, 18), (34, 22), (6, 36), (0, 36)]) - shapely.box(4, 23, 11, 27)
READERS = {"svg": read_svg, "dxf": read_dxf}


def sawn(polygon, thickness=6, **more):
    return Outline.of([np.array(ring.coords[:-1]) for ring in shapely.get_rings(polygon)], thickness, **more)


def set_of(count=1, **shapes):
    return PieceSet(tuple(PieceKind(name, shape, count) for name, shape in shapes.items()))


def wood_of(files, suffix="dxf", kerf=0.2):
    sheets = (READERS[suffix](sheet[suffix]) for sheet in files.to_dict()["sheets"])
    return [piece for lines in sheets for piece in left_by_the_beam(lines["cut"], kerf)]


def names_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.*"))


@pytest.mark.parametrize("kerf", [0, 0.25])
def test_the_wood_that_the_beam_leaves_is_the_set(tmp_path, kerf):
    flag = sawn(FLAG)
    meshed = shape_from_mesh(
        *(lambda ell: (ell.vertices, ell.triangles))(sawn(FLAG - shapely.box(0, 0, 9, 9)))
    )
    pieces = set_of(
        2, flag=flag, meshed=meshed, slab=box((20, 6, 9)), nut=prism(6, 12, 6), disc=cylinder(40, 6)
    )
    wanted = {
        "flag": FLAG,
        "meshed": FLAG - shapely.box(0, 0, 9, 9),
        "slab": shapely.box(0, 0, 20, 9),
        "nut": shapely.Polygon([(z.real, z.imag) for z in 48**0.5 * np.exp(1j * np.pi * np.arange(6) / 3)]),
        "disc": shapely.Point(0, 0).buffer(20, quad_segs=20),
    }
    files = cut(pieces, tmp_path, sheet=(150, 100), kerf=kerf, margin=7)
    for suffix in READERS:
        wood = wood_of(files, suffix, kerf)
        found = matches(wood, wanted)
        assert Counter(name for name, _ in found) == dict.fromkeys(wanted, 2)
        # A round beam leaves a fillet of 0.41 radii in a hole's square corner.
        assert max(distance for name, distance in found if name != "meshed") < 0.02 + 0.16 * kerf
        assert shapely.box(7, 7, 143, 93).buffer(1e-3).contains(shapely.MultiPolygon(wood))
    assert sum(sheet.used for sheet in files.sheets) == pytest.approx(sum(shapely.area(wood)) / 15000, 1e-3)


def test_the_comparison_sees_a_forgotten_kerf_and_a_mirror_image():
    assert distance_mm(FLAG.buffer(0.1, join_style="mitre"), FLAG) > 0.1
    assert distance_mm(shapely.affinity.scale(FLAG, -1), FLAG) > 1


def test_the_farm_is_cut_within_a_twentieth_of_a_millimetre(tmp_path, reference):
    farm = load_pieces(reference / "farm" / "farm.toml")
    files = cut(farm, tmp_path)
    wanted = {kind.name: shapely.Polygon(kind.shape.rings[0]) for kind in farm.kinds[:6]}
    found = matches(wood_of(files, "svg"), wanted)
    assert Counter(name for name, _ in found) == dict.fromkeys(wanted, 3)
    assert max(distance for _, distance in found) < 0.05
    assert [kind["name"] for kind in files.not_cut] == ["barrel", "hay_bale"]


def test_engraving_keeps_its_place_and_comes_before_holes_and_then_outlines(tmp_path):
    eye = np.array([(1, 30), (3, 30), (3, 33), (1, 30)], float)
    flag = sawn(FLAG, marks=[eye, np.array([(2.0, 2), (2, 12)])])
    [sheet] = cut(set_of(2, flag=flag), tmp_path).to_dict()["sheets"]
    for suffix, read in READERS.items():
        lines = read(sheet[suffix])
        assert [shapely.Polygon(line).area > 100 for line in lines["cut"]] == [False, False, True, True]
        assert [len(line) for line in lines["engrave"]] == [4, 2] * 2
        for number, hole in enumerate(lines["cut"][:2]):
            reach = np.hypot(*(lines["engrave"][2 * number] - shapely.Polygon(hole).centroid.coords[0]).T)
            assert reach == pytest.approx(np.hypot(*(eye - (7.5, 25)).T), abs=1e-3)
    strokes = [path.get("stroke") for path in etree.parse(sheet["svg"]).iterfind(".//{*}path")]
    assert strokes == ["#0000ff"] * 4 + ["#ff0000"] * 4


@pytest.mark.parametrize("kerf", [0, 0.4])
@pytest.mark.parametrize("suffix", READERS)
def test_a_sheet_reads_back_as_its_pieces_with_their_holes_and_marks(tmp_path, suffix, kerf):
    flag = sawn(FLAG, marks=[np.array([(1, 30), (3, 30), (3, 33), (1, 30)], float)])
    [sheet] = cut(set_of(2, flag=flag), tmp_path, kerf=kerf).to_dict()["sheets"]
    back = load_single(Path(sheet[suffix]), thickness=6, body="all").pieces()
    assert [one.shape.volume_mm3 for one in back] == pytest.approx([6 * FLAG.area] * 2, rel=1e-4)
    assert [(len(one.shape.rings), len(one.shape.marks)) for one in back] == [(2, 1)] * 2
    assert any(f"{kerf} mm kerf is taken off" in note for note in back[0].shape.notes) == bool(kerf)


@pytest.mark.parametrize("suffix", READERS)
@pytest.mark.parametrize("damaged", ["-0.37", "nan", "wide", "37"])
def test_a_sheet_whose_kerf_is_damaged_is_refused_by_name(tmp_path, suffix, damaged):
    [sheet] = cut(set_of(flag=sawn(FLAG)), tmp_path, kerf=0.37).to_dict()["sheets"]
    path = Path(sheet[suffix])
    path.write_text(re.sub(r'(?<=["\n])0\.37(?=["\n])', damaged, path.read_text()))
    with pytest.raises(InputError, match=f"{path.name}.*kerf.*from 0 to 3"):
        load_single(path, thickness=6)


@pytest.mark.parametrize(("grain", "size"), [("width", (34, 36)), ("height", (36, 34))])
def test_the_grain_runs_one_way_through_every_piece(tmp_path, grain, size):
    for piece in wood_of(cut(set_of(3, flag=sawn(FLAG)), tmp_path, grain=grain)):
        assert np.ptp(piece.exterior.coords, axis=0) == pytest.approx(size, abs=0.01)


def test_each_board_has_its_run_and_the_rest_are_listed_with_meshes(tmp_path):
    pieces = set_of(
        thin=sawn(FLAG, 3),
        thick=sawn(FLAG),
        eased=Box.of(10, 12, 6, 1, 0),
        bale=box((14, 16, 28)),
        ball=Sphere.of(40),
    )
    files = cut(pieces, tmp_path, sets=3, sheet=(60, 60))
    held = Counter()
    for sheet in files.sheets:
        held.update({(name, sheet.thickness_mm): count for name, count in sheet.pieces.items()})
    assert held == {("thin", 3): 3, ("thick", 6): 3, ("eased", 6): 3}
    bale, ball = files.not_cut
    assert "14 or 16 or 28 mm" in bale["reason"] and "no cut" in ball["reason"] and ball["copies"] == 3
    assert trimesh.load(bale["stl"]).volume == pytest.approx(14 * 16 * 28)
    assert any(line.startswith("eased: is cut with sharp edges") for line in files.warnings)
    listed = Counter()
    for row in csv.DictReader((tmp_path / "parts.csv").open()):
        listed[row["name"]] += int(row["copies"])
        assert (tmp_path / row["file"]).exists() and row["format_version"] == "1"
    assert listed == dict.fromkeys(pieces.names, 3)


def test_boxes_share_a_stock_board_unless_boards_are_named(tmp_path):
    pieces = set_of(a=box((4, 9, 20)), b=box((9, 5, 25)), c=box((7, 7, 7)))
    assert [(one.thickness_mm, one.pieces) for one in cut(pieces, tmp_path).sheets] == [(9, {"a": 1, "b": 1})]
    assert [one.pieces for one in cut(pieces, tmp_path, boards="7, 1/2in").sheets] == [{"c": 1}]


def test_a_box_is_screened_as_it_is_cut(tmp_path):
    assert "1 mm wide" in cut(set_of(lath=box((1, 6, 80))), tmp_path).warnings[0]


def test_sets_share_sheets_and_unlike_kinds_of_one_name_stay_apart(tmp_path):
    one, other = (
        set_of(flag=sawn(FLAG), slab=box((6, 9, 9))),
        set_of(2, flag=sawn(FLAG), slab=box((6, 9, 20))),
    )
    assert cut([one, other], tmp_path).sheets[0].pieces == {"flag": 3, "slab": 1, "slab (set 2)": 2}


def test_names_stay_text_and_files_stay_in_the_folder(tmp_path):
    flat, round_ones = ['<b a="1">&--> $x^$', "=1+1", "Küken, 馬"], ["../up", "..\\UP", "CON"]
    pieces = set_of(**dict.fromkeys(flat, box((6, 9, 9))), **dict.fromkeys(round_ones, Sphere.of(9)))
    [sheet] = cut(pieces, out := tmp_path / "out").to_dict()["sheets"]
    assert [path.get("data-piece") for path in etree.parse(sheet["svg"]).iterfind(".//{*}path")] == flat
    rows = csv.DictReader((out / "parts.csv").open(encoding="utf-8-sig"))
    assert [row["name"] for row in rows] == [flat[0], "'=1+1", flat[2], *round_ones]
    assert names_in(out / "not_cut") == ["_up.stl", "_up_.stl", "con_.stl"]
    cut(set_of(slab=box((6, 9, 9))), out)  # the list is still known for the product's own


def test_a_second_cut_leaves_nothing_stale_and_keeps_a_makers_work(tmp_path):
    cut(set_of(a=box((3, 7, 7)), b=box((4, 7, 7)), ball=Sphere.of(9)), tmp_path)
    edited = tmp_path / "sheet_3mm_1.svg"
    edited.write_text(mine := edited.read_text().replace("#ff0000", "#00ff00"))
    files = cut(set_of(c=box((6, 7, 7))), tmp_path)
    assert names_in(tmp_path) == [
        "parts.csv",
        edited.name,
        *(f"sheet_6mm_1.{s}" for s in ("dxf", "png", "svg")),
    ]
    assert files.warnings[0].startswith(f"{edited}: is no part of this cut") and edited.read_text() == mine


@pytest.mark.parametrize("name", ["parts.csv", "sheet_6mm_1.dxf", "sheet_6mm_1.svg"])
def test_an_edited_file_is_replaced_only_when_asked(tmp_path, name):
    cut(pieces := set_of(slab=box((6, 7, 7))), tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes().replace(b"1", b"2", 1))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(InputError, match=f"{name}: holds work of yours"):
        cut(pieces, tmp_path, sets=2)
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}
    cut(pieces, tmp_path, sets=2, overwrite=True)
    assert (tmp_path / name).read_bytes() != before[tmp_path / name]


def test_the_sets_own_file_is_never_replaced(tmp_path):
    (own := tmp_path / "parts.csv").write_text("name,shape,size\nslab,box,6 x 7 x 7\n")
    with pytest.raises(InputError, match="also an input"):
        cut(own, tmp_path, overwrite=True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sheet": "30x40"}, "piece 'flag' is 34.* does not fit the 20 x 30 mm"),
        ({"sheet": "300"}, "sheet: should be two lengths"),
        ({"sheet": "300x200x6"}, "sheet: should be two lengths"),
        ({"sheet": 300}, "sheet: should be two lengths"),
        ({"sheet": (300, float("nan"))}, "sheet, in mm: should be a number from 10"),
        ({"sheet": "1,200x600"}, "could be 1200 or 1.200"),
        ({"kerf": -0.1}, "kerf, in mm"),
        ({"kerf": "0.2in"}, "kerf, in mm"),
        ({"kerf": "0.2 furlongs"}, "kerf: unknown unit"),
        ({"gap": "wide"}, "gap: should be a length"),
        ({"margin": 100}, "leaves nothing"),
        ({"boards": [0]}, "boards, in mm"),
        ({"grain": "diagonal"}, "unknown grain"),
        ({"sets": 1500}, "over the limit of 2,000"),
    ],
)
def test_bad_options_are_refused_by_name_and_nothing_is_written(tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        cut(set_of(2, flag=sawn(FLAG)), tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_lengths_carry_their_units():
    typed = ["0,2 mm", ".5cm", "1/4in", '1 1/2"', "1½ inches", "6"]
    assert list(map(length_mm, typed)) == [0.2, 5, 6.35, 38.1, 38.1, 6]
    assert [size_mm("12 X 8 in"), size_mm("30cm\u00d7200")] == [[304.8, 203.2], [300, 200]]


def test_the_command_takes_one_drawing_to_a_sheet(tmp_path, cli):
    save_pieces(set_of(flag=sawn(FLAG)), tmp_path)
    options = ["--thickness", "1/4in", "--sheet", "12x8in", "--sets", "2", "--json"]
    printed = json.loads(cli("cut", tmp_path / "flag.svg", "--out", tmp_path, *options)[1])
    [sheet] = printed["sheets"]
    assert (sheet["thickness_mm"], sheet["copies"], printed["not_cut"]) == (6.35, 2, [])
    assert sheet["used"] == pytest.approx(2 * FLAG.area / (304.8 * 203.2), abs=1e-4)
    assert etree.parse(sheet["svg"]).getroot().get("width") == "304.8mm"
    assert (printed["warnings"], printed["format_version"]) == ([], 1)
    assert cli("cut", tmp_path / "pieces.toml", "--out", tmp_path)[1].endswith("no safety test.\n")


def test_another_process_writes_the_same_bytes(tmp_path, monkeypatch):
    monkeypatch.undo()
    pieces = save_pieces(set_of(2, flag=sawn(FLAG), ball=Sphere.of(9)), tmp_path)
    cut(pieces, tmp_path / "here")
    command = [sys.executable, "-m", "splash_sim", "cut", pieces, "--out", tmp_path / "there"]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | {"PYTHONHASHSEED": "7"})
    here, there = (
        {name: (tmp_path / folder / name).read_bytes() for name in names_in(tmp_path / folder)}
        for folder in ("here", "there")
    )
    assert here == there and len(here) == 5
