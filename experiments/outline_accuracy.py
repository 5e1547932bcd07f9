"""Compares each outline of a piece set with the STL file of its name, and with itself saved in other units.

python experiments/outline_accuracy.py SET [--kinds N]
"""

import argparse
import tempfile
import tomllib
from pathlib import Path

import ezdxf
import numpy as np
import trimesh

from splash_sim.pieces.io.piece_files import load_single

UNITS_MM = {"mm": 1.0, "in": 25.4, "px": 25.4 / 96}


def saved_again(rings, folder):
    """The outline as SVG in each unit, and as DXF in inches, to the digits that drawing programs keep."""
    for unit, mm in UNITS_MM.items():
        loops = (" ".join(f"{x:.4f},{-y:.4f}" for x, y in ring / mm) for ring in rings)
        path = "".join(f"M{loop}Z" for loop in loops)
        page = f'width="50{unit}" height="50{unit}" viewBox="0 0 50 50"'
        (file := folder / f"{unit}.svg").write_text(
            f'<svg xmlns="http://www.w3.org/2000/svg" {page}><path d="{path}"/></svg>'
        )
        yield file
    document = ezdxf.new(units=ezdxf.units.IN)
    for ring in rings:
        document.modelspace().add_lwpolyline(np.round(ring / 25.4, 6).tolist(), close=True)
    document.saveas(file := folder / "in.dxf")
    yield file


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("--kinds", type=int, help="compare only the first so many outlines")
    arguments = parser.parse_args()
    outlines = [keys for keys in tomllib.loads(arguments.set.read_text())["pieces"] if "thickness" in keys]
    for keys in outlines[: arguments.kinds]:
        file = arguments.set.parent / keys["file"]
        shape = load_single(file, thickness=keys["thickness"]).kinds[0].shape
        with tempfile.TemporaryDirectory() as folder:
            files = saved_again(shape.rings, Path(folder))
            copies = [load_single(copy, thickness=keys["thickness"]).kinds[0].shape for copy in files]
        off = abs(shape.volume_mm3 / trimesh.load(file.with_suffix(".stl")).volume - 1)
        spread = max(abs(copy.volume_mm3 / shape.volume_mm3 - 1) for copy in copies)
        same = all([p.name for p in copy.poses] == [p.name for p in shape.poses] for copy in copies)
        print(
            f"{keys['name']}: {off:.4%} from its mesh; copies within {spread:.4%}, with "
            f"{'the same' if same else 'OTHER'} poses and {[len(copy.parts) for copy in copies]} parts"
        )


if __name__ == "__main__":
    main()
