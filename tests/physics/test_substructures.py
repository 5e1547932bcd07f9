"""Balancing a tower a substructure at a time gives what one programme over all of it gives."""

import numpy as np
import pytest

from splash_sim import Judge, Placement, Tower, stacked
from splash_sim.geometry import polygons
from splash_sim.geometry.linear_programme import LinearProgramme
from splash_sim.physics.model.body import TABLE
from splash_sim.physics.statics.analysis import analyse
from splash_sim.physics.statics.equilibrium import Equilibrium
from splash_sim.physics.statics.proof import prove
from splash_sim.physics.statics.pushes import Pushes
from splash_sim.physics.statics.substructures import split
from tests.physics.builders import block, cubes, held, in_one_programme, notch, piece, sawn


def gate(rng):
    """A slab, two piers on it, a beam across them, and two separate blocks on the beam."""
    x, y = rng.normal(0, 1.5, (2, 6))
    sizes = [(40, 14, 4), (6, 9, 12), (6, 9, 12), (36, 7, 4), (8, 8, 8), (6, 6, 10)]
    places = [(0, 2), (-11, 10), (11, 10), (0, 18), (-11, 24), (11, 25)]
    return Tower(
        block(f"b{at}", size, (along + x[at], y[at], z), mass_g=rng.uniform(0.5, 5))
        for at, (size, (along, z)) in enumerate(zip(sizes, places, strict=True))
    )


def in_a_notch(rng):
    """A plinth, a notch, and a block that has settled into it and touches both its sides."""
    tower = stacked(Tower([block("plinth", (30, 20, 6), (0, 0, 3))]), held(notch("notch"), y_mm=rng.normal()))
    size = rng.uniform(9, 15), 8, 6
    verdict = Judge().place(tower, Placement(piece("block", size), 0, *rng.normal(0, 0.5, 2)))
    assert not verdict.collapsed
    return verdict.tower


def test_a_tower_splits_wherever_one_piece_bears_a_group():
    parts, carries = split(gate(np.random.default_rng(0)))
    assert sorted((part.base, sorted(part.bodies)) for part in parts) == [
        (TABLE, [0]),
        (0, [1, 2, 3]),
        (3, [4]),
        (3, [5]),
    ]
    assert [np.flatnonzero(row).tolist() for row in carries] == [
        [0, 1, 2, 3, 4, 5],
        [1],
        [2],
        [3, 4, 5],
        [4],
        [5],
    ]


def test_a_piece_in_the_air_is_borne_by_nothing():
    tower = Tower([*cubes(0).bodies, block("loose", (5, 5, 5), (0, 0, 30))])
    assert not Equilibrium(tower, Pushes.POSSIBLE).holds()


@pytest.mark.parametrize("pushes", [Pushes.SURE, Pushes.BEARING])
@pytest.mark.parametrize("build", [gate, in_a_notch])
@pytest.mark.parametrize("seed", range(8))
def test_the_margin_is_that_of_one_programme(build, seed, pushes):
    tower = build(np.random.default_rng(seed))
    parted, whole = Equilibrium(tower, pushes), in_one_programme(tower, pushes)
    assert parted.holds() == whole.balances(np.zeros(2))
    if parted.holds():
        assert parted.margin()[0] == pytest.approx(whole.margin()[0], abs=1e-4)


@pytest.mark.parametrize("seed", range(6))
def test_a_further_mass_is_borne_where_one_programme_bears_it(seed):
    rng = np.random.default_rng(seed)
    while not analyse(tower := gate(rng)).stands:
        pass
    beam = tower.bodies[3]
    region = Equilibrium(tower, Pushes.SURE).places_for(3, 40.0, beam.shadow)
    assert 0 < polygons.area(region) < polygons.area(beam.shadow) + 1e-9
    for x, y in rng.uniform(*beam.bounds[:, :2], (25, 2)):
        # A speck stands for the mass, between the blocks or through them.
        speck = block("speck", (0.1, 0.1, 0.1), (x, y, 20.05), mass_g=40)
        depth = polygons.edge_distances(region - (x, y)).min()
        loaded = tower.with_bodies([*tower.bodies, speck])
        if abs(depth) > 0.1 and [one.lower for one in loaded.contacts if 6 in one[:2]] == [3]:
            assert in_one_programme(loaded).balances(np.zeros(2)) == (depth > 0)


def test_the_column_under_a_bridge_is_no_part_of_any_programme(monkeypatch):
    sizes, start = [], LinearProgramme.__init__
    monkeypatch.setattr(
        LinearProgramme,
        "__init__",
        lambda self, a, right: (sizes.append(len(right)), start(self, a, right))[1],
    )
    piers = [block(f"pier{x}", (4, 8, 5), (x, 0, 242.5)) for x in (-7, 7)]
    tower = Tower([*cubes(*[0] * 12, side=20).bodies, *piers, block("beam", (20, 6, 4), (0, 0, 247))])
    assert analyse(tower).margin_mm == pytest.approx(3)
    assert set(sizes) == {18}


def test_a_hooked_piece_bears_a_load_beyond_its_contacts():
    """A keel in a steep notch: friction holds a moment that no pushes straight up could."""
    trough = sawn("trough", [(-30, 0), (30, 0), (30, 20), (5, 20), (0, 6), (-5, 20), (-30, 20)], mass_g=900)
    half = [(2.5, 7), (5, 14), (5, 17), (25, 17), (25, 20)]
    deck = sawn("deck", half + [(-x, z) for x, z in half[::-1]])
    tower = stacked(stacked(Tower(), held(trough)), held(deck))
    weight, top = piece("weight", (2, 2, 2), mass_g=30), tower.top
    reach = prove(tower).bearable(top, weight.mass_g, top.shadow)[:, 0].max()
    assert 5 * (1 + deck.mass_g / weight.mass_g) + 1 < reach < 22
    for past_mm in (-1, 3):
        verdict = Judge("bullet").place(tower, Placement(weight, x_mm=reach + past_mm))
        assert verdict.collapsed == (past_mm > 0)
