import pytest

from splash_sim.pieces.cutting import nesting
from splash_sim.reports import cutting


@pytest.fixture(autouse=True)
def hurried(monkeypatch):
    """A short search and small pictures, since no test asks for the tightest layout."""
    monkeypatch.setattr(nesting, "_TRIALS_A_PIECE", 500)
    monkeypatch.setattr(cutting, "_PICTURE_DPI", 20)
