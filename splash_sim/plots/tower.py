"""A tower in 3D and from the side, with its centres of mass and its weakest contact."""

import math
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from splash_sim.core.errors import InputError, match_name
from splash_sim.game.poses import APPROXIMATE, is_approximate
from splash_sim.geometry import polygons
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.clipping import nearest_edge
from splash_sim.judge.judge import Verdict
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.analysis import Statics, analyse
from splash_sim.physics.statics.bases import loose_bodies
from splash_sim.plots import scenery, style
from splash_sim.plots.captions import headline, spread
from splash_sim.plots.raster import Camera, Solid, picture, view_from
from splash_sim.plots.registry import figure

_PIXELS = 900  # along a picture's longer side
_LABEL_INCHES = 1.8  # the height of titles, axis labels and legend, and the width of the pieces' names
_CONTACT_INCHES = 2.2
_MOST_NAMED = 30
_HALO = [withStroke(linewidth=4, foreground="white")]


class _Load(NamedTuple):
    """A centre of mass, and the level to which its plumb line hangs."""

    centre_mm: Floats
    floor_mm: float
    label: str


@figure(Tower)
def plot_tower(
    tower: Tower,
    ax: Axes | None = None,
    *,
    view: str | None = None,
    azimuth_deg: float | None = None,
    fallen: Collection[str] = (),
    title: str | None = None,
) -> Axes:
    """Draw a tower, with its centres of mass and its weakest contact.

    With neither `view` nor `ax`, a new figure shows every view, and the side view's axes are returned.

    Args:
        tower: The tower.
        ax: The axes to draw on. A new figure by default.
        view: "3d", "side", or "contact" for a column's weakest contact from above.
        azimuth_deg: The direction to the right in the side view. For a column, the default looks along
            the edge that it would tip over, so that the margin is seen at its true size.
        fallen: The ids of pieces to stripe.
        title: Replaces the tower's name and size.

    Raises:
        InputError: If the view is unknown or does not apply, or `ax` has a projection.

    Example:
        >>> import splash_sim
        >>> cube = splash_sim.load_pieces().piece("large_cube")
        >>> tower = splash_sim.stacked(splash_sim.Tower(), splash_sim.Placement(cube))
        >>> ax = splash_sim.plots.plot_tower(tower, view="side")
    """
    views = [match_name("view", view, (*_PICTURES, "contact"))] if view else ["side"]
    statics = analyse(tower)
    load = _load(tower, statics)
    if azimuth_deg is None:
        azimuth_deg = _telling_azimuth(tower, statics, load)
    if views == ["contact"] and not _carried_whole(tower, statics):
        raise InputError("view: 'contact' needs a column, where one contact carries all that is above it")
    width, height = _inches(tower, azimuth_deg)
    if ax is None and view is None:
        views = ["3d", "side", *["contact"] * _carried_whole(tower, statics)]
        widths = [width, width, _CONTACT_INCHES][: len(views)]
        whole = style.new_figure(
            (sum(widths) + _LABEL_INCHES + 0.6 * (len(views) - 1), height + _LABEL_INCHES)
        )
        grid = whole.add_gridspec(1, len(views), width_ratios=widths)
        panels = {name: whole.add_subplot(grid[index]) for index, name in enumerate(views)}
    else:
        panels = {views[0]: style.axes(ax, size=(width + _LABEL_INCHES + 0.8, height + _LABEL_INCHES))}
    solids = scenery.solids_of(tower.bodies, scenery.kind_colours(b.piece for b in tower.bodies), fallen)
    for name, panel in panels.items():
        if name in _PICTURES:
            _mark_balance(panel, _PICTURES[name](panel, tower, solids, azimuth_deg), tower, statics, load)
        elif load is not None:
            _from_above(panel, statics, load, titled=len(panels) > 1)
    first = panels[views[0]]
    main = panels.get("side", first)
    headline(first, style.plain(title or _title(tower), 60), _finding(statics) if tower.bodies else "")
    if len(panels) > 1:
        for note in first.texts:
            note.set_in_layout(False)  # long names may run over the next view, but must not squeeze it
    if tower.bodies:
        if fallen and views != ["contact"]:
            painted = any(body.piece.paint for body in tower.bodies)
            main.fill([], [], facecolor="white" if painted else scenery.FALLEN, hatch="////", label="falls")
        main.legend(
            loc="upper center", bbox_to_anchor=(0.5, -0.48 / height), ncols=2, frameon=False, fontsize="small"
        )
    return main


@figure(Verdict)
def plot_verdict(verdict: Verdict, ax: Axes | None = None, **options: Any) -> Axes:
    """Draw what still stands.

    Args:
        verdict: What a `Judge` gave.
        ax: The axes to draw on. A new figure by default.
        **options: Those of `plot_tower`.

    Raises:
        InputError: As `plot_tower` does.

    Example:
        >>> import splash_sim
        >>> cube = splash_sim.load_pieces().piece("large_cube")
        >>> tower = splash_sim.stacked(splash_sim.Tower(), splash_sim.Placement(cube))
        >>> ax = splash_sim.plots.plot_verdict(splash_sim.Judge().settle(tower))
    """
    title = f"{len(verdict.fallen)} fell, {len(verdict.tower)} standing" if verdict.fallen else "It stands"
    caveat = f"; {APPROXIMATE.lower()}" * is_approximate(verdict.tower)
    options.setdefault("title", f"{title} (by {verdict.decided_by}){caveat}")
    return plot_tower(verdict.tower, ax, **options)


def _inches(tower: Tower, azimuth_deg: float) -> tuple[float, float]:
    """The width and height of one picture: upright for a tall tower, and wide for a low one."""
    across, up, _ = np.ptp(scenery.points_of(tower.bodies) @ view_from(azimuth_deg, 0.0).T, axis=0)
    return (2.7, 4.3) if up > across or len(tower) > 16 else (3.4, 2.6)


def _pixels(tower: Tower, azimuth_deg: float) -> tuple[int, int]:
    width, height = _inches(tower, azimuth_deg)
    return round(_PIXELS * width / max(width, height)), round(_PIXELS * height / max(width, height))


def _in_3d(ax: Axes, tower: Tower, solids: list[Solid], azimuth_deg: float) -> Camera:
    view = view_from(azimuth_deg + scenery.OBLIQUE_DEG, scenery.ELEVATION_DEG)
    camera = Camera.framing(scenery.points_of(tower.bodies), view, _pixels(tower, azimuth_deg))
    scenery.show(ax, picture(solids, camera, camera.table()), camera)
    ax.set(xticks=[], yticks=[], xlabel=f"Coloured by kind; {camera.grid_note}")
    ax.spines[:].set_visible(False)
    return camera


def _from_the_side(ax: Axes, tower: Tower, solids: list[Solid], azimuth_deg: float) -> Camera:
    framed = Camera.framing(
        scenery.points_of(tower.bodies), view_from(azimuth_deg, 0.0), _pixels(tower, azimuth_deg)
    )
    # A low tower stands at the foot of the picture, not in its middle.
    corner = np.array([framed.corner[0], -0.03 * framed.size[1] * framed.pixel_mm])
    camera = Camera(framed.view, corner, framed.pixel_mm, framed.size)
    scenery.show(ax, picture(solids, camera), camera)
    ax.axhline(0, color=style.GREY, linewidth=1)
    along = {0: "x (mm)", 90: "y (mm)"}.get(round(azimuth_deg), f"Along {azimuth_deg:.0f}° from x (mm)")
    ax.set(xlabel=along, ylabel="Height (mm)")
    ax.spines[["top", "right"]].set_visible(False)
    if 0 < len(tower) <= _MOST_NAMED:
        _name_pieces(ax, camera, tower)
    return camera


def _from_above(ax: Axes, statics: Statics, load: _Load, *, titled: bool) -> None:
    outline, centre, edge = _nearest_edge(statics, load)
    ax.fill(*outline.T, facecolor="#FBE9DD", edgecolor=style.VERMILION, linewidth=2, label="weakest contact")
    ax.plot(*np.transpose([centre, edge]), color="black", linewidth=1.1, label="margin")
    ax.plot(*centre, "D", color="black", mfc="white", label=load.label)
    ax.set(xlabel="x (mm)", ylabel="y (mm)", aspect="equal", adjustable="datalim")
    ax.margins(0.15)
    ax.spines[["top", "right"]].set_visible(False)
    if titled:
        headline(ax, "", "The weakest contact, from above")


_PICTURES = {"3d": _in_3d, "side": _from_the_side}


def _name_pieces(ax: Axes, camera: Camera, tower: Tower) -> None:
    bottom, top = camera.extent[2:]
    centres = camera.seen(np.array([body.centre_mm for body in tower.bodies]))
    gap = (top - bottom) / max(len(tower) + 2, 18)
    for name, centre, level in zip(tower.ids, centres, spread(centres[:, 1], gap, 0, top - gap), strict=True):
        ax.annotate(
            style.plain(name, 24),
            tuple(centre),
            (1.01, level),
            textcoords=("axes fraction", "data"),
            va="center",
            fontsize=7.5,
            arrowprops={"arrowstyle": "-", "color": "#999999", "linewidth": 0.5, "relpos": (0, 0.5)},
        )


def _mark_balance(ax: Axes, camera: Camera, tower: Tower, statics: Statics, load: _Load | None) -> None:
    if load is None:
        return
    centres = camera.seen(np.array([body.centre_mm for body in tower.bodies]))
    size = 3.5 if len(tower) <= _MOST_NAMED else 1.5
    ax.plot(*centres.T, "o", color="black", markersize=size, label="centres of mass")
    if statics.weakest is not None:
        corners = camera.seen(statics.weakest.points_mm)
        outline = polygons.hull(corners) if camera.view[1, 2] < 1 - 1e-9 and len(corners) > 3 else corners
        ring = np.vstack([outline, outline[:1]]).T
        dots = "o" if np.ptp(ring, axis=1).max() < 10 * camera.pixel_mm else ""
        ax.plot(*ring, marker=dots, color=style.VERMILION, lw=2, path_effects=_HALO, label="weakest contact")
    plumb = camera.seen(np.array([load.centre_mm, [*load.centre_mm[:2], load.floor_mm]]))
    ax.plot(*plumb.T, "D--", color="black", mfc="white", markevery=[0], linewidth=1.1, label=load.label)


def _load(tower: Tower, statics: Statics) -> _Load | None:
    """In a column, all that the weakest contact carries. Where contacts share loads, the whole tower."""
    if not tower.bodies:
        return None
    bodies, floor, label = [tower.bodies[index] for index in tower.upwards], 0.0, "centre of the whole"
    if _carried_whole(tower, statics) and statics.weakest is not None:
        floor, label = float(statics.weakest.points_mm[0, 2]), "centre of its load"
        bodies = [body for body in bodies if body.centre_mm[2] > floor]
    elif count := len(loose_bodies(tower)):
        bodies, label = bodies[-count:], label if count == len(tower) else "centre of the pieces"
    masses = [body.piece.mass_g for body in bodies]
    return _Load(np.average([body.centre_mm for body in bodies], axis=0, weights=masses), floor, label)


def _carried_whole(tower: Tower, statics: Statics) -> bool:
    return tower.column is not None and statics.weakest is not None


def _nearest_edge(statics: Statics, load: _Load) -> tuple[Floats, Floats, Floats]:
    """From above: the weakest contact, the centre of its load, and the nearest point of its edge."""
    assert statics.weakest is not None
    outline, centre = np.ascontiguousarray(statics.weakest.points_mm[:, :2]), load.centre_mm[:2]
    return outline, centre, np.array(nearest_edge(outline, len(outline), centre[0], centre[1])[1:])


def _telling_azimuth(tower: Tower, statics: Statics, load: _Load | None) -> float:
    if load is not None and _carried_whole(tower, statics):
        _, centre, edge = _nearest_edge(statics, load)
        x, y = edge - centre
        if math.hypot(x, y) > 1e-9:
            return (math.degrees(math.atan2(y, x)) + 89.5) % 180 - 89.5
    across, deep, _ = np.ptp(scenery.points_of(tower.bodies), axis=0)
    return 90.0 if deep > 1.2 * across else 0.0


def _title(tower: Tower) -> str:
    if not tower.bodies:
        return "A bare table"
    count = len(loose_bodies(tower))
    size = f"{count} piece{'s' * (count != 1)}{' on a base' * (count < len(tower))}, {tower.height_mm:.4g} mm"
    return f"{tower.name}: {size}" if tower.name else size


def _finding(statics: Statics) -> str:
    state = {True: "It balances", False: "It cannot balance", None: "Statics cannot tell if it balances"}
    margin = "" if statics.margin_mm is None else f": margin {statics.margin_mm:.2f} mm"
    if statics.weakest is None:
        return state[statics.stands] + margin
    upper, lower = (
        style.plain(name, 24) for name in (statics.weakest.upper, statics.weakest.lower or "the table")
    )
    return f"{state[statics.stands]}{margin}\nWeakest: {upper} on {lower}"
