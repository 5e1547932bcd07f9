"""Measures of rings: closed chains of (n, 2) corners, each with the solid on its left."""

from collections.abc import Sequence

import numpy as np

from splash_sim.geometry.arrays import Floats, Ints


def cross(first: Floats, second: Floats) -> Floats:
    product: Floats = first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]
    return product


def edges(ring: Floats) -> Floats:
    """The step from each corner to the next."""
    steps: Floats = np.roll(ring, -1, axis=0) - ring
    return steps


def turns(ring: Floats) -> Floats:
    """The angle in radians by which it turns left at each corner. It is negative in a hollow."""
    after = edges(ring)
    before = np.roll(after, 1, axis=0)
    angles: Floats = np.arctan2(cross(before, after), (before * after).sum(axis=1))
    return angles


def successors(rings: Sequence[Floats]) -> Ints:
    """The corner that follows each, when the rings' corners are numbered in one run."""
    ends = np.cumsum([len(ring) for ring in rings])
    following = np.arange(1, ends[-1] + 1)
    following[ends - 1] = np.concatenate([[0], ends[:-1]])
    return following


def winding(ring: Floats, point: Floats) -> int:
    """How many times it goes round a point, anticlockwise."""
    here, there = ring - point, np.roll(ring, -1, axis=0) - point
    return round(float(np.arctan2(cross(here, there), (here * there).sum(axis=1)).sum()) / (2 * np.pi))


def flat_edges(ring: Floats, least_length: float, smooth: float) -> Ints:
    """The edges that are straight in truth, and not facets of a curve.

    Facets come in runs of three or more, of like length, and turn by under `smooth` from one to the next.
    Much shorter edges may lie between them, as offsetting a path leaves.
    """
    lengths, bends = np.hypot(*edges(ring).T).tolist(), np.abs(turns(ring)).tolist()

    def next_facet(edge: int | None, step: int) -> int | None:
        if edge is None:
            return None
        other, bent = edge, 0.0
        while True:
            bent += bends[(other + (step > 0)) % len(ring)]
            other = (other + step) % len(ring)
            if bent > smooth or lengths[other] > 3 * lengths[edge]:
                return None
            if 3 * lengths[other] >= lengths[edge]:
                return other

    def is_facet(edge: int) -> bool:
        after, before = next_facet(edge, 1), next_facet(edge, -1)
        return None not in (after, before) or (next_facet(after, 1), next_facet(before, -1)) != (None, None)

    long = (edge for edge, length in enumerate(lengths) if length >= least_length)
    return np.array([edge for edge in long if not is_facet(edge)], dtype=np.int64)
