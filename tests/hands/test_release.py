import numpy as np
import pytest

from splash_sim import Hand, InputError, Placement, load_hand, save_hand
from tests.physics.builders import cubes, piece

AIM = Placement(piece("new", (5, 5, 5)))
KEYS = ("aim_sd_mm", "judgement_sd_mm", "yaw_sd_deg", "speed_sd_mm_s", "drop_mm")
EARLIER = {"child": (2.5, 2.5, 8, 6, 0.4), "adult": (1.5, 1.3, 4, 3, 0.2), "expert": (0.8, 0.8, 2, 1.5, 0.1)}


@pytest.mark.parametrize(
    ("source", "release"),
    [
        *((name, "set_down") for name in ("child", "adult", "expert", "perfect", "child(age=2)")),
        ({"preset": "adult", "aim_sd_mm": 2}, "set_down"),
        ({"age": 4, "aim_sd_mm": 2}, "set_down"),
        ({"aim_sd_mm": 2}, "drop"),
        ({"preset": "adult", "drop_mm": 0.5}, "drop"),
        ({"preset": "adult", "drop_mm": 0}, "drop"),
        ({"age": 4, "drop_mm": 0.5}, "drop"),
        ({"preset": "adult", "release": "Drop"}, "drop"),
        ({"aim_sd_mm": 2, "drop_mm": 0.5, "release": "set down"}, "set_down"),
    ],
)
def test_which_hands_set_down(source, release, tmp_path):
    hand = load_hand(source)
    real = hand.release(AIM, cubes(0), np.random.default_rng(0))
    assert (real.release, real.drop_mm) == (release, hand.drop_mm if release == "drop" else 0)
    save_hand(hand, tmp_path / "hand.toml")
    assert load_hand(tmp_path / "hand.toml") == hand


@pytest.mark.parametrize("name", EARLIER)
def test_a_preset_that_drops_is_the_hand_of_earlier_versions(name):
    keys = dict(zip(KEYS, EARLIER[name], strict=True))
    assert load_hand({"preset": name, "release": "drop"}) == Hand(**keys)
    own = {"drop_mm": 1, "yaw_sd_deg": 3}
    assert load_hand({"preset": name, **own}) == Hand(**keys | own)
    swept = load_hand(name).with_keys({"yaw_sd_deg": 3}).with_keys({"drop_mm": 1})
    assert swept == Hand(name=name, **keys | own)


def test_a_child_of_a_stated_age_keeps_its_aim_when_it_drops():
    hand = load_hand({"preset": "child", "age": 6, "release": "drop"})
    assert (hand.aim_sd_mm, hand.tilt_sd_deg) == (load_hand("child").aim_sd_mm, 0)
    assert not hand.with_keys({"age": 3}).sets_down
    assert hand.with_keys({"age": 3}).tilt_sd_deg == 0


def test_a_stated_tilt_is_kept():
    assert load_hand({"preset": "adult", "release": "drop", "tilt_sd_deg": 1}).tilt_sd_deg == 1


def test_an_unknown_release_is_refused():
    with pytest.raises(InputError, match="unknown release 'throw'"):
        load_hand({"release": "throw"})
