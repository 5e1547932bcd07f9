"""Splash in a study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, Self

from splash_sim.core.errors import InputError, RunError, plain_name
from splash_sim.game.play import count_players, listed, play, round_the_table
from splash_sim.game.record import GameRecord
from splash_sim.game.strategies import make_strategy
from splash_sim.game.strategies.naming import STRATEGIES
from splash_sim.geometry.linear_programme import UnsolvedProgramme
from splash_sim.hands import hand as hands
from splash_sim.hands.calls import is_call
from splash_sim.hands.origins import origin_sentence
from splash_sim.judge import rules
from splash_sim.judge.tiles import Tile
from splash_sim.physics.dynamics.engine import SimulationError
from splash_sim.physics.dynamics.engines import checked_engine
from splash_sim.physics.identity import physics_identity
from splash_sim.physics.tower_writing import tower_contents
from splash_sim.pieces.io.piece_files import SHIPPED_SETS, load_pieces
from splash_sim.pieces.io.plain_data import piece_set_from_data, piece_set_to_data
from splash_sim.pieces.piece_set import PieceSet
from splash_sim.pieces.table import ASSUMED
from splash_sim.study.games.conditions import Batch, Conditions, Played, dotted, name_or_path, with_key
from splash_sim.study.games.seated_hands import hand_names, shifted
from splash_sim.study.games.splash_tables import game_row, game_rows
from splash_sim.study.tables import SPLASH

_OWN_HAND = "the hand of seat {}"
_PLAIN_KEYS = ("physics", "audit", "engine", "audit_engine", "rotate_hands")
_CONTACT_NOTES = {
    "restitution": "a restitution of {:g}",
    "rolling_resistance_mm": "a rolling resistance of {:g} mm",
}
_BOXED_NOTES = {
    "stick": "the stick's length",
    "plate": "the plate's size",
    "octagonal_prism": "the prism's size",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class SplashConditions(Conditions):
    game = "splash"
    keys = ("rules", "hand", "pieces", "physics", "audit", "engine", "audit_engine", "rotate_hands")
    default_strategy = "careful"
    built_in = STRATEGIES

    rules: rules.Rules
    hands: tuple[hands.Hand, ...]  # by seat
    pieces: PieceSet
    physics: str
    audit: float
    engine: str
    audit_engine: str
    rotate_hands: bool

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
            return _changed_rules(loaded, path, value)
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
        chosen.shares(players, len(loaded["pieces"]))
        return cls(
            rules=chosen,
            hands=round_the_table(loaded["hand"], players, "hand"),
            engine=checked_engine(loaded["engine"]),
            audit_engine=checked_engine(loaded["audit_engine"] or loaded["engine"], "audit_engine"),
            **{key: loaded[key] for key in ("pieces", "physics", "audit", "rotate_hands")},
        )

    @property
    def players(self) -> int:
        return len(self.hands)

    @property
    def hand_period(self) -> int:
        shifts = range(1, self.players + 1) if self.rotate_hands else ()
        return next((shift for shift in shifts if shifted(self.hands, shift) == self.hands), 1)

    @staticmethod
    def calibration(key: str, loaded: Any, path: str) -> tuple[float, float, float]:
        entry, _, field = path.rpartition(".")
        if (key, field) != ("hand", "scale"):
            return Conditions.calibration(key, loaded, path)
        found = {
            (hand.scale_interval, hand.scale) for at, hand in enumerate(loaded) if entry in ("", str(at))
        }
        if len(found) != 1:
            raise InputError(f"should name one calibration: hand.N.scale, with N from 0 to {len(loaded) - 1}")
        ((interval, scale),) = found
        if interval is None:
            raise InputError(
                "the hand has no scale_interval; use a file from `splash-sim calibrate`, or give a range"
            )
        if not interval[0] <= scale <= interval[1]:
            raise InputError(f"the hand's scale, {scale:g}, is outside its scale_interval {list(interval)}")
        return *interval, scale

    def own_code(self) -> dict[str, Any]:
        return {
            _OWN_HAND.format(seat): hand
            for seat, hand in enumerate(self.hands)
            if type(hand) is not hands.Hand
        }

    def options(self) -> dict[str, Any]:
        return self.rules.model_dump(mode="json")

    def describe(self) -> dict[str, Any]:
        return {
            "rules": self.options(),
            "hands": [hand.model_dump() for hand in self.hands],
            **{key: getattr(self, key) for key in _PLAIN_KEYS},
            "pieces": self.pieces.describe(),
        }

    @classmethod
    def restore(
        cls, settings: Mapping[str, Any], pieces: dict[str, Any] | None, own: Mapping[str, Any]
    ) -> Self:
        return cls(
            rules=rules.load_rules(settings["rules"]),
            hands=tuple(
                own.get(_OWN_HAND.format(seat)) or hands.Hand.parse(keys, "hand")
                for seat, keys in enumerate(settings["hands"])
            ),
            pieces=piece_set_from_data(pieces or {}),
            **{key: settings[key] for key in _PLAIN_KEYS},
        )

    def piece_data(self) -> dict[str, Any]:
        return piece_set_to_data(self.pieces)

    def physics_identity(self) -> dict[str, Any]:
        return physics_identity(self.engine)

    def assumptions(self) -> list[str]:
        notes = [origin_sentence(hand) for hand in self.hands]
        boxed = load_pieces()
        guesses = [
            note
            for name, note in _BOXED_NOTES.items()
            if any(kind.shape == boxed.kind(name).shape for kind in self.pieces.kinds if kind.count)
        ]
        if guesses:
            notes.append(f"Assumed of the boxed pieces: {', '.join(guesses)}.")
        return [*dict.fromkeys(notes), *_contact_notes(self.pieces), *self.rules.assumptions()]

    def chunk_sizes(self, strategies: Sequence[Any]) -> tuple[int, int]:
        return 4, 100

    def play(self, seated: Sequence[Any], seed: int, shift: int) -> GameRecord:
        return play(
            players=self.players,
            strategies=seated,
            rules=self.rules,
            pieces=self.pieces,
            hand=shifted(self.hands, shift),
            physics=self.physics,
            audit=self.audit,
            engine=self.engine,
            audit_engine=self.audit_engine,
            seed=seed,
        )

    def row(self, record: GameRecord) -> dict[str, Any]:
        return game_row(record)

    def account(self, record: GameRecord) -> str:
        return record.account()

    def tabulate(self, batch: Batch) -> Played:
        rows: dict[str, list[dict[str, Any]]] = {name: [] for name in SPLASH}
        files: dict[str, bytes] = {}
        names = hand_names(self.hands, [hand.name for hand in self.hands])
        for index, shift in enumerate(batch.shifts.tolist()):
            try:
                own = game_rows(batch.play(self, index))
            except RunError as error:
                if (failure := _physics_failure(error)) is None:
                    raise
                path = PurePosixPath(f"{batch.stem(index)}.json")
                shown = tower_contents(failure.tower, path.name) if failure.tower else {}
                files |= {str(path.with_name(name)): content for name, content in shown.items()}
                own = {"failures": [{"cause": str(failure), "tower_file": str(path) if shown else ""}]}
            game = {"index": index, "hands": "|".join(shifted(names, shift))}
            for name, table in own.items():
                rows[name] += [game | row for row in table]
        tables = {
            name: {key: [row.get(key) for row in table] for key in ("index", *SPLASH[name].names)}
            for name, table in rows.items()
        }
        return Played(tables, files)


def _contact_notes(pieces: PieceSet) -> list[str]:
    """A sentence for each property of contact that a piece or the table has left at its assumed value."""
    holders: list[Any] = [kind for kind in pieces.kinds if kind.count]
    notes = []
    for field, note in _CONTACT_NOTES.items():
        assumed = sum(getattr(kind, field) == ASSUMED[field] for kind in holders)
        whose = ["the pieces" if assumed == len(holders) else "some pieces"] * bool(assumed)
        whose += ["the table"] * (getattr(pieces.table, field) == ASSUMED[field])
        if whose:
            notes.append(f"Assumed of {' and '.join(whose)}: {note.format(ASSUMED[field])}.")
    return notes


def _physics_failure(error: BaseException | None) -> SimulationError | None:
    """The simulation that gave no verdict, even one that a strategy ran while it looked ahead."""
    while error is not None and not isinstance(error, SimulationError):
        if isinstance(error, UnsolvedProgramme):
            return SimulationError(str(error))
        error = error.__cause__
    return error


def _rules_table(value: Any, folder: Path) -> dict[str, Any]:
    """Only what differs from the preset, so that sweeping the preset brings the new one's defaults."""
    if value is None or isinstance(value, Mapping):
        rules.load_rules(value or {})
        return dict(value or {})
    if not isinstance(value, rules.Rules):
        value = rules.load_rules(name_or_path(value, rules.PRESETS, folder))
    defaults = rules.load_rules(value.preset)
    return {key: item for key, item in value if key == "preset" or item != getattr(defaults, key)}


def _changed_rules(table: dict[str, Any], path: str, value: Any) -> dict[str, Any]:
    """`path` is an option, or "base.key" for one of the base's own."""
    option, _, key = path.partition(".")
    if not key or plain_name(option) != "base":
        return with_key(table, path, value)
    base = next((item for name, item in table.items() if plain_name(name) == "base"), None)
    keys = base.model_dump() if isinstance(base, Tile) else base if isinstance(base, Mapping) else {}
    return with_key(table, "base", with_key(keys, key, value))


def _hand(source: Any, folder: Path) -> hands.Hand:
    if isinstance(source, type) and issubclass(source, hands.Hand):
        source = source()
    if not (isinstance(source, hands.Hand | Mapping) or is_call(source, hands.PRESETS)):
        source = name_or_path(source, hands.PRESETS, folder)
    return hands.load_hand(source)


def _changed_hands(loaded: list[hands.Hand], path: str, value: Any) -> list[hands.Hand]:
    """`path` is a field of every hand, or "N.field" for entry N. `age` spares grown-ups beside a child."""
    entry, dot, field = path.rpartition(".")
    if dot and entry not in map(str, range(len(loaded))):
        raise InputError(f"hand: has no entry {entry!r}; it lists {len(loaded)}, counted from 0")
    chosen = [at for at in range(len(loaded)) if entry in ("", str(at))]
    if plain_name(field) == "age":
        chosen = [at for at in chosen if loaded[at].age] or chosen
    return [hand.with_keys({field: value}) if at in chosen else hand for at, hand in enumerate(loaded)]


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
    """`path` is "kind.field", "table.field", "*.field", or a field alone for every kind."""
    dotted_names = [name for name in pieces.names if "." in name and path.startswith(f"{name}.")]
    name = max(dotted_names, key=len, default=path.partition(".")[0])
    if name == path:
        return "*", plain_name(path)
    if name != "*" and not pieces.is_table(name):
        name = pieces.kind(name).name
    return name, plain_name(path[len(name) + 1 :])
