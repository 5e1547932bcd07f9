"""Numbers and rules as they are typed into the page."""

import re
import tomllib
from typing import Any, NamedTuple

import tomli_w

from splash_sim.core.errors import InputError, located
from splash_sim.core.files import read_toml
from splash_sim.judge.rules import Rules, load_rules
from splash_sim.pieces.io.typed_lengths import length_mm
from splash_sim.workbench.state.transfers import File, check_names_no_path, received

_BEGUN = re.compile(r"[-+]?[.,]?")
_NUMBER = re.compile(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)) ?°?")


def is_only_begun(text: str) -> bool:
    """Whether it is no number yet, but may be after the next key."""
    return bool(_BEGUN.fullmatch(_plain(text)))


def typed_number(name: str, text: str) -> float:
    """With a decimal point or a decimal comma. A whole one is an int."""
    if (found := _NUMBER.fullmatch(_plain(text))) is None:
        raise InputError(f"{name}: should be a number (got {text!r:.40})")
    value = typed_length(name, found[1])
    return int(value) if value.is_integer() else value


def typed_length(name: str, text: str) -> float:
    """In mm, though it may be typed with another unit, as 1/4 in is."""
    with located(name):
        return length_mm(_plain(text))


def _plain(text: str) -> str:
    return text.strip().replace("\u2212", "-")


class TypedRules(NamedTuple):
    """A preset, with options as in a rules file. They may be half typed."""

    preset: str = "leaflet"
    options: str = ""

    @classmethod
    def of(cls, rules: Rules) -> "TypedRules":
        return cls(rules.preset, tomli_w.dumps(own_options(rules)))

    @classmethod
    def of_file(cls, file: File) -> "TypedRules":
        with received(file) as path:
            check_names_no_path(read_toml(path), path)
            return cls.of(load_rules(path))

    def read(self) -> Rules:
        try:
            table = tomllib.loads(self.options)
        except (ValueError, RecursionError) as error:
            raise InputError(f'Rule options: {error}; write one to a line, as in take = "any"') from None
        check_names_no_path(table, "Rule options")
        return Rules.parse({"preset": self.preset, **table}, "Rule options")


def own_options(rules: Rules) -> dict[str, Any]:
    """Those in which the rules differ from their preset."""
    usual, own = (
        one.model_dump(mode="json", exclude_none=True) for one in (Rules(preset=rules.preset), rules)
    )
    return {key: value for key, value in own.items() if value != usual.get(key)}
