"""Each short cut alone: it saves what it says, and changes no clear verdict."""

from contextlib import contextmanager

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.optimize import brentq, lsq_linear
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from splash_sim import Judge, Placement, Tower, analyse, stacked
from splash_sim.judge.falls import SplashFalls
from splash_sim.physics.dynamics.collider import collider_of
from splash_sim.physics.dynamics.engines import ENGINES
from splash_sim.physics.dynamics.run import Method
from splash_sim.physics.dynamics.short_cuts import NO_SHORT_CUTS, ShortCuts
from splash_sim.physics.dynamics.short_cuts.flight import fly, least_gap
from splash_sim.physics.dynamics.short_cuts.retiring import find_retiring
from splash_sim.physics.dynamics.short_cuts.rewinding import History
from splash_sim.physics.dynamics.short_cuts.stand_ins import stand_in_for
from splash_sim.physics.dynamics.simulation import simulate
from splash_sim.physics.model.scenario import Scenario
from tests.physics.builders import block, cross, cubes, held, piece, random_column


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


def crosses(*xs):
    tower = Tower()
    for at, x in enumerate(xs):
        tower = stacked(tower, held(cross(f"x{at}"), "flat", x_mm=x, yaw_deg=25 * at))
    return tower


def test_a_stand_in_touches_where_its_piece_does_and_stays_within_its_hull():
    tower = crosses(0, 1, 3, 2, 2)
    assert [stand_in_for(Scenario.of_tower(tower), at, 0.0) is None for at in range(5)] == [0, 0, 0, 1, 1]
    body = tower.bodies[1]
    own = stand_in_for(Scenario.of_tower(tower), 1, 0.0)
    corners = own @ (body.rotation @ collider_of(body.piece.shape).axes).T + body.centre_mm
    for lower, level in ((0, 8), (1, 16)):
        true = np.vstack([one.points for one in tower.contacts if one.lower == lower])
        face = corners[np.isclose(corners[:, 2], level)]
        assert ConvexHull(face[:, :2]).volume == pytest.approx(ConvexHull(true[:, :2]).volume)
    planes = ConvexHull(body.corners).equations
    assert (corners @ planes[:, :3].T + planes[:, 3]).max() < 1e-6


@pytest.mark.parametrize("past_mm", [-0.4, 0.4])
def test_stand_ins_tip_where_the_true_pieces_do(past_mm):
    """Hulls would hold this lean, in the corners between the arms."""

    def leaning(x):
        return crosses(0, x, x, x, x)

    edge = brentq(lambda x: analyse(leaning(x)).margin_mm + past_mm, 0, 14)
    scenario = Scenario.of_tower(leaning(edge))
    method = Method(ENGINES["pybullet"], NO_SHORT_CUTS._replace(stand_ins=True), reference=True)
    (fallen, _), _ = simulate(scenario, SplashFalls(scenario), method)
    assert fallen == ({1, 2, 3, 4} if past_mm > 0 else set())


def test_a_pivoting_column_falls_as_a_rigid_pendulum(metered):
    tower = Tower([block("base", (60, 60, 10), (-30, 0, 5), mass_g=500)])
    for at in range(8):
        tower = stacked(tower, Placement(piece(f"c{at}", (10, 10, 10)), x_mm=0.6))
    on = {"pivoting": True, "pinning": True, "step_choice": True}
    (plain, stepped), (quick, spared) = metered(tower, **on | {"pivoting": False}), metered(tower, **on)
    assert plain.fallen == quick.fallen == tower.ids[1:]
    assert spared.body_steps < 0.7 * stepped.body_steps

    _, film = Judge().film(tower)
    leans = np.array([np.arccos(frame[-1].rotation[2, 2]) for frame in film.frames[: film.decided_frames]])
    inertia = (10**2 + 80**2) / 12 + 40**2 + 0.6**2

    def rates(_, now):
        return now[1], 9810 * (40 * np.sin(now[0]) + 0.6 * np.cos(now[0])) / inertia

    start, stop = np.searchsorted(np.maximum.accumulate(leans), np.radians([2, 9]))
    rate = (leans[start + 1] - leans[start - 1]) / (2 * film.step_s)
    swung = solve_ivp(rates, (0, (stop - start) * film.step_s), (leans[start], rate), rtol=1e-9)
    assert leans[stop] == pytest.approx(swung.y[0, -1], rel=0.01)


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
