"""Towers that are heavy, round, tiny, huge or far away, in both engines."""

import json
import math
from contextlib import contextmanager

import numpy as np
import pytest

from splash_sim import (
    Body,
    Judge,
    Placement,
    RunError,
    Tower,
    load_pieces,
    load_towers,
    motion,
    play,
    stacked,
)
from splash_sim.geometry.rotations import tilt_matrix, yaw_matrix
from splash_sim.physics.dynamics.engines import ENGINES
from splash_sim.pieces.shapes.primitives import cylinder
from tests.physics.builders import block, cubes, piece, random_column

pytestmark = pytest.mark.parametrize("engine", ["pybullet", "mujoco"])
BOTH = pytest.mark.parametrize("physics", ["auto", "bullet"])
LYING = tilt_matrix(math.pi / 2, 0)


def moved(tower, yaw, x_mm, y_mm):
    turn = yaw_matrix(yaw)
    return tower.with_bodies(
        Body(b.piece, turn @ b.position + (x_mm, y_mm, 0), turn @ b.rotation) for b in tower.bodies
    )


@BOTH
@pytest.mark.parametrize("size", [0.3, 1, 12])
def test_a_heavy_block_stays_on_a_small_die_when_a_chip_falls_off_it(engine, physics, size):
    layout = [("die", 6, 0, 3), ("block", 28, 0.5, 20), ("chip", 6, 15.5, 37)]
    tower = Tower([block(name, (side * size,) * 3, (x * size, 0, z * size)) for name, side, x, z in layout])
    assert Judge(physics, engine=engine).settle(tower).fallen == ("chip",)


def test_a_heavy_block_let_go_at_a_slight_tilt_stays_on_a_die(engine):
    die, heavy = cubes(0, side=7), piece("block", (30, 30, 30))
    for tilt in ((0.5, 0), (-0.4, 0.6), (0.2, -0.9)):
        assert (
            not Judge(engine=engine).place(die, Placement(heavy, 0, 0.5, 0, 20, 0.2, tilt_deg=tilt)).collapsed
        )


@BOTH
@pytest.mark.parametrize("diameter", [4, 120])
def test_a_log_that_rolls_away_ends_the_run_and_has_not_fallen(engine, physics, diameter):
    log = Body(piece("log", cylinder(diameter, diameter)), (0, 0, diameter / 2), LYING)
    tower = Tower([log, block("cube", (0.8 * diameter,) * 3, (0.15 * diameter, 0, 1.4 * diameter))])
    verdict, film = Judge(physics, engine=engine).film(tower)
    assert (verdict.fallen, verdict.tower.ids) == (("cube",), ("log",))
    assert film.decided_frames < 400


def test_a_piece_a_hair_above_its_place_beside_a_leaning_one_settles(engine):
    lean = tilt_matrix(0, 0.004)
    posts = [
        Body(piece(name, (8, 16, 24)), (x, 0, z), lean)
        for name, x, z in (("a", 0, 16.016), ("b", 8.002, 16.3))
    ]
    assert not Judge(engine=engine).settle(Tower([block("slab", (50, 30, 4), (0, 0, 2)), *posts])).collapsed


def test_turning_shifting_or_reordering_a_tower_changes_no_verdict(engine):
    rng, judge, falls = np.random.default_rng(8), Judge(engine=engine), 0
    for _ in range(12):
        tower = random_column(rng, 6, spread_mm=1.8)
        other = moved(tower.with_bodies(tower.bodies[::-1]), rng.uniform(0, 7), *rng.uniform(-9000, 9000, 2))
        verdict = judge.settle(tower)
        assert verdict.collapsed == judge.settle(other).collapsed
        falls += verdict.collapsed
    assert 2 < falls < 12


@pytest.mark.parametrize("size", [0.25, 16])
def test_a_tower_falls_alike_at_any_size(engine, size):
    def fallen(scale):
        layout = enumerate((0, 1, 2, 5, 9))
        tower = Tower(
            [
                block(f"c{at}", (10 * scale,) * 3, (x * scale, at * scale / 4, (10 * at + 5) * scale))
                for at, x in layout
            ]
        )
        return Judge(engine=engine).settle(tower).fallen

    assert fallen(size) == fallen(1) != ()


def test_every_tower_that_a_verdict_leaves_stands_when_judged_again(engine):
    judge = Judge(engine=engine)
    game = play(
        players=2, strategies="random", pieces="workshop", rules={"max_turns": 10}, referee=judge, seed=5
    )
    assert game.collapses and not any(judge.settle(step.verdict.tower).collapsed for step in game.steps)


def restless(monkeypatch, engine, most_steps):
    """An engine that throws its bodies upwards, unless it takes more steps a batch than that."""

    @contextmanager
    def open_restless(stage):
        with ENGINES[engine].open(stage) as real:
            set_stepping, advance, steps = real.set_stepping, real.advance, []
            real.set_stepping = lambda stepping: (steps.append(stepping.steps), set_stepping(stepping))

            def advance_and_throw(batches=1):
                advance(batches)
                if steps[0] <= most_steps:
                    real.set_motion(1, np.array([0, 0, 300.0]), np.zeros(3))

            real.advance = advance_and_throw
            yield real

    monkeypatch.setitem(ENGINES, "restless", ENGINES[engine]._replace(open=open_restless))
    return Judge(engine="restless")


def test_a_run_that_gains_energy_is_made_again_and_counted(engine, monkeypatch):
    usual = ENGINES[engine].toppling.least_hz / 200
    verdict = restless(monkeypatch, engine, 2 * usual).settle(cubes(0, 6))
    assert (verdict.fallen, verdict.reruns) == (("c1",), 1)
    assert Judge(engine=engine).settle(cubes(0, 6)).reruns == 0


def test_a_run_that_always_gains_energy_fails_with_the_tower_that_shows_it(engine, monkeypatch):
    shoved = Placement(piece("new", (10, 10, 10)), x_mm=6, drop_mm=1, velocity_mm_s=(7, 0))
    with pytest.raises(RunError, match="gained energy") as raised:
        restless(monkeypatch, engine, math.inf).place(cubes(0), shoved)
    start = raised.value.tower.bodies[-1]
    assert (start.position.tolist(), start.velocity_mm_s) == (pytest.approx([6, 0, 16]), (7, 0, 0))


def test_an_audit_can_use_the_other_engine(engine, monkeypatch):
    opened, other = [], ({"pybullet", "mujoco"} - {engine}).pop()
    spec = ENGINES[other]
    monkeypatch.setitem(
        ENGINES, other, spec._replace(open=lambda stage: opened.append(stage) or spec.open(stage))
    )
    verdict = Judge(audit=1, engine=engine, audit_engine=other).place(
        cubes(0), Placement(piece("new", (8, 8, 8)))
    )
    assert (verdict.decided_by, verdict.audit_agreed, len(opened)) == ("statics", True, 1)


def test_a_tower_file_gives_velocity_spin_and_inertia(engine, tmp_path):
    top = {
        "shape": "box",
        "size": [10, 20, 30],
        "position": [0, 0, 900],
        "mass_g": 5,
        "inertia_g_mm2": [70, 70, 70],
    }
    top |= {"velocity_mm_s": [100, 0, 0], "spin_deg_s": [300, 0, 400], "yaw_deg": 90}
    (tmp_path / "top.json").write_text(json.dumps({"pieces": [top]}))
    (tower,) = load_towers(tmp_path / "top.json")
    end = motion(tower, 0.36, 50, engine=engine).frames[-1][0]
    # With equal moments the spin keeps its axis, and by now has made half a turn.
    half_turn = 2 * np.outer((0.6, 0, 0.8), (0.6, 0, 0.8)) - np.eye(3)
    lag_mm = 9810 * 0.36 / 2 / 2000  # of Euler's method, at 2 kHz
    assert end.position == pytest.approx([36, 0, 900 - 9810 * 0.36**2 / 2], abs=lag_mm)
    assert end.rotation == pytest.approx(half_turn @ yaw_matrix(math.pi / 2), abs=0.01)


def test_the_reference_landings(engine, reference):
    path, judge = reference / "towers" / "landings.jsonl", Judge(engine=engine)
    expected = [json.loads(line)["expected"]["collapsed"] for line in path.read_text().splitlines()]
    assert (
        sum(judge.settle(t).collapsed != falls for t, falls in zip(load_towers(path), expected, strict=True))
        <= 2
    )


def test_the_reference_faults(engine, reference):
    folder, judge = reference / "faults" / "physics", Judge(engine=engine)
    fallen = {
        tower.name: judge.settle(tower).fallen
        for name in ("heavy_on_light.json", "hair_above.json", "rod_rolls.json", "rolling.jsonl", "far.json")
        for tower in load_towers(folder / name)
    }
    lost = {"chip_falls_off": "chip", "rod": "rod", "40": "cube", "100": "cube", "near": "top", "far": "top"}
    assert {name: ids for name, ids in fallen.items() if ids} == {name: (one,) for name, one in lost.items()}
    wavy = load_pieces(folder / "wavy_figure.toml")
    base = stacked(Tower(), Placement(wavy.piece("cube")))
    assert (
        "cube" in judge.place(base, Placement(wavy.piece("figure"), 1, 2, -1, 49, drop_mm=0.2)).tower.ids[0]
    )
