import json
import runpy

import numpy as np
import openpyxl
import pytest

from splash_sim.core.errors import InputError
from splash_sim.pieces.io.mesh_files import load_mesh
from splash_sim.pieces.io.piece_files import assets_folder, load_pieces, save_pieces
from splash_sim.pieces.mesh.solids import corners_of
from tests.pieces.models import ell, save

STICK = '[[pieces]]\nname = "stick"\nshape = "box"\nsize = [25, 5, 2.5]\ncount = 6\n'


def written(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path / name


def test_the_boxed_set():
    pieces = load_pieces()
    volumes = [15**3, 7**3, 25 * 5 * 5, 15 * 15 * 4, 2 * (2**0.5 - 1) * 1000]
    assert [kind.mass_g for kind in pieces.kinds] == pytest.approx([7e-4 * volume for volume in volumes])
    assert len({(piece.name, piece.colour) for piece in pieces.pieces()}) == 30


def test_the_shipped_meshes_are_what_their_script_makes(tmp_path):
    runpy.run_path(str(assets_folder() / "make_meshes.py"))["main"](tmp_path)
    shipped = sorted(assets_folder().glob("*.stl"))
    assert [path.name for path in shipped] == sorted(path.name for path in tmp_path.iterdir())
    for path in shipped:
        old, new = load_mesh(path), load_mesh(tmp_path / path.name)
        assert new.inertia_mm2 * new.volume_mm3 == pytest.approx(old.inertia_mm2 * old.volume_mm3, abs=1e-3)


@pytest.mark.parametrize(
    "text",
    [
        "name,shape,size,count\nstick,box,25 x 5 x 2.5,6",
        'name,shape,size,count\nstick,box,"[25, 5, 2.5]",6.0',
        "name,shape,size,count\nstick,box,[25, 5, 2.5],6",
        "name,shape,size,count\nstick,box,25 5 2.5,6",
        'name,shape,size,count\nstick,box,"25,5,2.5",6',
        "Our set\n\nName;Shape;Size;Qty;Remarks\n stick ;Box;25\u00d75\u00d72,5 mm;6;sand\n;;;;\nTotal;;;6;",
        "name,shape,size (cm),count\nstick,box,2.5x0.5x0.25,6",
        "name,shape,size_x,size_y,size_z,count,density (kg/m³)\nstick,box,25,5,2.5,6,700",
        "name\tshape\tlength\twidth\theight\tcount\nstick\tbox\t25\t5\t2.5\t6",
    ],
)
def test_a_csv_file_reads_like_the_toml_file(tmp_path, text):
    assert load_pieces(written(tmp_path, "set.csv", text)) == load_pieces(
        written(tmp_path, "set.toml", STICK)
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,shape,size,cuont\na,box,1x2x3,6", "unknown column 'cuont'; did you mean 'count'"),
        ("name,shape,size,how many\na,box,1x2x3,6", "unknown column 'how many'"),
        ("name,shape,size\na,box,25 x 5", "line 2: size: should be three lengths"),
        ("name,shape,size (mm),unit\na,box,1x2x3,in", "line 2: .* in and mm"),
        ("name,shape,size,density (g/cm3)\na,box,9x9x9,0.7", "line 2: density_kg_m3: should be in kg/m3"),
        ("name,shape,size,count\na,box,9x9x9,2.5", "line 2: count"),
        ("name,shape,size\na,box,9x9x9\nA,box,8x8x8", "line 3: duplicate piece name"),
    ],
)
def test_a_faulty_csv_file_is_refused_with_its_line(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"set.csv: {cause}"):
        load_pieces(written(tmp_path, "set.csv", text))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("2.5", "0", "size #3: should be greater than 0"),
        ("2.5", "-1", "size #3: should be greater than 0"),
        ("2.5", "nan", "size #3"),
        ('"box"', '"cilinder"', "did you mean 'cylinder'"),
        ("count", "cont", "did you mean 'count'"),
        ("6", "201", "count: should be a whole number from 0 to 200"),
        ("6", "6\nheight = 3", "a box has no 'height'"),
        ("6", "6\ndensity = 0.7", "density_kg_m3: should be a number from 10"),
        ("6", "6\ndensity = 700\nmass_g = 1", "not both"),
        ("6", "6\ntolerance_mm = 1", "tolerance_mm should be at most 0.25"),
        ('"box"\nsize = [25, 5, 2.5]', '"mesh"\nfile = "gone.stl"', "gone.stl: cannot be read"),
        ('"box"\nsize = [25, 5, 2.5]', '"mesh"\nfile = "set.toml"', "export it as STL"),
        ("[[pieces]]", "[[peices]]", "did you mean 'pieces'"),
        ("[[pieces]]", "[pieces]", r"own \[\[pieces\]\] heading"),
        ("[[pieces]]", "format_version = 2\n[[pieces]]", "upgrade"),
        ("2.5]\ncount = 6\n", "2", "not valid TOML"),
    ],
)
def test_a_faulty_toml_file_exits_2_with_the_cause(tmp_path, cli, old, new, cause):
    path = written(tmp_path, "set.toml", STICK.replace(old, new))
    with pytest.raises(InputError, match=f"set.toml: .*{cause}"):
        load_pieces(path)
    assert cli("pieces", path, "--json")[:2] == (2, "")


def test_a_weighed_piece_keeps_its_mass(tmp_path):
    assert load_pieces(written(tmp_path, "s.toml", STICK + "mass_g = 0.3")).kinds[0].mass_g == pytest.approx(
        0.3
    )


def test_tolerance_varies_each_piece_within_its_bounds():
    pieces = load_pieces("workshop").with_changes("*", "tolerance", 0.2)
    cut = pieces.pieces(np.random.default_rng(4))
    assert cut == pieces.pieces(np.random.default_rng(4))
    assert len({piece.shape for piece in cut}) == len(pieces)
    for piece in cut:
        kind = pieces.kind(piece.name)
        assert np.abs(piece.shape.extent_mm - kind.shape.extent_mm).max() <= 0.2
        assert piece.mass_g / kind.mass_g == pytest.approx(
            piece.shape.extent_mm.prod() / kind.shape.extent_mm.prod()
        )
        for pose, exact in zip(piece.shape.poses, kind.shape.poses, strict=True):
            assert (pose.name, bool(pose.feet), bool(pose.tops)) == (
                exact.name,
                bool(exact.feet),
                bool(exact.tops),
            )
            assert pose.tipping_deg == pytest.approx(exact.tipping_deg, abs=2)


def test_a_changed_set_is_saved_with_meshes_and_reads_back(tmp_path):
    pieces = load_pieces("workshop").with_changes("arch", "scale", 1.5).with_changes("block", "size.0", 20)
    assert pieces.kind("arch").shape.volume_mm3 == pytest.approx(2205 * 1.5**3, rel=1e-4)
    again = load_pieces(save_pieces(pieces.with_changes("wedge", "count", 2), tmp_path))
    assert [kind.count for kind in again.kinds] == [6, 2, 6, 6]
    for old, new in zip(pieces.kinds, again.kinds, strict=True):
        assert new.mass_g == pytest.approx(old.mass_g)
        assert [pose.name for pose in new.shape.poses] == [pose.name for pose in old.shape.poses]
        printed = load_mesh(tmp_path / f"{old.name}.stl")
        assert printed.volume_mm3 == pytest.approx(old.shape.volume_mm3, rel=2e-3)


def test_the_command_describes_one_mesh(tmp_path, cli):
    path = save(tmp_path, corners_of(ell()) / 25.4, "obj")
    code, out, err = cli("pieces", path, "--unit", "inches", "--json")
    (piece,) = json.loads(out)["pieces"]
    assert (code, err, piece["name"], piece["count"]) == (0, "", "model", 1)
    assert (piece["volume_mm3"], piece["mass_g"]) == pytest.approx((750, 0.525))
    assert 'likely unit is "in"' in cli("pieces", path)[2]


def test_the_command_exports_only_to_an_empty_folder(tmp_path, cli):
    assert "6 x stick: box, 25 x 5 x 5 mm" in cli("pieces", "--export", tmp_path)[1]
    assert load_pieces(tmp_path / "pieces.toml") == load_pieces()
    assert cli("pieces", "workshop", "--export", tmp_path)[0] == 2
    assert load_pieces(tmp_path / "pieces.toml") == load_pieces()


def test_every_pose_is_drawn_and_names_stay_text(tmp_path):
    from splash_sim.plots import style
    from splash_sim.plots.pieces import plot_pieces

    pieces = load_pieces(written(tmp_path, "set.toml", STICK.replace("stick", "$a^$ <b>")))
    with style.offscreen():
        ax = plot_pieces(pieces)
    painted = [np.argwhere(image.get_array()[..., 3] > 0) for image in ax.images]
    shapes = [np.divide(*np.ptp(pixels, axis=0)) for pixels in painted]  # height over width
    assert len(shapes) == 3
    assert shapes[0] < shapes[1] < 1 < shapes[2]
    assert style.render(style.figure_of(ax)).startswith(b"\x89PNG")


def test_a_workbook_reads_like_the_toml_file(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Our set"],
        [],
        ["Name", "Shape", "Length", "Width", "Height", "Qty"],
        ["stick", "box", 25, 5, 2.5, 6],
    ):
        book.active.append(row)
    book.save(tmp_path / "set.xlsx")
    assert load_pieces(tmp_path / "set.xlsx") == load_pieces(written(tmp_path, "set.toml", STICK))


def test_a_count_that_is_not_given_is_noted(tmp_path, cli):
    code, out, _ = cli("pieces", written(tmp_path, "set.csv", "name,shape,size,count\ndie,box,9x9x9,N/A"))
    assert code == 0
    assert "1 x die" in out
    assert "note: line 2: count is 'N/A'" in out
