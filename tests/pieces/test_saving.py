import errno
import os
import tomllib
from pathlib import Path

import pytest
import tomli_w

from splash_sim import InputError, load_pieces, save_pieces
from splash_sim.core.errors import RunError
from splash_sim.pieces.mesh.solids import corners_of
from tests.pieces.models import ell, save

MINE = '# Measured on Sunday.\n[[pieces]]\nname = "model"\nfile = "model.stl"\n'


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(("name", "guarded"), [("pieces.toml", "pieces.toml"), ("set.toml", "model.stl")])
def test_an_input_is_replaced_only_when_asked(tmp_path, monkeypatch, name, guarded):
    monkeypatch.chdir(tmp_path)
    save(tmp_path, corners_of(ell()))
    Path(name).write_text(MINE)
    before, pieces = files_in(tmp_path), load_pieces(name).with_changes("*", "scale", 2)
    with pytest.raises(InputError, match=f"{guarded}: is also an input.*overwrite=True"):
        save_pieces(pieces, ".")
    assert files_in(tmp_path) == before
    assert load_pieces(save_pieces(pieces, ".", overwrite=True)).kinds[0].mass_g == pytest.approx(8 * 0.525)


def test_an_export_that_was_read_back_is_an_input(tmp_path):
    pieces = load_pieces(save_pieces(load_pieces(), tmp_path))
    with pytest.raises(InputError, match="is also an input"):
        save_pieces(pieces.with_changes("*", "count", 1), tmp_path)


@pytest.mark.parametrize("edited", ["pieces.toml", "plate.stl"])
def test_an_export_is_replaced_until_it_is_edited(tmp_path, edited):
    save_pieces(load_pieces(), tmp_path)
    larger = load_pieces().with_changes("*", "scale", 2)
    assert load_pieces(save_pieces(larger, tmp_path)) == larger
    with (tmp_path / edited).open("ab") as file:
        file.write(b"# mine\n")
    before = files_in(tmp_path)
    with pytest.raises(InputError, match=f"{edited}: holds work of yours"):
        save_pieces(load_pieces(), tmp_path)
    assert files_in(tmp_path) == before


def test_the_command_replaces_its_input_only_when_asked(tmp_path, cli):
    save(tmp_path, corners_of(ell()))
    (path := tmp_path / "pieces.toml").write_text(MINE)
    code, _, error = cli("pieces", path, "--export", tmp_path)
    assert (code, path.read_text()) == (2, MINE)
    assert "--overwrite" in error
    assert cli("pieces", path, "--export", tmp_path, "--overwrite")[0] == 0
    assert "format_version" in path.read_text()


def test_a_full_disk_keeps_the_old_files(tmp_path, monkeypatch):
    save_pieces(load_pieces(), tmp_path)
    before = files_in(tmp_path)

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(RunError, match=r"\.stl: cannot be written: No space"):
        save_pieces(load_pieces().with_changes("*", "scale", 2), tmp_path)
    assert files_in(tmp_path) == before


def test_numbers_are_written_as_people_write_them(tmp_path):
    pieces = load_pieces().with_changes("stick", "size", [3, 6, 12]).with_changes("stick", "scale", 0.8)
    pieces = pieces.with_changes("stick", "friction", 0.1 + 0.2).with_changes("stick", "density", 2000 / 3)
    stick = tomllib.loads(save_pieces(pieces, tmp_path).read_text())["pieces"][2]
    assert (stick["size"], stick["friction"], stick["density_kg_m3"]) == ([2.4, 4.8, 9.6], 0.3, 2000 / 3)


def check_names_survive(path, folder):
    names = tuple(table["name"] for table in tomllib.loads(path.read_text(encoding="utf-8"))["pieces"])
    assert load_pieces(save_pieces(load_pieces(path), folder)).names == names
    assert len(list(folder.glob("*.stl"))) == len(names)


def test_odd_names_survive(tmp_path):
    names = ['../3/4" rod', "<i>&", "=A1 🎲 木", "a\\b, [c]", "a:b", "a?b", "pieces", "# no"]
    tables = [{"name": name, "shape": "box", "size": [9, 9, 9]} for name in names]
    (tmp_path / "set.toml").write_text(tomli_w.dumps({"pieces": tables}), encoding="utf-8")
    check_names_survive(tmp_path / "set.toml", tmp_path / "out")


def test_the_reference_names_survive(reference, tmp_path):
    check_names_survive(reference / "faults" / "files" / "names.toml", tmp_path)
