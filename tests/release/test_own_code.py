"""Users' pickled code is read into the package as it is today."""

import io
import pickle

from splash_sim import Hand, Placement
from splash_sim.migrations.own_code import OwnCodeUnpickler


def test_a_pickled_hand_gains_the_keys_that_it_lacks():
    old = Hand(aim_sd_mm=2)
    del vars(old)["scale"], vars(old)["scale_interval"]
    object.__setattr__(old, "__pydantic_extra__", None)
    held = OwnCodeUnpickler(io.BytesIO(pickle.dumps({"hands": [old]}))).load()
    assert held == {"hands": [Hand(aim_sd_mm=2)]}


def test_a_public_name_is_found_after_its_module_has_gone():
    assert OwnCodeUnpickler(io.BytesIO(b"csplash_sim.gone\nPlacement\n.")).load() is Placement
