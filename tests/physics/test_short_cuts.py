"""Each short cut alone: it saves what it says, and changes no clear verdict."""

from contextlib import contextmanager

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.optimize import lsq_linear
from scipy.spatial.transform import Rotation

from splash_sim import Judge, Placement, Tower, analyse
from splash_sim.physics.dynamics.engines import ENGINES
from splash_sim.physics.dynamics.short_cuts import NO_SHORT_CUTS, ShortCuts
from splash_sim.physics.dynamics.short_cuts.flight import fly, least_gap
from splash_sim.physics.dynamics.short_cuts.retiring import find_retiring
from splash_sim.physics.dynamics.short_cuts.rewinding import History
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
    def judge(tower, placement=None, **on):
        meter = Meter()

        @contextmanager
        def open_meter(stage):
            with ENGINES["pybullet"].open(stage) as meter.engine:
                yield meter

        monkeypatch.setitem(ENGINES, "meter", ENGINES["pybullet"]._replace(open=open_meter))
        chosen = Judge(engine="meter", short_cuts=NO_SHORT_CUTS._replace(**on))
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


@pytest.mark.parametrize("rewinding", [False, True])
def test_a_blow_frees_pinned_pieces(metered, rewinding):
    tower = cubes(*[0] * 7, side=6)
    ram = Placement(piece("ram", (6, 6, 6), mass_g=30), x_mm=1, velocity_mm_s=(60, 0))
    verdict, meter = metered(tower, ram, pinning=True, rewinding=rewinding)
    assert 0 in meter.fixed and 0 in meter.removed
    assert "ram" in verdict.fallen and len(verdict.fallen) > 4


@pytest.mark.parametrize(("rewinding", "tick"), [(True, 1), (False, 3)])
def test_rewinding_goes_back_to_before_the_blow(rewinding, tick):
    history = History("tick 0", rewinding=rewinding)
    for later in (1, 2, 3):
        history.add(f"tick {later}")
    assert (history.back_to(1), history.ticks) == (f"tick {tick}", tick)


def test_retiring_takes_out_a_piece_that_is_down(metered):
    (plain, whole), (quick, part) = metered(cubes(0, 0, 7)), metered(cubes(0, 0, 7), retiring=True)
    assert plain.fallen == quick.fallen == ("c2",)
    assert 2 in part.removed and part.body_steps < whole.body_steps


def test_pushing_starts_a_topple_that_is_slow_to_begin(metered):
    tower = Tower([block("base", (20, 20, 10), (0, 0, 5)), block("pole", (8, 8, 120), (10.02, 0, 70))])
    (plain, slow), (pushed, quick) = metered(tower), metered(tower, pushing=True)
    assert plain.fallen == pushed.fallen == ("pole",)
    assert quick.batches < slow.batches


def test_choosing_the_step_takes_fewer_steps_through_a_fall(metered):
    (plain, fine), (quick, coarse) = metered(cubes(0, 7)), metered(cubes(0, 7), step_choice=True)
    assert plain.fallen == quick.fallen == ("c1",)
    assert coarse.steps < fine.steps / 2


def test_pinning_leaves_only_the_neighbours_of_a_loose_brick_free(metered):
    wall = [
        block(f"b{row}.{at}", (20, 10, 6), (20 * at + 10 * (row % 2), 0, 3 + 6 * row))
        for row in range(4)
        for at in range(6 - row % 2)
    ]
    verdict, meter = metered(
        Tower([*wall, block("loose", (20, 10, 6), (30, 7, 27))]), pinning=True, step_choice=True
    )
    assert verdict.fallen == ("loose",)
    assert len(meter.fixed) > 15 and meter.body_steps < 8 * meter.steps


def state_of(centre, turn, velocity=(0, 0, 0), spin=(0, 0, 0)):
    return np.array([*centre, *np.roll(turn.as_quat(), 1), *velocity, *spin], float)


def test_a_flight_follows_eulers_equations():
    moments, turn, spin = np.array([4.0, 30.0, 31.5]), Rotation.random(rng=1), np.array([20.0, -9.0, 14.0])

    def rates(_, now):
        own, (a, b, c) = now[:3], now[:3]
        turning = now[3:].reshape(3, 3) @ [[0, -c, b], [c, 0, -a], [-b, a, 0]]
        return [*(np.cross(moments * own, own) / moments), *turning.ravel()]

    start = [*turn.inv().apply(spin), *turn.as_matrix().ravel()]
    end = solve_ivp(rates, (0, 0.2), start, rtol=1e-9).y[3:, -1].reshape(3, 3)
    state = state_of((0, 0, 300), turn, (50, 0, 0), spin)
    for _ in range(80):
        fly(state, moments, 0.0025)
    assert state[:3] == pytest.approx([10, 0, 300 - 9810 * 0.02])
    assert Rotation.from_quat(np.roll(state[3:7], -1)).as_matrix() == pytest.approx(end, abs=0.01)


def test_the_gap_between_boxes_is_never_overstated_and_is_positive_if_they_are_apart():
    rng, apart = np.random.default_rng(0), 0
    for _ in range(60):
        halves, turns, centre = rng.uniform(1, 12, (2, 3)), Rotation.random(2, rng=rng), rng.normal(0, 12, 3)
        axes, limits = np.hstack([turns[0].as_matrix(), -turns[1].as_matrix()]), halves.ravel()
        distance = np.linalg.norm(lsq_linear(axes, centre, (-limits, limits), method="bvls").fun)
        gap = least_gap(state_of((0, 0, 0), turns[0]), halves[0], state_of(centre, turns[1]), halves[1])
        assert gap <= distance + 1e-9 and (gap > 0) == (distance > 1e-9)
        apart += gap > 0
    assert 10 < apart < 50


@pytest.mark.parametrize(
    ("shelf_mm", "kick_mm_s", "retires"), [(30, 0, True), (40, 0, False), (30, 20, False)]
)
def test_a_piece_retires_once_it_flies_freely_and_will_miss(shelf_mm, kick_mm_s, retires):
    """The chip passes the shelf's height 36.8 mm out."""
    level = Rotation.identity()
    states = np.array([state_of((0, 0, 40), level), state_of((22.5, 0, 141.5), level, (100, 0, 0))])
    last = states.copy()
    last[1, 9] += 9810 * 0.01 + kick_mm_s
    halves = np.array([(shelf_mm, 3, 0.5), (1.5, 1.5, 1.5)])
    sizes = np.linalg.norm(halves, axis=1), halves, np.ones((2, 3))
    clear, flying = find_retiring(states, last, 0.01, *sizes, np.array([False, True]), np.array([1]), 60.0)
    assert (clear.tolist(), flying) == ([False, retires], not kick_mm_s)
