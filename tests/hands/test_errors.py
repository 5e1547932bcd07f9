"""A new error is one class and one entry in `ERRORS`. Everything that uses a hand then obeys it."""

import math
import pickle

import numpy as np
import pytest
from pydantic import Field
from scipy.stats import norm

from splash_sim import Hand, InputError, Placement, Tower, View, load_hand, placement_odds, play, save_hand
from splash_sim.game.strategies.planning.plans import placements
from splash_sim.hands.errors import ERRORS
from splash_sim.hands.errors.base import HandError
from splash_sim.hands.hand import deviated
from splash_sim.physics.model.placement import stacked
from splash_sim.study.spec.definition import load_study
from splash_sim.study.spec.grid import build_cells
from tests.game.scripted import Statical, Table, piece


class Drift(HandError):
    """A bias, a rare slip that grows with the tower, and an uneven drop."""

    draws = 2
    bias_x_mm: float = Field(default=0.0, ge=-10, le=10)
    slip_y_mm: float = 0.0
    drop_sd_mm: float = 0.0

    def apply(self, deviation, normals, tower_height_mm):
        deviation.x_mm += self.bias_x_mm
        deviation.y_mm += (normals[0] > 1) * self.slip_y_mm * tower_height_mm / 15
        deviation.drop_mm += normals[1] * self.drop_sd_mm


@pytest.fixture(autouse=True)
def registered():
    ERRORS.append(Drift)
    yield
    ERRORS.remove(Drift)


HANDS = [
    {"aim_sd_mm": 4},
    {"aim_sd_mm": 5, "aim_axes": "x"},
    {"aim_sd_mm": 3, "judgement_sd_mm": 25, "aim_noise": "uniform"},
    {"aim_sd_mm": 2, "bias_x_mm": 6},
    {"aim_sd_mm": 2, "slip_y_mm": 8},
]


def steady_miss(hand, normal=0.0):
    return hand.model.deviation([normal] * hand.model.draws, 0.0).x_mm


def on_a_cube(yaw_deg):
    """A table with one 15 mm cube down, and the next builder to choose."""
    state = Table("Lr Lb Lg", "Ly Lo Lp", drops_result="lose").put("Lr").match.state  # so that nobody wrecks
    return state.with_changes(tower=stacked(Tower(), Placement(piece("Lr"), yaw_deg=yaw_deg)))


def brute_force(keys, yaw_deg):
    """How often a centre misses that cube's top, by sampling the errors as they are documented."""
    rng, count = np.random.default_rng(1), 400_000
    uniform = keys.get("aim_noise") == "uniform"
    units = rng.uniform(-(3**0.5), 3**0.5, (2, count)) if uniform else rng.normal(size=(2, count))
    x, y = units * math.hypot(keys["aim_sd_mm"], 0.15 * keys.get("judgement_sd_mm", 0))
    x, y = x + keys.get("bias_x_mm", 0), y * (keys.get("aim_axes") != "x")
    y = y + keys.get("slip_y_mm", 0) * (rng.random(count) < norm.sf(1))
    turned = (x + 1j * y) * np.exp(-1j * math.radians(yaw_deg))
    return np.mean(np.maximum(abs(turned.real), abs(turned.imag)) > 7.5)


@pytest.mark.parametrize("yaw_deg", [0, 25])
@pytest.mark.parametrize("keys", HANDS, ids=str)
def test_risk_odds_and_the_planner_agree_with_brute_force(keys, yaw_deg):
    hand, state, truth = load_hand(keys), on_a_cube(yaw_deg), brute_force(keys, yaw_deg)
    view = View(state, (hand, hand), np.random.default_rng(0))
    aim = view.aim(view.options[0])
    assert truth > 0.05
    assert view.risk(aim) == pytest.approx(truth, abs=0.008)
    odds = placement_odds(state.tower, aim, hand=hand, samples=40_000, engine_samples=0)
    assert odds.p_collapse == pytest.approx(truth, abs=0.01)

    assert placements(view, 0)[0].risk == pytest.approx(truth, abs=0.008)


def test_games_obey_it():
    record = play(players=2, hand={"bias_x_mm": 0.5}, rules={"max_turns": 3}, referee=Statical())
    frame = record.to_frame()
    assert list(frame.placement_x_mm - frame.intended_x_mm) == pytest.approx([0.5] * 3)


def test_one_release_and_many_are_the_same_and_no_drop_is_negative():
    hand = load_hand({"preset": "child", "tilt_sd_deg": 1, "slip_y_mm": 3, "drop_sd_mm": 1})
    tower, aim, rng = on_a_cube(0).tower, Placement(piece("Lb"), x_mm=1), np.random.default_rng(0)
    normals = np.random.default_rng(0).standard_normal((50, 1, hand.model.draws))
    many = hand.model.deviations(normals, np.array([tower.height_mm]))[:, 0]
    singly = [hand.release(aim, tower, rng) for _ in many]
    assert singly == [deviated(aim, row, hand.sets_down) for row in many]
    assert many[:, -1].min() == 0 < many[:, -1].max()
    rows = hand.errors(normals, np.array([tower.height_mm]))[:, 0]
    assert rows == pytest.approx(many[:, :7])


def test_it_is_read_saved_swept_and_scaled(tmp_path):
    (tmp_path / "left.toml").write_text('preset = "adult"\n"Bias X mm" = -1\n')
    hand = load_hand(tmp_path / "left.toml")
    assert (hand.bias_x_mm, hand.aim_sd_mm, hand.scaled(20, "wild").bias_x_mm) == (-1, 1.5, -10)
    save_hand(hand, tmp_path / "saved.toml")
    assert load_hand(tmp_path / "saved.toml") == Hand.parse(hand.model_dump(), "log") == hand
    assert pickle.loads(pickle.dumps(hand)) == hand != hand.model_copy(update={"bias_x_mm": 2.0})
    study = {"games": 1, "players": 2, "hand": "left.toml", "sweep": {"hand.bias_x_mm": [0, 2]}}
    cells = build_cells(load_study(study, folder=tmp_path))
    assert [steady_miss(cell.conditions.hands[0]) for cell in cells] == [0, 2]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [({"bias_x_mm": 11}, "bias_x_mm: should be less"), ({"bias_x": 1}, "did you mean 'bias_x_mm'")],
)
def test_its_bad_values_are_refused(keys, cause):
    with pytest.raises(InputError, match=cause):
        load_hand(keys)
    with pytest.raises(InputError, match=cause):
        Hand(**keys)


def test_it_changes_nothing_for_a_hand_without_it():
    hand = Hand(aim_sd_mm=1, bias_x_mm=0)
    assert "bias_x_mm" not in hand.model_dump()
    assert (hand.model.draws, len(hand.model.errors)) == (7, 1)


def test_a_changed_copy_has_its_own_errors():
    hand = load_hand("adult")
    assert steady_miss(hand, 1.0) == 1.5
    assert steady_miss(hand.model_copy(update={"aim_sd_mm": 3.0}), 1.0) == 3


def test_no_two_errors_share_a_key():
    keys = [key for kind in ERRORS for key in kind.model_fields]
    assert len(keys) == len({*keys} - {"name", "preset"})
