"""Small files to upload."""

import io
import zipfile

from splash_sim.workbench.state.design import Design, History
from splash_sim.workbench.state.pieces import PieceEditor
from splash_sim.workbench.state.transfers import File

# A letter L, 20 mm wide and 30 mm high with limbs of 10 mm, so its area is 400 mm2.
ELL = File(
    "ell.svg",
    b'<svg xmlns="http://www.w3.org/2000/svg" width="20mm" height="30mm" viewBox="0 0 20 30">'
    b'<path d="M0 0H10V20H20V30H0Z"/></svg>',
)


def drawing(name, inside, size='width="20mm" height="30mm" viewBox="0 0 20 30"'):
    return File(name, f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{inside}</svg>'.encode())


# The same letter in no unit, and in blue.
PLAIN_ELL = drawing("ell.svg", '<path fill="#3366cc" d="M0 0H10V20H20V30H0Z"/>', 'viewBox="0 0 20 30"')
SCRATCHED_ELL = drawing(
    "ell.svg", '<path fill="#3366cc" d="M0 0H10V20H20V30H0Z"/><path fill="none" stroke="#000" d="M3 25H17"/>'
)
TWO_SQUARES = drawing("two.svg", '<path d="M0 0H8V8H0Z"/><path d="M10 15H20V25H10Z"/>')
VAST = drawing("vast.svg", '<path d="M0 0H9000V6000H0Z"/>', 'viewBox="0 0 9000 6000"')


def editor_of(pieces):
    return PieceEditor(History(Design(pieces)))


def zipped(name, files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for inner, content in files.items():
            archive.writestr(inner, content)
    return File(name, buffer.getvalue())


def unzip(content, folder):
    zipfile.ZipFile(io.BytesIO(content)).extractall(folder)
    return folder


def wedge_obj(size):
    """A tetrahedron with three edges of `size` along the axes."""
    corners = f"v 0 0 0\nv {size} 0 0\nv 0 {size} 0\nv 0 0 {size}\n"
    return File("wedge.obj", (corners + "f 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3\n").encode())
