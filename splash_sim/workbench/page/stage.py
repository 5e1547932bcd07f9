"""Draws a `Picture` in viser's scene, and sends only what has changed. One unit is a millimetre."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np
import shapely
import viser
from PIL import ImageColor

from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.rotations import quaternion_of
from splash_sim.pieces.mesh.solids import drawing_surface
from splash_sim.pieces.shapes.shape import Shape
from splash_sim.workbench.page.picture import CENTRE, PERCHED, SAFE, TOWER_CENTRE, WEAKEST, Picture, Solid
from splash_sim.workbench.state.aiming import Region

GRID_MM = 10
CAMERAS = {"Angled": (0.42, -0.80, 0.43), "Front": (0.0, -1.0, 0.05), "Above": (0.0, -0.005, 1.0)}
_TABLE_REACH_MM = 250
_FIELD_OF_VIEW_RAD = 0.6
_CREASE_COSINE = math.cos(math.radians(25))
_INK = (70, 55, 40)
_MARK_LIFT_MM = 0.1
_LEAST_RADIUS_MM = 12.0
_MARGIN = 1.15  # the view holds a sphere this much wider than the scene
_REFRAME_SHARE = 0.2  # the camera is left as the user set it until the scene changes by this much


class Stage:
    """`clicked` is told a solid's `choice`, and `dragged` the held piece's x, y and yaw."""

    def __init__(
        self,
        server: viser.ViserServer,
        clicked: Callable[[str], None],
        dragged: Callable[[float, float, float], None],
    ) -> None:
        self._server, self._scene, self._clicked = server, server.scene, clicked
        self._nodes: dict[tuple[Any, ...], viser.MeshHandle] = {}
        self._labels: dict[tuple[str, float], viser.LabelHandle] = {}
        self._names = (f"/piece{number}" for number in count())
        self._framed: tuple[Floats, float] = np.zeros(3), 0.0
        self._box = np.zeros((2, 3))
        scene = self._scene
        scene.world_axes.visible = False
        # Viser's own grid, shadows and surroundings take ten times as long to draw with no graphics card.
        scene.configure_default_lights(enabled=False, cast_shadow=False)
        scene.configure_environment_map(None)
        scene.add_light_ambient("/daylight", intensity=1.6)
        scene.add_light_directional("/lamp", intensity=2.2, position=(150.0, -300.0, 500.0))
        scene.add_line_segments("/table", _grid(), (205, 205, 205), thickness=1, thickness_units="screen")
        camera = server.initial_camera
        camera.fov, camera.near, camera.far = _FIELD_OF_VIEW_RAD, 1.0, 20_000.0
        self._handles = scene.add_transform_controls(
            "/handles", 100, fixed=True, active_axes=(True, True, False), depth_test=False, visible=False
        )

        @self._handles.on_update
        async def _(event: viser.TransformControlsEvent) -> None:
            (x, y, _), (w, _, _, z) = event.target.position.tolist(), event.target.wxyz.tolist()
            dragged(x, y, math.degrees(2 * math.atan2(z, w)))

        nowhere = np.zeros((1, 2, 3))
        self._lines = {
            colour: scene.add_line_segments(
                f"/line{colour[1:]}", nowhere, _rgb(colour), thickness=width, thickness_units="screen"
            )
            for colour, width in ((SAFE, 5), (WEAKEST, 4), (CENTRE, 2))
        }
        self._dots = {
            colour: scene.add_icosphere(f"/dot{colour[1:]}", 1.0, _rgb(colour), subdivisions=2)
            for colour in (CENTRE, TOWER_CENTRE)
        }
        self._region = scene.add_mesh_simple(
            "/region", np.zeros((3, 3)), np.array([[0, 1, 2]]), color=_rgb(SAFE), side="double"
        )

    def show(self, picture: Picture, *, dragging: bool = False, closer: bool = True) -> None:
        """The camera draws back to take in what is new, and comes nearer too if it may come `closer`."""
        solids = [*picture.solids, *filter(None, [picture.held])]
        wanted = {_look_of(solid): solid for solid in solids}
        for key in self._nodes.keys() - wanted.keys():
            self._nodes.pop(key).remove()
        for key, solid in wanted.items():
            node = self._nodes.get(key) or self._nodes.setdefault(key, self._add(solid))
            node.position, node.wxyz = solid.body.position, quaternion_of(solid.body.rotation)
            node.opacity = None if solid.opacity == 1 else solid.opacity
        self._label(solids)
        self._handles.visible = picture.held is not None
        if picture.held is not None and not dragging:
            half = math.radians(picture.yaw_deg) / 2
            self._handles.position = (*picture.held.body.centre_mm[:2], picture.held.body.bounds[1, 2])
            self._handles.wxyz = (math.cos(half), 0.0, 0.0, math.sin(half))
        self._frame(picture, closer)
        self._mark(picture)

    def look(self, camera: str | None = None) -> None:
        """Fit the scene in view, from one of `CAMERAS`, or else from the side that each user has chosen."""
        middle, radius = self._framed = self._sphere()
        distance = _MARGIN * radius / math.sin(_FIELD_OF_VIEW_RAD / 2)
        usual = np.array(CAMERAS[camera or "Angled"])
        first = self._server.initial_camera
        first.position, first.look_at = middle + distance * usual, middle
        for client in self._server.get_clients().values():
            way = usual if camera else client.camera.position - client.camera.look_at
            narrowness = max(client.camera.image_height / max(client.camera.image_width, 1), 1.0)
            with client.atomic():
                client.camera.position = middle + narrowness * distance * way / np.linalg.norm(way)
                client.camera.look_at = middle

    def _frame(self, picture: Picture, closer: bool) -> None:
        # Each frame of a motion has the same box. A fall is shown whole, wherever the user was looking.
        last, self._box = self._box, picture.framed()
        begins_to_fall = picture.is_a_fall and self._box is not last
        (middle, radius), (old_middle, old_radius) = self._sphere(), self._framed
        shift = math.dist(middle, old_middle)
        has_outgrown = shift + radius > _MARGIN * old_radius
        has_changed = max(abs(radius - old_radius), shift) > _REFRAME_SHARE * old_radius
        if begins_to_fall or has_outgrown or (closer and has_changed):
            self.look()

    def _sphere(self) -> tuple[Floats, float]:
        return self._box.mean(axis=0), max(math.dist(*self._box) / 2, _LEAST_RADIUS_MM)

    def _add(self, solid: Solid) -> viser.MeshHandle:
        name, (vertices, triangles, creases) = next(self._names), _surface(solid.body.piece.shape)
        node = self._scene.add_mesh_simple(
            name, vertices, triangles, color=_rgb(solid.colour), flat_shading=True, cast_shadow=False,
            receive_shadow=False, position=solid.body.position, wxyz=quaternion_of(solid.body.rotation),
        )  # fmt: skip
        if len(creases):
            ink, width = (_rgb(PERCHED), 3.5) if solid.chosen else (_INK, 1.6)
            self._scene.add_line_segments(
                f"{name}/edges", creases, ink, thickness=width, thickness_units="screen"
            )
        if len(marks := solid.body.piece.shape.mark_segments()):
            proud = marks + _MARK_LIFT_MM * np.sign(marks) * (0, 1, 0)  # or they would flicker with the face
            self._scene.add_line_segments(
                f"{name}/marks", proud, _INK, thickness=1.6, thickness_units="screen"
            )
        if (choice := solid.choice) is not None:

            @node.on_click
            async def _(_: object) -> None:
                self._clicked(choice)

        return node

    def _label(self, solids: list[Solid]) -> None:
        wanted = {(one.label, float(one.body.bounds[1, 2])): one.body for one in solids if one.label}
        for key in self._labels.keys() - wanted.keys():
            self._labels.pop(key).remove()
        for key, body in wanted.items():
            if key not in self._labels:
                self._labels[key] = self._scene.add_label(next(self._names), key[0], anchor="bottom-center")
            self._labels[key].position = (*body.position[:2], body.bounds[1, 2])

    def _mark(self, picture: Picture) -> None:
        held, reading = picture.held, picture.reading
        lines: dict[str, Floats] = {}
        dots: dict[str, Floats] = {}
        if held is not None:
            centre = dots[CENTRE] = held.body.centre_mm
            lines[CENTRE] = np.array([[centre, (*centre[:2], 0.0)]])
        if held is not None and reading is not None:
            clear = 0.002 * self._framed[1]  # marks that lay in a face would flicker with it
            dots[TOWER_CENTRE] = reading.centre_mm
            if reading.statics.weakest is not None:
                lines[WEAKEST] = _loop(reading.statics.weakest.points_mm + np.array([0, 0, 3 * clear]))
            if reading.regions:
                lines[SAFE], corners = _drawn(reading.regions, clear)
                self._region.vertices = corners.astype(np.float32)
                self._region.faces = np.arange(len(corners), dtype=np.uint32).reshape(-1, 3)
        self._region.visible = SAFE in lines
        for colour, line in self._lines.items():
            line.visible = colour in lines
            if colour in lines:
                line.points = lines[colour].astype(np.float32)
        for colour, dot in self._dots.items():
            dot.visible = colour in dots
            if colour in dots:
                dot.position, dot.scale = dots[colour], 0.022 * self._framed[1]


def _look_of(solid: Solid) -> tuple[Any, ...]:
    """What a node cannot change. Shapes that differ only in their marks are equal."""
    piece = solid.body.piece
    return piece.id, piece.shape, id(piece.shape.marks), solid.colour, solid.choice, solid.chosen


def _grid() -> Floats:
    marks = range(-_TABLE_REACH_MM, _TABLE_REACH_MM + 1, GRID_MM)
    lines = np.array([[(mark, -_TABLE_REACH_MM, 0.0), (mark, _TABLE_REACH_MM, 0.0)] for mark in marks])
    return np.concatenate([lines, lines[:, :, [1, 0, 2]]])


def _drawn(regions: Sequence[Region], lift_mm: float) -> tuple[Floats, Floats]:
    """The segments round the regions, and the corners of the triangles that fill them."""
    edges: list[Floats] = []
    corners: list[Floats] = []
    for outline, level_mm in regions:
        raised = shapely.force_3d(outline, level_mm + lift_mm)
        edges += [_loop(np.array(ring.coords[:-1])) for ring in (raised.exterior, *raised.interiors)]
        tiles = shapely.force_3d(shapely.constrained_delaunay_triangles(outline), level_mm + lift_mm)
        corners.append(shapely.get_coordinates(tiles, include_z=True).reshape(-1, 4, 3)[:, :3].reshape(-1, 3))
    return np.concatenate(edges), np.concatenate(corners)


def _loop(corners: Floats) -> Floats:
    return np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)


def _rgb(colour: str) -> tuple[int, int, int]:
    red, green, blue, *_ = ImageColor.getrgb(colour)
    return red, green, blue


@lru_cache(maxsize=256)
def _surface(shape: Shape) -> tuple[Floats, Ints, Floats]:
    """Its vertices, its triangles, and the ends of its sharp edges."""
    vertices, triangles = drawing_surface(shape)
    first, second, third = vertices[triangles].transpose(1, 0, 2)
    normals = np.cross(second - first, third - first)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
    edges = np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)
    order = np.lexsort(edges.T)
    edges, sides = edges[order], normals[order // 3]
    shared = (edges[1:] == edges[:-1]).all(axis=1)
    sharp = shared & ((sides[1:] * sides[:-1]).sum(axis=1) < _CREASE_COSINE)
    return vertices, triangles, vertices[edges[1:][sharp]]
