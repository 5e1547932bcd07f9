"""Changes to an outline: what they promise, measured by Shapely."""

import numpy as np
import pytest
import shapely

from splash_sim import InputError
from splash_sim.pieces.sawn.reshaping import RESHAPINGS, reshaped

BODY = shapely.affinity.scale(shapely.Point(0, 14).buffer(1), 15, 9)
LEGS = shapely.box(-9, 0, -5, 10) | shapely.box(5, 0, 9, 10)
DOMED = BODY | LEGS | shapely.Polygon([(8, 20), (10, 27), (12, 18)])
HEADED = shapely.box(-12, 8, 12, 16) | LEGS | shapely.box(7, 16, 16, 20)


def rings(figure):
    return [shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(figure)]


def after(figure, change, share):
    found, _ = reshaped(rings(figure), [], change, share)
    return shapely.Polygon(found[0], found[1:])


def top_at(figure, x):
    return figure.intersection(shapely.LineString([(x, -99), (x, 99)])).bounds[3]


def test_a_dome_or_a_gable_becomes_level_and_an_ear_stays():
    flat = after(DOMED, "flatten_back", 0.1)
    assert np.ptp([top_at(flat, x) for x in np.linspace(-8, 6, 15)]) < 1e-9
    assert top_at(flat, 10) == 27
    gable = after(shapely.Polygon([(-10, 0), (10, 0), (10, 10), (0, 20), (-10, 10)]), "flatten_back", 0.1)
    assert top_at(gable, -1.5) == top_at(gable, 1.5) < 20


def test_a_level_back_is_left_alone():
    assert after(HEADED, "flatten_back", 0.15).equals(HEADED)


def test_each_outer_foot_moves_out_by_the_share_and_the_body_stays():
    wide = after(DOMED, "widen_stance", 0.1)
    assert wide.intersection(shapely.box(-99, 0, 99, 1e-6)).bounds[::2] == pytest.approx((-12, 12))
    above = shapely.box(-99, 10, 99, 99)
    assert (wide & above).symmetric_difference(DOMED & above).area < 1e-6


def test_the_head_comes_level_with_the_rump_and_takes_its_eye_along():
    eye = np.array([[13.0, 18.0], [14.0, 18.0]])
    found, (moved,) = reshaped(rings(HEADED), [eye], "level_head", 0.15)
    level = shapely.Polygon(found[0])
    assert top_at(level, 15) == pytest.approx(top_at(level, -10)) == 16
    assert moved == pytest.approx(eye - (0, 4)) and level.bounds[1] == 0


@pytest.mark.parametrize("change", RESHAPINGS)
def test_any_figure_stays_one_piece_within_the_share_or_is_refused(change):
    rng, made = np.random.default_rng(4), 0
    for _ in range(12):
        blobs = [
            shapely.Point(*rng.uniform((-14, 10), (14, 20))).buffer(rng.uniform(3, 6), 6) for _ in range(3)
        ]
        head = shapely.box(9, 14, 14, rng.uniform(26, 32))
        old, share = shapely.union_all([BODY, LEGS, head, *blobs]), rng.uniform(0.02, 0.2)
        try:
            new = after(old, change, share)
        except InputError:
            continue
        made += not new.equals(old)
        size = np.ptp(rings(old)[0], axis=0).max()
        assert new.is_valid and len(new.interiors) == len(old.interiors)
        assert shapely.hausdorff_distance(old.boundary, new.boundary, densify=0.1) <= share * size + 1e-6
    assert made >= 8


def test_a_new_thin_neck_and_too_large_a_share_are_refused():
    arch = shapely.Point(0, 0).buffer(15) - shapely.Point(0, 0).buffer(12.6) - shapely.box(-20, -20, 20, 0)
    with pytest.raises(InputError, match=r"flatten_back = 0.05 would (leave a neck|part)"):
        after(arch, "flatten_back", 0.05)
    with pytest.raises(InputError, match="level_head: should be"):
        after(DOMED, "level_head", 0.5)
