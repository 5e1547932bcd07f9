import pytest

from splash_sim.core.errors import InputError
from splash_sim.core.settings import Settings


class Inner(Settings):
    size: int = 1


class Outer(Settings):
    parts: tuple[Inner, ...] = ()


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Inner(size="big"), "size: should be a valid integer"),
        (lambda: Inner(sise=1), "unknown key 'sise'; did you mean 'size'"),
        (lambda: Outer(parts=[{}, {"size": "big"}]), r"parts #2\.size: should"),
        (lambda: Outer.parse({"parts": [{}, {"size": "big"}]}, "a.toml"), r"a\.toml: parts #2\.size: should"),
    ],
)
def test_a_bad_value_is_refused_with_its_whole_place(build, message):
    with pytest.raises(InputError, match=f"^{message}"):
        build()
