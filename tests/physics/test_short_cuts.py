"""Each short cut alone: it saves what it says, and changes no clear verdict."""

from contextlib import contextmanager

import numpy as np
import pytest

from splash_sim import Judge, Placement, Tower, analyse
from splash_sim.physics.dynamics import simulation
from splash_sim.physics.dynamics.engines import ENGINES
from splash_sim.physics.dynamics.short_cuts import NO_SHORT_CUTS, ShortCuts
from splash_sim.physics.tolerances import BATCH_S, BATCHES_A_TICK, REST_TICKS
from tests.physics.builders import block, cubes, piece, random_column


class Meter:
    """An engine that passes every call on, and counts."""

    def __init__(self):
        self.steps = self.body_steps = self.batches = self.a_batch = 0
        self.free, self.fixed, self.removed = set(), set(), []

    def __getattr__(self, name):
        return getattr(self.engine, name)

    def set_stepping(self, stepping):
        self.a_batch = stepping.steps
        self.engine.set_stepping(stepping)

    def add(self, number, body, state, *, fixed=False):
        (self.fixed if fixed else self.free).add(number)
        self.engine.add(number, body, state, fixed=fixed)

    def remove(self, number):
        self.free.discard(number)
        self.removed.append(number)
        self.engine.remove(number)

    def advance(self, batches=1):
        self.batches += batches
        self.steps += batches * self.a_batch
        self.body_steps += batches * self.a_batch * len(self.free)
        self.engine.advance(batches)


@pytest.fixture
def metered(monkeypatch):
    def judge(tower, placement=None, physics="auto", **on):
        meter = Meter()

        @contextmanager
        def open_meter(stage):
            with ENGINES["pybullet"].open(stage) as meter.engine:
                yield meter

        monkeypatch.setitem(ENGINES, "meter", ENGINES["pybullet"]._replace(open=open_meter))
        chosen = Judge(
            physics, engine="meter", short_cuts=NO_SHORT_CUTS._replace(**on) if physics == "auto" else None
        )
        return chosen.place(tower, placement) if placement else chosen.settle(tower), meter

    return judge


@pytest.mark.parametrize("name", ShortCuts._fields)
def test_clear_verdicts_are_the_same_without_one_short_cut(name):
    rng, judge, falls = np.random.default_rng(2), Judge(short_cuts=ShortCuts(**{name: False})), 0
    while falls < 4:
        tower = random_column(rng, 6, spread_mm=1.8)
        if analyse(tower).margin_mm < -0.3:
            verdict, falls = judge.settle(tower), falls + 1
            assert verdict.collapsed and analyse(verdict.tower).stands
            assert tower.top.piece.id in verdict.fallen


def test_pinning_spares_the_engine_the_foot_of_a_column(metered):
    tower, chip = cubes(*[0] * 7, side=20), Placement(piece("chip", (6, 6, 2)), x_mm=11)
    (plain, whole), (quick, part) = metered(tower, chip), metered(tower, chip, pinning=True)
    assert plain.fallen == quick.fallen == ("chip",)
    assert not whole.fixed and 0 in part.fixed
    assert part.body_steps < 0.7 * whole.body_steps


def test_a_blow_frees_pinned_pieces(metered):
    tower = cubes(*[0] * 7, side=6)
    ram = Placement(piece("ram", (6, 6, 6), mass_g=30), x_mm=1, velocity_mm_s=(60, 0))
    verdict, meter = metered(tower, ram, pinning=True)
    assert 0 in meter.fixed and 0 in meter.removed
    assert "ram" in verdict.fallen and len(verdict.fallen) > 4


def test_retiring_takes_out_a_piece_that_is_down(metered):
    (plain, whole), (quick, part) = metered(cubes(0, 0, 7)), metered(cubes(0, 0, 7), retiring=True)
    assert plain.fallen == quick.fallen == ("c2",)
    assert 2 in part.removed and part.body_steps < whole.body_steps


def test_choosing_the_step_takes_fewer_steps_through_a_fall(metered):
    (plain, fine), (quick, coarse) = metered(cubes(0, 7)), metered(cubes(0, 7), step_choice=True)
    assert plain.fallen == quick.fallen == ("c1",)
    assert coarse.steps < fine.steps / 2


@pytest.mark.parametrize("x_mm", [4.0, 7.0], ids=["it fells the piece below", "it has no perch"])
def test_a_set_down_piece_that_statics_refutes_falls_at_the_coarse_step(metered, x_mm):
    tower = Tower([block("c0", (10, 10, 10), (0, 0, 5)), block("c1", (12, 10, 2), (4, 0, 11))])
    placement = Placement(piece("new", (10, 10, 10)), x_mm=4 + x_mm, tilt_deg=(1, 0), release="set_down")
    (plain, _), (quick, meter) = metered(tower, placement), metered(tower, placement, step_choice=True)
    assert plain.fallen == quick.fallen != ()
    assert meter.steps < meter.batches * BATCH_S * ENGINES["pybullet"].doubtful.least_hz


def test_the_step_for_a_wall_follows_what_each_brick_bears(metered):
    """Three times as long a wall loads no brick more."""

    def steps_a_batch(length):
        wall = [
            block(f"b{row}.{at}", (20, 10, 6), (20 * at + 10 * (row % 2), 0, 3 + 6 * row))
            for row in range(4)
            for at in range(length - row % 2)
        ]
        verdict, meter = metered(Tower([*wall, block("loose", (20, 10, 6), (30, 7, 27))]), step_choice=True)
        assert verdict.fallen == ("loose",)
        return meter.steps / meter.batches

    assert steps_a_batch(12) < 1.2 * steps_a_batch(4)


def test_the_reference_run_takes_no_short_cut(metered):
    """Every piece is free to the end, at the finest step, until the whole time of rest has passed."""
    verdict, meter = metered(cubes(0, 0, 0, 7), physics="bullet")
    assert verdict.fallen == ("c3",)
    assert not meter.fixed and not meter.removed
    assert meter.steps >= meter.batches * BATCH_S * ENGINES["pybullet"].fine.least_hz
    assert metered(cubes(0, 0), physics="bullet")[1].batches == REST_TICKS * BATCHES_A_TICK


def test_looking_at_a_run_does_not_change_it(monkeypatch):
    tower, placement = cubes(0, 1, 2), Placement(piece("new", (10, 10, 10)), x_mm=7.5, drop_mm=0.3)
    _, plain = Judge().film(tower, placement)
    look = simulation.outcome_at_rest
    monkeypatch.setattr(
        simulation, "outcome_at_rest", lambda run, ticks: (look(run, REST_TICKS), look(run, ticks))[1]
    )
    _, watched = Judge().film(tower, placement)
    assert len(plain) == len(watched) > 10
    assert all(
        np.array_equal(a.position, b.position)
        for a, b in zip(plain.frames[-1], watched.frames[-1], strict=True)
    )


def test_pinning_a_light_base_does_not_change_how_tilted_landings_end():
    """A fixed base would throw the piece on harder than one that gives."""
    rng, tower, heavy = np.random.default_rng(1), cubes(0, side=7), piece("heavy", (15, 15, 15))
    landings = [
        Placement(
            heavy, 0, *rng.uniform(1.8, 2.8) * np.array([1, 0.3]), 0, 0.4, (8, 0), tuple(rng.normal(0, 1, 2))
        )
        for _ in range(40)
    ]
    pinned, free = (
        np.array([Judge(short_cuts=ShortCuts(pinning=on)).survivor(tower, one) is None for one in landings])
        for on in (True, False)
    )
    assert 3 < free.sum() < 37 and (pinned != free).sum() <= 1
