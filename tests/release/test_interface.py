"""Every name, parameter, default and flag of the release is still there."""

import json
from pathlib import Path

import pytest

from tests.release import pin

RELEASED = json.loads((Path(__file__).parent / "v1" / "interface.json").read_text())


def assert_accepts(released, present):
    """A call that `released` took means the same to `present`."""
    by_place = [one[0] for one in released if one[1].startswith("POSITIONAL")]
    assert [one[0] for one in present if one[1].startswith("POSITIONAL")][: len(by_place)] == by_place
    defaults = {name: default for name, _, default in present}
    for name, kind, default in released:
        if not kind.startswith("VAR"):
            assert name in defaults
            assert default in (None, defaults[name]), name


@pytest.mark.parametrize("name", RELEASED["names"])
def test_a_released_name_takes_the_released_calls(name):
    released, present = RELEASED["names"][name], pin.describe(pin.lookup(name))
    if released["parameters"]:
        assert_accepts(released["parameters"], present["parameters"])
    for member, parameters in released.get("members", {}).items():
        assert member in present["members"]
        if parameters:
            assert_accepts(parameters, present["members"][member])


def test_the_released_names_are_still_listed_as_public():
    assert pin.interface()["names"].keys() >= RELEASED["names"].keys()


def test_the_released_commands_keep_their_flags_and_defaults():
    present = pin.interface()["commands"]
    for command, flags in RELEASED["commands"].items():
        assert present[command].items() >= flags.items(), command
