"""Writes the shipped meshes, in mm: `python assets/make_meshes.py [FOLDER]`."""

import sys
from pathlib import Path

from splash_sim.pieces import primitives, stl

BOXED = {
    "large_cube": primitives.box((15, 15, 15)),
    "small_cube": primitives.box((7, 7, 7)),
    "stick": primitives.box((25, 5, 5)),
    "plate": primitives.box((15, 15, 4)),
    "octagonal_prism": primitives.prism(8, 10, 10),
}


def main(folder: Path) -> None:
    for name, shape in BOXED.items():
        (folder / f"{name}.stl").write_bytes(stl.encode(shape.vertices[shape.triangles]))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
