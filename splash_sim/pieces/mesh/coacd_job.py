"""Convex decomposition by CoACD, in a process of its own.

There it can be held to one thread, which makes it repeatable, and what it prints reaches nobody.
"""

import os
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from splash_sim.core.errors import InputError
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.pieces.tolerances import COACD_TIME_LIMIT_S


def run_coacd(vertices: Floats, triangles: Ints, max_parts: int) -> list[Floats]:
    """The vertices of each convex part of a closed mesh."""
    if find_spec("coacd") is None:
        raise InputError(
            "this concave shape is too intricate to split without CoACD; "
            'install it from the project\'s folder with: pip install ".[concave]"'
        )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "mesh.npz"
        np.savez(path, vertices=vertices, triangles=triangles, max_parts=max_parts)
        try:
            subprocess.run(
                [sys.executable, "-m", __name__, str(path)],
                env=os.environ | {"OMP_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=True,
                timeout=COACD_TIME_LIMIT_S,
            )
        except subprocess.SubprocessError as error:
            slow = isinstance(error, subprocess.TimeoutExpired)
            outcome = f"took over {COACD_TIME_LIMIT_S} s" if slow else "failed"
            raise InputError(f"CoACD {outcome} on this mesh; simplify it in your CAD program") from None
        with np.load(path) as parts:
            return [parts[name] for name in parts.files]


def _main(path: str) -> None:
    import coacd

    with np.load(path) as job:
        mesh, max_parts = coacd.Mesh(job["vertices"], job["triangles"]), int(job["max_parts"])
    parts = coacd.run_coacd(
        mesh,
        threshold=0.04,
        max_convex_hull=max_parts,
        preprocess_mode="off",  # it would remesh the solid on a grid, and move every face
        resolution=1000,
        mcts_nodes=10,
        mcts_iterations=40,
        mcts_max_depth=2,
        seed=0,
    )
    np.savez(path, *[vertices for vertices, _ in parts])


if __name__ == "__main__":
    _main(sys.argv[1])
