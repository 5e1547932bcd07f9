"""What is reviewed, and the studies that are chosen for it."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from splash_sim.analysis.review.rounds import Round
from splash_sim.core.checks import whole_number
from splash_sim.core.errors import InputError
from splash_sim.core.files import PathLike
from splash_sim.core.streams import stream
from splash_sim.game.rules import MAX_PLAYERS, MIN_PLAYERS, Rules, RulesSource, load_rules
from splash_sim.hands.hand import PRESETS, Hand, HandSource, load_hand
from splash_sim.odds.names import split_hands
from splash_sim.physics.dynamics.engines import checked_engine
from splash_sim.physics.identity import physics_identity
from splash_sim.pieces.io.piece_files import load_pieces
from splash_sim.pieces.piece_set import PieceKind, PieceSet
from splash_sim.study.spec.definition import Study, load_study
from splash_sim.study.store.manifest import encode

HONEST, SABOTEUR = "careful", "saboteur"
# The cells of the study of duels. Those after SABOTAGE play it again with each remedy.
PLAIN, FAMILY, SABOTAGE = range(3)
DUELS, CROWDS, DEALS = "duels", "crowds", "deals"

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

    @cached_property
    def kinds(self) -> list[PieceKind]:
        return [kind for kind in self.pieces.kinds if kind.count]

    @cached_property
    def player_counts(self) -> list[int]:
        """Those that the rules can seat and the pieces can supply."""
        counts, refusals = [], []
        for players in range(MIN_PLAYERS, MAX_PLAYERS + 1):
            try:
                self.rules.check_players(players)
                self.rules.shares(players, len(self.pieces))
                counts.append(players)
            except InputError as error:
                refusals.append(str(error))
        if not counts:
            short = next((refusal for refusal in refusals if "need" in refusal), refusals[0])
            raise InputError(f"{self.name}: no game can be played, so there is nothing to review: {short}")
        return counts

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

    def studies(self, until: Round) -> dict[str, Study]:
        """By name, those that have games by the end of a round."""
        fewest, *more = self.player_counts
        sabotage = [
            {"rules": changed(self.rules, remedy), "strategies": [HONEST, SABOTEUR]}
            for remedy in ({}, *self.remedies)
        ]
        family = {"players": 2, "rules": self.even_rules, "hand": list(self.hands), "rotate_hands": True}
        points = [{"players": fewest}, family, *sabotage]
        studies = {DUELS: self._study(DUELS, until.duel_games, players=fewest, points=points)}
        if more and until.crowd_games:
            studies[CROWDS] = self._study(CROWDS, until.crowd_games, sweep={"players": more})
        if len(self.kinds) > 1 and until.deal_games:
            dealt = changed(self.rules, {"draft": "random"})
            studies[DEALS] = self._study(DEALS, until.deal_games, players=fewest, rules=dealt)
        return studies

    def handicap_search(self, games: int) -> Study:
        return self._study(f"handicap/{games}", games, rules=self.even_rules, hand=list(self.hands))

    def _study(self, purpose: str, games: int, **keys: Any) -> Study:
        seed = int(stream(self.seed, f"review/{purpose}").integers(2**48))
        usual = {"rules": self.rules, "hand": self.hands[0], "pieces": self.pieces, "engine": self.engine}
        return load_study({"seed": seed, "games": games, "strategies": [HONEST], **usual, **keys})

    def identity(self) -> dict[str, Any]:
        """All that its games depend on, as JSON gives it back."""
        fields = {
            "pieces": self.pieces.describe() | {"notes": []},
            "rules": self.rules,
            "hands": self.hands,
            "seed": self.seed,
            "physics": physics_identity(self.engine),
        }
        stored: dict[str, Any] = json.loads(encode(fields))
        return stored


def changed(rules: Rules, options: dict[str, Any]) -> Rules:
    return Rules(**(dict(rules) | options))


def load_designs(
    sets: Sequence[PiecesSource], rules: RulesSource, hands: HandsSource, seed: int, engine: str
) -> list[Design]:
    """A design for each set, each with a name of its own."""
    shared: dict[str, Any] = {
        "rules": load_rules(rules),
        "hands": hand_pair(hands),
        "seed": whole_number("seed", seed, 0),
        "engine": checked_engine(engine),
    }
    designs = [Design(name=_name_of(source), pieces=load_pieces(source), **shared) for source in sets]
    if len({design.name for design in designs}) < len(designs):
        return [replace(one, name=f"{one.name} {mark}") for one, mark in zip(designs, "AB", strict=True)]
    return designs


def hand_pair(source: HandsSource) -> tuple[Hand, Hand]:
    """A lone hand meets the child's, or the adult's if it is a child's."""
    if isinstance(source, str):
        source = split_hands(source)
    hands = [load_hand(one) for one in (source if isinstance(source, Sequence) else [source])]
    if not 1 <= len(hands) <= 2:
        raise InputError(f"hands: should name one or two, such as adult,child (got {len(hands)})")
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
