import ntpath
from types import SimpleNamespace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@settings(max_examples=200)
@given(name=st.text("abZ 5,;ëøßŠé\u2019½°€\u00d7", min_size=1).map(" ".join))
@example(name="€5")
@example(name="# coding: cp1252, Zoë")
def test_a_short_text_is_read_as_it_was_typed(encoding, name):
    assert files.decoded(f"player,height\r\n{name},5\r".encode(encoding)) == f"player,height\n{name},5\n"


@pytest.mark.parametrize("name", ["Иван", "小明", "Łukasz", "🐳"])
def test_utf_8_is_never_taken_for_a_code_page(name):
    assert files.decoded(f"player,height\n{name},5\n".encode()) == f"player,height\n{name},5\n"


@pytest.mark.parametrize("content", [b"\x89PNG\r\n\0\0", b"a\x81", "a,b".encode("utf-16-le")])
def test_what_is_no_known_text_is_refused(tmp_path, content):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(InputError, match=r"a\.csv: not a text file"):
        files.read_text(tmp_path / "a.csv")
