"""Every page's Python runs, in order, and so do the tutorials' commands."""

import json
import re
import tomllib
from pathlib import Path

import pytest

from tests.docs.pages import PAGES, blocks_of, command_flags, commands_of, name_of, text_of

# The tutorials play enough games for a finding. Here they need only run.
SMALL = {"games": 20, "confirm_games": 20, "trials": 2, "finalists": 1, "draws": 2}


def shrunk(study):
    for key, most in SMALL.items():
        study = re.sub(rf"(?m)^{key} = \d+", f"{key} = {most}", study)
    return study


def hurried(arguments):
    """A review's time is cut to its first round."""
    if "--minutes" in arguments:
        at = arguments.index("--minutes")
        return [*arguments[:at], "--rounds", "1", *arguments[at + 2 :]]
    return [*arguments, "--review-minutes", "0.01"] if arguments[0] == "tune" else arguments


def is_tutorial(page):
    return page.parent.name == "tutorials"


def runs(page):
    return is_tutorial(page) or any(block.language == "python" for block in blocks_of(page))


@pytest.mark.parametrize("page", list(filter(runs, PAGES)), ids=name_of)
def test_the_examples_run(page, workplace, cli):
    names = {"__name__": "__main__"}
    for block in blocks_of(page):
        if block.file:
            text = shrunk(block.text) if is_tutorial(page) else block.text
            Path(block.file).write_text(text, encoding="utf-8")
        if block.language == "python":
            # Padded, so that a traceback gives the page's own line numbers.
            exec(compile("\n" * block.line + block.text, page, "exec"), names)
        for arguments in commands_of(block) if is_tutorial(page) else ():
            code, _, errors = cli(*hurried(arguments))
            assert code == 0, f"splash-sim {' '.join(arguments)}\n{errors}"
            for flag in {"--plot", "--gif", "--out"}.intersection(arguments):
                assert Path(arguments[arguments.index(flag) + 1]).exists()


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_commands_and_files_shown_are_well_formed(page):
    known = command_flags()
    for block in blocks_of(page):
        if parse := {"toml": tomllib.loads, "json": json.loads}.get(block.language):
            parse(block.text)
        for arguments in commands_of(block):
            if arguments != ["--help"]:
                words = next((words for words in known if tuple(arguments[: len(words)]) == words), None)
                assert words, f"no such command: {arguments}"
                flags = {word.split("=")[0] for word in arguments if word.startswith("--")}
                assert flags <= known[words] | {"--help"}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_experiments_named_exist(page):
    named = re.findall(r"(?<![\w/])experiments/[\w/]+\.(?:py|toml|ipynb|json|csv)\b", text_of(page))
    assert [path for path in named if not (PAGES[0].parent / path).is_file()] == []
