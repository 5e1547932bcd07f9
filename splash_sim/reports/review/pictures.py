"""The review's pictures, as data URLs. They hold no text, so a name is never drawn wrongly."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from PIL import Image

from splash_sim.aiming.fits import Fit
from splash_sim.analysis.review.design import Design
from splash_sim.analysis.review.export import overlay
from splash_sim.analysis.review.findings import Findings
from splash_sim.analysis.review.pairs import Pair, Stance
from splash_sim.analysis.review.scenes import Moment, Replays
from splash_sim.game.strategies.casual import on_its_feet
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.rotations import yaw_matrix
from splash_sim.physics.dynamics.trajectory import Trajectory
from splash_sim.physics.model.perching import perches_of
from splash_sim.physics.model.placement import Placement, held_at, lowered, stacked
from splash_sim.physics.model.tower import Body, Tower
from splash_sim.physics.statics.bases import loose_bodies
from splash_sim.plots import scenery
from splash_sim.plots.motion import camera_for, frames_with_motion
from splash_sim.plots.raster import Camera, picture, view_from

MOST_POSES = 4
_MOST_IN_GRID = 10
_PIECE_PIXELS, _POSE_PIXELS = 280, 120
_TOWER_PIXELS, _FILM_PIXELS = (420, 560), (420, 420)
_OVERSAMPLING = 2
_MOST_FRAMES, _FRAME_MS, _PAUSE_MS, _SLOW_MOTION = 60, 40, 1000, 4
_STILLS = 3
_VIEW = view_from(scenery.OBLIQUE_DEG, scenery.ELEVATION_DEG)


class PiecePictures(NamedTuple):
    image: str
    poses: dict[str, str]  # those most played


class TowerPicture(NamedTuple):
    image: str
    pieces: int
    height_mm: float


class Film(NamedTuple):
    image: str
    stills: list[str]  # for paper
    fallen: int
    pieces: int


@dataclass(frozen=True)
class Pictures:
    pieces: dict[str, PiecePictures]
    grid: dict[str, list[tuple[Pair, str]]]  # a row for each lower piece
    overlays: dict[int, str]  # by the number of the advice
    typical: TowerPicture
    tallest: TowerPicture
    film: Film | None


class Album:
    """Draws a design's pictures, and keeps what the next version of its page may use again."""

    def __init__(self, design: Design) -> None:
        self._pieces = {kind.name: design.pieces.piece(kind.name) for kind in design.kinds}
        self._colours = scenery.kind_colours(self._pieces.values())
        self._replays = Replays(design)
        self._films: dict[Moment, Film] = {}
        self._pose = cache(self._pose_picture)
        self._pair = cache(self._pair_picture)

    def pictures(self, findings: Findings) -> Pictures:
        moments = findings.moments
        # The film comes first, since its game is played furthest.
        if (fall := moments.collapse) and fall not in self._films:
            self._films[fall] = self._film(self._replays.motion(fall))
        towers = [
            _turned_to_view(self._replays.step(moment).after.tower)
            for moment in (moments.typical, moments.tallest)
        ]
        scenes = [scenery.points_of(tower.bodies) for tower in towers]
        typical, tallest = (
            TowerPicture(
                _png(self._drawn(tower.bodies, camera, table=True)), len(loose_bodies(tower)), tower.height_mm
            )
            for tower, camera in zip(towers, _to_one_scale(scenes, _TOWER_PIXELS, standing=True), strict=True)
        )
        pieces = {
            card.name: PiecePictures(
                self._portraits[card.name],
                {pose: self._pose(card.name, pose) for pose in list(card.poses_played)[:MOST_POSES]},
            )
            for card in findings.cards
        }
        names = list(dict.fromkeys(pair.lower.piece.name for pair in findings.pairs))[:_MOST_IN_GRID]
        shown = [
            pair for pair in findings.pairs if {pair.lower.piece.name, pair.upper.piece.name} <= set(names)
        ]
        grid = {
            name: [
                (pair, self._pair(pair.lower, pair.upper, pair.fit))
                for pair in shown
                if pair.lower.piece.name == name
            ]
            for name in names
        }
        overlays = {
            one.number: _url(overlay(*one.outlines, self._colours[one.piece]).encode(), "svg+xml")
            for one in findings.advice
            if one.outlines and one.piece
        }
        return Pictures(pieces, grid, overlays, typical, tallest, self._films[fall] if fall else None)

    @cached_property
    def _portraits(self) -> dict[str, str]:
        """To one scale."""
        bodies = [held_at(Placement(piece, on_its_feet(piece)), 0.0) for piece in self._pieces.values()]
        cameras = _to_one_scale([body.corners for body in bodies], (_PIECE_PIXELS,) * 2)
        return {
            body.piece.name: _png(self._drawn([body], camera))
            for body, camera in zip(bodies, cameras, strict=True)
        }

    def _pose_picture(self, name: str, pose: str) -> str:
        return self._thumbnail([held_at(Placement(*Stance.named(self._pieces[name], pose)), 0.0)])

    def _pair_picture(self, lower: Stance, upper: Stance, fit: Fit | None) -> str:
        """The upper piece on its perch. Where the table has no place for it, the lower piece stands alone."""
        tower = stacked(Tower(table_friction=lower.piece.friction), Placement(*lower))
        if fit is None:
            return self._thumbnail(tower.bodies)
        aim = Placement(
            replace(upper.piece, id=f"on {lower.piece.id}"), upper.pose, fit.x_mm, fit.y_mm, fit.yaw_deg
        )
        perch = next(iter(perches_of(tower, aim, np.zeros((1, 5)))))
        return self._thumbnail([*tower.bodies, perch.body if perch else lowered(tower, aim)])

    def _thumbnail(self, bodies: Sequence[Body]) -> str:
        (camera,) = _to_one_scale([scenery.points_of(bodies)], (_POSE_PIXELS,) * 2)
        return _png(self._drawn(bodies, camera))

    def _drawn(
        self, bodies: Sequence[Body], camera: Camera, *, table: bool = False, fallen: Sequence[str] = ()
    ) -> Image.Image:
        solids = scenery.solids_of(bodies, self._colours, fallen)
        pixels = picture(solids, camera, camera.table() if table else None)
        image = Image.fromarray(pixels[::-1]).reduce(_OVERSAMPLING)
        return image.convert("RGB") if table else image

    def _film(self, motion: Trajectory) -> Film:
        camera = camera_for(motion, _oversampled(_FILM_PIXELS))
        stride = max(round(_FRAME_MS / (_SLOW_MOTION * 1000 * motion.step_s)), 1) if len(motion) > 1 else 1
        while len(shown := frames_with_motion(motion, stride)) > _MOST_FRAMES:
            stride += max(stride // 2, 1)
        frames = [self._drawn(motion.frames[at], camera, table=True, fallen=motion.fallen) for at in shown]
        buffer, durations = io.BytesIO(), [_PAUSE_MS, *[_FRAME_MS] * (len(frames) - 2), _PAUSE_MS]
        # One palette, so that what does not move does not flicker.
        palette = frames[len(frames) // 2].quantize(128)
        first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
        first.save(buffer, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
        stills = [_png(frames[round(at)]) for at in np.linspace(0, 1, _STILLS) ** 1.3 * (len(frames) - 1)]
        return Film(
            _url(buffer.getvalue(), "gif"),
            stills,
            len(motion.fallen),
            len(loose_bodies(Tower(tuple(motion.frames[0])))),
        )


def _turned_to_view(tower: Tower) -> Tower:
    """So that its pieces look their widest, since a figure seen on edge is only a strip."""

    def breadth(turn: Floats) -> float:
        return round(sum(np.ptp(body.corners @ turn.T @ _VIEW[0]) for body in tower.bodies), 3)

    turn = max(map(yaw_matrix, np.radians(np.arange(0, 180, 30))), key=breadth)
    return tower.with_bodies(
        Body(one.piece, turn @ one.position, turn @ one.rotation) for one in tower.bodies
    )


def _oversampled(size: tuple[int, int]) -> tuple[int, int]:
    return _OVERSAMPLING * size[0], _OVERSAMPLING * size[1]


def _to_one_scale(scenes: list[Floats], size: tuple[int, int], *, standing: bool = False) -> list[Camera]:
    """Each scene is in the middle of its picture, or if `standing` at its foot."""
    size = _oversampled(size)
    pixel_mm = max(Camera.framing(points, _VIEW, size).pixel_mm for points in scenes)
    cameras = []
    for points in scenes:
        seen = points @ _VIEW[:2].T
        corner = (seen.min(axis=0) + seen.max(axis=0) - pixel_mm * np.array(size)) / 2
        if standing:
            corner[1] = seen[:, 1].min() - 0.05 * pixel_mm * size[1]
        cameras.append(Camera(_VIEW, corner, pixel_mm, size))
    return cameras


def _png(image: Image.Image) -> str:
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return _url(buffer.getvalue(), "png")


def _url(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode('ascii')}"
