import zipfile

import numpy as np
import pytest
import trimesh
from manifold3d import Manifold

from splash_sim.core.errors import InputError
from splash_sim.pieces.io import mesh_reading
from splash_sim.pieces.io.mesh_files import load_mesh
from splash_sim.pieces.io.units import UNIT_MM
from splash_sim.pieces.mesh.solids import corners_of
from tests.pieces.models import FORMS, block, ell, made, save, square_cup

ELL = corners_of(ell())
CUBE = corners_of(block((10, 10, 10)))


def assert_is_the_ell(shape):
    assert shape.volume_mm3 == pytest.approx(750, rel=1e-3)
    assert shape.parts_error < 2e-3
    assert [pose.name for pose in shape.poses] == [pose.name for pose in made(ell).poses]
    assert [pose.tipping_deg for pose in shape.poses] == pytest.approx(
        [pose.tipping_deg for pose in made(ell).poses], abs=0.05
    )


@pytest.mark.parametrize("unit", ["mm", "cm", "m", "in"])
@pytest.mark.parametrize("form", FORMS)
def test_every_format_and_unit_gives_the_same_piece_far_from_the_origin(tmp_path, form, unit):
    corners = corners_of(ell().rotate((20, 33, 47)).translate((5000, -3000, 800))) / UNIT_MM[unit]
    assert_is_the_ell(load_mesh(save(tmp_path, corners, form), unit=unit))


def test_glb_is_in_metres_and_its_nodes_place_the_mesh(tmp_path):
    scene = trimesh.Scene()
    scene.add_geometry(trimesh.load_mesh(save(tmp_path, ELL)), transform=np.diag([-1e-3, 1e-3, 1e-3, 1]))
    scene.export(tmp_path / "ell.glb")
    assert_is_the_ell(load_mesh(tmp_path / "ell.glb"))


def test_the_unit_inside_a_3mf_file_is_honoured(tmp_path):
    path = tmp_path / "inches.3MF"
    with zipfile.ZipFile(save(tmp_path, ELL / 25.4, "3mf")) as saved, zipfile.ZipFile(path, "w") as edited:
        for name in saved.namelist():
            edited.writestr(name, saved.read(name).replace(b'unit="millimeter"', b'unit="inch"'))
    assert_is_the_ell(load_mesh(path))


@pytest.mark.parametrize(
    ("form", "scale", "likely"),
    [("stl", 1 / 25.4, "in"), ("obj", 1e-3, "m"), ("glb", 1, "mm"), ("ply", 1e3, "um")],
)
def test_an_implausible_size_names_the_likely_unit(tmp_path, form, scale, likely):
    with pytest.raises(
        InputError, match=rf'model.{form}: .*implausible.* likely unit is "{likely}" \(\w+: 20 mm'
    ):
        load_mesh(save(tmp_path, ELL * scale, form))


def test_y_up_is_turned_upright(tmp_path):
    shape = load_mesh(save(tmp_path, corners_of(square_cup().rotate((-90, 0, 0)))), up="y")
    assert shape.centre_mm == pytest.approx(made(square_cup).centre_mm)


def cracked(corners):
    """The first triangle is divided at the middle of each edge, and its neighbours are not."""
    (a, b, c), (ab, bc, ca) = corners[0], (corners[0] + np.roll(corners[0], -1, axis=0)) / 2
    return np.vstack([[[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]], corners[1:]])


@pytest.mark.parametrize(
    ("corners", "note"),
    [
        (ELL[:, ::-1], "flipped"),
        (np.where(np.arange(len(ELL))[:, None, None] % 3 == 0, ELL[:, ::-1], ELL), "flipped"),
        (ELL + np.random.default_rng(1).uniform(-1e-4, 1e-4, ELL.shape), "unmerged"),
        (cracked(ELL), "cracks"),
        (np.vstack([ELL, ELL[:3]]), "repeated"),
        (np.stack([ELL, ELL[:, ::-1]], axis=1).reshape(-1, 3, 3), "repeated"),
        (np.vstack([ELL, ELL[:2, [0, 0, 1]]]), "mm"),
        (np.vstack([ELL, CUBE / 50 + 40]), "specks"),
        (np.vstack([corners_of(block((20, 5, 5))), corners_of(block((5, 5, 15)))]), "one body"),
        (np.vstack([corners_of(block((20, 5, 5))), corners_of(block((5, 5, 10), (0, 0, 5)))]), "one body"),
        (np.vstack([corners_of(block((15, 5, 5), (5, 0, 0))), corners_of(block((5, 5, 15)))]), "one body"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_untidy_exports_are_repaired_and_noted(tmp_path, corners, note):
    shape = load_mesh(save(tmp_path, corners))
    assert_is_the_ell(shape)
    assert note in " ".join(shape.notes)


def test_two_cubes_that_share_a_face_are_one_box(tmp_path):
    assert load_mesh(save(tmp_path, np.vstack([CUBE, CUBE + np.array([10, 0, 0])]))).box_mm == (20, 10, 10)


@pytest.mark.parametrize("start", range(6))
def test_concave_polygons_in_an_obj_file_stay_concave(tmp_path, start):
    outline = np.roll([(0, 0), (20, 0), (20, 5), (5, 5), (5, 15), (0, 15)], start, axis=0)
    lines = ["mtllib gone.mtl", *(f"v {x} {y} {z}" for z in (0, 5) for x, y in outline)]
    lines += ["f 6 5 4 3 2 1", "f 7 8 9 10 11 12"]
    lines += [f"f {at + 1} {(at + 1) % 6 + 1} {(at + 1) % 6 + 7} {at + 7}" for at in range(6)]
    (tmp_path / "ell.obj").write_text("\n".join(lines))
    shape = load_mesh(tmp_path / "ell.obj")
    assert_is_the_ell(shape)
    assert trimesh.Trimesh(shape.vertices, shape.triangles).area == pytest.approx(650)


@pytest.mark.parametrize("form", ["text.stl", "obj"])
def test_text_meshes_as_windows_saves_them(tmp_path, form):
    path = save(tmp_path, ELL + 0.5, form)
    path.write_bytes(path.read_text().replace(".", ",").replace("\n", "\r\n").encode("utf-8-sig"))
    assert_is_the_ell(load_mesh(path))


def test_a_sealed_cavity_takes_mass_away(tmp_path):
    shape = load_mesh(save(tmp_path, np.vstack([CUBE, (CUBE / 2 + 1)[:, ::-1]])))
    assert shape.volume_mm3 == pytest.approx(875)
    assert shape.centre_mm == pytest.approx([1.5 * 125 / 875] * 3)
    assert len(shape.parts) == 1


def test_separate_bodies_are_listed_and_one_can_be_chosen(tmp_path):
    path = save(tmp_path, np.vstack([CUBE - 30, ELL]))
    with pytest.raises(InputError, match=r"2 separate bodies \(1: 10 x 10 x 10; 2: 20 x 5 x 15\)"):
        load_mesh(path)
    assert load_mesh(path, body=1).box_mm == (10, 10, 10)
    assert_is_the_ell(load_mesh(path, body=2))
    with pytest.raises(InputError, match="body = 1 to 2"):
        load_mesh(path, body=3)


@pytest.mark.parametrize(
    ("corners", "cause"),
    [
        (CUBE[:-1], "open"),
        (CUBE[:1], "open"),
        (corners_of(Manifold.sphere(7, 32))[1:], "open"),
        (CUBE * (1, 1, 0), "no volume"),
        (CUBE * 0, "no faces"),
        (CUBE[:0], "no faces"),
        (CUBE * np.nan, "not finite"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_encloses_nothing_is_refused_by_name(tmp_path, corners, cause):
    with pytest.raises(InputError, match=f"model.stl: .*{cause}"):
        load_mesh(save(tmp_path, corners))


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.9])
@pytest.mark.parametrize("form", FORMS)
def test_a_truncated_file_is_refused_by_name(tmp_path, form, share, capfd):
    path = save(tmp_path, ELL, form)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match=f"model.{form}: "):
        load_mesh(path, unit="mm")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("form", FORMS)
def test_a_mesh_past_the_limit_is_refused(tmp_path, monkeypatch, form):
    path = save(tmp_path, ELL, form)
    monkeypatch.setattr(mesh_reading, "MAX_FACES", len(ELL) - 1)
    with pytest.raises(InputError, match=f"{len(ELL)} faces, over the limit of {len(ELL) - 1}"):
        load_mesh(path, unit="mm")


def test_a_changed_file_is_read_again(tmp_path):
    assert load_mesh(save(tmp_path, CUBE)).volume_mm3 == 1000
    assert_is_the_ell(load_mesh(save(tmp_path, ELL)))
