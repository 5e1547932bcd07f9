"""Small files to upload."""

import io
import zipfile

from splash_sim.workbench.state.transfers import File

# A letter L, 20 mm wide and 30 mm high with limbs of 10 mm, so its area is 400 mm2.
ELL = File(
    "ell.svg",
    b'<svg xmlns="http://www.w3.org/2000/svg" width="20mm" height="30mm" viewBox="0 0 20 30">'
    b'<path d="M0 0H10V20H20V30H0Z"/></svg>',
)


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
