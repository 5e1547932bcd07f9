import math
from dataclasses import replace

import numpy as np
import pytest

from lighthouse import InputError
from splash_sim import Body, Judge, Placement, Tower, analyse, load_pieces, outlook, play, stacked
from splash_sim.geometry.linear_programme import LinearProgramme, UnsolvedProgramme
from splash_sim.physics.dynamics import simulation
from splash_sim.physics.dynamics.engine import SimulationError
from splash_sim.physics.dynamics.pybullet.engine import PyBullet
from tests.physics.builders import SHAPES, block, cubes, piece, random_column

CUBE = piece("new", (10, 10, 10))
BOTH = pytest.mark.parametrize("physics", ["auto", "bullet"])


def test_only_auto_skips_the_engine():
    assert Judge("auto").settle(cubes(0, 2)).decided_by == "statics"
    verdict = Judge("bullet").settle(cubes(0, 2))
    assert (verdict.collapsed, verdict.decided_by, verdict.margin_mm) == (False, "bullet", pytest.approx(3))


@BOTH
def test_the_load_above_the_failing_contact_falls_and_the_stump_stays_put(physics):
    tower = Tower([block("base", (30, 30, 20), (-10, 0, 10)), *[
        block(f"c{at}", (10, 10, 10), (x, 0, 25 + 10 * at)) for at, x in enumerate((4, 8))
    ]])  # fmt: skip
    verdict = Judge(physics).settle(tower)
    assert (verdict.fallen, verdict.decided_by) == (("c0", "c1"), "bullet")
    assert verdict.tower.bodies == tower.bodies[:1]


@pytest.mark.parametrize(("physics", "past_mm"), [("auto", 0.001), ("bullet", 0.05)])
def test_a_slow_topple_is_a_collapse(physics, past_mm):
    tower = Tower([block("base", (20, 20, 10), (0, 0, 5)), block("pole", (8, 8, 120), (10 + past_mm, 0, 70))])
    assert Judge(physics).settle(tower).fallen == ("pole",)


@pytest.mark.parametrize(("speed_mm_s", "falls"), [(4.0, False), (4.5, True), (5.0, True)])
def test_a_post_that_creeps_over_its_edge_is_not_taken_to_be_at_rest(speed_mm_s, falls):
    base, post = Tower([block("base", (30, 30, 10), (0, 0, 5))]), piece("post", (6, 6, 60))
    upright = int(np.argmax([pose.height_mm for pose in post.shape.poses]))
    shoved = Placement(post, upright, x_mm=14.8, velocity_mm_s=(speed_mm_s, 0))
    assert [Judge(physics).place(base, shoved).collapsed for physics in ("auto", "bullet")] == [falls] * 2


@pytest.mark.parametrize("overlap_mm", [0.02, 0.1, 1])
def test_a_piece_on_the_table_has_fallen_though_it_touches_the_top(overlap_mm):
    wedge = stacked(Tower(), Placement(load_pieces("workshop").piece("wedge")))
    for x_mm in wedge.top.bounds[:, 0] + (overlap_mm - 10, 10 - overlap_mm):
        assert Judge().place(wedge, Placement(piece("slab", (20, 10, 4)), x_mm=x_mm)).fallen == ("slab",)


@BOTH
def test_a_piece_that_slides_a_little_has_not_fallen(physics):
    base = Tower([block("base", (40, 40, 10), (0, 0, 5))])
    plate = Placement(piece("plate", (15, 15, 4)), x_mm=14, velocity_mm_s=(150, 0))
    verdict = Judge(physics).place(base, plate)
    assert not verdict.collapsed
    assert verdict.tower.top.centre_mm[0] == pytest.approx(14 + 150**2 / (2 * 0.4 * 9810), abs=0.2)
    assert Judge(physics).place(base, replace(plate, velocity_mm_s=(260, 0))).fallen == ("plate",)


@BOTH
@pytest.mark.parametrize(("tilt_deg", "falls"), [(10, False), (18, True)])
def test_a_piece_let_go_at_a_tilt_rocks_back_or_goes_over(physics, tilt_deg, falls):
    base = Tower([block("base", (60, 60, 10), (0, 0, 5))])
    post = piece("post", (10, 10, 40))  # tips at 14 degrees
    upright = int(np.argmax([pose.height_mm for pose in post.shape.poses]))
    assert Judge(physics).place(base, Placement(post, upright, tilt_deg=(0, tilt_deg))).collapsed is falls


def test_a_release_fells_a_tower_that_would_balance():
    gentle = Placement(CUBE, x_mm=4.9)
    assert Judge().place(cubes(0), gentle).decided_by == "statics"
    verdict = Judge().place(cubes(0), replace(gentle, velocity_mm_s=(60, 0)))
    assert (verdict.collapsed, verdict.margin_mm) == (True, pytest.approx(0.1))


def test_a_piece_that_misses_the_top_has_fallen():
    tower = Tower([block("base", (60, 60, 10), (0, 0, 5)), block("top", (10, 10, 10), (0, 0, 15))])
    verdict = Judge().place(tower, Placement(CUBE, x_mm=20))
    assert (verdict.fallen, verdict.tower.ids) == (("new",), ("base", "top"))


def test_what_the_skip_rule_passes_stands_in_the_engine():
    """Each release is the roughest, of a halving series, that the rule accepts."""
    rng, checked = np.random.default_rng(5), 0
    while checked < 25:
        tower, new = random_column(rng, rng.integers(1, 5)), piece("new", SHAPES[rng.integers(len(SHAPES))])
        seen = outlook(tower, new)
        if not analyse(tower).stands or seen.clearance_mm <= 0:
            continue
        x, y = seen.aim_mm + rng.uniform(-0.7, 0.7, 2) * seen.clearance_mm
        speed, tilt = rng.normal(size=2) * 100, rng.normal(size=2) * 5 * (checked % 2)
        for share in 0.5 ** np.arange(10):
            rough = Placement(new, 0, x, y, 0, 4 * share, tuple(speed * share), tuple(tilt * share))
            if Judge().place(tower, rough).decided_by == "statics":
                assert not Judge("bullet").place(tower, rough).collapsed
                checked += 1
                break


def test_pieces_are_conserved_and_what_is_left_stands():
    rng, falls = np.random.default_rng(1), 0
    for _ in range(60):
        tower = random_column(rng, rng.integers(2, 12), spread_mm=1.6)
        verdict = Judge().settle(tower)
        assert sorted(verdict.fallen + verdict.tower.ids) == sorted(tower.ids)
        assert verdict.collapsed is not analyse(tower).stands
        assert analyse(verdict.tower).stands
        falls += verdict.collapsed
    assert 10 < falls < 50


@BOTH
def test_untouched_pieces_do_not_drift(physics):
    game = play(players=2, hand="expert", physics=physics, rules={"max_turns": 8}, seed=2)
    first = {}
    for step in game.steps:
        for body in step.verdict.tower.bodies:
            assert np.array_equal(first.setdefault(body.piece.id, body).position, body.position)
    assert len(first) == 8


def test_a_verdict_does_not_depend_on_what_was_judged_before():
    tower = cubes(0, 2, 4, 7, 10)
    before = Judge().film(tower)[1].frames[-1]
    Judge().settle(cubes(0, 6))
    after = Judge().film(tower)[1].frames[-1]
    assert all(np.array_equal(a.position, b.position) for a, b in zip(before, after, strict=True))


def test_a_diverged_simulation_is_an_error(monkeypatch):
    def explode(scene, batches=1):
        scene.set_motion(1, np.array([1e9, 0, 0]), np.zeros(3))

    monkeypatch.setattr(PyBullet, "advance", explode)
    with pytest.raises(SimulationError, match="diverged"):
        Judge().settle(cubes(0, 6))


def test_a_simulation_that_never_rests_is_an_error(monkeypatch):
    monkeypatch.setattr(simulation, "LONGEST_RUN_TICKS", 2)
    with pytest.raises(SimulationError, match="still moving"):
        Judge().settle(cubes(0, 6))


def test_an_audit_checks_its_share_and_changes_nothing():
    tower, placements = cubes(0), [Placement(CUBE, x_mm=x) for x in np.linspace(-3, 3, 200)]
    verdicts = [Judge(audit=0.1).place(tower, placement) for placement in placements]
    audited = [verdict.audit_agreed for verdict in verdicts if verdict.audit_agreed is not None]
    assert 8 <= len(audited) <= 35 and all(audited)
    assert {(verdict.collapsed, verdict.decided_by) for verdict in verdicts} == {(False, "statics")}


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: Placement(CUBE, x_mm=math.nan), "must be finite"),
        (lambda: Placement(CUBE, tilt_deg=3), "must be finite"),
        (lambda: Placement(CUBE, drop_mm=-1), "not negative"),
        (lambda: Placement(CUBE, pose=1), "poses 0 to 0"),
        (lambda: Placement("cube"), "needs a Piece"),
        (lambda: Body(CUBE, (0, 0), np.eye(3)), "position"),
        (lambda: Tower(table_friction=-1), "table_friction"),
        (lambda: Judge(audit="half"), "audit"),
        (lambda: Judge(engine="havok"), "unknown engine"),
        (lambda: Judge().place(cubes(0), Placement(piece("c0", (5, 5, 5)))), "already holds"),
    ],
)
def test_a_bad_value_is_refused(build, cause):
    with pytest.raises(InputError, match=cause):
        build()


def test_statics_that_cannot_be_solved_is_a_failure_with_its_tower(monkeypatch):
    def give_up(*_):
        raise UnsolvedProgramme("the statics could not be solved: Unknown")

    monkeypatch.setattr(LinearProgramme, "minimise", give_up)
    piers = Tower([block(f"pier{x}", (10, 10, 10), (x, 0, 5)) for x in (-9, 9)])
    with pytest.raises(SimulationError, match="statics could not be solved") as caught:
        Judge().place(piers, Placement(piece("beam", (30, 8, 4))))
    assert caught.value.tower.ids == ("pier-9", "pier9", "beam")


@pytest.mark.parametrize("tilt_deg", [3.5, 4, 4.5, 5, 6])
def test_a_post_at_the_top_of_its_swing_has_not_tipped(tilt_deg):
    """It tips at 11 degrees, and is slow for a while as it starts back."""
    base, post = Tower([block("base", (30, 30, 10), (0, 0, 5))]), piece("post", (8, 8, 40))
    upright = int(np.argmax([pose.height_mm for pose in post.shape.poses]))
    leaning = stacked(base, Placement(post, upright, tilt_deg=(0, tilt_deg)))
    assert not Judge().settle(leaning).collapsed


def test_a_margin_that_cannot_be_solved_costs_no_verdict(monkeypatch):
    minimise = LinearProgramme.minimise

    def give_up_without_slack(programme, costs, lower, upper):
        if upper[-1] == 0:
            raise UnsolvedProgramme("the statics could not be solved: Unknown")
        return minimise(programme, costs, lower, upper)

    monkeypatch.setattr(LinearProgramme, "minimise", give_up_without_slack)
    piers = Tower([block(f"pier{x}", (10, 10, 10), (x, 0, 5)) for x in (-9, 9)])
    verdict = Judge().place(piers, Placement(piece("beam", (30, 8, 4))))
    assert (verdict.collapsed, verdict.margin_mm) == (False, None)
