"""Playing an event log again: its choices go back through the rules, and its releases through the judge."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from splash_sim.core.errors import InputError
from splash_sim.core.files import PathLike, check_version, read_text
from splash_sim.core.settings import Settings
from splash_sim.game.events import Event, choice_of, placement_of
from splash_sim.game.match import Referee, Transcript, cut_pieces
from splash_sim.game.play import source_name
from splash_sim.game.record import GameRecord, digest_of
from splash_sim.game.rules import Rules
from splash_sim.hands.hand import Hand
from splash_sim.judge.judge import Judge
from splash_sim.pieces.io.piece_files import load_pieces
from splash_sim.pieces.piece_set import PieceSet

# Measurements and bookkeeping of the judge, which may differ without the game differing.
_INCIDENTAL = {"margin_mm", "height_mm", "standing_mm", "decided_by", "audit_agreed"}


class _PiecesUsed(BaseModel):
    model_config = ConfigDict(frozen=True)

    source: str | None
    digest: str


class _Log(Settings):
    game: Literal["splash"]
    format_version: int
    winners: list[int]
    ended_by: str
    turns: int
    collapses: int
    seed: int = Field(ge=0)
    players: int
    seating: tuple[str, ...]
    hands: tuple[Hand, ...]
    rules: Rules
    physics: str
    pieces: _PiecesUsed
    events: list[Event]


def replay_game(
    log: GameRecord | Mapping[str, Any] | PathLike,
    *,
    pieces: PieceSet | PathLike | None = None,
    referee: Referee | None = None,
) -> GameRecord:
    """The game that a log records, with every tower rebuilt. No strategy runs, and no hand shakes.

    `pieces` is needed if the log's piece set has moved or was made in Python. A log that breaks the rules, or
    whose towers now fall otherwise, is refused.
    """
    where = "event log" if isinstance(log, GameRecord | Mapping) else str(log)
    saved = _Log.parse(_versioned(log, where), where)
    try:
        if not saved.players == len(saved.seating) == len(saved.hands):
            raise InputError("players, seating and hands disagree on the number of seats")
        if pieces is None and isinstance(log, GameRecord):
            box, source = log.pieces, log.pieces_source
        else:
            pieces = _find_pieces(saved.pieces.source, Path(where).parent) if pieces is None else pieces
            box, source = cut_pieces(load_pieces(pieces), saved.seed), source_name(pieces)
        if digest_of(box) != saved.pieces.digest:
            raise InputError("was played with other pieces; give the piece set as it was then")
        game = Transcript(saved.rules, saved.players, box, referee or Judge(physics=saved.physics))
        _follow(game, saved.events)
        record = GameRecord(
            seed=saved.seed,
            physics=saved.physics,
            seating=saved.seating,
            hands=saved.hands,
            pieces=box,
            pieces_source=source,
            events=game.events,
            steps=tuple(game.steps),
            final=game.state,
        )
        outcome = ("winners", "ended_by", "turns", "collapses")
        _compare({key: getattr(saved, key) for key in outcome}, record.to_dict(), outcome)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    return record


def _versioned(log: GameRecord | Mapping[str, Any] | PathLike, where: str) -> Mapping[str, Any]:
    if isinstance(log, GameRecord):
        return log.to_dict()
    try:
        data = log if isinstance(log, Mapping) else json.loads(text := read_text(log))
    except json.JSONDecodeError as error:
        cause = f"not valid JSON: {error}" if text.strip() else "is empty"
        raise InputError(f"{where}: {cause}") from None
    except RecursionError:
        raise InputError(f"{where}: not valid JSON: nested too deeply") from None
    if not isinstance(data, Mapping) or data.get("game") != "splash" or "format_version" not in data:
        raise InputError(f"{where}: not the event log of a Splash game; `splash-sim play --save` writes one")
    check_version(data["format_version"], where)
    return data


def _find_pieces(source: str | None, folder: Path) -> PathLike:
    if source is None:
        raise InputError("was played with a piece set made in Python; give it as `pieces`")
    return folder / source if (folder / source).is_file() and not Path(source).is_file() else source


def _follow(game: Transcript, events: list[Event]) -> None:
    for index, event in enumerate(events):
        try:
            # One choice may give several events: those are only compared.
            if index == len(game.events):
                game.advance(choice_of(event, game.state))
                if (intended := game.state.intended) is not None:
                    game.land(placement_of(event, intended.piece))
            replayed = game.events[index]
            _compare(event, replayed, tuple(key for key in replayed if key not in _INCIDENTAL))
        except InputError as error:
            raise InputError(f"event #{index + 1}: {error}") from None
    if not game.state.over or len(events) < len(game.events):
        raise InputError(f"stops after event #{len(events)}, before the game's end")


def _compare(logged: Mapping[str, Any], replayed: Mapping[str, Any], keys: tuple[str, ...]) -> None:
    for key in keys:
        if logged.get(key) != replayed[key]:
            raise InputError(f"{key} is {logged.get(key)!r:.200} in the log, but {replayed[key]!r} on replay")
