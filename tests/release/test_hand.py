"""The hand file that the release wrote opens whole, and is replaced only while it is unedited."""

import shutil
import tomllib
from pathlib import Path

import pytest

import splash_sim
from splash_sim import Hand, InputError, load_hand, save_hand

V1 = Path(__file__).parent / "v1"
QUICK = ("--samples", 200, "--engine-samples", 0)


@pytest.fixture
def file(tmp_path):
    return Path(shutil.copy(V1 / "hand.toml", tmp_path))


def test_it_opens_whole(file):
    stored = tomllib.loads(file.read_text())
    assert [("format_version", 1), *load_hand(file).model_dump().items()] == list(stored.items())


def test_a_pickled_hand_equals_a_new_one():
    hand, old = load_hand("adult"), Hand.__new__(Hand)
    old.__setstate__(hand.__getstate__() | {"__pydantic_extra__": None})
    assert old == hand and old.model_dump() == hand.model_dump()


def test_a_program_loads_changes_and_saves_it_again_and_again(file):
    for aim in (2.0, 3.0):
        save_hand(load_hand(file).model_copy(update={"aim_sd_mm": aim}), file)
        assert load_hand(file).aim_sd_mm == aim


def test_calibrate_replaces_it(file, cli):
    assert cli("calibrate", V1 / "heights.csv", "--out", file, *QUICK)[0] == 0
    assert load_hand(file) != load_hand(V1 / "hand.toml")


@pytest.mark.parametrize(("old", "new"), [("4.733", "6.0"), ("name", "# Ana's\nname"), ('"xy"', '"x"')])
def test_an_edit_of_it_is_kept(file, cli, old, new):
    file.write_text(edited := file.read_text().replace(old, new))
    code, _, errors = cli("calibrate", V1 / "heights.csv", "--out", file, *QUICK)
    assert code == 2 and "--overwrite" in errors
    with pytest.raises(InputError, match="holds work of yours"):
        save_hand(load_hand("child"), file)
    assert file.read_text() == edited


class Biased(splash_sim.Hand):
    def errors(self, normals, tower_heights_mm):
        errors = super().errors(normals, tower_heights_mm)
        errors[..., 0] += 5
        return errors


class Wide(splash_sim.Hand):
    def spread_mm(self, tower_height_mm):
        return 3.0


def test_a_subclass_that_overrides_a_released_method_steers_games_and_odds():
    def odds(hand):
        return splash_sim.stack_odds("small_cube,plate", hand=hand, samples=2000, engine_samples=0).p_collapse

    def first_release(hand):
        return splash_sim.play(players=2, hand=hand, rules={"max_turns": 1}).steps[0].placement

    assert odds(Biased()) == 1 and first_release(Biased()).x_mm == 5
    plain = splash_sim.Hand(aim_sd_mm=3)
    assert odds(Wide()) == odds(plain) and first_release(Wide()) == first_release(plain)
