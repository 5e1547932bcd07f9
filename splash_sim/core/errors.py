"""The errors that users see, and the wording of unknown names."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """Input that cannot be used. The message names the file, the place and the cause.

    Example:
        >>> import splash_sim
        >>> try:
        ...     splash_sim.Hand(aim_sd_mm=-1)
        ... except splash_sim.InputError as error:
        ...     print(error)
        aim_sd_mm: should be greater than or equal to 0 (got -1)
    """


class NeedsKey(InputError):
    """Input that one more key would settle. A face with controls of its own shows `cause` and not the advice.

    Attributes:
        key: The piece's key, such as "unit" or "body".
        advice: How to give it in a file.
    """

    def __init__(self, cause: str, key: str = "", advice: str = "") -> None:
        super().__init__(cause)
        self.key, self.advice = key, advice

    @property
    def cause(self) -> str:
        return str(self.args[0])

    def __str__(self) -> str:
        return f"{self.cause}; {self.advice}"


class RunError(RuntimeError):
    """Work that failed although its input was good.

    Example:
        >>> import lighthouse, splash_sim
        >>> class Broken(lighthouse.Strategy):
        ...     def score(self, state, place):
        ...         return 1 / 0
        >>> try:
        ...     lighthouse.play(strategies=Broken)
        ... except splash_sim.RunError as error:
        ...     print(repr(error.__cause__))
        ZeroDivisionError('division by zero')
    """


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` before the message of any InputError raised within."""
    try:
        yield
    except NeedsKey as error:
        error.args = (f"{place}: {error.cause}",)
        raise
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def unknown_name(kind: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is no known `kind`, with the nearest one that is."""
    choices = list(known)
    nearest = get_close_matches(str(name).lower(), choices, n=1, cutoff=0.5)
    hint = f"; did you mean {nearest[0]!r}?" if nearest else ""
    return f"unknown {kind} {name!r}{hint} (known: {', '.join(choices)})"


def match_name(kind: str, name: str, known: Iterable[str]) -> str:
    """The entry of `known` that a person means by `name`, whatever the letter case or spacing."""
    choices = list(known)
    if name in choices:
        return name
    matches = [choice for choice in choices if plain_name(choice) == plain_name(name)]
    if len(matches) != 1:
        raise InputError(unknown_name(kind, name, choices))
    return matches[0]


def plain_name(name: str) -> str:
    """`name` in lower case, with its words joined by underscores."""
    return "_".join(name.casefold().replace("-", " ").split())
