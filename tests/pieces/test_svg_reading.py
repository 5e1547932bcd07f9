"""What a designer sees in an SVG file is the piece, against areas in closed form."""

import json
import math

import numpy as np
import pytest
import shapely

from splash_sim import InputError, load_pieces, save_pieces
from splash_sim.cli import main
from splash_sim.core.errors import NeedsKey
from splash_sim.pieces.io.drawing import Ambiguous
from splash_sim.pieces.io.svg import picture
from tests.pieces.drawings import EYE, HOUSE, MM, read, svg

HOLED = 900 - 16 * math.pi
FILLED, TAN = f"<path {HOUSE}/>", f'<path fill="tan" {HOUSE}/>'
RED, BLUE, BLACK = (f'fill="none" stroke-width=".1" stroke="{name}"' for name in ("red", "blue", "black"))
CUT = f"<path {RED} {HOUSE}/>"
PAGE, STRAY = 'width="100" height="100"', 'x="70" y="70" width="20" height="20"'
FADE = '<linearGradient id="f"><stop stop-color="#ace"/><stop offset="1" stop-color="#48c"/></linearGradient>'

SEEN = {
    "white on black": (f'<rect {PAGE}/><path fill="#fff" {HOUSE}/>', 900, 0),
    "hole in the page's colour": (f'<rect {PAGE} fill="navy"/>{TAN}<circle {EYE} fill="navy"/>', HOLED, 0),
    "rounded page with a gradient": (f'{FADE}<rect {PAGE} rx="9" fill="url(#f)"/>{TAN}', 900, 0),
    "two pages": (
        f'<rect {PAGE} fill="#fff"/><rect x="-5" y="-5" width="200" height="200" fill="#cde"/>{TAN}',
        900,
        0,
    ),
    "white halo": (f'<circle cx="30" cy="28" r="27" fill="#fff"/>{TAN}', 900, 0),
    "white that is covered": (f'<circle {EYE} fill="#fff"/>{FILLED}', 900, 0),
    "white that is unseen": (f'{FILLED}<rect {STRAY} fill="#fefefe"/>', 900, 0),
    "white crops": (f'{FILLED}<rect y="35" {PAGE} fill="#fff"/>', 700, 0),
    "hole painted over": (
        f'{FILLED}<circle {EYE} fill="#fff"/><rect x="20" y="22" width="20" height="15"/>',
        900,
        0,
    ),
    "highlight": (f'{TAN}<circle {EYE} fill="#fff" opacity=".4"/>', 900, 0),
    "white with a rim": (
        f'<g fill="#fff" stroke="#000" stroke-width=".2">{FILLED}<circle {EYE}/></g>',
        HOLED,
        0,
    ),
    "white hole in a cut line": (f'{CUT}<circle {EYE} fill="#fff"/>', HOLED, 0),
    "white under its cut line": (f'<path fill="#fff" {HOUSE}/>{CUT}', 900, 0),
    "important": (
        f'<style>g>*{{fill:#fff!important}}</style>{FILLED}<g><circle {EYE} style="fill:red"/></g>',
        HOLED,
        0,
    ),
    "hidden line": (
        f'<style>.g [x]{{display:none}}</style>{CUT}<g class="g"><rect {RED} {STRAY}/></g>',
        900,
        0,
    ),
    "switch": (f'<switch><foreignObject requiredExtensions="x"/>{CUT}<rect {STRAY}/></switch>', 900, 0),
    "origin": (f'{FILLED}<path {HOUSE} style="transform:scale(1,-1);transform-origin:0 40%"/>', 1800, 0),
    "symbol": (
        f'<symbol id="s" viewBox="0 0 100 100">{CUT}</symbol><use href="#s" width="50" height="50"/>',
        225,
        0,
    ),
    "unseen strokes": (
        f'{FILLED}<path d="M60 70h9" stroke="red" stroke-width="0"/><path d="M0 9h9" stroke="#fff"/>',
        900,
        0,
    ),
    "no z": ('<path d="M10 25L30 10L50 25V40H10"/>', 900, 0),
    "strokes of one filled path": ('<path d="M10 25L30 10M50 25L30 10M50 25V40H10M10 40V25"/>', 900, 0),
    "seam": ('<path d="M10 10h20v30H10z"/><path d="M30.01 10H50v30H30.01z"/>', 1200, 0),
    "overshoot": (f'<path {RED} d="M9 10H51M50 9V41M51 40H9M10 41V9"/>', 1200, 0),
    "off the page": (f'{FILLED}<rect x="150" width="20" height="20"/>', 900, 0),
    "shadow": (f'<filter id="b"><feDropShadow dx="9"/></filter><path filter="url(#b)" {HOUSE}/>', 900, 0),
    "leg drawn as a wide line": (f'{TAN}<path d="M20 38V50" stroke="tan" stroke-width="4"/>', 940, 1),
    "same colour is a hole": (f"<g {BLACK}>{FILLED}<circle {EYE}/></g>", HOLED, 0),
    "red is a hole": (f"{TAN}<circle {EYE} {RED}/>", HOLED, 0),
    "layer of holes": (f'{CUT}<g id="Inner_cuts"><circle {EYE} {BLUE}/></g>', HOLED, 0),
    "second colour": (f"{CUT}<circle {EYE} {BLUE}/>", 900, 1),
    "layer": (
        f'{CUT}<g xmlns:i="urn:i" i:label="Gravur 2"><circle {EYE} {RED}/><text>Moo</text></g>',
        900,
        1,
    ),
    "open line from a corner": (f'<path {RED} d="M10 25L30 10M30 10V20M30 10L50 25V40H10V25"/>', 900, 1),
    "engraving over the edge": (
        f'{CUT}<g {BLUE}><circle cx="12" cy="33" r="4"/><path d="M40 30H55"/></g>',
        900,
        2,
    ),
    "part's name on a layer": (f'{CUT}<g id="etch"><circle id="inner_ear" {EYE} {RED}/></g>', 900, 1),
    "patch": (f'{TAN}<circle {EYE} fill="brown"/>', 900, 1),
    "eye with a pupil": (f'{TAN}<circle {EYE} fill="#fff"/><circle cx="30" cy="30" r="2"/>', 900, 2),
}


@pytest.mark.parametrize("case", SEEN)
def test_what_is_seen_is_the_piece(tmp_path, case):
    body, area, marks = SEEN[case]
    found = read(svg(tmp_path, body))
    assert (found.volume_mm3, len(found.marks)) == (pytest.approx(area, rel=3e-4), marks)
    assert not any("traced" in note for note in found.notes)


def test_the_shared_drawings(reference):
    lists = sorted((reference / "faults/drawings").rglob("expected.json"))
    areas = {
        file.with_name(name): area for file in lists for name, area in json.loads(file.read_text()).items()
    }
    assert len(areas) >= 30
    assert {file: read(file).volume_mm3 for file in areas} == pytest.approx(areas, rel=5e-4)


SPIKE = [(10, 40), (52.3, 38.1), (24, 27.7), (30.2, 8.4), (17, 24)]
POINTS = f'points="{" ".join(f"{x},{y}" for x, y in SPIKE)}"'


@pytest.mark.parametrize(
    "body",
    [
        f'<clipPath id="c"><polygon {POINTS}/></clipPath><g clip-path="url(#c)"><rect {PAGE} fill="tan"/>'
        '<circle cx="12" cy="36" r="7" fill="navy"/></g>',
        f'<rect {PAGE} fill="navy"/><mask id="m"><polygon fill="#fff" {POINTS}/></mask>'
        '<g mask="url(#m)"><rect width="60" height="60" fill="tan"/>'
        '<circle cx="12" cy="36" r="7" fill="red"/></g>',
    ],
    ids=["clip", "mask on a page"],
)
def test_what_paths_cannot_give_is_traced_with_sharp_corners(tmp_path, body):
    found = read(svg(tmp_path, body))
    true = np.array(SPIKE) * (1, -1)
    true -= (true.min(axis=0) + true.max(axis=0)) / 2
    assert shapely.hausdorff_distance(shapely.LinearRing(found.rings[0]), shapely.LinearRing(true)) < 0.02
    assert (found.paint, len(found.marks), len(found.rings)) == ("#d2b48c", 1, 1)
    assert any("traced" in note for note in found.notes)


def test_lines_that_are_misread_are_refused(tmp_path):
    clip = '<clipPath id="c"><rect width="30" height="90"/></clipPath>'
    with pytest.raises(InputError, match="the outline is open"):
        read(svg(tmp_path, f'{clip}<g clip-path="url(#c)">{CUT}</g>'))
    file = svg(tmp_path, CUT)
    plain = picture._plainly
    with (
        pytest.MonkeyPatch.context() as patch,
        pytest.raises(InputError, match="cannot be read as they show"),
    ):
        patch.setattr(picture, "_plainly", lambda *args: f'<g transform="translate(1)">{plain(*args)}</g>')
        read(file)


def test_no_other_file_is_read(tmp_path):
    (tmp_path / "other.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" {PAGE}><rect {PAGE}/></svg>'
    )
    link = f'xlink:href="{tmp_path / "other.svg"}" {PAGE}'
    body = f'<image {link}/><filter id="f"><feImage {link}/></filter><path filter="url(#f)" {HOUSE}/>'
    found = read(svg(tmp_path, body))
    assert found.volume_mm3 == pytest.approx(900) and found.notes[:-1] == ("a picture in it is passed over",)


MASKS = "".join(
    f'<mask id="m{n}">' + f'<rect {PAGE} mask="url(#m{n + 1})"/>' * 3 + "</mask>" for n in range(20)
)
TANGLE = "L".join(f"{50 + 40 * math.cos(3.1 * n):.3f} {50 + 40 * math.sin(3.1 * n):.3f}" for n in range(900))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (f'{MASKS}<path mask="url(#m0)" {HOUSE}/>', "limit of 5,000 elements"),
        (f'<path d="M{TANGLE}z"/>', "cross each other"),
        (f'{CUT}<path {RED} d="M26 30a4 4 0 1 1 0 .3"/>', "the outline is open"),
        (f'{TAN}<path {BLACK} d="M40 30H70"/>', r"loose ends at \(40, 30\) and \(70, 30\)"),
        (f'<g id="loop"><use href="#loop"/></g>{FILLED}', "limit of 64 deep"),
        (
            f"<style>a {'g ' * 20}{{fill:red}}</style>{'<g>' * 50}{FILLED}{'</g>' * 50}",
            "style sheets are past",
        ),
        ('<path d="M0 0H1e999V9z"/>', "far too large"),
    ],
    ids=["masks", "tangle", "hole with a gap", "line off the wood", "loop", "selector", "huge"],
)
def test_refusals(tmp_path, body, message):
    with pytest.raises(InputError, match=message):
        read(svg(tmp_path, body))


@pytest.mark.parametrize(("saved", "side"), [("", 96 / 72), ("1.2", 1), ("0.91 r13725", 96 / 90)])
def test_the_last_program_to_save_sets_the_scale(tmp_path, saved, side):
    page = 'width="200" height="200" xmlns:inkscape="urn:i"' + f' inkscape:version="{saved}"' * bool(saved)
    file = svg(tmp_path, '<rect width="96" height="96"/>', page, "<!-- Generator: Adobe Illustrator 24 -->")
    assert read(file).extent_mm[0] == pytest.approx(25.4 * side)


def test_the_engrave_key_decides(tmp_path):
    spots = f'<circle id="eye" {EYE} {RED}/><circle cx="42" cy="30" r="2" {BLUE}/>'
    spots += '<circle cx="18" cy="30" r="1" fill="#fff"/>'
    file = svg(tmp_path, CUT + spots)
    for engrave, radii in [(None, [4, 1]), ("none", [4, 2, 1]), ("Eye", [2, 1]), (["#00F", "white"], [4])]:
        found = read(file, engrave=engrave)
        assert found.volume_mm3 == pytest.approx(900 - math.pi * np.square(radii).sum(), rel=1e-4)
        assert len(found.marks) == 3 - len(radii)
    (tmp_path / "set.csv").write_text('name,file,thickness,engrave\nit,piece.svg,1,"eye; rgb(0, 0, 255)"\n')
    assert len(load_pieces(tmp_path / "set.csv").kinds[0].shape.marks) == 2
    with pytest.raises(
        NeedsKey, match=r"no layer or colour 'fur' \(layers and ids: 'eye'; colours: '#ff0000'"
    ):
        read(file, engrave="fur")


def test_an_export_keeps_paint_and_marks(tmp_path):
    svg(tmp_path, f'{TAN}<circle {EYE} {BLACK}/><path {BLACK} d="M12 38L20 30"/>')
    (tmp_path / "set.toml").write_text('pieces = [{name = "it", file = "piece.svg", thickness = 1}]')
    pieces = load_pieces(tmp_path / "set.toml")
    before, saved = pieces.kinds[0].shape, save_pieces(pieces, tmp_path / "out")
    assert before.marks[1].tolist() == [[-18, -13], [-10, -5]]
    assert load_pieces(saved).piece("it").paint == read(saved.with_name("it.svg")).paint == "#d2b48c"
    for after in load_pieces(saved).kinds[0].shape, read(saved.with_name("it.dxf")):
        lines = [shapely.MultiLineString(list(shape.marks)) for shape in (before, after)]
        assert after == before and shapely.hausdorff_distance(*lines) < 1e-4


def test_a_plate_that_fills_its_page_is_ambiguous(tmp_path, capsys):
    file = svg(tmp_path, f'<rect {PAGE}/><circle {EYE} fill="#fff"/>')
    with pytest.raises(Ambiguous, match=r"piece\.svg: <rect> lies round all else") as caught:
        read(file)
    assert "body" not in caught.value.cause and caught.value.key == "body"
    areas = [read(file, body=number).volume_mm3 for number in (1, 2)]
    assert areas == pytest.approx([1e4 - 16 * math.pi, 16 * math.pi], rel=3e-4)
    with pytest.raises(SystemExit, match="2"):
        main(["pieces", str(file), "--thickness", "5", "--plot", str(tmp_path / "which.svg")])
    assert "choose one with --body" in capsys.readouterr().err
    assert "Which body is the piece" in (tmp_path / "which.svg").read_text()


def test_a_frame_round_red_lines_is_ambiguous(tmp_path):
    file = svg(tmp_path, f'<rect width="70" height="60" {BLACK}/>{CUT}')
    with pytest.raises(Ambiguous, match="could be the piece"):
        read(file)
    assert [read(file, body=number).volume_mm3 for number in (1, 2)] == pytest.approx([3300, 900])


def run(capsys, *arguments):
    with pytest.raises(SystemExit, match="0"):
        main(["pieces", *map(str, arguments), "--json"])
    return json.loads(capsys.readouterr().out)


def test_many_figures_are_a_set(tmp_path, capsys):
    hens = '<use href="#hen" y="50"/><use href="#hen" x="20" y="50"/>'
    body = '<defs><path id="hen" fill="gold" d="M5 0h9v9z"/></defs>'
    body += f'<g id="Layer_1"><g id="barn"><path id="wall" {HOUSE}/></g>'
    file = svg(tmp_path, f'{body}{hens}<rect id="rect12" {STRAY}/></g>', MM)
    rows = run(capsys, file, "--thickness", "6", "--width", "8cm")["pieces"]
    found = {row["name"]: (row["count"], row["paint"], row["size_mm"][0]) for row in rows}
    assert found == {"hen": (2, "#ffd700", 18), "barn": (1, "", 80), "piece": (1, "", 40)}
    (tmp_path / "set.csv").write_text(
        "name,file,thickness,body,count\nblock,piece.svg,6,All,3\nmine,piece.svg,6,Barn,\n"
    )
    counts = {kind.name: kind.count for kind in load_pieces(tmp_path / "set.csv").kinds}
    assert counts == {"hen": 6, "barn": 3, "block": 3, "mine": 1}


def test_lengths_on_the_command_line(tmp_path, capsys):
    file = svg(tmp_path, FILLED)
    (row,) = run(capsys, file, "--unit", "in", "--thickness", "10")["pieces"]
    assert row["size_mm"] == [40, 10, 30] and "the unit 'in' is not applied" in row["notes"][0]
    found = run(capsys, file, "--thickness", "1/4in", "--height", "15")
    assert found["pieces"][0]["size_mm"] == [20, 6.35, 15]
    assert [caution["kind"] for caution in found["cautions"]] == ["small_part"]
    with pytest.raises(SystemExit, match="2"):
        main(["pieces", str(file), "--unit", "in", "--thickness", "0.5"])
    assert "--thickness: 0.5 could be 0.5mm or 0.5in" in capsys.readouterr().err
