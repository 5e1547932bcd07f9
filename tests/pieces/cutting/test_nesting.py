"""Layouts, checked with Shapely."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
import shapely

from splash_sim.pieces.cutting.nesting import nest, turns_that_fit


def oblong(length, width):
    return np.array([[0.0, 0], [length, 0], [length, width], [0, width]])


def checked(outlines, counts, room, gap, turns=None):
    sheets = list(nest(outlines, counts, room, gap, turns))
    assert Counter(spot.part for spots in sheets for spot in spots) == dict(enumerate(counts))
    for spots in sheets:
        placed = [shapely.Polygon(spot.place(outlines[spot.part])) for spot in spots]
        assert shapely.box(0, 0, *room).buffer(1e-5).contains(shapely.GeometryCollection(placed).envelope)
        assert all(a.distance(b) >= gap and a.disjoint(b) for a, b in combinations(placed, 2))
    return sheets


@pytest.mark.parametrize("seed", range(3))
def test_every_copy_lies_on_a_sheet_a_gap_from_the_rest(seed):
    rng = np.random.default_rng(seed)
    stars = []
    for corners in rng.integers(5, 14, 3):
        star = rng.uniform(3, rng.uniform(6, 28), corners) * np.exp(2j * np.pi * np.arange(corners) / corners)
        stars.append(np.column_stack([star.real, star.imag]) + rng.uniform(-50, 50, 2))
    checked(stars, rng.integers(1, 6, 3).tolist(), (rng.uniform(57, 100), 57), [0, 0.5, 4][seed % 3])


def test_true_shapes_interlock_where_their_boxes_could_not():
    wedge = np.array([[0.0, 0], [40, 0], [0, 30]])
    assert len(checked([wedge], [2], (48, 34), 1, (0, 180))) == 1


def test_small_pieces_fill_in_beside_large_ones_that_cannot_share_a_sheet():
    assert len(checked([oblong(55, 55), oblong(10, 10)], [3, 24], (100, 70), 1)) == 3


@pytest.mark.parametrize("size", [(100, 60), (60, 100), (99.95, 10), (99.8, 10), (110, 3)])
def test_a_piece_that_only_just_fits_is_placed(size):
    checked([oblong(*size), oblong(8, 8)], [2, 2], (100, 60), 2)


def test_specks_are_placed_on_the_largest_sheet():
    checked([oblong(0.3, 0.3)], [3], (5000, 5000), 0)


def test_no_turn_fits_a_piece_past_the_diagonal_or_across_the_grain():
    assert not turns_that_fit(oblong(116, 3), (100, 60), None)
    assert not turns_that_fit(oblong(50, 90), (100, 60), (0, 180))
