"""The table of fits: what it holds, and that keeping it changes nothing."""

from dataclasses import replace

import numpy as np
import pytest

from splash_sim import Body, Judge, Placement, Tower, load_hand, stacked
from splash_sim.aiming import fits
from splash_sim.aiming.fits import carried, fits_on
from splash_sim.geometry.rotations import yaw_matrix
from tests.physics.builders import arch, held, notch, piece, sawn

ADULT, BRICK = load_hand("adult"), piece("brick", (10, 8, 6))
# Its only hollow is 8 mm to one side.
LOPSIDED = held(sawn("lopsided", [(-18, 0), (18, 0), (18, 14), (16, 14), (8, 8), (-18, 26)]))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SPLASH_SIM_CACHE", str(tmp_path))
    fits._fits.cache_clear()
    return tmp_path / "fits"


def afresh(lower, upper, hand=ADULT):
    fits._fits.cache_clear()
    return fits_on(lower.piece, lower.pose, upper.piece, upper.pose, hand)


def test_the_best_fit_holds_wherever_the_lower_piece_lies():
    (body,), fit = stacked(Tower(), LOPSIDED).bodies, afresh(LOPSIDED, Placement(BRICK))[0]
    turn, rng = yaw_matrix(2.0), np.random.default_rng(0)
    tower = Tower([Body(body.piece, turn @ body.position + (30, -7, 0), turn @ body.rotation)])
    aim = carried(fit, tower.top, LOPSIDED.pose, BRICK, 0)
    held_share = np.mean(
        [Judge().survivor(tower, ADULT.release(aim, tower, rng)) is not None for _ in range(40)]
    )
    assert fit.x_mm > 3 and fit.interval[0] <= held_share <= fit.interval[1] and held_share > 0.8


def test_a_piece_with_no_perch_has_no_fit():
    spire = held(sawn("spire", [(-12, 0), (12, 0), (0, 30)]))
    assert afresh(spire, Placement(BRICK)) == ()


def test_a_kept_entry_is_not_searched_again_and_a_damaged_one_is(folder, monkeypatch):
    lower, upper = held(notch("notch")), held(arch("arch", 16))
    first, (file,), searched = afresh(lower, upper), folder.iterdir(), []
    search = fits._searched
    monkeypatch.setattr(fits, "_searched", lambda *given: searched.append(1) or search(*given))
    assert afresh(lower, upper) == first != () and not searched
    file.write_bytes(file.read_bytes()[:-3] + b"0]]")
    assert afresh(lower, upper) == first and searched


def test_copies_share_an_entry_but_hands_and_shapes_do_not(folder):
    lower, upper = held(notch("notch")), held(arch("arch", 16))
    miscut = upper.piece.shape.miscut(np.array([0.1, -0.1, 0.05]))
    mass_g = upper.piece.mass_g * miscut.volume_mm3 / upper.piece.shape.volume_mm3
    copy = replace(upper, piece=replace(upper.piece, id="other", shape=miscut, mass_g=mass_g))
    assert afresh(lower, copy) == afresh(lower, upper) and len(list(folder.iterdir())) == 1
    afresh(lower, upper, load_hand("child"))
    afresh(held(notch("notch", depth=5)), upper)
    assert len(list(folder.iterdir())) == 3
