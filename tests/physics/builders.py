"""Pieces and towers for the physics tests."""

import math

import numpy as np
from trimesh.convex import convex_hull

from splash_sim import Body, Piece, Placement, Tower
from splash_sim.geometry.rotations import tilt_matrix, yaw_matrix
from splash_sim.physics.dynamics.tidying import what_stands
from splash_sim.physics.model.body import TABLE
from splash_sim.physics.model.scenario import Scenario
from splash_sim.physics.model.supports import supports_of
from splash_sim.physics.statics.programme import Programme
from splash_sim.physics.statics.proof import prove
from splash_sim.physics.statics.pushes import Pushes
from splash_sim.physics.statics.substructures import Substructure
from splash_sim.pieces.shapes.from_mesh import shape_from_mesh
from splash_sim.pieces.shapes.outline import Outline
from splash_sim.pieces.shapes.primitives import box, prism

SHAPES = [box((15, 15, 15)), box((7, 7, 7)), box((25, 5, 5)), box((15, 15, 4)), prism(8, 10, 10)]


def piece(name, shape, mass_g=None, friction=0.4):
    shape = box(shape) if isinstance(shape, tuple) else shape
    return Piece(id=name, name=name, shape=shape, mass_g=mass_g or shape.volume_mm3 * 7e-4, friction=friction)


def block(name, size, position, yaw_deg=0.0, **material):
    return Body(piece(name, size, **material), np.array(position, float), yaw_matrix(math.radians(yaw_deg)))


def cubes(*xs, side=10):
    """A column of equal cubes with their centres at those x."""
    return Tower([block(f"c{at}", (side,) * 3, (x, 0, side * (at + 0.5))) for at, x in enumerate(xs)])


def random_column(rng, count, spread_mm=1.2):
    bodies, floor = [], 0.0
    for at in range(count):
        shape = SHAPES[rng.integers(len(SHAPES))]
        height = shape.extent_mm[2]
        place = (*rng.normal(0, spread_mm, 2).clip(-2.4, 2.4), floor + height / 2)
        bodies.append(block(f"p{at}", shape, place, rng.uniform(0, 180)))
        floor += height
    return Tower(bodies)


def bricks(rows, length=30.0):
    """Bricks over the edge, at x = 0, of a heavy base. `rows` gives each level's centres in brick lengths."""
    bodies = [block("base", (200, 60, 10), (-100, 0, 5))]
    for level, row in enumerate(rows):
        for at, x in enumerate(row):
            bodies.append(block(f"b{level}.{at}", (length, 10, 5), (x * length, 0, 12.5 + 5 * level)))
    return Tower(bodies)


def on_slope(size, angle_deg, friction):
    """A block on a heavy ramp that falls towards +x."""
    angle = math.radians(angle_deg)
    rise = 40 * math.tan(angle)
    corners = [(x, y, z) for y in (-30, 30) for x, z in ((-40, 0), (40, 0), (40, 5), (-40, 5 + 2 * rise))]
    hull = convex_hull(corners)
    shape = shape_from_mesh(hull.vertices, hull.faces, keep_axes=True)
    ramp = Body(piece("ramp", shape, 30.0, friction), np.array([0, 0, 2.5 + rise]), np.eye(3))
    turn = tilt_matrix(0, angle)
    centre = np.array([0, 0, 5 + rise]) + turn[:, 2] * size[2] / 2
    return Tower([ramp, Body(piece("block", size, 3.0, friction), centre, turn)], table_friction=4.0)


def stands(tower):
    return prove(tower).stands


def tidied(tower):
    """As if an engine had left its pieces so."""
    return what_stands(Scenario(tower, tower.bodies, supports_of(tower)), tower.bodies, ())


def in_one_programme(tower, pushes=Pushes.SURE):
    """Every piece and every contact, with nothing in closed form."""
    whole = Substructure(list(range(len(tower))), TABLE, list(range(len(tower.contacts))))
    masses = np.array([body.piece.mass_g for body in tower.bodies])
    return Programme(tower, whole, masses, np.array([body.centre_mm for body in tower.bodies]), pushes)


def sawn(name, outline, thickness=12, **material):
    return piece(name, Outline.of([np.array(outline, float)], thickness), **material)


def held(one, pose="as_drawn", **release):
    return Placement(one, one.shape.pose_named(pose)[0], **release)


def arch(name, span, leg=4, height=14):
    """Two square legs whose outer sides are `span` apart."""
    out, inner = span / 2, span / 2 - leg
    half = [(inner, height / 2), (inner, 0), (out, 0), (out, height)]
    return sawn(name, half + [(-x, z) for x, z in half[::-1]])


def notch(name, depth=9, **material):
    """A block 36 mm long with a V in its top, 24 mm wide."""
    return sawn(
        name, [(-18, 0), (18, 0), (18, 16), (12, 19), (0, 19 - depth), (-12, 19), (-18, 16)], **material
    )


def cross(name, length=26, arm=7, thickness=8):
    """A flat piece of several convex parts."""
    a, b = arm / 2, length / 2
    quarter = [(b, -a), (b, a), (a, a)]
    turns = [np.linalg.matrix_power([[0, 1], [-1, 0]], count) for count in range(4)]
    return sawn(name, np.vstack([quarter @ turn for turn in turns]), thickness)
