"""Links lead somewhere, and the reference pages keep up with the code."""

import re

import nbformat
import pytest

import lighthouse
import splash_sim
from tests.docs.pages import PAGES, ROOT, command_flags, name_of, prose_of, text_of

NOTEBOOKS = sorted((ROOT / "experiments").glob("*.ipynb"))


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.+)$", prose_of(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """Each link within the project, as a path and an anchor."""
    if page.suffix == ".ipynb":
        text = "\n".join(cell.source for cell in nbformat.read(page, 4).cells if cell.cell_type == "markdown")
    else:
        text = re.sub(r"`[^`\n]*`", "code", prose_of(page))
    for link in re.findall(r"\]\(([^)\s]+)\)", text) + re.findall(r'<img src="([^"]+)"', text):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", [*PAGES, *NOTEBOOKS, ROOT / "CHANGELOG.md"], ids=name_of)
def test_links_lead_somewhere(page):
    broken = [
        f"{path.name}#{anchor}"
        for path, anchor in links_of(page)
        if not path.exists() or (anchor and anchor not in anchors_of(path))
    ]
    assert broken == []


def test_every_page_can_be_reached_from_the_readme():
    reached = [PAGES[0]]
    for page in reached:
        reached += {path for path, _ in links_of(page) if path in PAGES and path not in reached}
    assert set(reached) == set(PAGES)


def test_the_command_page_lists_each_commands_flags():
    shared, *sections = re.split(r"(?m)^## `([\w ]+)`$", text_of(ROOT / "docs/reference/commands.md"))
    described = dict(zip(sections[::2], sections[1::2], strict=True))
    for words, flags in command_flags().items():
        listed = set(re.findall(r"--[a-z-]+", shared + described[words[0]]))
        assert flags <= listed, words
    real = {"--help"}.union(*command_flags().values())
    assert set(re.findall(r"--[a-z][a-z-]*", text_of(ROOT / "docs/reference/commands.md"))) <= real


@pytest.mark.parametrize("package", [splash_sim, splash_sim.plots, lighthouse], ids=lambda it: it.__name__)
def test_every_public_name_imports_and_is_described(package):
    pages = "".join(
        text_of(ROOT / "docs/reference" / name) for name in ("api.md", "pictures.md", "lighthouse.md")
    )
    quoted = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", pages))))
    assert set(package.__all__) - quoted == set()
    assert all(getattr(package, name) is not None for name in package.__all__)


def test_the_code_map_names_real_files_and_every_package():
    named = set(re.findall(r"`([\w./]+(?:\.pyi?|/))`", text_of(ROOT / "docs/how-to/contribute.md")))
    folders = [ROOT, ROOT / "splash_sim"]
    assert [name for name in named if not any((folder / name).exists() for folder in folders)] == []
    packages = {
        path.parent for name in ("splash_sim", "lighthouse") for path in (ROOT / name).glob("*/__init__.py")
    }
    mapped = {parent for name in named for folder in folders for parent in (folder / name / "_").parents}
    assert packages <= mapped


@pytest.mark.parametrize("package", ["splash_sim", "lighthouse"])
def test_both_packages_say_that_they_are_typed(package):
    assert (ROOT / package / "py.typed").is_file()
