"""A subclass of `Hand` is obeyed by odds, risks and the planner, whichever method it overrides."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from splash_sim import Hand, InputError, Judge, Placement, load_hand, placement_odds, play, stack_odds
from splash_sim.aiming.risk import quick_risk
from splash_sim.game.strategies.planning.moves import miss_of
from tests.physics.builders import cubes, piece

AIM = Placement(piece("block", (10, 10, 10)))
TRUTH = 1 - (norm.cdf(5, 3, 2) - norm.cdf(-5, 3, 2)) * (2 * norm.cdf(5 / 2) - 1)


class ByErrors(Hand):
    def errors(self, normals, tower_heights_mm):
        errors = super().errors(normals, tower_heights_mm)
        errors[..., 0] += 3
        return errors


class ByRelease(Hand):
    def release(self, intended, tower, rng):
        x, y = rng.normal((0.3 * tower.height_mm, 0), 2)
        return replace(intended, x_mm=intended.x_mm + x, y_mm=intended.y_mm + y)


@pytest.mark.parametrize("kind", [ByErrors, ByRelease])
def test_a_biased_hand_has_the_same_odds_every_way(kind):
    hand, tower, rng = kind(aim_sd_mm=2), cubes(0), np.random.default_rng(0)
    brute = [Judge().survivor(tower, hand.release(AIM, tower, rng)) is None for _ in range(1500)]
    assert np.mean(brute) == pytest.approx(TRUTH, abs=0.03)
    assert placement_odds(tower, AIM, hand=hand).p_collapse == pytest.approx(TRUTH, abs=0.015)
    stack = stack_odds([AIM.piece] * 2, hand=hand, samples=1500)
    assert stack.p_collapse == pytest.approx(TRUTH, abs=0.03)
    assert quick_risk(tower, AIM, hand) == pytest.approx(TRUTH, abs=0.03)
    # The planner imagines a round miss of the same mean square.
    imagined = (8.5**0.5, 0) if kind is ByErrors else (2, 0.3 / 2**0.5)
    assert miss_of(hand) == pytest.approx(imagined, rel=0.1)


@pytest.mark.parametrize(("kind", "x_mm"), [(ByErrors, 3), (ByRelease, 0)])
def test_a_game_obeys_it(kind, x_mm):
    firsts = [
        play(players=2, hand=kind(), rules={"max_turns": 1}, seed=seed).steps[0].placement.x_mm
        for seed in range(20)
    ]
    assert np.mean(firsts) == pytest.approx(x_mm, abs=1.5)
    assert (np.std(firsts) > 1) == (kind is ByRelease)


def test_a_class_is_named_by_its_file(tmp_path, cli):
    file = tmp_path / "my,hands.py"
    file.write_text(
        "import splash_sim\n"
        "class Left(splash_sim.Hand):\n"
        "    def errors(self, normals, tower_heights_mm):\n"
        "        return super().errors(normals, tower_heights_mm) - [9, 0, 0, 0, 0, 0, 0]\n"
    )
    flags = "--stack", "small_cube,small_cube", "--samples", 50, "--json"
    rows = json.loads(cli("odds", "--hands", f'"{file}:Left",perfect', *flags)[1])["rows"]
    assert [(row["hand"], row["p_collapse"]) for row in rows] == [("Left", 1), ("perfect", 0)]
    for name, cause in (
        (f"{file}:Lef", "'Left'"),
        (file, "name the class"),
        (f"{file}:splash_sim", "subclass"),
    ):
        with pytest.raises(InputError, match=cause):
            load_hand(name)


def test_a_release_that_gives_no_placement_is_refused():
    class Forgetful(Hand):
        def release(self, intended, tower, rng):
            pass

    with pytest.raises(InputError, match="should return a Placement"):
        placement_odds(cubes(0), AIM, hand=Forgetful())
