"""A picture replaces the product's own pictures, and nothing of a user's."""

import io
import json
from functools import partial
from xml.etree import ElementTree

import pytest
from PIL import Image
from typer.main import get_command

from splash_sim import InputError, Placement, Tower, load_pieces, plots, save_gif, stacked
from splash_sim.cli import build_app
from splash_sim.core import writing

DRAWING = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="30mm" height="20mm" viewBox="0 0 30 20">'
    '<path d="M0,20 L30,20 L15,0 Z"/></svg>'
)


@pytest.fixture(params=["png", "svg", "pdf", "gif"])
def path(request, tmp_path):
    return tmp_path / f"picture.{request.param}"


def draw(path, name="plate", **options):
    save = partial(save_gif, size=(320, 320)) if path.suffix == ".gif" else plots.save
    return save(stacked(Tower(), Placement(load_pieces().piece(name))), path, **options).read_bytes()


def test_a_picture_may_be_drawn_again_until_it_is_edited(path):
    first, second = draw(path), draw(path, "small_cube")
    assert first != second and b"format_version 1" in second
    middle = len(second) // 2
    for edited in (b"my work", second + b" ", second[:middle] + second[middle + 1 :]):
        path.write_bytes(edited)
        with pytest.raises(InputError, match=r"holds work of yours.*overwrite=True"):
            draw(path)
        assert path.read_bytes() == edited
    assert draw(path, overwrite=True) == first


def test_the_same_picture_from_an_earlier_release_is_replaced(path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(writing, "sealed_picture", lambda picture: picture)
        unsealed = draw(path)
    assert len(draw(path)) > len(unsealed)


def test_the_seal_is_a_comment_that_readers_pass_over(tmp_path):
    png, gif, svg, pdf = (draw(tmp_path / f"a.{suffix}") for suffix in ("png", "gif", "svg", "pdf"))
    Image.open(io.BytesIO(png)).verify()
    assert Image.open(io.BytesIO(png)).text["Comment"].startswith("Drawn by splash-sim")
    assert Image.open(io.BytesIO(gif)).n_frames == 1 and gif.endswith(b"\0;")
    assert ElementTree.fromstring(svg).tag.endswith("svg")
    *_, keyword, offset, end = pdf.split()
    assert (keyword, end) == (b"startxref", b"%%EOF") and pdf[int(offset) :].startswith(b"xref")


def test_other_line_ends_are_no_edit(tmp_path):
    first = draw(path := tmp_path / "a.svg")
    path.write_bytes(first.replace(b"\n", b"\r\n"))
    assert draw(path, "small_cube") != first


def test_no_drawing_that_is_read_can_be_drawn_over(cli, tmp_path):
    (whale := tmp_path / "whale.svg").write_text(DRAWING)
    poses, out = tmp_path / "poses.svg", tmp_path / "out"
    assert cli("pieces", whale, "--thickness", 10, "--export", out, "--plot", poses)[0] == 0
    for drawing in (whale, out / "whale.svg", poses):
        before = drawing.read_bytes()
        code, _, errors = cli("pieces", drawing, "--thickness", 10, "--plot", drawing)
        assert (code, drawing.read_bytes()) == (2, before)
        assert ("not an outline" if drawing == poses else "--overwrite") in errors


@pytest.mark.parametrize(
    "command",
    [
        "tower tower.json --plot mine.png",
        "tower tower.json --gif mine.gif",
        "motion tower.json --seconds 0.05 --gif mine.gif",
        "play --players 2 --hand perfect --turn 1 --gif mine.gif",
        "lighthouse play --plot mine.pdf",
    ],
)
def test_a_command_replaces_a_users_file_only_when_asked(cli, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tower.json").write_text(json.dumps({"pieces": [{"piece": "plate"}]}))
    (mine := tmp_path / command.split()[-1]).write_bytes(b"my work")
    assert (cli(*command.split())[0], mine.read_bytes()) == (2, b"my work")
    assert cli(*command.split(), "--overwrite")[0] == 0 and mine.read_bytes() != b"my work"


def test_every_command_that_draws_has_the_flag_that_a_refusal_names():
    def flags(command):
        yield {flag for parameter in command.params for flag in parameter.opts}
        for inner in getattr(command, "commands", {}).values():
            yield from flags(inner)

    drawing = [known for known in flags(get_command(build_app())) if known & {"--plot", "--gif"}]
    assert drawing and all("--overwrite" in known for known in drawing)
