"""Finds the one solid body that a mesh's triangles stand for."""

import numpy as np
from manifold3d import Manifold

from splash_sim.core.errors import InputError, NeedsKey
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.surface import area_vectors
from splash_sim.pieces.mesh.folds import unfolded
from splash_sim.pieces.mesh.repair import Shell, closed_shells, components
from splash_sim.pieces.mesh.skin import outer_skin
from splash_sim.pieces.mesh.solids import arrays_of, extent_of, solid_of, union
from splash_sim.pieces.tolerances import (
    CAVITY_BELOW_SHARE,
    CAVITY_OUTSIDE_SHARE,
    FLAT_SHELL_SHARE,
    MAX_SHELLS,
    SPECK_SHARE,
    TOUCHING_SHELLS_SHARE,
)


def one_body(corners: Floats, tolerance: float, body: int | None) -> tuple[Floats, Ints, list[str]]:
    """The closed, outward mesh of the only body in (t, 3, 3) triangles, or of number `body`, with notes.

    Shells that touch or overlap are one body. A shell wound inward inside another is a cavity.
    """
    vertices, shells, notes = _solid_shells(corners, tolerance)
    if len(shells) == 1 and body in (None, 1):
        used, triangles = np.unique(shells[0].triangles, return_inverse=True)
        return vertices[used], triangles.reshape(-1, 3), notes
    solids = [solid_of(vertices, shell.triangles) for shell in shells]
    groups = _touching(solids)
    wholes = [
        _joined([solids[at] for at in group], [shells[at].was_inward for at in group]) for group in groups
    ]
    least = SPECK_SHARE * max(whole.volume() for whole in wholes)
    real = [at for at, whole in enumerate(wholes) if whole.volume() >= least]
    if len(real) < len(wholes):
        notes.append(f"{len(wholes) - len(real)} stray specks were dropped")
    if (body is None and len(real) > 1) or (body or 1) > len(real):
        sizes = [" x ".join(f"{side:.4g}" for side in extent_of(wholes[at])) for at in real[:8]]
        listed = "; ".join(f"{number}: {size}" for number, size in enumerate(sizes, 1))
        held = f"{len(real)} separate bodies" if len(real) > 1 else "one body"
        raise NeedsKey(f"it holds {held} ({listed})", "body", f"choose one with body = 1 to {len(real)}")
    chosen = real[(body or 1) - 1]
    if len(groups[chosen]) > 1:
        notes.append(f"{len(groups[chosen])} shells that touch or hold each other are taken as one body")
    return (*arrays_of(wholes[chosen]), notes)


def every_body(corners: Floats, tolerance: float) -> Manifold:
    """All that (t, 3, 3) triangles enclose, whether or not it hangs together."""
    vertices, shells, _ = _solid_shells(corners, tolerance)
    return _joined([solid_of(vertices, s.triangles) for s in shells], [s.was_inward for s in shells])


def _solid_shells(corners: Floats, tolerance: float) -> tuple[Floats, list[Shell], list[str]]:
    vertices, shells, notes = closed_shells(corners, tolerance)
    shells = [shell for shell in shells if _has_volume(vertices[shell.triangles])]
    if not shells:
        raise InputError("the surface is flat, so it has no volume")
    if len(shells) > MAX_SHELLS:
        raise InputError(f"it holds {len(shells)} separate shells, over the limit of {MAX_SHELLS}")
    mended, any_crossed = [], False
    for shell in shells:
        triangles = unfolded(vertices, shell.triangles, tolerance)
        if (skin := outer_skin(vertices, triangles, tolerance)) is not None:
            vertices, triangles, any_crossed = np.vstack([vertices, skin[0]]), skin[1] + len(vertices), True
        mended.append(Shell(triangles, shell.was_inward))
    notes += ["the surface passes through itself, and the overlap is counted once"] * any_crossed
    return vertices, mended, notes


def _has_volume(corners: Floats) -> bool:
    area = np.linalg.norm(area_vectors(corners), axis=1).sum()
    return bool(np.linalg.det(corners - corners[0, 0]).sum() > FLAT_SHELL_SHARE * area**1.5)


def _touching(solids: list[Manifold]) -> list[list[int]]:
    reach = TOUCHING_SHELLS_SHARE * max(float(extent_of(solid).max()) for solid in solids)
    boxes = np.array([solid.bounding_box() for solid in solids])
    before = (boxes[:, None, :3] <= boxes[None, :, 3:] + reach).all(axis=2)
    near = np.argwhere(np.triu(before & before.T, 1))
    pairs = near[np.array([solids[a].min_gap(solids[b], 2 * reach) <= reach for a, b in near], dtype=bool)]
    labels = components(len(solids), pairs[:, 0], pairs[:, 1])
    return [np.flatnonzero(labels == label).tolist() for label in dict.fromkeys(labels.tolist())]


def _joined(solids: list[Manifold], inward: list[bool]) -> Manifold:
    outermost = max(range(len(solids)), key=lambda at: solids[at].volume())
    whole = union(solid for at, solid in enumerate(solids) if inward[at] == inward[outermost])
    for at, solid in enumerate(solids):
        if inward[at] != inward[outermost]:
            inside = (solid - whole).volume() <= CAVITY_OUTSIDE_SHARE * solid.volume()
            whole = (
                whole - solid
                if inside and solid.volume() < CAVITY_BELOW_SHARE * whole.volume()
                else whole + solid
            )
    return whole
