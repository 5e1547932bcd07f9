"""A trajectory as a row of stills, and the camera that follows a fall."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from splash_sim.geometry.arrays import Floats
from splash_sim.physics.dynamics.motion import Motion
from splash_sim.physics.dynamics.trajectory import Trajectory
from splash_sim.physics.model.body import Body
from splash_sim.plots import scenery, style
from splash_sim.plots.captions import headline
from splash_sim.plots.raster import Camera, picture, view_from
from splash_sim.plots.registry import figure

_STILL_SIZE = (440, 520)
_REACH_HEIGHTS = 0.9  # a piece that rolls further than this many tower heights may leave the picture
_LEAST_REACH_PIECES = 2.5  # in lengths of the longest piece
_VISIBLE_SHARE = 0.006  # of the size of the tower: about two pixels


@figure(Trajectory)
def plot_trajectory(trajectory: Trajectory, ax: Axes | None = None, *, stills: int = 4) -> Axes:
    """Stills from the start to the end, spaced evenly by how far the pieces have moved.

    Args:
        trajectory: The motion that `Judge.film` or `motion` gave.
        ax: The axes to draw on. A new figure by default.
        stills: The most stills to show.

    Example:
        >>> import splash_sim
        >>> cube = splash_sim.load_pieces().piece("large_cube")
        >>> tower = splash_sim.stacked(splash_sim.Tower(), splash_sim.Placement(cube))
        >>> verdict, motion = splash_sim.Judge().film(tower)
        >>> ax = splash_sim.plots.plot_trajectory(motion)
    """
    moved = np.linalg.norm(np.diff(_positions(trajectory), axis=0), axis=2).sum(axis=1).cumsum()
    marks = np.linspace(0, 1, max(stills, 2))[1:-1] ** 2 * (moved[-1] if len(moved) else 0.0)
    shown = sorted({0, *np.searchsorted(moved, marks).tolist(), len(trajectory) - 1})
    ax = style.axes(ax, size=(max(2.3 * len(shown), 4.0), 3.6))
    camera = camera_for(trajectory, _STILL_SIZE)
    colours, table = scenery.kind_colours(body.piece for body in trajectory.frames[0]), camera.table()
    table[:, :4], table[:, -4:] = 255, 255
    row = [
        picture(scenery.solids_of(trajectory.frames[index], colours, trajectory.fallen), camera, table)
        for index in shown
    ]
    ax.imshow(np.hstack(row), origin="lower")
    times = [_time(index * trajectory.step_s) for index in shown]
    ax.set_xticks((np.arange(len(shown)) + 0.5) * _STILL_SIZE[0], times)
    ax.set(yticks=[], xlabel="Simulated time")
    ax.spines[:].set_visible(False)
    marked = "Striped pieces fall; " if trajectory.fallen else ""
    headline(ax, style.plain(outcome_of(trajectory), 60), f"{marked}{camera.grid_note}")
    return ax


def _time(seconds: float) -> str:
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.4g} s"


def outcome_of(trajectory: Trajectory) -> str:
    if isinstance(trajectory, Motion):  # nothing has been judged
        return f"{trajectory.name or 'Motion'}, followed for {trajectory.time_s[-1]:.4g} s"
    fallen, pieces = len(trajectory.fallen), len(trajectory.frames[0])
    return f"{fallen} of {pieces} pieces fall{'s' * (fallen == 1)}" if fallen else "The tower stands"


def camera_for(trajectory: Trajectory, size: tuple[int, int]) -> Camera:
    """A fixed camera that sees the fall go across the picture."""
    positions = _positions(trajectory)
    # The topple sets the direction. Later, pieces scatter.
    shifts = (positions - positions[0])[:, :, :2].sum(axis=1)
    lengths = np.linalg.norm(shifts, axis=1)
    x, y = shifts[np.argmax(lengths >= 0.25 * lengths.max())]
    azimuth = math.degrees(math.atan2(y, x)) if trajectory.fallen or isinstance(trajectory, Motion) else 0.0
    view = view_from(azimuth + scenery.OBLIQUE_DEG, scenery.ELEVATION_DEG)
    if isinstance(trajectory, Motion):  # the whole path is what was asked for
        return Camera.framing(
            np.vstack([scenery.points_of(bodies) for bodies in trajectory.frames]), view, size
        )
    return Camera.framing(points_in_view(trajectory.frames), view, size)


def frames_with_motion(trajectory: Trajectory, stride: int) -> list[int]:
    """The first frame, the last, and every `stride`th that visibly differs from the one kept before it."""
    kept, before = [0], scenery.points_of(trajectory.frames[0])
    least = _VISIBLE_SHARE * float(np.ptp(before, axis=0).max())
    for index in range(stride, len(trajectory) - 1, stride):
        points = scenery.points_of(trajectory.frames[index])
        if np.abs(points - before).max() > least:
            kept.append(index)
            before = points
    return [*kept, len(trajectory) - 1]


def points_in_view(frames: Sequence[Sequence[Body]]) -> Floats:
    """(n, 3): the start of a motion, and as much of the rest as stays near it."""
    start = scenery.points_of(frames[0])
    later = np.concatenate([scenery.points_of(bodies) for bodies in (*frames[::8], frames[-1])])
    least = _LEAST_REACH_PIECES * max(body.piece.shape.extent_mm.max() for body in frames[0])
    reach = max(_REACH_HEIGHTS * start[:, 2].max(), least) + np.ptp(start[:, :2], axis=0).max() / 2
    near = np.linalg.norm(later[:, :2] - start[:, :2].mean(axis=0), axis=1) <= reach
    return np.vstack([start, later[near]])


def _positions(trajectory: Trajectory) -> Floats:
    """(frames, bodies, 3)."""
    places = [[body.position for body in bodies] for bodies in trajectory.frames]
    return np.reshape(places, (len(trajectory), len(trajectory.frames[0]), 3))
