"""What the skip rule lets a tilting hand skip does stand in the engine."""

from dataclasses import replace

import numpy as np
import pytest

from splash_sim import Judge, Placement, Tower, load_pieces, stacked


@pytest.mark.parametrize("name", ["stick", "plate", "large_cube"])
@pytest.mark.parametrize("tilt_deg", [-1.5, 1.5])
def test_the_farthest_tilted_release_that_is_skipped_stands(name, tilt_deg):
    boxed = load_pieces()
    tower = stacked(Tower(), Placement(boxed.piece("small_cube")))
    release = Placement(boxed.piece(name), drop_mm=0.2, tilt_deg=(0.0, tilt_deg))
    skipped = None
    for x_mm in np.arange(0, 3.5, 0.1):
        if Judge().place(tower, further := replace(release, x_mm=x_mm)).decided_by != "statics":
            break
        skipped = further
    assert skipped is not None and skipped.x_mm > 0.5
    assert Judge("bullet").survivor(tower, skipped) is not None
