"""What the readers of mesh files share: limits, text as people save it, and placing triangles."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from splash_sim.core.errors import InputError
from splash_sim.core.files import decoded
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.surface import area_vectors, frame
from splash_sim.pieces.tolerances import MAX_COORDINATE, MAX_FACES, MAX_MESH_BYTES


def check_bytes(size: int) -> None:
    if size > MAX_MESH_BYTES:
        raise InputError(f"larger than the limit of {MAX_MESH_BYTES // 1_000_000} MB; export a coarser mesh")


def check_faces(count: int) -> None:
    if count > MAX_FACES:
        raise InputError(f"it has {count:,} faces, over the limit of {MAX_FACES:,}; export a coarser mesh")


def plain_text(data: bytes) -> bytes:
    """Lower-case ASCII with Unix line ends, spaces for tabs, and points for decimal commas."""
    text = decoded(data, "latin_1")  # fits any code page, which only names depend on
    if text is None or "\0" in text[:1000]:
        raise ValueError("it is neither text nor whole")
    # Some exporters write the decimal commas of their locale.
    return text.encode("ascii", "ignore").translate(bytes.maketrans(b",\t", b". ")).lower()


def triangulated(vertices: Floats, faces: Sequence[Sequence[int]]) -> Floats:
    """(t, 3, 3) triangles that cover polygons, which may be concave and need not be quite flat."""
    fans = [(face[0], face[at], face[at + 1]) for face in faces for at in range(1, len(face) - 1)]
    corners = corners_at(vertices, np.array(fans, dtype=np.int64).reshape(-1, 3))
    owners = np.repeat(np.arange(len(faces)), [max(len(face) - 2, 0) for face in faces])
    if not (np.abs(corners) <= MAX_COORDINATE).all():
        return corners  # to be refused, as in any other format
    areas, normals = area_vectors(corners), np.zeros((len(faces), 3))
    np.add.at(normals, owners, areas)
    # A fan that folds back on itself reaches outside its polygon.
    for owner in np.unique(owners[np.vecdot(areas, normals[owners]) < 0]):
        from manifold3d import triangulate

        ring = vertices.reshape(-1, 3)[list(faces[owner])]
        across = frame(normals[owner] / np.linalg.norm(normals[owner]))[:2].T
        first = np.searchsorted(owners, owner)
        corners[first : first + len(ring) - 2] = ring[triangulate([(ring - ring[0]) @ across])]
    return corners


def corners_at(vertices: Floats, triangles: Ints) -> Floats:
    check_faces(len(triangles))
    if triangles.size and not 0 <= triangles.min() <= triangles.max() < len(vertices):
        raise ValueError("a face names a vertex that is not there")
    return vertices.reshape(-1, 3)[triangles]


def placed(corners: Floats, matrix: Floats) -> Floats:
    """(t, 3, 3) triangles under a 4 x 4 matrix, still facing outward if it mirrors."""
    moved: Floats = corners @ matrix[:3, :3].T + matrix[:3, 3]
    return moved if np.linalg.det(matrix[:3, :3]) > 0 else moved[:, ::-1]


def in_name_order(bodies: Iterable[tuple[str, Floats]]) -> Floats:
    """The triangles of named bodies, with "part2" before "part10". `body` counts in this order."""
    ordered = sorted(bodies, key=lambda body: re.sub(r"\d+", lambda digits: digits[0].zfill(9), body[0]))
    return np.concatenate([np.empty((0, 3, 3)), *(corners for _, corners in ordered)])
