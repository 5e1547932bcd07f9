"""The hand files that each release wrote open whole."""

import shutil
import tomllib
from pathlib import Path

import pytest

from splash_sim import InputError, load_hand, save_hand

STORED = Path(__file__).parent


@pytest.mark.parametrize("name", ["v1/hand.toml", "v2/adult.toml", "v2/calibrated.toml"])
def test_it_opens_whole(name):
    stored, hand = tomllib.loads((STORED / name).read_text()), load_hand(STORED / name)
    del stored["format_version"]
    assert hand.model_dump(mode="json").items() >= stored.items()


def test_an_unedited_file_is_replaced(tmp_path):
    file = shutil.copy(STORED / "v2/calibrated.toml", tmp_path)
    save_hand(load_hand("child"), file)
    assert load_hand(file) == load_hand("child")


def test_a_file_with_no_checksum_is_replaced_only_on_request(tmp_path):
    file = shutil.copy(STORED / "v1/hand.toml", tmp_path)
    with pytest.raises(InputError, match="holds work of yours"):
        save_hand(load_hand("child"), file)
    save_hand(load_hand("child"), file, overwrite=True)
    assert load_hand(file) == load_hand("child")
