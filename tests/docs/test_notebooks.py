"""The notebooks, run small, each in a kernel of its own."""

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from tests.docs.pages import ROOT, blocks_of

FIGURES = {
    "collapse_odds": 7,
    "fair_pieces": 5,
    "leaflet_against_boxed": 3,
    "lighthouse_exact_against_simulated": 2,
}


@pytest.fixture
def outputs_of(workplace, monkeypatch):
    monkeypatch.setenv("SPLASH_SIM_QUICK", "1")
    monkeypatch.delenv("MPLBACKEND", raising=False)

    def run(notebook):
        folder = {"metadata": {"path": str(workplace / "experiments")}}
        NotebookClient(notebook, kernel_name="python3", timeout=600, resources=folder).execute()
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
        assert [output.text for output in outputs if output.get("name") == "stderr"] == []
        return outputs

    return run


def count(outputs, kind):
    return sum(kind in output.get("data", ()) for output in outputs)


def test_every_notebook_is_run_here():
    assert {path.stem for path in (ROOT / "experiments").glob("*.ipynb")} == set(FIGURES)


@pytest.mark.parametrize("name", FIGURES)
def test_a_notebook_runs_and_shows_each_figure_once(name, outputs_of):
    notebook = nbformat.read(ROOT / "experiments" / f"{name}.ipynb", 4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "clear the outputs before committing"
    assert count(outputs_of(notebook), "image/png") == FIGURES[name]


def test_the_readmes_few_lines_show_one_figure(outputs_of):
    lines = next(block.text for block in blocks_of(ROOT / "README.md") if "stack_odds" in block.text)
    assert len([line for line in lines.splitlines() if line]) <= 3
    assert count(outputs_of(new_notebook(cells=[new_code_cell(lines)])), "image/png") == 1
