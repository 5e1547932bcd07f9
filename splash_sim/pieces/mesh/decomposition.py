"""The convex parts that stand in for a mesh in collisions, cached on disk when they are slow to find."""

import io
from dataclasses import dataclass

import numpy as np
from manifold3d import Manifold

from splash_sim.core.cache_files import read_cached, write_cached
from splash_sim.core.caches import cache_folder
from splash_sim.core.files import FORMAT_VERSION
from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.convex import thinned
from splash_sim.geometry.flats import flat_planes
from splash_sim.geometry.surface import digest_of, frame
from splash_sim.pieces.mesh.coacd_job import run_coacd
from splash_sim.pieces.mesh.repair import surfaces
from splash_sim.pieces.mesh.solids import arrays_of, coarse, corners_of, extent_of, solid_of, union
from splash_sim.pieces.mesh.splitting import Splitter
from splash_sim.pieces.tolerances import (
    CACHED_FROM_TRIANGLES,
    COACD_ABOVE_ERROR,
    COACD_GROWTH,
    COACD_TRIANGLES,
    ENGRAVING_SHARE,
    ENGRAVING_WIDTH_SHARE,
    FEW_PARTS,
    GOOD_ERROR,
    KEPT_FACE_SHARE,
    MAX_PART_VERTICES,
    MAX_PARTS,
)

ENGRAVING_FILLED = "plane cuts, with its engraving filled"
_METHOD_VERSION = 4  # raise it whenever the parts of a mesh would change, so that old entries go unused


@dataclass(frozen=True, eq=False)
class Decomposition:
    clouds: list[Floats]  # the vertices of each part
    error: float  # the volume that the parts add or miss, as a share of the solid's
    method: str


def decompose(vertices: Floats, triangles: Ints, tolerance: float) -> Decomposition:
    """Convex parts for a closed, outward mesh."""
    if len(triangles) < CACHED_FROM_TRIANGLES:
        return _compute(vertices, triangles, tolerance)
    key = digest_of(f"{FORMAT_VERSION}.{_METHOD_VERSION}", vertices, triangles, np.array([tolerance]))
    path = cache_folder("parts") / f"{key}.parts"
    if stored := read_cached(path):
        with np.load(io.BytesIO(stored)) as saved:
            return Decomposition(
                np.split(saved["points"], saved["ends"]), float(saved["error"]), str(saved["method"])
            )
    found = _compute(vertices, triangles, tolerance)
    write_cached(path, _encoded(found))
    return found


def _encoded(found: Decomposition) -> bytes:
    buffer = io.BytesIO()
    ends = np.cumsum([len(cloud) for cloud in found.clouds])[:-1]
    np.savez(buffer, points=np.vstack(found.clouds), ends=ends, error=found.error, method=found.method)
    return buffer.getvalue()


def _compute(vertices: Floats, triangles: Ints, tolerance: float) -> Decomposition:
    solid = _filled(vertices, triangles)
    splitter = Splitter(solid, tolerance)
    for parts in (FEW_PARTS, MAX_PARTS):
        cut = _finished(solid, splitter.split([solid], parts), tolerance, "plane cuts")
        if cut.error <= COACD_ABOVE_ERROR:
            return cut
        if parts == FEW_PARTS and (plain := _without_engraving(solid)) is not None:
            clouds = Splitter(plain, tolerance).split([plain], parts)
            if _finished(plain, clouds, tolerance, "").error <= COACD_ABOVE_ERROR:
                return _finished(solid, clouds, tolerance, ENGRAVING_FILLED)
    guided = by_coacd(solid, tolerance)
    return guided if guided.error < cut.error and len(guided.clouds) <= MAX_PARTS else cut


def by_coacd(solid: Manifold, tolerance: float) -> Decomposition:
    """CoACD only says where to divide.

    The chunks are taken from the true mesh, and are cut again wherever a hull would cover a flat face.
    """
    clouds = run_coacd(*arrays_of(coarse(solid, COACD_TRIANGLES)), FEW_PARTS)
    chunks = Splitter(solid, tolerance).split([solid ^ _grown(cloud) for cloud in clouds], MAX_PARTS)
    return _finished(solid, chunks, tolerance, "CoACD")


def _filled(vertices: Floats, triangles: Ints) -> Manifold:
    """The solid with its sealed cavities filled, as nothing can reach them."""
    labels = surfaces(triangles)
    volumes = np.bincount(labels, np.linalg.det(vertices[triangles]))
    return solid_of(vertices, triangles[volumes[labels] > 0])


def _without_engraving(solid: Manifold) -> Manifold | None:
    """The solid with its small, narrow hollows filled, if it has any. A piece would bridge them."""
    hull, widest = solid.hull(), ENGRAVING_WIDTH_SHARE * float(extent_of(solid).max())
    hollows = (hull - solid).decompose()
    # Four times the volume over the area is the width of a groove that is as deep as it is wide.
    kept = [
        hollow
        for hollow in hollows
        if hollow.volume() > min(ENGRAVING_SHARE * hull.volume(), widest * hollow.surface_area() / 4)
    ]
    plain = hull - union(kept)
    return plain if plain.volume() > (1 + GOOD_ERROR) * solid.volume() else None


def _grown(cloud: Floats) -> Manifold:
    """A little larger than the hull, to take in what CoACD's coarser copy of the mesh left out."""
    middle = cloud.mean(axis=0)
    return Manifold.hull_points(middle + (cloud - middle) * COACD_GROWTH)


def _finished(solid: Manifold, clouds: list[Floats], tolerance: float, method: str) -> Decomposition:
    limit = MAX_PART_VERTICES if len(clouds) == 1 else MAX_PART_VERTICES // 2
    clouds = [_thinned(cloud, tolerance, limit) for cloud in clouds]
    clouds = [np.unique(np.round(cloud, 9) + 0.0, axis=0) for cloud in clouds]
    clouds.sort(key=lambda cloud: np.round(cloud.mean(axis=0)[::-1], 3).tolist())
    whole = union(Manifold.hull_points(cloud) for cloud in clouds)
    differing = whole.volume() + solid.volume() - 2 * (whole ^ solid).volume()
    return Decomposition(clouds, max(round(differing / solid.volume(), 6), 0.0), method)


def _thinned(cloud: Floats, tolerance: float, limit: int) -> Floats:
    """At most `limit` of the points, among them the chief corners of each flat face."""
    if len(cloud) <= limit:
        return cloud
    planes = flat_planes(corners_of(Manifold.hull_points(cloud)), tolerance, KEPT_FACE_SHARE)[:8]
    keep = [np.empty((0, 3))]
    for plane in planes:
        face = cloud[np.abs(cloud @ plane[:3] - plane[3]) <= tolerance]
        corners = max(4, limit // 2 // len(planes))
        keep.append(face[polygons.chief_corners(face @ frame(plane[:3])[:2].T, tolerance, corners)])
    return thinned(cloud, np.vstack(keep), limit)
