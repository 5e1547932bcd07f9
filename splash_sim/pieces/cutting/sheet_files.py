"""A sheet as SVG and as DXF, and the parts list as CSV.

Laser programs that keep a file's order get the engraving, then every hole, then the outlines, so that no
piece is worked on after it has come loose. Red cuts and blue engraves, as most of them expect.
"""

import codecs
import csv
import hashlib
import io
from collections import Counter
from collections.abc import Sequence
from xml.sax.saxutils import quoteattr

import numpy as np

from splash_sim.core.files import FORMAT_VERSION, file_stems
from splash_sim.core.seals import is_sealed, sealed
from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.cutting.sheets import DECIMALS, Sheet
from splash_sim.pieces.io import dxf_writing
from splash_sim.pieces.io.drawing import KERF_KEY

CUT_COLOUR, ENGRAVE_COLOUR = "#ff0000", "#0000ff"
_HAIRLINE_MM = 0.02  # printer drivers for lasers cut only lines of a thousandth of an inch or less
_SVG_END = b"-->\n"
_FORMULA_STARTS = ("=", "+", "-", "@")


def sheet_dxf(sheet: Sheet) -> bytes:
    holes = [hole for copy in sheet.copies for hole in copy.holes]
    marks = [mark for copy in sheet.copies for mark in copy.marks]
    return dxf_writing.encode([*holes, *(copy.outline for copy in sheet.copies)], marks, sheet.kerf_mm)


def sheet_svg(sheet: Sheet) -> bytes:
    """One unit is one mm. Each path has its piece's name in `data-piece`."""
    width, height = (f"{side:.10g}" for side in sheet.size_mm)
    stems, seen = dict(zip(sheet.pieces, file_stems(sheet.pieces), strict=True)), Counter[str]()
    marks, holes, outlines = [], [], []

    def path(label: str, name: str, line: Floats, colour: str) -> str:
        returns = len(line) > 2 and np.array_equal(line[0], line[-1])
        points = line[: len(line) - returns]
        steps = " L ".join(f"{x:.{DECIMALS}f},{sheet.size_mm[1] - y:.{DECIMALS}f}" for x, y in points)
        return (
            f'<path id="{label}" data-piece={quoteattr(name)} fill="none" stroke="{colour}" '
            f'stroke-width="{_HAIRLINE_MM}" d="M {steps}{" Z" * (returns or colour == CUT_COLOUR)}"/>\n'
        )

    for name, outline, inner, engraved, _ in sheet.copies:
        seen[name] += 1
        label = f"{stems[name]}.{seen[name]}"
        marks += [path(f"{label}.mark{n}", name, line, ENGRAVE_COLOUR) for n, line in enumerate(engraved, 1)]
        holes += [path(f"{label}.hole{n}", name, line, CUT_COLOUR) for n, line in enumerate(inner, 1)]
        outlines.append(path(label, name, outline, CUT_COLOUR))
    layers = "".join(
        f'<g id="{layer}" inkscape:groupmode="layer" inkscape:label="{layer}">\n{"".join(paths)}</g>\n'
        for layer, paths in (("engrave", marks), ("cut", holes + outlines))
    )
    text = (
        '<svg xmlns="http://www.w3.org/2000/svg" '
        'xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape" '
        f'width="{width}mm" height="{height}mm" viewBox="0 0 {width} {height}" '
        f'data-splash-sim-format="{FORMAT_VERSION}" data-{KERF_KEY}="{sheet.kerf_mm:g}">\n'
        f"{layers}</svg>\n<!--\n"
    )
    return sealed(text) + _SVG_END


def is_unedited_svg(content: bytes) -> bool:
    return is_sealed(content.replace(b"\r\n", b"\n").removesuffix(_SVG_END))


def parts_csv(rows: Sequence[dict[str, object]]) -> bytes:
    """The rows, each ending in the format version and a checksum of the file."""
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow([*rows[0], "format_version", "checksum"])
    writer.writerows([*map(_as_text, row.values()), FORMAT_VERSION, ""] for row in rows)
    # Excel reads UTF-8 only after a byte-order mark.
    body = codecs.BOM_UTF8 * (not text.getvalue().isascii()) + text.getvalue().encode()
    return body.replace(b",\n", b",%b\n" % _checksum(body))


def is_unedited_csv(content: bytes) -> bool:
    content = content.replace(b"\r\n", b"\n")
    stated = content.rpartition(b",")[2]
    return _checksum(content.replace(b"," + stated, b",\n")) + b"\n" == stated


def _checksum(body: bytes) -> bytes:
    return hashlib.sha256(body).hexdigest()[:12].encode()


def _as_text(value: object) -> object:
    """What a spreadsheet would take for a formula gets a leading apostrophe."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS) else value
