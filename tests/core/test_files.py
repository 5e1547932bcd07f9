import ntpath
from types import SimpleNamespace

import pytest

from splash_sim.core import files
from splash_sim.core.errors import InputError

NESTED = {
    "toml lists": (files.read_toml, lambda depth: "a = " + "[" * (depth - 1) + "]" * (depth - 1)),
    "toml tables": (files.read_toml, lambda depth: "a = " + "{a = " * (depth - 1) + "1" + "}" * (depth - 1)),
    "toml dotted keys": (files.read_toml, lambda depth: ".".join("a" * depth) + " = 1"),
    "json lists": (files.read_json, lambda depth: "[" * depth + "]" * depth),
    "json tables": (files.read_json, lambda depth: '{"a":' * depth + "1" + "}" * depth),
}


@pytest.mark.parametrize("form", NESTED)
def test_nesting_is_read_up_to_the_limit_and_refused_past_it(tmp_path, form):
    (read, text), path = NESTED[form], tmp_path / "deep"
    path.write_text(text(32))
    assert read(path)
    for depth in (33, 300, 2000):
        path.write_text(text(depth))
        with pytest.raises(InputError, match="deep: nested too deeply; the limit is 32"):
            read(path)


def test_bad_json_names_its_line(tmp_path):
    (tmp_path / "a.json").write_text('{\n"a": }', encoding="utf-16")
    with pytest.raises(InputError, match=r"a\.json: not valid JSON: .*line 2"):
        files.read_json(tmp_path / "a.json")


@pytest.mark.parametrize(("folder", "name"), [(r"C:\work\out", "../a.stl"), (r"D:\out", "C:/work/a.stl")])
def test_a_path_is_relative_only_on_the_same_drive(monkeypatch, folder, name):
    monkeypatch.setattr(files, "os", SimpleNamespace(path=ntpath))
    assert files.relative_path(r"C:\work\a.stl", folder) == name
