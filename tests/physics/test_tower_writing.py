from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import splash_sim
from splash_sim import Judge, Placement, Tower, load_pieces, load_towers, save_tower, stacked
from splash_sim.physics.tower_files import parse_tower


@pytest.mark.parametrize("name", ["boxed", "workshop"])
def test_a_saved_tower_comes_back_with_its_shapes_surfaces_and_motion(name, tmp_path):
    rng, box = np.random.default_rng(0), splash_sim.load_pieces(name).with_changes("*", "tolerance", 0.1)
    pieces = {piece.name: piece for piece in box.pieces(rng)}.values()
    bodies = [
        splash_sim.Body(
            replace(piece, mass_g=1.5 + at, friction=0.3, restitution=0.2, rolling_resistance_mm=0.1),
            (100 * at, 3, 60),
            Rotation.from_rotvec(rng.normal(size=3)).as_matrix(),
            (1.0, 2.0, -3.0),
            (0.0, 40.0, 0.0),
        )
        for at, piece in enumerate(pieces)
    ]
    tower = splash_sim.Tower(tuple(bodies), 0.7, "thrown", 0.1, 0.5)
    (back,) = splash_sim.load_towers(splash_sim.save_tower(tower, tmp_path / "new" / "tower.json"))
    assert (back.name, back.table, back.ids) == (tower.name, tower.table, tower.ids)
    for old, new in zip(tower.bodies, back.bodies, strict=True):
        assert new.bounds == pytest.approx(old.bounds, abs=1e-3)
        assert new.centre_mm == pytest.approx(old.centre_mm, abs=1e-3)
        assert (new.velocity_mm_s, new.spin_deg_s) == (old.velocity_mm_s, old.spin_deg_s)
        assert (
            replace(new.piece, shape=old.piece.shape, name=old.piece.name, colour=old.piece.colour)
            == old.piece
        )


def test_given_moments_are_kept_and_other_work_is_not_replaced(tmp_path):
    die = {
        "shape": "box",
        "size": [8, 8, 8],
        "position": [0, 0, 4],
        "mass_g": 2,
        "inertia_g_mm2": [30, 31, 32],
    }
    tower, path = parse_tower({"pieces": [die]}), tmp_path / "die.json"
    path.write_text("my notes")
    with pytest.raises(splash_sim.InputError, match="holds work of yours"):
        splash_sim.save_tower(tower, path)
    (back,) = splash_sim.load_towers(splash_sim.save_tower(tower, path, overwrite=True))
    assert np.diag(back.bodies[0].piece.shape.inertia_mm2) == pytest.approx([15, 15.5, 16])


def test_a_tower_with_an_outline_opens_again(tmp_path):
    (tmp_path / "house.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="20mm" height="20mm" viewBox="0 0 20 20">'
        '<path d="M 0 20 H 20 V 10 L 6 0 L 0 10 Z"/></svg>'
    )
    (tmp_path / "set.toml").write_text('[[pieces]]\nname = "house"\nfile = "house.svg"\nthickness = 8\n')
    tower = stacked(Tower(), Placement(load_pieces(tmp_path / "set.toml").piece("house"), yaw_deg=30))
    (again,) = load_towers(save_tower(tower, tmp_path / "out" / "tower.json"))
    assert again.bodies[0].piece.shape.volume_mm3 == pytest.approx(300 * 8)
    assert again.bodies[0].bounds == pytest.approx(tower.bodies[0].bounds, abs=1e-4)


def test_a_bare_table_has_a_film_of_one_frame():
    verdict, film = Judge().film(Tower())
    assert (verdict.collapsed, len(film)) == (False, 1)
