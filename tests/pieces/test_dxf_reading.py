"""DXF as CAD programs read it, against areas in closed form."""

import math

import pytest
from ezdxf.xclip import XClip

from splash_sim import InputError
from splash_sim.pieces.io.piece_files import load_single
from tests.pieces.drawings import CORNERS, dxf, read

HOLED = 900 - 16 * math.pi
SIDES = list(zip(CORNERS, [*CORNERS[1:], CORNERS[0]], strict=True))


def house(space, **attributes):
    space.add_lwpolyline(CORNERS, close=True, dxfattribs=attributes)


def construction_lines(space):
    house(space)
    space.doc.linetypes.add("mine", [3, 2, -1])
    space.doc.layers.add("axes", linetype="mine")
    space.doc.layers.add("aid", plot=False)
    space.add_line((30, 0), (30, 60), dxfattribs={"layer": "axes"})
    space.add_circle((30, 30), 4, dxfattribs={"linetype": "DASHED"})
    space.add_circle((30, 30), 50, dxfattribs={"layer": "aid"})
    space.add_xline((0, 0), (1, 1))
    space.add_text(" ")


def blocks_and_layers(space):
    house(space.doc.blocks.new("house"))
    space.doc.layers.get("0").off()
    space.doc.layers.add("old").freeze()
    space.add_blockref("house", (0, 0), dxfattribs={"layer": "parts"})
    space.add_blockref("house", (90, 0), dxfattribs={"layer": "old"})


def clipped(space):
    house(block := space.doc.blocks.new("both"))
    block.add_circle((90, 30), 9)
    XClip(space.add_blockref("both", (5, 5))).set_block_clipping_path([(0, 0), (60, 50)])


def flattened_blocks(space):
    house(space.doc.blocks.new("house"))
    inner = space.doc.blocks.new("street").add_blockref("house", (0, 0))
    for reference in inner, space.add_blockref("street", (0, 0), dxfattribs={"rotation": 30}):
        reference.dxf.unprotected_set("zscale", 0.0)


def twice(space):
    for start, end in SIDES:
        space.add_line(start, end)
        space.add_line(end, (start[0] + 0.003, start[1]))
    space.add_line((20, 40), (45, 40))


def tiny_steps(space):
    points = [(30 + 20 * math.cos(n * math.pi / 2000), 20 * math.sin(n * math.pi / 2000)) for n in range(41)]
    for start, end in zip(points, [*points[1:], (30, 20)], strict=True):
        space.add_line(start, end)
    space.add_lwpolyline([(30, 20), (30, 0), (50, 0)])


def periodic(space):
    # A quadratic B-spline round a square: the square of its midpoints, and two thirds of each corner.
    spline = space.add_spline(degree=2)
    spline.control_points = [(0, 0), (30, 0), (30, 30), (0, 30), (0, 0), (30, 0)]
    spline.knots, spline.closed = range(9), True


def eye(**attributes):
    return lambda space: (house(space), space.add_circle((30, 30), 4, dxfattribs=attributes))


def hatched(space):
    space.add_hatch().paths.add_polyline_path(CORNERS)
    space.add_line((20, 30), (40, 30))


def wide(space):
    house(space, const_width=2)


@pytest.mark.parametrize(
    ("draw", "area", "marks"),
    [
        (construction_lines, 900, 0),
        (blocks_and_layers, 900, 0),
        (clipped, 900, 0),
        (flattened_blocks, 900, 0),
        (twice, 900, 0),
        (tiny_steps, 200 * (math.sin(math.pi / 50) + math.cos(math.pi / 50)), 0),
        (periodic, 450 + 2 / 3 * 450, 0),
        (hatched, 900, 1),
        (wide, 900, 0),
        (eye(layer="other"), HOLED, 0),
        (eye(color=5), 900, 1),
        (eye(color=5, layer="HOLES"), HOLED, 0),
        (eye(layer="Vector Etch"), 900, 1),
    ],
)
def test_what_would_be_plotted_is_the_piece(tmp_path, draw, area, marks):
    found = read(dxf(tmp_path, draw))
    assert (found.volume_mm3, len(found.marks)) == (pytest.approx(area, rel=3e-4), marks)


LINES = "".join(f"0 LINE 8 0 10 {x} 11 {u} 20 {y} 21 {v} " for (x, y), (u, v) in SIDES)
POLYLINE = "0 LWPOLYLINE 8 0 90 5 70 1 " + "".join(f"10 {x} 20 {y} " for x, y in CORNERS)
OVAL = f"0 ELLIPSE 8 0 10 30 20 30 11 8 21 0 40 0.25 41 0 42 {2 * math.pi} "


@pytest.mark.parametrize("header", ["", "0 SECTION 2 HEADER 9 $ACADVER 1 AC1015 0 ENDSEC "])
@pytest.mark.parametrize("entities", [LINES + "0 CIRCLE 8 0 10 30 20 30 40 4 ", POLYLINE + OVAL])
def test_files_from_simple_exporters(tmp_path, header, entities):
    text = f"{header}0 SECTION 2 ENTITIES {entities}0 ENDSEC 0 EOF"
    (tmp_path / "bare.dxf").write_text("\n".join(text.split()))
    assert read(tmp_path / "bare.dxf").volume_mm3 == pytest.approx(HOLED, rel=3e-4)


def test_layers_and_blocks_name_a_set(tmp_path):
    def draw(space):
        house(space.doc.blocks.new("barn"))
        space.add_blockref("barn", (0, 0)).grid((1, 3), (0, 50))
        space.doc.layers.add("Küken", color=3)
        for radius in (9, 2):
            space.add_circle((0, 90), radius, dxfattribs={"layer": "Küken"})

    kinds = load_single(dxf(tmp_path, draw), thickness=5, body="all").kinds
    assert [(kind.name, kind.count, len(kind.shape.rings)) for kind in kinds] == [
        ("Küken", 1, 2),
        ("barn", 3, 1),
    ]


def test_what_cannot_be_drawn_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"cannot be drawn.*BLOCK"):
        read(dxf(tmp_path, lambda space: (house(space), space.add_blockref("lost", (0, 0)))))

    def multiplied(space):
        house(space.doc.blocks.new("house"))
        space.add_blockref("house", (0, 0)).grid((3000, 3000), (50, 50))

    with pytest.raises(InputError, match="limit of 5,000"):
        read(dxf(tmp_path, multiplied))
