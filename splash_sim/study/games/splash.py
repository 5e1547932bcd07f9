"""Splash in a study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from splash_sim.core.errors import InputError, plain_name
from splash_sim.game import rules
from splash_sim.game.play import count_players, listed, play, round_the_table
from splash_sim.game.record import GameRecord
from splash_sim.game.strategies import make_strategy
from splash_sim.game.strategies.naming import STRATEGIES
from splash_sim.hands import hand as hands
from splash_sim.physics.identity import physics_identity
from splash_sim.pieces.io.piece_files import SHIPPED_SETS, load_pieces
from splash_sim.pieces.io.plain_data import piece_set_from_data, piece_set_to_data
from splash_sim.pieces.piece_set import PieceSet
from splash_sim.study.games.conditions import Batch, Columns, Conditions, dotted, name_or_path, with_key
from splash_sim.study.games.splash_tables import game_row, tabulate_games

_BOXED_NOTES = {
    "stick": "the stick's length",
    "plate": "the plate's size",
    "octagonal_prism": "the prism's size",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class SplashConditions(Conditions):
    game = "splash"
    keys = ("rules", "hand", "pieces", "physics", "audit")
    default_strategy = "careful"
    built_in = STRATEGIES

    rules: rules.Rules
    hands: tuple[hands.Hand, ...]  # by seat
    pieces: PieceSet
    physics: str
    audit: float

    @staticmethod
    def make_strategy(source: Any, folder: Path, parameters: Mapping[str, Any]) -> tuple[Any, str]:
        strategy = make_strategy(source, folder=folder, **parameters)
        return strategy, strategy.label

    @staticmethod
    def read(key: str, value: Any, folder: Path) -> Any:
        if key == "rules":
            return _rules_table(value, folder)
        if key == "hand":
            return [_hand(source, folder) for source in listed("adult" if value is None else value)]
        return _pieces(value, folder)

    @staticmethod
    def change(key: str, loaded: Any, path: str, value: Any) -> Any:
        if key == "rules":
            return with_key(loaded, path, value)
        if key == "hand":
            return _changed_hands(loaded, path, value)
        return loaded.with_changes(*_kind_and_field(loaded, path), value)

    @classmethod
    def build(cls, loaded: Mapping[str, Any], players: int | None, strategies: Sequence[Any]) -> Self:
        chosen = rules.load_rules(loaded["rules"])
        seatable = len(strategies) if len(strategies) <= rules.MAX_PLAYERS else 1
        players = count_players(chosen, players, seatable, len(loaded["hand"]))
        if len(loaded["pieces"]) < players:
            raise InputError(f"pieces: {len(loaded['pieces'])} are too few for {players} players")
        return cls(
            rules=chosen,
            hands=round_the_table(loaded["hand"], players, "hand"),
            **{key: loaded[key] for key in ("pieces", "physics", "audit")},
        )

    @property
    def players(self) -> int:
        return len(self.hands)

    def options(self) -> dict[str, Any]:
        return self.rules.model_dump()

    def describe(self) -> dict[str, Any]:
        return {
            "rules": self.options(),
            "hands": [hand.model_dump() for hand in self.hands],
            "physics": self.physics,
            "audit": self.audit,
            "pieces": self.pieces.describe(),
        }

    @classmethod
    def restore(cls, settings: Mapping[str, Any], pieces: dict[str, Any] | None) -> Self:
        return cls(
            rules=rules.load_rules(settings["rules"]),
            hands=tuple(map(hands.load_hand, settings["hands"])),
            pieces=piece_set_from_data(pieces or {}),
            physics=settings["physics"],
            audit=settings["audit"],
        )

    def piece_data(self) -> dict[str, Any]:
        return piece_set_to_data(self.pieces)

    def physics_identity(self) -> dict[str, Any]:
        return physics_identity()

    def assumptions(self) -> list[str]:
        notes = [
            f"The steadiness of the {hand.name} hand is assumed, not measured."
            if hand in hands.PRESETS.values()
            else f"The {hand.name} hand's values come from the study: they are assumed unless calibrated."
            for hand in dict.fromkeys(self.hands)
        ]
        boxed = load_pieces()
        guesses = [
            note
            for name, note in _BOXED_NOTES.items()
            if any(kind.shape == boxed.kind(name).shape for kind in self.pieces.kinds if kind.count)
        ]
        if guesses:
            notes.append(f"Assumed of the boxed pieces: {', '.join(guesses)}.")
        return [*notes, *self.rules.assumptions()]

    def chunk_sizes(self, strategies: Sequence[Any]) -> tuple[int, int]:
        return 4, 100

    def play(self, seated: Sequence[Any], seed: int) -> GameRecord:
        return play(
            players=self.players,
            strategies=seated,
            rules=self.rules,
            pieces=self.pieces,
            hand=self.hands,
            physics=self.physics,
            audit=self.audit,
            seed=seed,
        )

    def row(self, record: GameRecord) -> dict[str, Any]:
        return game_row(record)

    def account(self, record: GameRecord) -> str:
        return record.account()

    def tabulate(self, batch: Batch) -> dict[str, Columns]:
        return tabulate_games(batch.play_each(self.play))


def _rules_table(value: Any, folder: Path) -> dict[str, Any]:
    """Only what differs from the preset, so that sweeping the preset brings the new one's defaults."""
    if value is None or isinstance(value, Mapping):
        rules.load_rules(value or {})
        return dict(value or {})
    if not isinstance(value, rules.Rules):
        value = rules.load_rules(name_or_path(value, rules.PRESETS, folder))
    defaults = rules.load_rules(value.preset)
    return {key: item for key, item in value if key == "preset" or item != getattr(defaults, key)}


def _hand(source: Any, folder: Path) -> hands.Hand:
    if not isinstance(source, hands.Hand | Mapping):
        source = name_or_path(source, hands.PRESETS, folder)
    return hands.load_hand(source)


def _changed_hands(loaded: list[hands.Hand], path: str, value: Any) -> list[hands.Hand]:
    """`path` is a field of every hand, or "N.field" for entry N of the list."""
    entry, dot, field = path.rpartition(".")
    if dot and entry not in map(str, range(len(loaded))):
        raise InputError(f"hand: has no entry {entry!r}; it lists {len(loaded)}, counted from 0")
    return [
        hands.Hand.parse(with_key(hand.model_dump(), field, value), "hand")
        if entry in ("", str(at))
        else hand
        for at, hand in enumerate(loaded)
    ]


def _pieces(value: Any, folder: Path) -> PieceSet:
    """A set, a file, or a table of changes to the set that its `file` names."""
    if value is None or isinstance(value, PieceSet):
        return load_pieces(value)
    if not isinstance(value, Mapping):
        return load_pieces(name_or_path(value, SHIPPED_SETS, folder))
    changes = dict(dotted(value))
    file = next((changes.pop(key) for key in list(changes) if plain_name(key) == "file"), None)
    pieces = _pieces(file, folder)
    addressed = {_kind_and_field(pieces, path): item for path, item in changes.items()}
    # "*" skips the kinds that have a value of their own, so that "none but these" never empties the set.
    named = {(name, field): item for (name, field), item in addressed.items() if name != "*"}
    every = {
        (kind, field): item
        for (name, field), item in addressed.items()
        if name == "*"
        for kind in pieces.names
    }
    for (kind, field), item in (every | named).items():
        pieces = pieces.with_changes(kind, field, item)
    return pieces


def _kind_and_field(pieces: PieceSet, path: str) -> tuple[str, str]:
    """`path` is "kind.field", "*.field", or a field alone for every kind."""
    dotted_names = [name for name in pieces.names if "." in name and path.startswith(f"{name}.")]
    name = max(dotted_names, key=len, default=path.partition(".")[0])
    if name == path:
        return "*", plain_name(path)
    return name if name == "*" else pieces.kind(name).name, plain_name(path[len(name) + 1 :])
