"""What is reviewed: a set, its rules, the hands that play it, and the brief."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from splash_sim.analysis.review.brief import Brief
from splash_sim.core.checks import whole_number
from splash_sim.core.errors import InputError
from splash_sim.core.files import PathLike
from splash_sim.core.streams import stream
from splash_sim.hands.ages import OLDEST
from splash_sim.hands.hand import PRESETS, Hand, HandSource, load_hand
from splash_sim.judge.rules import MAX_PLAYERS, MIN_PLAYERS, Rules, RulesSource, load_rules
from splash_sim.odds.names import split_hands
from splash_sim.physics.dynamics.engines import checked_engine
from splash_sim.physics.identity import physics_identity
from splash_sim.pieces.io.piece_files import load_pieces
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from splash_sim.study.spec.definition import Study, load_study
from splash_sim.study.store.manifest import encode

HONEST, SABOTEUR = "careful", "saboteur"

PiecesSource = PathLike | PieceSet | None
HandsSource = HandSource | Sequence[HandSource]


@dataclass(frozen=True, kw_only=True, eq=False)
class Design:
    """A set with its rules. The first hand plays every game, and meets the second in one study."""

    name: str
    pieces: PieceSet
    rules: Rules
    hands: tuple[Hand, Hand]
    seed: int
    engine: str
    brief: Brief

    @cached_property
    def kinds(self) -> list[PieceKind]:
        return [kind for kind in self.pieces.kinds if kind.count]

    @cached_property
    def refusals(self) -> dict[int, str]:
        """Why the rules cannot seat, or the pieces supply, each number of players that they cannot."""
        refusals = {}
        for players in self._wanted:
            try:
                self.rules.check_players(players)
                self.rules.shares(players, len(self.pieces))
            except InputError as error:
                refusals[players] = str(error)
        return refusals

    @property
    def _wanted(self) -> range:
        fewest, most = self.brief.players or (MIN_PLAYERS, MAX_PLAYERS)
        return range(fewest, most + 1)

    @cached_property
    def player_counts(self) -> list[int]:
        """Those in the brief that can play."""
        if not (counts := [players for players in self._wanted if players not in self.refusals]):
            short = min(self.refusals.values(), key=lambda refusal: "need" not in refusal)
            raise InputError(f"{self.name}: no game can be played, so there is nothing to review: {short}")
        return counts

    @property
    def trial_counts(self) -> list[int]:
        """The fewest, the middle and the most players, at which a change is tried."""
        counts = self.player_counts
        return sorted({counts[0], counts[len(counts) // 2], counts[-1]})

    @cached_property
    def even_rules(self) -> Rules:
        """The rules for two, with no teams and no handicap."""
        rules, players = self.rules, self.player_counts[0]
        share = rules.pieces_per_seat and min(rules.shares(players, len(self.pieces)))
        drops = max(rules.drop_limit(seat) for seat in range(players))
        return changed(rules, {"teams": False, "pieces_per_seat": share, "drops_to_end": drops})

    @cached_property
    def remedies(self) -> list[dict[str, str]]:
        """The single changes of rule after which a collapse no longer rewards its builder."""
        if self.rules.traps_pay:
            return []
        return [
            {"drops_result": "lose" if self.rules.drops_result == "win" else "win"},
            {"drop_to": "previous" if self.rules.drop_to == "builder" else "builder"},
        ]

    def study(self, seeds: str, games: int, **keys: Any) -> Study:
        """Studies with the same name for their `seeds` have the same deals and slips, game by game."""
        seed = int(stream(self.seed, f"review/{seeds}").integers(2**48))
        usual = {"rules": self.rules, "hand": self.hands[0], "pieces": self.pieces, "engine": self.engine}
        return load_study({"seed": seed, "games": games, "strategies": [HONEST], **usual, **keys})

    def identity(self) -> dict[str, Any]:
        """All that its games depend on, as JSON gives it back."""
        fields = {
            "pieces": self.pieces.describe() | {"notes": []},
            "rules": self.rules,
            "hands": self.hands,
            "seed": self.seed,
            "brief": self.brief,
            "physics": physics_identity(self.engine),
        }
        stored: dict[str, Any] = json.loads(encode(fields))
        return stored


def changed(rules: Rules, options: dict[str, Any]) -> Rules:
    return Rules(**(dict(rules) | options))


def stated(rules: Rules) -> dict[str, Any]:
    """The preset, and the options that differ from it."""
    usual = Rules(preset=rules.preset).model_dump(mode="json")
    given = rules.model_dump(mode="json", exclude_none=True)
    return {key: value for key, value in given.items() if key == "preset" or value != usual[key]}


def load_designs(
    sets: Sequence[PiecesSource], rules: RulesSource, hands: HandsSource, seed: int, engine: str, brief: Brief
) -> list[Design]:
    """A design for each set, each with a name of its own."""
    shared: dict[str, Any] = {
        "rules": load_rules(rules),
        "hands": hand_pair(hands, brief.age),
        "brief": brief,
        "seed": whole_number("seed", seed, 0),
        "engine": checked_engine(engine),
    }
    designs = [Design(name=_name_of(source), pieces=load_pieces(source), **shared) for source in sets]
    if len({design.name for design in designs}) < len(designs):
        return [replace(one, name=f"{one.name} {mark}") for one, mark in zip(designs, "AB", strict=True)]
    return designs


def hand_pair(source: HandsSource, age: float | None = None) -> tuple[Hand, Hand]:
    """A lone hand meets the child's, or the adult's if it is a child's. With an `age`, that child plays."""
    if isinstance(source, str):
        source = split_hands(source)
    hands = [load_hand(one) for one in (source if isinstance(source, Sequence) else [source])]
    if not 1 <= len(hands) <= 2:
        raise InputError(f"hands: should name one or two, such as adult,child (got {len(hands)})")
    if age is not None and age <= OLDEST:
        hands = [load_hand({"age": age}), *[hand for hand in hands if not hand.age][:1]]
    if len(hands) == 1:
        hands.append(PRESETS["adult" if hands[0].age or hands[0].name == "child" else "child"])
    if hands[0].name == hands[1].name:
        raise InputError(f"hands: both are named {hands[0].name!r}; give one, or two that differ in name")
    return hands[0], hands[1]


def _name_of(source: PiecesSource) -> str:
    if isinstance(source, PieceSet):
        return _name_of(source.sources[0]) if source.sources else "piece set"
    with suppress(TypeError):
        path = Path(os.fspath(source or "boxed"))
        # Every exported set has this name, so its folder says more.
        return (path.stem == "pieces" and path.absolute().parent.name) or path.stem
    return "piece set"
