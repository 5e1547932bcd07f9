"""A 3MF beam lattice as a solid: tapering rods between a mesh's vertices, with caps and balls."""

from xml.etree.ElementTree import Element

import numpy as np
from manifold3d import Manifold

from splash_sim.core.errors import InputError
from splash_sim.geometry.arrays import Floats
from splash_sim.geometry.surface import frame
from splash_sim.pieces.mesh.solids import union

MAX_BEAMS = 200  # with the balls; a finer lattice is far beyond the limit on convex parts
_SIDES = 48  # round a beam, which then lacks 0.3% of its volume


def lattice_solid(lattice: Element, vertices: Floats) -> Manifold:
    """The beams and balls of a `<beamlattice>` as one solid, before any clipping."""
    # Balls came later, and have a namespace of their own.
    given = {key.rpartition("}")[2]: value for key, value in lattice.attrib.items()}
    beams = lattice.findall("{*}beams/{*}beam")
    balls = {}
    if (mode := given.get("ballmode", "none")) == "all":
        balls = {int(beam.attrib[end]): given["ballradius"] for beam in beams for end in ("v1", "v2")}
    for ball in lattice.iterfind("{*}balls/{*}ball") if mode != "none" else ():
        balls[int(ball.attrib["vindex"])] = ball.get("r") or given["ballradius"]
    if (count := len(beams) + len(balls)) > MAX_BEAMS:
        raise InputError(
            f"its beam lattice has {count:,} beams and balls, over the limit of {MAX_BEAMS}; "
            "export a solid, and give it the lattice's density"
        )
    solids = [_beam(beam, given, vertices) for beam in beams]
    solids += [Manifold.sphere(float(size), _SIDES).translate(vertices[at]) for at, size in balls.items()]
    return union(solids)


def _beam(beam: Element, given: dict[str, str], vertices: Floats) -> Manifold:
    start, end = (vertices[int(beam.attrib[key])] for key in ("v1", "v2"))
    length = float(np.linalg.norm(end - start))
    if not length or length < float(given.get("minlength", 0)):
        return Manifold()
    first = float(beam.get("r1") or given["radius"])
    radii = first, float(beam.get("r2", first))
    if not 0 < min(radii) <= max(radii) < np.inf:
        raise ValueError("a beam has no radius")
    solids = [Manifold.cylinder(length, *radii, _SIDES)]
    for key, radius, height, outward in zip(("cap1", "cap2"), radii, (0, length), (-1, 1), strict=True):
        cap, ball = beam.get(key, given.get("cap", "sphere")), Manifold.sphere(radius, _SIDES)
        if cap == "hemisphere":
            ball = ball.trim_by_plane((0, 0, outward), 0)
        if cap != "butt":
            solids.append(ball.translate((0, 0, height)))
    place = np.column_stack([frame((end - start) / length).T, start])
    return union(solids).transform(place)
