"""Friction, restitution and rolling resistance act as stated, in both engines and at any size."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from splash_sim import Body, Judge, Placement, Tower, motion
from splash_sim.geometry.rotations import tilt_matrix
from splash_sim.physics.tolerances import GRAVITY_MM_S2 as G
from splash_sim.pieces.shapes.primitives import box, cylinder, prism
from tests.physics.builders import block, on_slope, piece

pytestmark = pytest.mark.parametrize("engine", ["pybullet", "mujoco"])


def made_of(body, **surface):
    return replace(body, piece=replace(body.piece, **surface))


@pytest.mark.parametrize("yaw_deg", [0, 17, 40])
def test_a_hull_that_lands_flat_near_an_edge_bounces_straight_up_and_stays(engine, yaw_deg):
    """Every corner of its foot strikes at once, so it gets no spin."""
    base = Tower([made_of(block("base", (24, 24, 16), (0, 0, 8)), restitution=0.5)], table_restitution=0.5)
    nut = replace(piece("nut", prism(6, 13, 8)), restitution=0.5)
    dropped = Placement(nut, x_mm=11.6, y_mm=2, yaw_deg=yaw_deg, drop_mm=0.4)
    verdict, film = Judge(engine=engine).film(base, dropped)
    assert verdict.decided_by != "statics" and not verdict.collapsed
    assert film.frames[3][-1].rotation[2, 2] > math.cos(math.radians(0.3))


@pytest.mark.parametrize("restitution", [0, 0.3, 0.6])
@pytest.mark.parametrize(
    ("shape", "mass_g"), [(box((15, 15, 15)), 2.4), (prism(6, 12, 5), 900.0)], ids=["cube", "prism"]
)
@pytest.mark.parametrize("drop_mm", [0.1, 0.23, 4, 50])
def test_a_dropped_piece_rebounds_with_its_restitution(engine, restitution, shape, mass_g, drop_mm):
    rest_mm, fall_s = shape.extent_mm[2] / 2, math.sqrt(2 * drop_mm / G)
    dropped = made_of(block("a", shape, (0, 0, rest_mm + drop_mm), mass_g=mass_g), restitution=restitution)
    path = motion(Tower([dropped], table_restitution=restitution), 2.2 * fall_s, 25 / fall_s, engine=engine)
    rebound_mm = path.positions[27:, 0, 2].max() - rest_mm
    assert math.sqrt(max(rebound_mm, 0) / drop_mm) == pytest.approx(restitution, abs=0.05)


def test_a_pair_takes_the_geometric_mean(engine):
    puck = made_of(block("a", (15, 15, 4), (0, 0, 2), friction=0.9), restitution=0.9)
    table = {"table_friction": 0.1, "table_restitution": 0.1}
    slid = motion(Tower([replace(puck, velocity_mm_s=(200, 0, 0))], **table), 0.1, engine=engine)
    assert slid.positions[-1, 0, 0] == pytest.approx(200**2 / (2 * 0.3 * G), rel=0.03)
    dropped = motion(Tower([replace(puck, position=(0, 0, 12))], **table), 0.07, 2000, engine=engine)
    assert dropped.positions[92:, 0, 2].max() - 2 == pytest.approx(0.3**2 * 10, rel=0.1)


@pytest.mark.parametrize(("size", "mass_g"), [(0.2, 0.001), (1, 50), (20, 5000)])
def test_friction_is_the_same_at_any_size_mass_and_heading(engine, size, mass_g):
    speed = 300 * math.sqrt(size)
    plate = block("a", (15 * size, 15 * size, 4 * size), (900, 0, 2 * size), 20, mass_g=mass_g)
    path = motion(
        Tower([replace(plate, velocity_mm_s=(0.6 * speed, 0.8 * speed, 0))]),
        0.1 * math.sqrt(size),
        engine=engine,
        rate=100 / math.sqrt(size),
    )
    slide = speed**2 / (2 * 0.4 * G)
    assert path.positions[-1, 0] - plate.position == pytest.approx(
        [0.6 * slide, 0.8 * slide, 0], abs=0.02 * slide
    )
    assert np.ptp(path.positions[:, 0, 2]) < 0.02 * size  # it does not hop


@pytest.mark.parametrize("seed", range(4))
def test_a_block_just_past_the_angle_of_friction_slides_as_coulomb_says(engine, seed):
    rng = np.random.default_rng(seed)
    friction, size = rng.uniform(0.15, 0.6), (*rng.uniform(8, 14, 2), 4)
    angle = math.atan(friction) + math.radians(1)
    start, end = motion(on_slope(size, math.degrees(angle), friction), 0.1, 10, engine=engine).positions[:, 1]
    acting = math.tan(angle) - 2 * math.dist(start, end) / (G * 0.1**2 * math.cos(angle))
    assert acting == pytest.approx(friction, rel=0.01)


def test_a_spinning_puck_slides_further(engine):
    """Each corner's friction opposes its own slip, as it would not with a square friction limit."""
    # Three corners, since the loads on four are not determined.
    shape, dt, (x, speed, yaw, spin) = prism(3, 20, 0.3), 1e-5, (0.0, 300.0, 0.0, 40.0)
    puck = block("a", shape, (0, 0, 0.15))
    feet = (puck.corners - puck.centre_mm)[puck.corners[:, 2] < 0.1]
    feet, side = feet[:, 0] + 1j * feet[:, 1], np.linalg.norm(feet[0] - feet[1])
    while speed.real > 1:
        arms = feet * np.exp(1j * yaw)
        slips = speed + 1j * spin * arms
        pulls = -0.4 * G / 3 * slips / np.abs(slips)
        x, yaw = x + speed.real * dt, yaw + spin * dt
        speed, spin = speed + pulls.sum() * dt, spin + (arms.conj() * pulls).imag.sum() * dt / (side**2 / 12)
    thrown = replace(puck, velocity_mm_s=(300, 0, 0), spin_deg_s=(0, 0, math.degrees(40)))
    assert x > 1.2 * 300**2 / (2 * 0.4 * G)
    end = motion(Tower([thrown]), 0.2, engine=engine).frames[-1][0]
    # PyBullet's cone does not turn the force quite against the slip.
    error = {"pybullet": 0.07, "mujoco": 0.01}[engine]
    assert end.centre_mm[0] - puck.centre_mm[0] == pytest.approx(x, rel=error)


@pytest.mark.parametrize(("radius", "mass_g", "arm_mm"), [(3, 0.01, 0.1), (6, 2, 0.3), (50, 4000, 1.0)])
def test_rolling_resistance_slows_a_cylinder_as_stated(engine, radius, mass_g, arm_mm):
    speed, seconds = 50 * math.sqrt(radius), 0.08 * math.sqrt(radius)
    log = replace(piece("a", cylinder(2 * radius, 3 * radius), mass_g), rolling_resistance_mm=arm_mm)
    rolling = Body(
        log, (0, 0, radius), tilt_matrix(math.pi / 2, 0), (speed, 0, 0), (0, math.degrees(speed / radius), 0)
    )
    path = motion(Tower([rolling], table_rolling_resistance_mm=arm_mm), seconds, 10 / seconds, engine=engine)
    slowing = -2 * np.polyfit(path.time_s, path.positions[:, 0, 0], 2)[0]
    assert slowing == pytest.approx(2 / 3 * G * arm_mm / radius, rel=0.05)


def test_housners_block_loses_its_share_at_each_impact(engine):
    tipping = math.atan2(10, 40)
    turn = tilt_matrix(0, tipping / 2)
    tilted = Body(piece("a", (10, 20, 40), friction=1.0), turn @ (-5, 0, 20), turn)
    path = motion(Tower([tilted], 1.0), 0.3, 1000, engine=engine)
    lifts = np.array([frame[0].centre_mm[2] - 20 for frame in path.frames])
    sides = np.sign([frame[0].rotation[0, 2] for frame in path.frames])
    peaks = [swing.max() for swing in np.split(lifts, np.flatnonzero(np.diff(sides)) + 1)[:3]]
    assert np.sqrt(np.divide(peaks[1:], peaks[:-1])) == pytest.approx(
        [1 - 1.5 * math.sin(tipping) ** 2] * 2, abs=0.015
    )


def energy_of(path):
    """From the poses alone, by differences: nothing that the engine or the watch reports is used."""
    total = 0
    for bodies in zip(*path.frames, strict=True):
        own, centres = bodies[0].piece, np.array([body.centre_mm for body in bodies])
        turns = Rotation.from_matrix(np.array([body.rotation for body in bodies]))
        spins, speeds = (
            (turns[:-1].inv() * turns[1:]).as_rotvec() / path.step_s,
            np.diff(centres, axis=0) / path.step_s,
        )
        kinetic = (speeds**2).sum(axis=1) + ((spins @ own.shape.inertia_mm2) * spins).sum(axis=1)
        total += own.mass_g * (kinetic / 2 + G * (centres[1:, 2] + centres[:-1, 2]) / 2)
    return total


@pytest.mark.parametrize("seed", range(10))
def test_energy_never_grows(engine, seed):
    rng, bodies, floor = np.random.default_rng(seed), [], 0.0
    size, restitution = 10 ** rng.uniform(-0.5, 1.3), (0, 0, 0.5)[seed % 3]
    for at, mass_g in enumerate(rng.permutation([1, 10 ** rng.uniform(0, 3), 1000 if seed % 2 else 5])):
        a, b, c = (size * rng.uniform(6, 20, 3)).tolist()
        shape = (box((a, b, c)), prism(int(rng.integers(3, 9)), a, b), cylinder(a, b))[rng.integers(3)]
        turn = Rotation.random(random_state=rng).as_matrix() if at == 2 else np.eye(3)
        own = replace(piece(f"p{at}", shape, mass_g), restitution=restitution)
        low, high = Body(own, np.zeros(3), turn).bounds[:, 2]
        floor += size * at * rng.uniform(0, 1)
        spin = rng.normal(0, 300 * (at == 2), 3) / math.sqrt(size)
        bodies.append(Body(own, (*rng.normal(0, 2 * size, 2), floor - low), turn, spin_deg_s=tuple(spin)))
        floor += high - low
    seconds = 0.2 * math.sqrt(size)
    energy = energy_of(
        motion(Tower(bodies, table_restitution=restitution), seconds, 100 / seconds, engine=engine)
    )
    slack = sum(body.piece.mass_g for body in bodies) * G * 0.05 * size
    assert energy.max() <= energy[0] + slack
    assert energy[-1] < energy[0] - slack


@pytest.mark.parametrize("restitution", [0.3, 0.7])
def test_what_the_skip_rule_passes_stands_with_restitution(engine, restitution):
    rng, skipped = np.random.default_rng(3), 0
    base = Tower(
        [made_of(block("base", (12, 12, 8), (0, 0, 4)), restitution=restitution)],
        table_restitution=restitution,
    )
    new = replace(piece("new", (8, 8, 16)), restitution=restitution)
    for x_mm in (0, 3, 5):
        speed = rng.normal(size=2) * 60
        for share in 0.5 ** np.arange(12):
            rough = Placement(new, 1, x_mm, 0, 0, 4 * share, tuple(speed * share))
            if Judge().place(base, rough).decided_by == "statics":
                assert not Judge("bullet", engine=engine).place(base, rough).collapsed
                skipped += 1
                break
    assert skipped == 3


@pytest.mark.parametrize("yaw_deg", [0, 11, 22.5, 40])
@pytest.mark.parametrize(("inside_mm", "falls"), [(0.22, False), (-0.1, True)])
def test_a_load_near_any_corner_of_an_octagon_is_borne(engine, yaw_deg, inside_mm, falls):
    post = block("post", prism(8, 10, 10), (0, 0, 5), yaw_deg, mass_g=50)
    corner = post.corners[0, :2]
    x, y = corner * (1 - inside_mm / 5)
    tower = Tower([post, block("slab", (22, 22, 4), (x, y, 12), 7)])
    assert Judge("bullet", engine=engine).settle(tower).collapsed == falls


@pytest.mark.parametrize("size", [(25, 5, 5), (15, 9, 2)])
def test_a_fast_tumble_in_the_air_gains_no_energy(engine, size):
    thrown = replace(block("a", size, (0, 0, 200)), spin_deg_s=(15_000, 4_000, 6_000))
    path = motion(Tower([thrown]), 0.1, engine=engine)
    assert path.reruns == 0
    assert path.energy_uj.max() <= path.energy_uj[0] * 1.001


def test_a_piece_does_not_sink_into_a_steep_notch(engine):
    piers = [block(f"pier{x}", (20, 20, 10), (x, 0, 5), mass_g=50) for x in (-14, 14)]
    wedge = Body(piece("wedge", (10, 10, 10)), (0, 0, 6 + 5 * math.sqrt(2)), tilt_matrix(0, math.pi / 4))
    path = motion(Tower([*piers, wedge]), 0.2, 10, engine=engine)
    assert np.abs(path.positions - path.positions[0]).max() < 0.02
