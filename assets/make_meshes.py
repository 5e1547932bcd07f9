"""Writes the shipped meshes, in mm: `python assets/make_meshes.py [FOLDER]`."""

import sys
from pathlib import Path

import numpy as np
from manifold3d import CrossSection, Manifold

from splash_sim.pieces.io import stl
from splash_sim.pieces.mesh.solids import arrays_of
from splash_sim.pieces.shapes import primitives

BOXED = {
    "large_cube": primitives.box((15, 15, 15)),
    "small_cube": primitives.box((7, 7, 7)),
    "stick": primitives.box((25, 5, 5)),
    "plate": primitives.box((15, 15, 4)),
    "octagonal_prism": primitives.prism(8, 10, 10),
}


def sawn(outline, thickness):
    """A solid whose outline in x and z is sawn from a board."""
    board = Manifold.extrude(CrossSection([np.round(outline, 4)]), thickness)
    return board.rotate((90, 0, 0))


def arch(width=24, height=14, span=14, jamb=3, facets=6):
    """An opening with upright jambs under a half circle."""
    angles = np.linspace(np.pi, 0, facets + 1)
    vault = span / 2 * np.column_stack([np.cos(angles), np.sin(angles)]) + (0, jamb)
    right = [(span / 2, 0), (width / 2, 0), (width / 2, height)]
    return [*[(-x, z) for x, z in right[::-1]], *vault, *right]


# The slope is kept clear of the angle of friction, where sliding or staying would be a toss-up.
WORKSHOP = {"wedge": sawn([(0, 0), (20, 0), (0, 6)], 12), "arch": sawn(arch(), 10)}


def main(folder: Path) -> None:
    meshes = {name: (shape.vertices, shape.triangles) for name, shape in BOXED.items()}
    meshes |= {name: arrays_of(solid) for name, solid in WORKSHOP.items()}
    for name, (vertices, triangles) in meshes.items():
        (folder / f"{name}.stl").write_bytes(stl.encode(vertices[triangles]))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
