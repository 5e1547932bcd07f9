"""What the 3D view should hold, as plain values."""

import math
import zlib
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import ImageColor

from splash_sim.geometry.arrays import Floats
from splash_sim.judge.rules import Rules
from splash_sim.physics.dynamics.trajectory import Trajectory
from splash_sim.physics.model.body import Body
from splash_sim.physics.model.placement import Placement, held_at
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.piece_set import PieceSet
from splash_sim.plots.raster import visible
from splash_sim.workbench.state.aiming import Reading, first_pose

Paint = Callable[[Piece], str]

HELD, PERCHED, FALLEN = "#56B4E9", "#0072B2", "#707070"
SAFE, WEAKEST, CENTRE, TOWER_CENTRE = "#009E73", "#D50000", "#000000", "#8E24AA"
_WOODS = ("#E3BE8A", "#C99A62", "#F0D9B0", "#B5865A", "#D9B08C", "#E8CFA0")
_GAME_COLOURS = {
    "red": "#E0564C", "blue": "#4C86D9", "green": "#58B368", "yellow": "#F2D43F", "orange": "#F29838",
    "purple": "#9B6BC9",
}  # fmt: skip
_FALL_ROOM = 0.25  # of the height: the table that stays in view round a tower
_ROLL_SHARE = 0.6  # of the height: how much further the view follows pieces that fall
_ROW_SHARE = 1.3  # rows are further apart than columns, so that one hides less of the next
_FRAMES_A_LOOK = 10
_HOVER_SHARE = 0.35  # of the held piece's length: the gap under it, through which the safe region shows


class Solid(NamedTuple):
    body: Body
    colour: str
    opacity: float = 1.0
    label: str = ""
    choice: str | None = None  # what a click on it picks
    chosen: bool = False


@dataclass(frozen=True, eq=False)
class Picture:
    solids: Sequence[Solid] = ()
    held: Solid | None = None  # it gets handles to drag
    yaw_deg: float = 0.0  # of the held piece
    reading: Reading | None = None
    room: Floats | None = None  # in a motion: the box that holds all its frames
    is_a_fall: bool = False

    def framed(self) -> Floats:
        """(2, 3): the box that the camera should take in. Moving the held piece does not change it."""
        if self.room is not None:
            return self.room
        points = [
            np.zeros((1, 3)),
            *(one.body.bounds for one in self.solids if one.colour not in (FALLEN, PERCHED)),
        ]
        if self.held is not None:
            length, top = self.held.body.piece.shape.extent_mm.max(), self.held.body.bounds[1, 2]
            points.append(np.array([[-length, -length, 0], [length, length, top + length / 3]]))
        every = np.concatenate(points)
        room = _FALL_ROOM * every[:, 2].max() * np.array([1.0, 1.0, 0.0])
        return np.array([np.minimum(every.min(axis=0), -room), np.maximum(every.max(axis=0), room)])


def room_for(motion: Trajectory) -> Floats:
    """(2, 3): the box that a motion takes place in. A piece that rolls far away is not followed."""
    frames = (*motion.frames[::_FRAMES_A_LOOK], motion.frames[-1])
    points = np.concatenate([np.zeros((1, 3)), *(body.bounds for frame in frames for body in frame)])
    first = Picture(solids_of(motion.frames[0], drawn)).framed()
    reach = _ROLL_SHARE * first[1, 2] * np.array([1.0, 1.0, 0.0])
    points = np.concatenate([first, np.clip(points, first[0] - reach, first[1] + reach)])
    return np.array([points.min(axis=0), points.max(axis=0)])


def drawn(piece: Piece) -> str:
    """The colour that it was drawn in, or else a tone of wood for each shape."""
    return (
        visible(piece.paint) if piece.paint else _WOODS[zlib.crc32(piece.shape.digest.encode()) % len(_WOODS)]
    )


def in_game(rules: Rules) -> Paint:
    """Players must see the colours that a matching rule reads. Otherwise a drawn colour comes first."""
    return (
        _game_colour
        if rules.matching != "none"
        else lambda piece: drawn(piece) if piece.paint else _game_colour(piece)
    )


def _game_colour(piece: Piece) -> str:
    if known := _GAME_COLOURS.get(piece.colour):
        return known
    try:
        return "#{:02X}{:02X}{:02X}".format(*ImageColor.getrgb(piece.colour.replace("_", ""))[:3])[:7]
    except ValueError:
        return _WOODS[zlib.crc32(piece.colour.encode()) % len(_WOODS)]


def solids_of(bodies: Iterable[Body], paint: Paint, fallen: Collection[str] = ()) -> list[Solid]:
    return [Solid(body, FALLEN if body.piece.id in fallen else paint(body.piece)) for body in bodies]


def debris(motion: Trajectory | None) -> list[Solid]:
    """The fallen pieces, where they came to rest."""
    if motion is None:
        return []
    return [Solid(body, FALLEN) for body in motion.frames[-1] if body.piece.id in motion.fallen]


def aiming(
    tower: Tower, solids: Sequence[Solid], aim: Placement, colour: str, reading: Reading | None
) -> Picture:
    """The held piece over a tower. A reading adds it on its perch, and makes the rest see-through."""
    gap = _HOVER_SHARE * float(aim.piece.shape.extent_mm.max())
    if reading is not None:
        solids = [solid._replace(opacity=0.45) for solid in solids]
        solids = [*solids, Solid(reading.perched, PERCHED, 0.35)]
    return Picture(solids, Solid(held_at(aim, tower.height_mm + gap), colour, 0.6), aim.yaw_deg, reading)


def each_kind(pieces: PieceSet, beside: Sequence[Solid] = (), chosen: str | None = None) -> list[Solid]:
    """One piece of each kind with its count. If one is `chosen`, a click picks another."""
    bodies = laid_out([pieces.piece(name) for name in pieces.names], beside, spacing=1.7)
    return [
        Solid(
            body,
            drawn(body.piece),
            1.0,
            f"{kind.count} \u00d7 {kind.name}",
            chosen and kind.name,
            kind.name == chosen,
        )
        for kind, body in zip(pieces.kinds, bodies, strict=True)
    ]


def laid_out(pieces: Sequence[Piece], beside: Sequence[Solid], spacing: float = 1.3) -> list[Body]:
    """The pieces in rows on the table, to the right of whatever is `beside` them."""
    pitch = spacing * max((float(piece.shape.extent_mm.max()) for piece in pieces), default=0.0)
    across = math.ceil(math.sqrt(len(pieces)))
    middle = (across - 1) / 2
    left = max((solid.body.bounds[1, 0] + 0.8 * pitch for solid in beside), default=-middle * pitch)
    return [
        held_at(
            Placement(
                piece,
                first_pose(piece),
                left + at % across * pitch,
                (middle - at // across) * _ROW_SHARE * pitch,
            ),
            0.0,
        )
        for at, piece in enumerate(pieces)
    ]
