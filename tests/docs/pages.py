"""The manual's pages, taken apart."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

import typer

from splash_sim.cli import build_app

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

_FENCE = re.compile(
    r"^(?P<indent> *)```(?P<language>\w*)(?P<info>[^\n]*)\n(?P<text>.*?)^(?P=indent)```", re.M | re.S
)


class Block(NamedTuple):
    language: str
    file: str | None  # from title="..." on the fence: the reader saves the block under this name
    text: str
    line: int


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks_of(page):
    text = text_of(page)
    for found in _FENCE.finditer(text):
        title = re.search(r'title="([^"]+)"', found["info"])
        body = re.sub(f"(?m)^{found['indent']}", "", found["text"])
        yield Block(found["language"], title and title[1], body, text.count("\n", 0, found.start("text")))


def prose_of(page):
    return _FENCE.sub("", text_of(page))


def commands_of(block):
    """The arguments of each `splash-sim` command in a shell block."""
    if block.language in ("sh", "bash", "shell"):
        for line in block.text.replace("\\\n", " ").splitlines():
            words = shlex.split(line, comments=True)
            if words and words[0].endswith("splash-sim"):
                yield words[1:]


def command_flags():
    """The flags of every command, by its words."""

    def walk(command, words):
        if not hasattr(command, "commands"):
            yield words, {flag for option in command.params for flag in option.opts if flag.startswith("--")}
        for name, child in getattr(command, "commands", {}).items():
            yield from walk(child, (*words, name))

    return dict(walk(typer.main.get_command(build_app()), ()))
