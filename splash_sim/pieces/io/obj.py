"""Wavefront OBJ."""

import re

import numpy as np

from splash_sim.core.errors import InputError
from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.io.mesh_reading import check_faces, plain_text, triangulated


def read(data: bytes) -> tuple[Floats, None]:
    """The triangles. A negative index counts back from the last vertex before its own line."""
    text = re.sub(rb"#.*", b"", plain_text(data))
    check_faces(len(re.findall(rb"(?m)^ *f ", text)))
    vertices: list[tuple[float, float, float]] = []
    faces: list[list[int]] = []
    words: list[bytes] = []
    for number, line in enumerate(text.split(b"\n"), 1):
        words += line.rstrip().removesuffix(b"\\").split()
        if line.rstrip().endswith(b"\\") and words[:1] in ([b"v"], [b"f"]):
            continue
        try:
            if words[:1] == [b"v"]:
                x, y, z = map(float, words[1:4])
                vertices.append((x, y, z))
            elif words[:1] == [b"f"]:
                indices = [int(word.partition(b"/")[0]) for word in words[1:]]
                faces.append([index + len(vertices) if index < 0 else index - 1 for index in indices])
        except ValueError:
            raise ValueError(f"line {number} cannot be read") from None
        if words[:1] == [b"surf"]:
            raise InputError(f"line {number}: it holds NURBS surfaces; export it as a polygon mesh")
        words = []
    return triangulated(np.array(vertices), faces), None
