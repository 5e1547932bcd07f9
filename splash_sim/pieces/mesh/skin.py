"""Replaces a shell that passes through itself by its outer skin, so that the overlap counts once."""

import numpy as np

from splash_sim.core.errors import InputError
from splash_sim.geometry.arrays import Bools, Floats, Ints
from splash_sim.geometry.surface import area_vectors
from splash_sim.geometry.winding import miswound_shares, winding_number
from splash_sim.pieces.mesh.repair import is_closed, patches, surfaces
from splash_sim.pieces.mesh.solids import arrays_of, solid_of
from splash_sim.pieces.tolerances import INSIDE_OUT_SHARE, MAX_SELF_CUTS, MISWOUND_SHARE, NUDGE_SHARE

_TRIES = 3


def outer_skin(vertices: Floats, triangles: Ints, tolerance: float) -> tuple[Floats, Ints] | None:
    """The surface of all that an outward shell encloses. None if the shell is that already."""
    repeated, inside_out = miswound_shares(vertices, triangles)
    if repeated + inside_out <= MISWOUND_SHARE:
        return None
    if inside_out > INSIDE_OUT_SHARE:
        raise InputError(
            f"the surface passes through itself, and about {inside_out:.0%} of what it encloses is inside "
            "out, which could be solid or empty; repair it in your CAD program"
        )
    # Imported here, so that other meshes load without Shapely.
    from splash_sim.pieces.mesh.crossings import divided

    vertices, triangles = arrays_of(solid_of(vertices, triangles))
    random = np.random.default_rng(0)
    for _ in range(_TRIES):
        nudged = _nudged(vertices, triangles, NUDGE_SHARE * tolerance, random)
        if (found := divided(nudged, triangles, MAX_SELF_CUTS)) is None:
            break
        points, tiles, parents = found
        skin = tiles[_faces_the_air(points, tiles, parents, nudged[triangles])]
        if is_closed(skin) and sum(miswound_shares(points, skin)) <= MISWOUND_SHARE:
            solid = solid_of(points, _without_slivers(points, skin, tolerance))
            return arrays_of(solid.simplify(10 * NUDGE_SHARE * tolerance))
    raise InputError(
        f"the surface passes through itself too intricately to be mended, and would weigh about "
        f"{repeated:.1%} too much; join it into one solid in your CAD program"
    )


def _nudged(vertices: Floats, triangles: Ints, step: float, random: np.random.Generator) -> Floats:
    """Moved at random, so that nothing coincides, and outward, so that faces which touch merge."""
    areas = area_vectors(vertices[triangles])
    normals = areas / np.maximum(np.linalg.norm(areas, axis=1), 1e-300)[:, None]
    # The least-squares move that lifts each face around a vertex by one step, damped for sharp edges.
    spread, outward = np.tile(0.01 * np.eye(3), (len(vertices), 1, 1)), np.zeros((len(vertices), 3))
    np.add.at(spread, triangles, (normals[:, :, None] * normals[:, None, :])[:, None])
    np.add.at(outward, triangles, normals[:, None])
    lift = np.linalg.solve(spread, outward[..., None])[..., 0]
    moved: Floats = vertices + step * (lift + random.uniform(-0.5, 0.5, vertices.shape))
    return moved


def _faces_the_air(points: Floats, tiles: Ints, parents: Ints, shell: Floats) -> Bools:
    """Whether nothing of the (t, 3, 3) `shell` wraps the space just outside each tile."""
    labels = patches(tiles)
    largest_first = np.argsort(-np.linalg.norm(area_vectors(points[tiles]), axis=1), kind="stable")
    samples = largest_first[np.unique(labels[largest_first], return_index=True)[1]]
    # On a face, the other faces give the mean of the winding numbers at its two sides.
    windings = [
        winding_number(np.delete(shell, parents[tile], axis=0), points[tiles[tile]].mean(axis=0)) - 0.5
        for tile in samples
    ]
    bare: Bools = (np.rint(windings) == 0)[labels]
    return bare


def _without_slivers(points: Floats, triangles: Ints, tolerance: float) -> Ints:
    """Without the closed films and hairline cavities that are left where faces nearly coincided."""
    labels, corners = surfaces(triangles), points[triangles] - points.mean(axis=0)
    volumes = np.bincount(labels, np.linalg.det(corners)) / 6
    areas = np.bincount(labels, np.linalg.norm(area_vectors(corners), axis=1))
    kept: Ints = triangles[(np.abs(volumes) > tolerance * areas)[labels]]
    return kept
