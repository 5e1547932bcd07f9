"""A review's advice, tried on a design that may have changed since the review."""

from dataclasses import fields, replace
from typing import Any, NamedTuple

from splash_sim.core.errors import InputError
from splash_sim.judge.rules import Rules
from splash_sim.pieces.io.plain_data import piece_set_from_data, piece_set_to_data
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from splash_sim.workbench.state.design import Design, History
from splash_sim.workbench.state.typed import TypedRules


class Advice(NamedTuple):
    """`pieces` and `rules` are those that were reviewed, with this one change."""

    change: str
    summary: str
    pieces: PieceSet
    rules: Rules

    def to_data(self) -> list[Any]:
        return [self.change, self.summary, piece_set_to_data(self.pieces), self.rules.model_dump(mode="json")]

    @classmethod
    def from_data(cls, data: list[Any]) -> "Advice":
        change, summary, pieces, rules = data
        return cls(change, summary, piece_set_from_data(pieces), Rules.parse(rules, "rules"))

    def applied(self, design: Design, pieces: PieceSet, rules: Rules) -> Design:
        """`design` with whatever this changes in the `pieces` and `rules` that were reviewed, and no more."""
        reviewed, advised = ({kind.name: kind for kind in one.kinds} for one in (pieces, self.pieces))
        kinds, uploads = {kind.name: kind for kind in design.set().kinds}, dict(design.uploads)
        for name in reviewed | advised:
            old, new = reviewed.get(name), advised.get(name)
            if new is None:
                kinds.pop(name, None)
            elif old is None:
                kinds[name] = new
            elif changes := _differences(old, new):
                if name not in kinds:
                    raise InputError(f"the set no longer has {name!r}; start another review")
                kinds[name] = replace(kinds[name], **changes)
                if "shape" in changes:  # reading its file again would undo this
                    uploads.pop(name, None)
        changed = {key: value for key, value in self.rules if value != getattr(rules, key)}
        present = design.rules.read()
        typed = design.rules if dict(present) == dict(present) | changed else None
        return Design(
            replace(design.set(), kinds=tuple(kinds.values())),
            typed or TypedRules.of(Rules(**dict(present) | changed)),
            {name: upload for name, upload in uploads.items() if name in kinds},
        )

    def is_in(self, design: Design, pieces: PieceSet, rules: Rules) -> bool:
        try:
            return self.applied(design, pieces, rules) == design
        except InputError:
            return False

    def try_on(self, history: History, pieces: PieceSet, rules: Rules) -> None:
        history.change(self.change, **vars(self.applied(history.design, pieces, rules)))


def _differences(old: PieceKind, new: PieceKind) -> dict[str, Any]:
    values = {one.name: getattr(new, one.name) for one in fields(PieceKind)}
    return {name: value for name, value in values.items() if value != getattr(old, name)}
