"""Cuts a concave solid with planes into chunks that are convex, or nearly.

The cuts go through the true mesh, so a polyhedron is split exactly and a flat face stays where it is.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from manifold3d import Manifold

from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.flats import buried_area, flat_planes, roofed_area
from splash_sim.geometry.surface import area_vectors, frame
from splash_sim.pieces.mesh.repair import paired_edges
from splash_sim.pieces.mesh.solids import arrays_of, coarse, corners_of
from splash_sim.pieces.tolerances import (
    BURIED_FROM_SHARE,
    CANDIDATE_TRIANGLES,
    EXACT_CHUNKS,
    FLAT_SHARE,
    GOOD_ERROR,
    KERF_MM,
    NEGLIGIBLE_ERROR,
    SHAVING_RATIO,
    SIMPLE_TRIANGLES,
    UNDO_CUTS_RATIO,
    WHOLE_FACE_SHARE,
)


@dataclass(frozen=True, eq=False)
class _Chunk:
    solid: Manifold
    cuts: tuple[tuple[Floats, float], ...]  # each plane, and half the width of the kerf
    excess: float  # the volume that its hull adds; 0 if convex
    buried: float  # the area of large flat faces under its hull


def _totals(chunks: list[_Chunk]) -> tuple[float, float]:
    return sum(chunk.buried for chunk in chunks), sum(chunk.excess for chunk in chunks)


class Splitter:
    """Splits one solid, or regions of it. Lengths within `tolerance` count as equal."""

    def __init__(self, solid: Manifold, tolerance: float) -> None:
        vertices, triangles = arrays_of(solid)
        self._tolerance = tolerance
        self._volume, self._area = solid.volume(), solid.surface_area()
        self._simple = len(triangles) <= SIMPLE_TRIANGLES
        self.flats = flat_planes(vertices[triangles], tolerance, FLAT_SHARE)
        self._axes = self._own_axes()

    def split(self, regions: list[Manifold], max_chunks: int) -> list[Floats]:
        """The vertices of each chunk."""
        chunks = [chunk for region in regions for chunk in self._chunks(region, ())]
        stages, stuck = [chunks], set[_Chunk]()
        while len(chunks) < max_chunks and not self._is_good(chunks):
            worst = max((chunk for chunk in chunks if chunk not in stuck), key=self._badness, default=None)
            if worst is None or not (worst.buried or worst.excess):
                break
            halves = self._cut(worst, self._best_plane(worst))
            if len(halves) < 2 or len(chunks) + len(halves) - 1 > max_chunks:
                stuck.add(worst)
            else:
                stages.append(chunks := [chunk for chunk in chunks if chunk is not worst] + halves)
        # Every part slows the physics, so cuts that gained little, as round a die's pips, are undone.
        buried, excess = _totals(chunks)
        allowed = UNDO_CUTS_RATIO * excess + NEGLIGIBLE_ERROR * self._volume
        chunks = next(
            stage for stage in stages if _totals(stage)[0] <= buried and _totals(stage)[1] <= allowed
        )
        return self._merged([self._points(chunk) for chunk in chunks])

    def _is_good(self, chunks: list[_Chunk]) -> bool:
        buried, excess = _totals(chunks)
        exact = self._simple and len(chunks) < EXACT_CHUNKS
        return not buried and excess <= (NEGLIGIBLE_ERROR if exact else GOOD_ERROR) * self._volume

    def _badness(self, chunk: _Chunk) -> tuple[float, float]:
        return round(chunk.buried / self._area, 4), round(chunk.excess / self._volume, 6)

    def _own_axes(self) -> Floats:
        """Three square directions taken from the largest faces, so that the file's axes matter little."""
        if not len(self.flats):
            return np.eye(3)
        up = self.flats[0, :3]
        others = [*self.flats[:, :3], *np.eye(3)]
        return frame(up, next(normal for normal in others if abs(normal @ up) < 0.9))

    def _chunks(self, solid: Manifold, cuts: tuple[tuple[Floats, float], ...]) -> list[_Chunk]:
        chunks = []
        for piece in solid.decompose():
            skin = self._tolerance * piece.surface_area()
            if piece.volume() <= skin:  # a sliver left by rounding, or a sealed cavity
                continue
            hull, corners = piece.hull(), corners_of(piece)
            excess = max(hull.volume() - piece.volume(), 0.0)  # rounding can leave a hair under 0
            roofed = roofed_area(corners, corners_of(hull), self.flats, self._tolerance)
            buried = buried_area(corners, self.flats, self._tolerance).sum()
            buried += roofed[roofed > FLAT_SHARE / 2 * self._area].sum()
            # Chasing the faces of a shaving from a warped wall would use up the cuts.
            buried *= buried > BURIED_FROM_SHARE * self._area and piece.volume() > SHAVING_RATIO * skin
            chunks.append(_Chunk(piece, cuts, excess if buried or excess > skin / 2 else 0.0, float(buried)))
        return chunks

    def _cut(self, chunk: _Chunk, plane: Floats) -> list[_Chunk]:
        """The kerf takes in any face that lies in the plane, so no skin of it clings to the wrong side."""
        distances = np.abs(corners_of(chunk.solid) @ plane[:3] - plane[3]).max(axis=1)
        kerf = float(distances[distances <= 2 * self._tolerance].max(initial=0.0)) + KERF_MM
        halves = (chunk.solid.trim_by_plane(side[:3], side[3] + kerf) for side in (plane, -plane))
        return [part for half in halves for part in self._chunks(half, (*chunk.cuts, (plane, kerf)))]

    def _best_plane(self, chunk: _Chunk) -> Floats:
        rough = _Chunk(coarse(chunk.solid, CANDIDATE_TRIANGLES), (), chunk.excess, chunk.buried)

        def cost(plane: Floats) -> tuple[float, int, float]:
            chunks = self._cut(rough, plane)
            if len(chunks) < 2:
                return np.inf, 0, 0.0
            # The power favours even halves where no one cut gains anything, as in a ring.
            left = sum((part.excess / self._volume) ** 1.5 + part.buried / self._area for part in chunks)
            thinnest = min(part.solid.volume() / part.solid.surface_area() for part in chunks)
            return float(f"{left:.2g}"), len(chunks), -round(thinnest, 3)

        buried = buried_area(corners_of(chunk.solid), self.flats, self._tolerance)
        planes: list[Floats] = [
            *self.flats[
                np.argsort(-np.round(buried / self._area, 4), kind="stable")[
                    : min(4, np.count_nonzero(buried))
                ]
            ]
        ]
        # Half of a warped face lies a hair under the hull, and a cut along it would divide nothing.
        if buried.max(initial=0.0) >= WHOLE_FACE_SHARE * self._area and cost(planes[0])[0] < np.inf:
            return planes[0]
        vertices, triangles = arrays_of(rough.solid)
        planes += self._through_hollows(vertices, triangles, rough.solid.hull())
        for axis in self._axes:
            heights = vertices @ axis
            planes.append(np.array([*axis, (heights.min() + heights.max()) / 2]))
        return min(planes, key=cost)

    def _through_hollows(self, vertices: Floats, triangles: Ints, hull: Manifold) -> list[Floats]:
        """Planes that hold one of the inward creases lying deepest under the hull."""
        areas = area_vectors(vertices[triangles])
        normals = areas / np.maximum(np.linalg.norm(areas, axis=1), 1e-300)[:, None]
        edges = triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
        first, second = paired_edges(triangles).T
        starts, spans = vertices[edges[first, 0]], vertices[edges[first, 1]] - vertices[edges[first, 0]]
        left, right = normals[first // 3], normals[second // 3]
        creases = np.flatnonzero((np.cross(left, right) * spans).sum(axis=1) < -4 * self._tolerance)
        corners = corners_of(hull)
        outward = area_vectors(corners)
        sizes = np.linalg.norm(outward, axis=1)
        solid = sizes > 1e-6 * sizes.sum()
        outward, corners = outward[solid] / sizes[solid, None], corners[solid]
        middles = starts[creases] + spans[creases] / 2
        depths = ((outward * corners[:, 0]).sum(axis=1) - middles @ outward.T).min(axis=1)
        lengths = np.linalg.norm(spans[creases], axis=1)
        planes = []
        for at in creases[np.argsort(-np.round(depths * np.sqrt(lengths), 3), kind="stable")[:3]]:
            options = [left[at] - right[at], *np.cross(self._axes, spans[at] / np.linalg.norm(spans[at]))]
            options += [left[at], right[at]] if left[at] @ right[at] < 0.8 else []
            for normal in options:
                if (length := np.linalg.norm(normal)) > 1e-3:
                    planes.append(np.array([*normal, normal @ starts[at]]) / length)
        return list({tuple(np.round(p * np.sign(p[:3] @ (1, 0.13, 0.017)), 5)): p for p in planes}.values())

    def _points(self, chunk: _Chunk) -> Floats:
        """The corners of a chunk's hull, with the kerfs closed again."""
        points = arrays_of(chunk.solid.hull())[0]
        for plane, kerf in chunk.cuts:
            heights = points @ plane[:3] - plane[3]
            points -= np.outer(heights * (np.abs(heights) <= kerf + KERF_MM), plane[:3])
        return points

    def _merged(self, clouds: list[Floats]) -> list[Floats]:
        """Neighbours become one where their common hull adds nothing to their own."""
        hulls = [Manifold.hull_points(cloud) for cloud in clouds]
        for a, b in combinations(range(len(clouds)), 2):
            if not len(clouds[a]) or not len(clouds[b]):
                continue
            gaps = np.maximum(clouds[a].min(0) - clouds[b].max(0), clouds[b].min(0) - clouds[a].max(0))
            if gaps.max() > self._tolerance:
                continue
            both = Manifold.batch_hull([hulls[a], hulls[b]])
            if (
                both.volume() - hulls[a].volume() - hulls[b].volume()
                <= self._tolerance * both.surface_area() / 20
            ):
                clouds[b], hulls[b] = arrays_of(both)[0], both
                clouds[a] = np.empty((0, 3))
        return [cloud for cloud in clouds if len(cloud)]
