"""Outlines from SVG and DXF, against areas and moments worked out by hand."""

import json
import math

import ezdxf
import numpy as np
import pytest
import shapely
import trimesh

from splash_sim import InputError, load_pieces, load_towers, save_pieces
from splash_sim.geometry.convex import part_volume
from splash_sim.geometry.partition import convex_partition
from splash_sim.geometry.rings import turns
from splash_sim.pieces.io import plain_data, stl
from splash_sim.pieces.sawn.parts import rings_of
from splash_sim.pieces.shapes.outline import Outline
from tests.pieces.drawings import MM, dxf, svg

# A door, 20 wide and 10 high under a half circle, with a round hole of radius 3.
DOOR = '<path fill-rule="evenodd" d="M10 30h20v-10a10 10 0 0 0-20 0z M17 20a3 3 0 0 0 6 0a3 3 0 0 0-6 0z"/>'
DOOR_AREA = 200 + 50 * math.pi - 9 * math.pi
ELL = '<path d="M0 0V20H20V13H7V0Z"/>'


def piece_set(file, keys="thickness = 10"):
    (path := file.with_name("set.toml")).write_text(
        f'[[pieces]]\nname = "it"\nfile = "{file.name}"\n{keys}\n'
    )
    return load_pieces(path)


def shape(file, keys="thickness = 10"):
    return piece_set(file, keys).kinds[0].shape


def assert_is_door(found):
    assert found.volume_mm3 == pytest.approx(10 * DOOR_AREA, rel=5e-4)
    assert found.extent_mm == pytest.approx([20, 10, 20], abs=5e-3)
    (drawn,) = found.pose_named("as_drawn")
    height = (200 * 5 + 50 * math.pi * (10 + 40 / (3 * math.pi)) - 9 * math.pi * 10) / DOOR_AREA
    assert found.poses[drawn].centre_height_mm == pytest.approx(height, abs=5e-3)
    assert sum(shapely.Polygon(foot).area for foot in found.poses[drawn].feet) == pytest.approx(200, rel=1e-4)


def door_polyline(space, scale=1.0):
    corners = [(0, 0, 0), (20 * scale, 0, 0), (20 * scale, 10 * scale, 1), (0, 10 * scale, 0)]
    space.add_lwpolyline(corners, format="xyb", close=True)
    space.add_circle((10 * scale, 10 * scale), 3 * scale)


def door_in_bits(space):
    space.add_arc((10, 10), 10, 0, 180)
    for start, end in [((0, 0), (20, 0)), ((0, 0), (0, 10)), ((20, 10.004), (20, 0)), ((20, 0), (0, 0))]:
        space.add_line(start, end)
    space.add_spline().apply_construction_tool(ezdxf.math.rational_bspline_from_arc((10, 10), 3))
    space.doc.layers.add("notes").off()
    space.add_text("door", dxfattribs={"layer": "notes"})


def door_as_mirrored_block(space):
    door_polyline(space.doc.blocks.new("door"), 0.5)
    space.add_blockref("door", (500, 70), dxfattribs={"xscale": -2, "yscale": 2})


ILLUSTRATOR = """<?xml version="1.0"?><!-- Generator: Adobe Illustrator 27.0 -->
<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd" [<!ENTITY ns_ai "urn:illustrator">]>"""
SHAPES = '<rect x="10" y="20" width="20" height="10"/><circle cx="20" cy="20" r="10"/>'
HOLE = '<circle cx="20" cy="20" r="3"'
FRAME = '<defs><clipPath id="c"><rect width="{}" height="90"/></clipPath></defs><g clip-path="url(#c)">{}</g>'


@pytest.mark.parametrize(
    ("body", "page", "head"),
    [
        (DOOR, MM, ""),
        (f'<g transform="scale({1 / 25.4})">{DOOR}</g>', 'width="4in" height="4in" viewBox="0 0 4 4"', ""),
        (f'<g transform="scale({96 / 25.4})">{DOOR}</g>', 'width="400" height="400"', ""),
        (
            f'<g transform="scale({72 / 25.4})">{DOOR}</g>',
            'xmlns:i="&ns_ai;" viewBox="0 0 300 300"',
            ILLUSTRATOR,
        ),
        (f'<rect width="100%" height="100%" fill="white"/>{SHAPES}{HOLE} fill="#fff"/>', MM, ""),
        (f'<g class="cut">{SHAPES}{HOLE}/></g><style>.cut{{fill:none;stroke:red}}</style>', MM, ""),
        (f'<symbol id="d">{DOOR}</symbol><use xlink:href="#d" x="5" transform="scale(-1 1)"/>', MM, ""),
        (f'{DOOR}{DOOR}<g style="display:none"><text>old</text>{ELL}</g><marker>{ELL}</marker>', MM, ""),
        ('<path d="M10 30h20v-10a10 10 0 0 0-20 0z M17 20a3 3 0 0 1 6 0a3 3 0 0 1-6 0z"/>', MM, ""),
        (DOOR + '<circle cx="14" cy="26" r="2" fill="red"/>', MM, ""),
        (FRAME.format(90, DOOR), MM, ""),
    ],
    ids=["mm", "in", "px", "illustrator", "white", "cuts", "use", "hidden", "nonzero", "paint", "frame"],
)
def test_one_door_however_its_svg_is_saved(tmp_path, body, page, head):
    assert_is_door(shape(svg(tmp_path, body, page, head)))


@pytest.mark.parametrize(
    ("draw", "units", "form"),
    [
        (door_polyline, 4, "asc"),
        (door_polyline, 0, "bin"),
        (lambda space: door_polyline(space, 1 / 25.4), 1, "asc"),
        (door_in_bits, 4, "asc"),
        (door_as_mirrored_block, 4, "asc"),
    ],
)
def test_one_door_however_its_dxf_is_saved(tmp_path, draw, units, form):
    assert_is_door(shape(dxf(tmp_path, draw, units, fmt=form)))


@pytest.mark.parametrize(
    ("before", "line_end", "encoding"),
    [("", "\r\n", "utf-8-sig"), ("", "\r\n", "utf-16"), ("\n\n", " \n", "utf-8"), ("", "\r\n", "cp932")],
)
def test_drawings_that_went_through_a_text_editor(tmp_path, before, line_end, encoding):
    def draw(space):
        door_polyline(space, 1 / 25.4)
        space.doc.layers.add("メモ、下書き").off()
        space.add_circle((0, 0), 9, dxfattribs={"layer": "メモ、下書き"})

    for file in dxf(tmp_path, draw, 1), svg(tmp_path, DOOR, head='<?xml version="1.0" encoding="UTF-8"?>\n'):
        file.write_bytes((before + file.read_text("utf-8")).replace("\n", line_end).encode(encoding))
        assert_is_door(shape(file))


def test_units_and_sizes_that_are_typed(tmp_path):
    file = svg(tmp_path, '<path d="M0 0H20L0 10Z"/>')
    assert shape(file, "thickness = 4\nwidth = 30").extent_mm == pytest.approx([30, 4, 15])
    assert shape(file, "thickness = 4\nwidth = 30\nheight = 8").extent_mm == pytest.approx([30, 4, 8])
    assert shape(file, 'thickness = 0.5\nunit = "in"').extent_mm == pytest.approx([20, 12.7, 10])
    (tmp_path / "set.csv").write_text("name,file,thickness (cm),width (cm)\nit,piece.svg,1,4\n")
    assert load_pieces(tmp_path / "set.csv").kinds[0].shape.extent_mm == pytest.approx([40, 10, 20])
    unstated = dxf(tmp_path, lambda space: door_polyline(space, 1 / 25.4), 0)
    with pytest.raises(InputError, match="states no unit"):
        shape(unstated)
    assert_is_door(shape(unstated, f'unit = "in"\nthickness = {10 / 25.4}'))


def test_a_bezier_curve_has_its_area(tmp_path):
    parabola = shape(svg(tmp_path, '<path d="M0 30Q15 -10 30 30Z"/>'))
    assert parabola.volume_mm3 == pytest.approx(2 / 3 * 30 * 20 * 10, rel=5e-4)
    assert len(parabola.parts) == 1 and len(parabola.parts[0].vertices) <= 2 * 16


def test_mass_properties_are_exact(tmp_path):
    tube = shape(svg(tmp_path, '<path fill-rule="evenodd" d="M0 0H20V12H0Z M5 4H15V8H5Z"/>'))
    x, y, z = (240 * 400 - 40 * 100) / 200 / 12, 100 / 12, (240 * 144 - 40 * 16) / 200 / 12
    assert tube.volume_mm3 == pytest.approx(2000) == sum(map(part_volume, tube.parts))
    assert tube.inertia_mm2 == pytest.approx(np.diag([y + z, x + z, x + y]), abs=1e-9)
    assert (len(tube.parts), tube.parts_error) == (4, 0)
    assert trimesh.Trimesh(tube.vertices, tube.triangles).is_volume


def test_poses_say_what_one_sees(tmp_path):
    ell = piece_set(svg(tmp_path, ELL), 'thickness = 10\nposes = ["standing"]').piece("it")
    assert [ell.shape.poses[number].name for number in ell.playable] == ["as_drawn", "tilted"]
    assert ell.shape.poses[ell.shape.pose_named("flat")[0]].height_mm == pytest.approx(10)
    bowl = shape(svg(tmp_path, '<path d="M0 0A10 10 0 0 0 20 0Z"/>'))
    assert {pose.name: bool(pose.feet) for pose in bowl.poses} == {"flat": 1, "upside_down": 1, "as_drawn": 0}
    assert sorted(bool(pose.feet) for pose in shape(svg(tmp_path, '<circle r="9"/>')).poses) == [False, True]
    with pytest.raises(InputError, match="as_drawn"):
        piece_set(svg(tmp_path, '<path d="M0 0H20L10 17Z"/>'), 'thickness = 10\nposes = ["as_drawn"]')


def test_facets_of_a_curve_are_no_flats(tmp_path):
    door = shape(svg(tmp_path, DOOR))
    assert not door.poses[door.pose_named("as_drawn")[0]].tops
    for part in door.parts:
        for face, curved in zip(part.faces, part.curved, strict=True):
            corners = part.vertices[face]
            radii = np.hypot(corners[:, 0], corners[:, 2])
            if len(face) == 4 and np.ptp(corners[:, 1]) > 0:
                on_arch = corners[:, 2].min() > -0.01 and radii.min() > 9.89
                assert curved == (on_arch or radii.max() < 3.11)


def test_a_rocker_of_few_facets_rests_level():
    angles = np.linspace(-np.pi, 0, 25)
    rocker = Outline.of([12 * np.column_stack([np.cos(angles), np.sin(angles)])], 10)
    assert rocker.poses[rocker.pose_named("as_drawn")[0]].rotation == pytest.approx(np.eye(3), abs=2e-3)


def blob(seed):
    rng = np.random.default_rng(seed)
    angles = np.linspace(0, 2 * np.pi, 9)[:-1] + rng.uniform(0, 0.5, 8)
    corners = rng.uniform(7, 16, (8, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
    rounded = shapely.Polygon(corners).buffer(1.5).buffer(-2.5).buffer(1)
    return rounded.difference(shapely.Point(0, 0).buffer(2)) if seed % 2 else rounded


@pytest.mark.parametrize("seed", range(6))
def test_parts_stay_within_a_tenth_of_a_millimetre(seed):
    found = Outline.of(rings_of(blob(seed)), 8)
    true = shapely.Polygon(found.rings[0], found.rings[1:])
    profiles = [shapely.MultiPoint(part.vertices[:, ::2]).convex_hull for part in found.parts]
    together = shapely.union_all(profiles).buffer(1e-6)
    assert true.buffer(0.101).covers(together) and together.buffer(0.101).covers(true)
    assert together.area == pytest.approx(sum(profile.area for profile in profiles), rel=1e-4)
    assert len(found.parts) <= 14
    for pose in found.poses:
        assert np.ptp(found.vertices @ pose.rotation[2]) == pytest.approx(pose.height_mm, abs=2e-3)


def test_cuts_tile_polygons_whose_corners_line_up():
    rng = np.random.default_rng(0)
    for _ in range(40):
        cells = [shapely.box(x, y, x + 1, y + 1) for x, y in np.argwhere(rng.random((6, 6)) < 0.75)]
        joined = shapely.union_all(cells).buffer(0.25, join_style="mitre")
        polygon = max(shapely.get_parts(joined), key=lambda part: part.area)
        tiles = convex_partition(rings_of(polygon))
        assert all((turns(tile) > 0).all() for tile in tiles)
        assert sum(shapely.Polygon(tile).area for tile in tiles) == pytest.approx(polygon.area)
        assert (
            shapely.union_all([shapely.Polygon(t) for t in tiles]).symmetric_difference(polygon).area < 1e-9
        )


def test_a_mesh_of_an_outline_gets_as_few_parts(tmp_path):
    drawn = Outline.of(rings_of(blob(1)), 8)
    turn = trimesh.transformations.rotation_matrix(0.7, (1, 2, 3))[:3, :3]
    (tmp_path / "twin.stl").write_bytes(stl.encode((drawn.vertices @ turn.T)[drawn.triangles]))
    twin = load_pieces(tmp_path / "twin.stl").kinds[0].shape
    assert abs(len(twin.parts) - len(drawn.parts)) <= 1 and "its outline" in twin.notes[-1]
    assert sum(map(part_volume, twin.parts)) == pytest.approx(drawn.volume_mm3, rel=0.01)


def test_resizing_storing_and_exporting(tmp_path):
    pieces = piece_set(svg(tmp_path, DOOR), 'thickness = 10\nposes = "as_drawn"\ntolerance_mm = 0.1')
    changed = pieces.with_changes("it", "width", 30).with_changes("it", "thickness", 6)
    assert changed.kinds[0].shape.extent_mm == pytest.approx([30, 6, 30], abs=1e-2)
    assert pieces.with_changes("*", "scale", 2).kinds[0].mass_g == pytest.approx(
        8 * pieces.kinds[0].mass_g, 1e-4
    )
    cut = changed.pieces(np.random.default_rng(0))
    assert plain_data.pieces_from_data(json.loads(json.dumps(plain_data.pieces_to_data(cut)))) == cut
    out = save_pieces(pieces, tmp_path / "out").parent
    assert load_pieces(save_pieces(changed, out)) == changed
    assert shape(out / "it.dxf", "thickness = 6") == changed.kinds[0].shape
    for name in ("it.svg", "it.dxf"):
        before = (out / name).read_bytes()
        (out / name).write_bytes(before.replace(b"30.0", b"31.0", 1))
        with pytest.raises(InputError, match=f"{name}: holds work of yours"):
            save_pieces(pieces, out)
        (out / name).write_bytes(before)


def test_an_outline_stands_as_drawn_in_a_tower_file(tmp_path):
    svg(tmp_path, ELL)
    ell = {"file": "piece.svg", "thickness": 10, "position": [0, 0, 10]}
    die = {"shape": "box", "size": [6, 6, 6], "position": [5, 0, 10]}
    (tmp_path / "tower.json").write_text(json.dumps({"pieces": [ell, die]}))
    (tower,) = load_towers(tmp_path / "tower.json")
    assert (0, 1) in {(contact.lower, contact.upper) for contact in tower.contacts}


COPIES = "".join(f'<g id="g{n + 1}"><use href="#g{n}"/><use href="#g{n}"/></g>' for n in range(30))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            '<path id="fin" fill="none" stroke="red" d="M1 2H20V20H3"/>',
            r"open: <path> 'fin' has loose ends at \(1, 2\) and \(3, 20\)",
        ),
        (ELL + "<text><tspan>Moby</tspan></text>", "live text, 'Moby'"),
        (ELL + '<circle cx="50" cy="50" r="5"/>', "2 separate outlines.*body = 1"),
        ("", "no outline"),
        ("<path", "not valid SVG"),
        ('<path d="M0 0H20V20L5"/>', "not valid SVG"),
        (f'<g id="g0"/>{COPIES}', "limit of 5,000"),
        ('<path d="M0 30' + "v-20h1v15h1v5" * 60 + 'v5H0z"/>', "limit of 48 convex parts"),
    ],
    ids=["open", "text", "two", "empty", "cut", "damaged", "copies", "comb"],
)
def test_bad_svg_is_refused_by_name(tmp_path, body, message):
    with pytest.raises(InputError, match=f"piece.svg: .*{message}"):
        shape(svg(tmp_path, body))


def test_other_bad_files_are_refused_by_name(tmp_path):
    with pytest.raises(InputError, match=r"open: the ARC on layer '0' has loose ends at \(5, 0\)"):
        shape(dxf(tmp_path, lambda space: space.add_arc((0, 0), 5, 0, 90)))
    with pytest.raises(InputError, match="live text, 'Moby'"):
        shape(dxf(tmp_path, lambda space: space.add_mtext("Moby")))
    file = dxf(tmp_path, door_polyline)
    file.write_text(file.read_text().replace("\n20.0\n", "\n20,5\n"))
    with pytest.raises(InputError, match="not valid DXF"):
        shape(file)
    file.write_bytes(file.read_bytes()[:9000])
    with pytest.raises(InputError, match="cut short"):
        shape(file)
    with pytest.raises(InputError, match="needs 'thickness'"):
        shape(file, "")
    (tmp_path / "whale.ai").write_text("%PDF-1.5")
    with pytest.raises(InputError, match=r"whale\.ai: not a kind of file"):
        load_pieces(tmp_path / "whale.ai")


@pytest.mark.parametrize("name", ["whale", "meeple", "crescent", "drop", "ell", "star"])
def test_the_zoos_outlines_match_their_meshes(reference, tmp_path, name):
    folder = reference / "zoo"
    (tmp_path / "set.csv").write_text(f"name,file,thickness\n{name},{folder / name}.svg,10\n")
    drawn = load_pieces(tmp_path / "set.csv").kinds[0].shape
    assert drawn.volume_mm3 == pytest.approx(trimesh.load(folder / f"{name}.stl").volume, rel=0.005)
    assert len(drawn.parts) <= 10
