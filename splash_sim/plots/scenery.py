"""Bodies as solids to draw: each as it is painted or in its kind's colour, and stripes on what falls."""

from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes

from splash_sim.core.errors import InputError
from splash_sim.geometry.arrays import Floats
from splash_sim.judge.tiles import TILE_ID
from splash_sim.physics.model.body import Body
from splash_sim.pieces.mesh.solids import drawing_surface
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.shapes.shape import Shape
from splash_sim.plots import style
from splash_sim.plots.raster import Camera, Pixels, Solid, pale, visible

ELEVATION_DEG = 20.0
OBLIQUE_DEG = 25.0  # the turn away from square-on that shows two sides of a box
FALLEN = "#F26B0A"

_KIND_COLOURS = tuple(
    map(pale, (style.SKY, style.YELLOW, style.GREEN, style.PINK, style.LIGHT_GREY, style.BLUE))
)
_TILE = "#D9CDB8"
_LEAST_TABLE_MM = 12.0


def kind_colours(pieces: Iterable[Piece]) -> dict[str, str]:
    """The colour of each kind by its name, and of each paint: one kind in a tower file may have several.

    A kind with no paint gets a pale colour, far from that of fallen pieces.
    """
    looks = sorted({(piece.name, piece.paint) for piece in pieces if piece.name != TILE_ID})
    painted = {key: visible(paint) for name, paint in looks if paint for key in (name, paint)}
    plain = zip((name for name, paint in looks if not paint), cycle(_KIND_COLOURS))
    return {TILE_ID: _TILE} | painted | dict(plain)


def solids_of(
    bodies: Iterable[Body], colours: Mapping[str, str], fallen: Collection[str] = ()
) -> list[Solid]:
    return [
        Solid(
            _surface(body.piece.shape) @ body.rotation.T + body.position,
            _colour(body.piece, colours, body.piece.id in fallen),
            body.piece.id in fallen,
            body.piece.shape.mark_segments() @ body.rotation.T + body.position,
        )
        for body in bodies
    ]


def _colour(piece: Piece, colours: Mapping[str, str], falls: bool) -> str:
    """A figure is known by its paint, so it keeps that as it falls."""
    if piece.paint:
        return visible(piece.paint)
    return FALLEN if falls else colours[piece.name]


def points_of(bodies: Iterable[Body]) -> Floats:
    """(n, 3): what a picture of the bodies should hold. With no bodies, that is a patch of table."""
    corners = [body.corners for body in bodies]
    return np.concatenate(corners) if corners else _LEAST_TABLE_MM * np.array([[-1.0, -1, 0], [1, 1, 0]])


def show(ax: Axes, image: Pixels, camera: Camera) -> None:
    """Put a picture on `ax`, whose coordinates become those of the camera's view."""
    if ax.name != "rectilinear":
        raise InputError(f"ax: should be ordinary axes, not {ax.name}; the figure does its own projection")
    ax.imshow(image, extent=camera.extent, origin="lower")
    # Axes that shrank to fit the picture would mislead the layout, and push their title off the figure.
    ax.set_adjustable("datalim")


@lru_cache(maxsize=256)
def _surface(shape: Shape) -> Floats:
    vertices, triangles = drawing_surface(shape)
    return vertices[triangles]
