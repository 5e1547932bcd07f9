import subprocess
import sys

import numpy as np
import pytest

from splash_sim import Careful, InputError, load_study, replay, sweep
from splash_sim.study.spec.grid import build_cells
from splash_sim.study.store.cells import cell_files, read_cell
from splash_sim.study.store.manifest import describe_study


@pytest.mark.parametrize(
    "keys",
    [
        {
            "pieces": "workshop",
            "strategies": ["random", Careful(np.float64(0.1)), "trapper(daring=0.2)", "saboteur", "planner"],
            "hand": ["child", {"aim_sd_mm": 1 / 3}, "perfect", "adult", "expert"],
            "sweep": {"pieces.block.scale": [1, 1.1], "rules.preset": ["leaflet", "boxed"]},
        },
        {"game": "lighthouse", "strategies": "random,selfish,greedy:never,flexible", "rules": {"supply": 9}},
    ],
)
def test_cells_of_built_in_parts_are_data_alone(keys, tmp_path):
    study = load_study({"games": 1, **keys})
    cells = build_cells(study)
    ((name, content),) = cell_files(cells).items()
    assert name == "cells.json"
    (tmp_path / name).write_bytes(content)
    for cell in cells:
        again = read_cell(tmp_path, describe_study(study, cells), cell.number, trust=False)
        assert again.conditions.describe() == cell.conditions.describe()
        assert again.conditions.piece_data() == cell.conditions.piece_data()
        assert [(type(s), vars(s)) for s in again.strategies] == [(type(s), vars(s)) for s in cell.strategies]


def test_a_built_in_strategy_with_more_than_its_parameters_is_kept_as_code(stacking):
    marked = Careful()
    marked.mark = 1
    assert "strategies.pickle" in cell_files(build_cells(load_study(stacking | {"strategies": [marked]})))


@pytest.mark.parametrize("content", [b"", b"[]", b'{"format_version": 2, "cells": []}'])
def test_damaged_cells_are_named_and_a_rerun_restores_them(dice, tmp_path, content):
    turns = sweep(dice, tmp_path, workers=1).games["turns"][0]
    (tmp_path / "cells.json").write_bytes(content)
    with pytest.raises(InputError, match=r"cells\.json: cannot be read"):
        replay(tmp_path, game=0)
    sweep(dice, tmp_path, workers=1)
    assert replay(tmp_path, game=0).turns == turns


def test_a_lighthouse_study_loads_no_physics(tmp_path):
    script = (
        "import sys, splash_sim;"
        "splash_sim.sweep({'game': 'lighthouse', 'games': 1}, sys.argv[1], workers=1);"
        "splash_sim.replay(sys.argv[1], game=0);"
        "print([name for name in sys.modules if name.startswith(('splash_sim.physics', 'pybullet'))])"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).strip() == "[]"
