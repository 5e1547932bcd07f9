"""Every public name explains itself, with an example that runs."""

import doctest

import pytest

import lighthouse
import splash_sim
from splash_sim.hands.errors.base import HandError

PUBLIC = {
    f"{package.__name__}.{name}": value
    for package in (splash_sim, splash_sim.plots, lighthouse)
    for name in package.__all__
    if callable(value := getattr(package, name))
    and not (isinstance(value, type) and issubclass(value, Exception))
}
PUBLIC["HandError"] = HandError  # the guide for contributors sends them to its example


@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_in_a_docstring_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = PUBLIC[name].__doc__ or ""
    assert "Example:" in text
    assert isinstance(PUBLIC[name], type) or "Args:" in text
    example = doctest.DocTestParser().get_doctest(text, {}, name, None, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(
        example
    )
    assert tried and not failed
