"""From a closed triangle mesh to a Shape."""

import numpy as np
from numpy.typing import ArrayLike

from lighthouse.support.errors import InputError
from splash_sim.pieces.recognise import recognise
from splash_sim.pieces.shape import Shape


def shape_from_mesh(vertices: ArrayLike, triangles: ArrayLike, *, keep_axes: bool = False) -> Shape:
    points = np.asarray(vertices, dtype=np.float64)
    shape = recognise(points, np.asarray(triangles, dtype=np.int64), 1e-3, keep_axes=keep_axes)
    if shape is None:
        raise InputError("only boxes, prisms and cylinders are read so far")
    return shape
