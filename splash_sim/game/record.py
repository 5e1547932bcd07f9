"""A finished game: its outcome, its event log, and all that is needed to replay it."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from splash_sim.core.drawable import Drawable
from splash_sim.core.errors import InputError
from splash_sim.core.files import PathLike, parse_json
from splash_sim.core.progress import Progress
from splash_sim.core.writing import write_file
from splash_sim.game.account import account_of, outcome_of
from splash_sim.game.events import Event
from splash_sim.game.log_check import LogCheck, Rejudging
from splash_sim.game.match import Referee, Step
from splash_sim.game.poses import changes_between, is_approximate
from splash_sim.game.state import GameState
from splash_sim.hands.hand import Hand
from splash_sim.hands.origins import mention
from splash_sim.judge.judge import Judge
from splash_sim.judge.rules import Rules
from splash_sim.physics.dynamics.engines import DEFAULT_ENGINE
from splash_sim.physics.identity import physics_identity
from splash_sim.pieces.io.plain_data import pieces_to_data
from splash_sim.pieces.piece import Piece

if TYPE_CHECKING:
    import pandas as pd

LOG_VERSION = 3

# What the digest of a version 1 log covers.
_FIRST_PROPERTIES = {"id", "name", "shape", "mass_g", "colour", "friction"}
# Reading a package's version takes as long as several turns, and a study plays many games.
present_identity = cache(physics_identity)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class GameRecord(Drawable):
    """A finished game of Splash, as `play` and `replay_game` give it.

    Attributes:
        seed: The game's seed.
        physics: The mode of its judge.
        seating: The strategies' labels, by seat.
        hands: The hands, by seat.
        pieces: Every piece, as it was cut for this game.
        pieces_source: A shipped set's name or a path; None for a set made in Python.
        events: The event log's events.
        steps: Each placement, with the tower it was made on and its verdict.
        final: The table at the end.
        physics_identity: The physics model, engine and platform that it was played under.
        timed: Whether its log and account give its minutes. A log of version 1 does not.

    Raises:
        InputError: If `seating`, `hands` and `final` differ in their number of seats.

    Example:
        >>> import splash_sim
        >>> game = splash_sim.play(players=2, hand="perfect", rules={"max_turns": 3})
        >>> game.turns, game.ended_by, game.check().agrees
        (3, 'unfinished', True)
    """

    seed: int
    physics: str
    seating: tuple[str, ...]
    hands: tuple[Hand, ...]
    pieces: tuple[Piece, ...]
    pieces_source: str | None
    events: list[Event]
    steps: tuple[Step, ...]
    final: GameState
    physics_identity: Mapping[str, Any] = field(default_factory=lambda: dict(present_identity()))
    timed: bool = True

    def __post_init__(self) -> None:
        if not len(self.seating) == len(self.hands) == self.final.players:
            raise InputError("players, seating and hands disagree on the number of seats")

    @property
    def rules(self) -> Rules:
        return self.final.rules

    @property
    def engine(self) -> str:
        """The engine that the game was played on, which checks and animations use too."""
        return str(self.physics_identity.get("engine", DEFAULT_ENGINE))

    @property
    def winners(self) -> tuple[int, ...]:
        return self.final.winners

    @property
    def ended_by(self) -> str:
        return str(self.final.ended_by)

    @property
    def turns(self) -> int:
        return self.final.turns

    @property
    def collapses(self) -> int:
        return self.final.collapses

    @property
    def minutes(self) -> float:
        """The game's length, from the rules' assumed times."""
        return self.rules.minutes(self.turns, self.collapses)

    @property
    def approximate_turns(self) -> tuple[int, ...]:
        """The turns after which the poses are a guess, because the log was of version 1 and held none."""
        return tuple(step.turn for step in self.steps if is_approximate(step.after.tower))

    def check(self, *, referee: Referee | None = None, progress: Progress | None = None) -> LogCheck:
        """Judge every placement again, and list the turns that now go otherwise. The record is unchanged.

        Args:
            referee: Stands in for the present physics.
            progress: Told the turns checked, and the turns in all. It may raise `Cancelled`.

        Raises:
            InputError: If the game's engine is not installed.
        """
        judge, rejudging, found = referee or Judge(self.physics, engine=self.engine), Rejudging(), []
        for done, step in enumerate(self.steps, 1):
            found.append(rejudging.difference(step, partial(step.judged_again, judge)))
            if progress is not None:
                progress(done, len(self.steps))
        present = None if referee else physics_identity(self.engine)
        return LogCheck(len(self.steps), tuple(filter(None, found)), self.physics_identity, present)

    def account(self) -> str:
        """The game in words, a line a turn."""
        seats = [f"{label}, {mention(hand)}" for label, hand in zip(self.seating, self.hands, strict=True)]
        return account_of(self.events, self.rules, seats, self.seed, self.timed)

    def to_dict(self) -> dict[str, Any]:
        """The event log as plain data: what `save` writes and `replay_game` reads."""
        return {
            "game": "splash",
            "format_version": LOG_VERSION,
            "winners": list(self.winners),
            "ended_by": self.ended_by,
            "turns": self.turns,
            "collapses": self.collapses,
            **({"minutes": self.minutes} if self.timed else {}),
            "seed": self.seed,
            "players": len(self.seating),
            "seating": list(self.seating),
            "hands": [hand.model_dump() for hand in self.hands],
            "rules": self.rules.model_dump(mode="json"),
            "physics": self.physics,
            "physics_identity": dict(self.physics_identity),
            "pieces": {
                "source": self.pieces_source,
                "digest": digest_of(self.pieces),
                "data": pieces_to_data(self.pieces),
            },
            "table": self.final.tower.table._asdict(),
            "events": self.events,
            "poses": [
                changes_between(step.tower, step.placement.piece, step.after.tower) for step in self.steps
            ],
        }

    def to_frame(self) -> "pd.DataFrame":
        """A row a placement."""
        import pandas as pd

        placed = [event for event in self.events if event["type"] == "place"]
        return pd.json_normalize(placed, sep="_").drop(columns="type")

    def save(self, path: PathLike, *, overwrite: bool = False) -> Path:
        """Write the event log as JSON, an event a line.

        Args:
            path: The file. An earlier event log there is replaced.
            overwrite: Replace a file that is no event log, too.

        Raises:
            InputError: If the file holds something else, or cannot be made.
            RunError: If the disk is full. The old file is kept.
        """
        entries = []
        for key, value in self.to_dict().items():
            if key in ("events", "poses"):
                rows = ",\n".join(f"  {json.dumps(row, allow_nan=False)}" for row in value)
                entries.append(f' "{key}": [\n{rows}\n ]')
            else:
                entries.append(f' "{key}": {json.dumps(value)}')
        content = ("{\n" + ",\n".join(entries) + "\n}\n").encode()
        return write_file(path, content, overwrite=overwrite, is_ours=_holds_a_log)

    def __repr__(self) -> str:
        return f"<GameRecord, seed {self.seed}: {outcome_of(self.events)}>"


def is_log(data: object) -> bool:
    """Whether plain data claims to be the event log of a Splash game."""
    return (
        isinstance(data, Mapping) and data.get("game") == "splash" and {"format_version", "events"} <= {*data}
    )


def digest_of(pieces: Iterable[Piece]) -> str:
    """A hash of everything about the pieces that could change a game."""
    facts = [
        f"{piece.id}/{piece.colour}/{piece.shape.digest}/{piece.mass_g:.9g}/{piece.friction:.9g}"
        + _later_properties(piece)
        for piece in pieces
    ]
    return hashlib.sha256("\n".join(facts).encode()).hexdigest()[:16]


def _later_properties(piece: Piece) -> str:
    """A property counts only where it is not at its default, so stored digests hold as pieces gain more."""
    return "".join(
        f"/{name}={value:.9g}" if isinstance(value, int | float) else f"/{name}={value}"
        for name, default in sorted((one.name, one.default) for one in fields(piece) if one.compare)
        if name not in _FIRST_PROPERTIES and (value := getattr(piece, name)) != default
    )


def _holds_a_log(content: bytes) -> bool:
    try:
        return is_log(parse_json(content, "event log"))
    except InputError:
        return False
