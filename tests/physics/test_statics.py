import math

import numpy as np
import pytest

from splash_sim import Body, Judge, Placement, Tower, analyse, outlook
from splash_sim.geometry.clipping import nearest_edge
from splash_sim.geometry.rotations import tilt_matrix
from splash_sim.physics.model.placement import stacked
from tests.physics.builders import block, bricks, cubes, in_one_programme, on_slope, piece, random_column


def harmonic(count, share):
    reach = np.cumsum([1 / (2 * above) for above in range(count, 0, -1)])
    return [[share * edge - 0.5] for edge in reach]


def three_with_counterweight(share):
    """One brick on the edge, and two on its ends. Scaling those two is what moves it off its knife edge."""
    upper = [
        block(f"end{x}", (30 * share, 10, 5), (x * share + 15 * (share - 1), 0, 17.5)) for x in (-15, 15)
    ]
    return Tower([*bricks([[(share - 1) / 2]]).bodies, *upper])


def four_with_counterweight(share):
    """The top brick holds down the inner end of the one that reaches (15 - 4 sqrt 2) / 8 lengths out."""
    lowest, outer, inner = (3 - 2 * math.sqrt(2)) / 8, (11 - 4 * math.sqrt(2)) / 8, -0.36
    rows = [[lowest], [inner, outer], [-lowest - inner - outer]]
    return bricks([[share * (x + 0.5) - 0.5 if x != inner else x for x in row] for row in rows])


def diamond(width):
    sizes = [*range(1, width + 1), *range(width - 1, 0, -1)]
    return [[at - (size - 1) / 2 - 1 for at in range(size)] for size in sizes]


def test_a_column_has_the_margin_of_its_worst_load():
    statics = analyse(cubes(0, 3, 6))
    assert statics.stands
    assert statics.margin_mm == pytest.approx(5 - (3 + 6) / 2)
    assert (statics.weakest.lower, statics.weakest.upper) == ("c0", "c1")
    assert sorted(set(statics.weakest.points_mm[:, 0].round(9))) == [-2, 5]


def test_the_order_of_the_bodies_does_not_matter():
    tower = random_column(np.random.default_rng(3), 6)
    assert analyse(Tower(tower.bodies[::-1])).margin_mm == analyse(tower).margin_mm


@pytest.mark.parametrize("count", [1, 2, 3, 4, 10])
@pytest.mark.parametrize("share", [0.995, 1.005])
def test_harmonic_overhang(count, share):
    tower = bricks(harmonic(count, share))
    assert analyse(tower).stands is (share < 1)
    assert Judge().settle(tower).collapsed is (share > 1)


@pytest.mark.parametrize(
    ("build", "reach"), [(three_with_counterweight, 1), (four_with_counterweight, 1.16789)]
)
@pytest.mark.parametrize("share", [0.995, 1.005])
def test_counterweights(build, reach, share):
    tower = build(share)
    assert max(body.bounds[1, 0] for body in tower.bodies) / 30 == pytest.approx(reach * share, abs=3e-3)
    assert analyse(tower).stands is (share < 1)
    assert Judge().settle(tower).collapsed is (share > 1)


@pytest.mark.parametrize("seed", range(12))
def test_the_programme_agrees_with_the_closed_form(seed):
    tower = random_column(np.random.default_rng(seed), 5)
    closed, general = analyse(tower), in_one_programme(tower)
    assert general.balances(np.zeros(2)) == closed.stands
    if closed.stands:
        margin, contact = general.margin()
        assert margin == pytest.approx(closed.margin_mm, abs=1e-5)
        assert tower.ids[contact.upper] == closed.weakest.upper


def test_a_bridge_stands_with_its_centre_over_the_gap():
    piers = [block(f"pier{x}", (6, 20, 10), (x, 0, 5)) for x in (-10, 10)]
    statics = analyse(Tower([*piers, block("span", (30, 8, 4), (0, 0, 12))]))
    assert statics.stands
    assert statics.margin_mm == pytest.approx(4, abs=1e-5)


@pytest.mark.parametrize(("width", "stands"), [(4, True), (5, False)])
def test_diamonds(width, stands):
    tower = bricks(diamond(width))
    assert analyse(tower).stands is stands
    assert Judge().settle(tower).collapsed is not stands


@pytest.mark.parametrize(("angle", "stands"), [(21.5, True), (22.1, False)])
def test_a_slope_holds_up_to_the_angle_of_friction(angle, stands):
    assert bool(analyse(on_slope((10, 10, 4), angle, 0.4)).stands) is stands


def test_a_slope_tips_a_block_at_width_over_height():
    for angle in (13.0, 15.0):
        expected = 2.5 * math.cos(math.radians(angle)) - 10 * math.sin(math.radians(angle))
        assert analyse(on_slope((5, 10, 20), angle, 0.8)).margin_mm == pytest.approx(expected, abs=2e-3)


def test_wall_friction_is_not_trusted_to_hold_a_block():
    walls = [block(f"wall{x}", (20, 20, 30), (x, 0, 15)) for x in (-15, 15)]
    tower = Tower([*walls, block("hung", (10, 10, 10), (0, 0, 20))])
    assert (analyse(tower).stands, analyse(tower).wedged) == (False, True)
    assert Judge().settle(tower).fallen == ("hung",)


@pytest.mark.parametrize(("lean_deg", "stands"), [(20, True), (60, False)])
def test_a_ladder_stands_by_the_friction_at_its_foot(lean_deg, stands):
    turn = tilt_matrix(0, math.radians(lean_deg))
    reach = np.abs(turn) @ (1, 5, 15)
    ladder = Body(piece("ladder", (2, 10, 30)), np.array([-reach[0], 0, reach[2]]), turn)
    tower = Tower([block("wall", (30, 30, 40), (15, 0, 20), mass_g=10), ladder])
    verdict = Judge().settle(tower)
    assert (verdict.collapsed, verdict.decided_by) == (not stands, "statics" if stands else "bullet")


def test_touching_corner_to_corner_is_no_support():
    tower = Tower(
        [block(f"pier{x}", (10, 10, 10), (x, 0, 5)) for x in (-10, 10)]
        + [block("top", (10, 10, 10), (0, 0, 15))]
    )
    assert analyse(tower).stands is False


@pytest.mark.parametrize("tower", [cubes(0, 3, 5), bricks([[-0.7], [-1.05, -0.04], [-0.3]])])
def test_the_safe_region_is_where_the_piece_stands(tower):
    heavy = piece("heavy", (6, 6, 6), mass_g=6.0)
    seen, rng, outcomes = outlook(tower, heavy), np.random.default_rng(0), set()
    low, high = tower.top.bounds[:, :2]
    for x, y in rng.uniform(low, high, (14, 2)):
        inside = nearest_edge(seen.region, len(seen.region), x, y)[0] > 0
        assert bool(analyse(stacked(tower, Placement(heavy, x_mm=x, y_mm=y))).stands) == inside
        outcomes.add(inside)
    assert outcomes == {True, False}


def margin_by_sampling(tower):
    """Knows only that the pieces are boxes: steps out from each load's centre until it leaves the contact."""
    angles = np.linspace(0, 2 * np.pi, 1440, endpoint=False)
    rays, least = np.column_stack([np.cos(angles), np.sin(angles)]), np.inf
    for level in range(len(tower)):
        load, pair = tower.bodies[level:], tower.bodies[max(level - 1, 0) : level + 1]
        centre = np.average([body.position[:2] for body in load], 0, [body.piece.mass_g for body in load])
        for reach in np.arange(0, 13, 0.01):
            points = centre + reach * rays
            local = [np.abs((points - b.position[:2]) @ b.rotation[:2, :2]) for b in pair]
            if any((at > b.piece.shape.extent_mm[:2] / 2).any() for at, b in zip(local, pair, strict=True)):
                least = min(least, reach)
                break
    return least


def test_columns_of_boxes_have_the_margin_that_brute_force_finds():
    rng, falls = np.random.default_rng(4), 0
    for _ in range(20):
        sizes = rng.uniform((6, 6, 2), (24, 24, 12), (rng.integers(3, 7), 3))
        heights = np.cumsum(sizes[:, 2]) - sizes[:, 2] / 2
        tower = Tower([
            block(f"p{at}", tuple(size), (*rng.uniform(-2.9, 2.9, 2), z), rng.uniform(0, 180))
            for at, (size, z) in enumerate(zip(sizes, heights, strict=True))
        ])  # fmt: skip
        verdict, expected = Judge().settle(tower), margin_by_sampling(tower)
        assert max(verdict.margin_mm, 0) == pytest.approx(expected, abs=0.011)
        assert verdict.collapsed == (expected == 0)
        falls += verdict.collapsed
    assert 0 < falls < 20
