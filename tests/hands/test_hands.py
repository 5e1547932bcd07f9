from dataclasses import replace

import numpy as np
import pytest

from lighthouse import InputError
from splash_sim import Hand, Placement, Tower, load_hand, save_hand
from tests.physics.builders import cubes, piece

AIM = Placement(piece("new", (5, 5, 5)), x_mm=1, y_mm=2, yaw_deg=30)


def test_a_perfect_hand_does_as_intended():
    assert load_hand("perfect").release(AIM, cubes(0), np.random.default_rng(0)) == replace(
        AIM, release="set_down"
    )


@pytest.mark.parametrize("noise", ["normal", "uniform"])
def test_errors_have_the_stated_spreads(noise):
    hand = Hand(
        aim_sd_mm=3,
        judgement_sd_mm=8,
        yaw_sd_deg=2,
        speed_sd_mm_s=7,
        tilt_sd_deg=1,
        drop_mm=0.3,
        aim_noise=noise,
    )
    rng, tower = np.random.default_rng(0), cubes(0, side=50)
    real = [hand.release(AIM, tower, rng) for _ in range(4000)]
    numbers = np.array([(one.x_mm, one.y_mm, one.yaw_deg, *one.velocity_mm_s, *one.tilt_deg) for one in real])
    assert numbers.std(axis=0) == pytest.approx([5, 5, 2, 7, 7, 1, 1], rel=0.05)
    assert numbers.mean(axis=0) == pytest.approx([1, 2, 30, 0, 0, 0, 0], abs=0.4)
    assert {one.drop_mm for one in real} == {0.3}


def test_nothing_is_misjudged_on_a_bare_table():
    assert Hand(judgement_sd_mm=5).release(AIM, Tower(), np.random.default_rng(0)) == AIM


def test_a_hand_file_round_trips_and_builds_on_a_preset(tmp_path):
    (tmp_path / "mine.toml").write_text('\ufeffPreset = "Child"\r\naim_sd_mm = 1\r\n', encoding="utf-8")
    hand = load_hand(tmp_path / "mine.toml")
    assert (hand.name, hand.aim_sd_mm, hand.drop_mm) == ("mine", 1, load_hand("child").drop_mm)
    save_hand(hand, tmp_path / "again.toml")
    assert load_hand(tmp_path / "again.toml") == hand


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("aim_sd_mm = -1", "aim_sd_mm"),
        ("aim_sd = 1", "'aim_sd_mm'"),
        ("drop_mm = nan", "drop_mm"),
        ("", "no hand"),
    ],
)
def test_a_bad_hand_file_is_refused(tmp_path, text, cause):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(InputError, match=f"bad.toml.*{cause}"):
        load_hand(tmp_path / "bad.toml")


def test_an_edited_file_is_replaced_only_when_asked(tmp_path):
    path, hand = tmp_path / "mine.toml", Hand(aim_sd_mm=1)
    save_hand(hand, path)
    path.write_text(path.read_text().replace("aim_sd_mm = 1.0", "aim_sd_mm = 1.2"))
    with pytest.raises(InputError, match="overwrite=True"):
        save_hand(hand, path)
    assert load_hand(path).aim_sd_mm == 1.2
    save_hand(hand, path, overwrite=True)
    assert load_hand(path) == hand


def test_the_scale_multiplies_every_error_and_is_stored_only_when_set(tmp_path):
    keys = {"preset": "child", "tilt_sd_deg": 1}
    plain, scaled = load_hand(keys), load_hand(keys | {"scale": 2, "scale_interval": [1.5, 2.5]})
    normals, heights = np.random.default_rng(0).standard_normal((9, 1, 7)), np.array([40.0])
    assert scaled.deviations(normals, heights) == pytest.approx(2 * plain.deviations(normals, heights))
    assert scaled.spread_mm(40) == 2 * plain.spread_mm(40)
    assert not {"scale", "scale_interval"} & plain.model_dump().keys()
    save_hand(scaled, tmp_path / "hand.toml")
    assert load_hand(tmp_path / "hand.toml") == scaled
    with pytest.raises(InputError, match="scale_interval: should be"):
        load_hand({"scale_interval": [2, 1]})
