"""A finished game: its outcome, its event log, and all that is needed to replay it."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from splash_sim.core.drawable import Drawable
from splash_sim.core.files import FORMAT_VERSION, PathLike
from splash_sim.game.account import account_of, outcome_of
from splash_sim.game.events import Event
from splash_sim.game.match import Step
from splash_sim.game.rules import Rules
from splash_sim.game.state import GameState
from splash_sim.hands.hand import Hand
from splash_sim.pieces.piece import Piece

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class GameRecord(Drawable):
    """`steps` holds each placement with the tower it was made on, and `final` the table at the end."""

    seed: int
    physics: str
    seating: tuple[str, ...]  # the strategies' labels, by seat
    hands: tuple[Hand, ...]
    pieces: tuple[Piece, ...]
    pieces_source: str | None  # a shipped set's name or a path; None for a set made in Python
    events: list[Event]
    steps: tuple[Step, ...]
    final: GameState

    @property
    def rules(self) -> Rules:
        return self.final.rules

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

    def account(self) -> str:
        """The game in words, a line a turn."""
        seats = [f"{label}, {hand.name} hand" for label, hand in zip(self.seating, self.hands, strict=True)]
        return account_of(self.events, self.rules, seats, self.seed)

    def to_dict(self) -> dict[str, Any]:
        """The event log as plain data: what `save` writes and `replay_game` reads."""
        return {
            "game": "splash",
            "format_version": FORMAT_VERSION,
            "winners": list(self.winners),
            "ended_by": self.ended_by,
            "turns": self.turns,
            "collapses": self.collapses,
            "seed": self.seed,
            "players": len(self.seating),
            "seating": list(self.seating),
            "hands": [hand.model_dump() for hand in self.hands],
            "rules": self.rules.model_dump(),
            "physics": self.physics,
            "pieces": {"source": self.pieces_source, "digest": digest_of(self.pieces)},
            "events": self.events,
        }

    def to_frame(self) -> "pd.DataFrame":
        """A row a placement."""
        import pandas as pd

        placed = [event for event in self.events if event["type"] == "place"]
        return pd.json_normalize(placed, sep="_").drop(columns="type")

    def save(self, path: PathLike) -> Path:
        """Write the event log as JSON, an event a line."""
        fields = self.to_dict()
        events = ",\n".join(f"  {json.dumps(event, allow_nan=False)}" for event in fields.pop("events"))
        head = "".join(f" {json.dumps(key)}: {json.dumps(value)},\n" for key, value in fields.items())
        path = Path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'{{\n{head} "events": [\n{events}\n ]\n}}\n', encoding="utf-8")
        return path

    def __repr__(self) -> str:
        return f"<GameRecord, seed {self.seed}: {outcome_of(self.events)}>"


def digest_of(pieces: Iterable[Piece]) -> str:
    """A hash of everything about the pieces that could change a game."""
    facts = [
        f"{piece.id}/{piece.colour}/{piece.shape.digest}/{piece.mass_g:.9g}/{piece.friction:.9g}"
        for piece in pieces
    ]
    return hashlib.sha256("\n".join(facts).encode()).hexdigest()[:16]
