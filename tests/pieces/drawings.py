"""Drawings for tests. The house is 40 by 30 mm, and its area is 900."""

import ezdxf

from splash_sim.pieces.io.piece_files import load_single

MM = 'width="100mm" height="100mm" viewBox="0 0 100 100"'
CORNERS = [(10, 25), (30, 10), (50, 25), (50, 40), (10, 40)]
HOUSE = 'd="M10 25L30 10L50 25V40H10z"'
EYE = 'cx="30" cy="30" r="4"'


def svg(folder, body, page=MM, head=""):
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    (folder / "piece.svg").write_text(f"{head}<svg {spaces} {page}>{body}</svg>")
    return folder / "piece.svg"


def dxf(folder, draw, units=4, **options):
    document = ezdxf.new(units=units)
    draw(document.modelspace())
    document.saveas(folder / "piece.dxf", **options)
    return folder / "piece.dxf"


def read(file, **keys):
    """Its one figure, 1 mm thick, so that its volume is its area."""
    (kind,) = load_single(file, thickness=1, **keys).kinds
    return kind.shape
