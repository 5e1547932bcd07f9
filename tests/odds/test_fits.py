"""The odds read the table of fits, and a matrix that is stopped goes on."""

from dataclasses import replace
from functools import partial

import pytest

from splash_sim import Hand, Placement, Tower, load_hand, pair_odds, placement_odds, stack_odds, stacked
from splash_sim.aiming import safe_region
from splash_sim.aiming.fits import fits_on
from splash_sim.core.progress import Cancelled
from splash_sim.game.strategies.aims import prospect
from splash_sim.judge.judge import Judge
from splash_sim.odds.sampling_kernel import AT_BALANCE
from splash_sim.odds.stacking import Stacking
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from splash_sim.pieces.shapes.primitives import box
from tests.odds.proofs import proved_and_judged
from tests.physics.builders import arch, held, piece, sawn

ADULT = load_hand("adult")
# Its only shelf is well to one side of its centre, below a spike.
CHAIR = sawn("chair", [(0, 0), (44, 0), (44, 8), (20, 8), (10, 30), (0, 8)])
BLOCK = piece("block", (10, 10, 10))
BOXES = PieceSet((PieceKind("die", box((7, 7, 7)), 1), PieceKind("stick", box((25, 5, 5)), 1)))


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SPLASH_SIM_CACHE", str(tmp_path))


def test_the_matrix_aims_at_the_best_fit_and_gives_its_room():
    pieces = PieceSet(
        (PieceKind("chair", CHAIR.shape, 1, poses=("as_drawn",)), PieceKind("block", BLOCK.shape, 1))
    )
    chair, block = held(pieces.piece("chair")), pieces.piece("block")
    best = fits_on(chair.piece, chair.pose, block, 0, ADULT)[0]
    by_table, by_judge = (pair_odds(pieces, engine_samples=runs, workers=1).rows for runs in (0, 60))
    assert abs(best.x_mm) > 5 and by_table[3]["room_mm"] == pytest.approx(5)
    assert (by_table[1]["room_mm"], by_table[1]["p_collapse"]) == (best.room_mm, 1 - best.chance)
    assert by_table[1]["effective_samples"] == best.tries and by_table[1]["ci_high"] > 0.3
    assert by_judge[1]["engine_runs"] > 5 and by_judge[1]["p_collapse"] < 0.2


def test_a_piece_named_alone_is_aimed_as_careful_aims_it():
    tower = stacked(Tower(), held(CHAIR, x_mm=20, yaw_deg=30))
    aim = prospect(tower, BLOCK, 0, ADULT).placement
    named, aimed = (placement_odds(tower, one, samples=500, engine_samples=20) for one in (BLOCK, aim))
    assert named == aimed and named.p_collapse < 0.2


def test_no_sample_of_a_stack_scans_for_its_aim(monkeypatch):
    monkeypatch.setattr(safe_region, "runs_along", None)
    upright = replace(CHAIR, only_poses=(held(CHAIR).pose,))
    assert stack_odds([upright, BLOCK], samples=100, engine_samples=10, workers=1).engine_runs == 10


def test_the_compiled_loop_and_the_judge_aim_figures_alike():
    """A difference of aim would part them at the edges, which this hand often reaches."""
    shelf = sawn("shelf", [(0, 0), (30, 0), (30, 4), (16, 4), (16, 12), (0, 12)])
    steps = (
        Placement(piece("plinth", (30, 16, 8))),
        held(arch("arch", 24, leg=7)),
        held(shelf),
        Placement(BLOCK),
    )
    stacking = Stacking(Tower(), steps, Hand(release="set_down", aim_sd_mm=2.5, yaw_sd_deg=15), AT_BALANCE)
    proved, judged = proved_and_judged(stacking, 200)
    assert len(proved) > 100 and len(set(proved)) > 1 and judged == proved


@pytest.mark.parametrize("effort", [{"engine_samples": 40}, {"precision": 0.02}], ids=["budget", "precision"])
def test_a_stopped_matrix_goes_on_to_the_same_result(monkeypatch, tmp_path, effort):
    screened, by_statics = [], Stacking.by_statics
    monkeypatch.setattr(Stacking, "by_statics", lambda *given: screened.append(1) or by_statics(*given))
    monkeypatch.setattr(Judge, "survivor", lambda self, tower, real, top_only: stacked(tower, real.landed()))

    def run(**more):
        screened.clear()
        return pair_odds(
            BOXES, hand={"preset": "child", "tilt_sd_deg": 8}, samples=30_000, **effort, **more
        ).rows, len(screened)

    def stop(share, done, total):
        if done > share * total:
            raise Cancelled

    whole, cost = run(workers=1)
    for share in (0.4, 0.95):
        with pytest.raises(Cancelled):
            run(workers=1, progress=partial(stop, share))
        if share == 0.4:
            assert run(seed=1, workers=1)[0] != whole
        resumed, rest = run(workers=1)
        assert resumed == whole and rest < cost
    assert not list((tmp_path / "odds").iterdir())


def test_the_workers_change_nothing_in_a_matrix():
    assert (
        pair_odds(BOXES, engine_samples=8, workers=1).rows
        == pair_odds(BOXES, engine_samples=8, workers=2).rows
    )
