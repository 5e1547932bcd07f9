"""Opening an event log: its choices go back through the rules, and its verdicts are taken as recorded."""

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from splash_sim.core.errors import InputError, located
from splash_sim.core.files import PathLike, check_version, parse_json, read_text
from splash_sim.core.settings import Settings
from splash_sim.game.events import Event, choice_of, placement_of
from splash_sim.game.match import Transcript, cut_pieces
from splash_sim.game.play import source_name
from splash_sim.game.poses import TurnPoses, poses_called, rebuilt_tower, stored_tower
from splash_sim.game.record import LOG_VERSION, GameRecord, digest_of, is_log
from splash_sim.hands.hand import Hand
from splash_sim.judge.judge import Verdict
from splash_sim.judge.rules import Rules
from splash_sim.migrations.logs import upgraded_log
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.io.piece_files import load_pieces
from splash_sim.pieces.io.plain_data import pieces_from_data
from splash_sim.pieces.io.spec import ContactSpec
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.piece_set import PieceSet

UNFINISHED = "unfinished"  # the key under which the workbench saves the log of a game that is to go on


class _Measures(Settings):
    """The judge's measurements and bookkeeping in a "place" event. No rule depends on them."""

    margin_mm: float | None
    height_mm: float = Field(ge=0, le=1e6)
    standing_mm: float = Field(ge=0, le=1e6)
    decided_by: str
    audit_agreed: bool | None
    on_pose: str | None
    reruns: int = Field(default=0, ge=0)

    @classmethod
    def of(cls, event: Event) -> "_Measures":
        return cls(**{key: event[key] for key in cls.model_fields if key in event})


class _PiecesUsed(BaseModel):
    model_config = ConfigDict(frozen=True)

    source: str | None
    digest: str
    data: Any = None


class _Log(Settings):
    game: Literal["splash"]
    format_version: int
    winners: list[int]
    ended_by: str
    turns: int
    collapses: int
    minutes: float | None = None
    seed: int = Field(ge=0)
    players: int
    seating: tuple[str, ...]
    hands: tuple[Hand, ...]
    rules: Rules
    physics: str
    physics_identity: dict[str, Any]
    pieces: _PiecesUsed
    table: ContactSpec = ContactSpec()
    events: list[Event]
    poses: list[TurnPoses] | None = None
    check: Any = None  # `play --check --json` prints it beside the log


class _RecordedVerdicts:
    """A referee that reads each verdict from the log, in order."""

    def __init__(self, log: _Log) -> None:
        self._placings = [event for event in log.events if event.get("type") == "place"]
        self._poses, self._turn = log.poses, 0

    def place(self, tower: Tower, placement: Placement, *, top_only: bool = False) -> Verdict:
        turn, self._turn = self._turn, self._turn + 1
        event = self._placings[turn]
        fallen, measures = event.get("fallen"), _Measures.of(event)
        if not isinstance(fallen, list) or not all(isinstance(name, str) for name in fallen):
            raise InputError("fallen: should be a list of ids")
        if self._poses is None:
            following = self._placings[turn + 1] if turn + 1 < len(self._placings) else {}
            standing = rebuilt_tower(
                tower,
                placement,
                fallen,
                simulated=measures.decided_by != "statics",
                height_mm=measures.standing_mm,
                top=following.get("on"),
                top_pose=following.get("on_pose"),
            )
        elif turn < len(self._poses):
            standing = stored_tower(tower, placement.piece, fallen, self._poses[turn])
        else:
            raise InputError(f"poses: there are none for turn {turn + 1}")
        return Verdict(
            bool(fallen),
            tuple(fallen),
            standing,
            measures.margin_mm,
            measures.decided_by,
            measures.audit_agreed,
            measures.reruns,
        )


def replay_game(
    log: GameRecord | Mapping[str, Any] | PathLike,
    *,
    pieces: PieceSet | PathLike | None = None,
) -> GameRecord:
    """The game that a log records, with every tower. No strategy runs, and nothing is simulated.

    `GameRecord.check` says whether the present physics would give the same verdicts.

    Args:
        log: A saved log's path, its plain data, or a record.
        pieces: The piece set. Only a log of version 1 needs it, if its set has moved or was made in Python.

    Raises:
        InputError: If the log is damaged, breaks the rules, or was played with other `pieces`.

    Example:
        >>> import splash_sim
        >>> game = splash_sim.play(players=2, hand="perfect", rules={"max_turns": 3})
        >>> splash_sim.replay_game(game.save("game.json")).events == game.events
        True
    """
    where = "event log" if isinstance(log, GameRecord | Mapping) else str(log)
    return _replayed(_Log.parse(_versioned(log, where), where), where, pieces, whole=True)


def replay_so_far(log: Mapping[str, Any], where: str) -> GameRecord:
    """As `replay_game`, for a log that holds its pieces and may stop at any decision."""
    saved = _Log.parse(_versioned(log, where), where)
    if saved.pieces.data is None:
        raise InputError(f"{where}: pieces.data: is missing")
    return _replayed(saved, where, None, whole=False)


def _replayed(saved: _Log, where: str, pieces: PieceSet | PathLike | None, *, whole: bool) -> GameRecord:
    with located(where):
        if not saved.players == len(saved.seating) == len(saved.hands):
            raise InputError("players, seating and hands disagree on the number of seats")
        for key, value in {"pieces.data": saved.pieces.data, "poses": saved.poses}.items():
            if value is None and saved.format_version > 1:
                raise InputError(f"{key}: is missing")
        box, source = _pieces_of(saved, pieces, Path(where).parent)
        game = Transcript(saved.rules, saved.players, box, _RecordedVerdicts(saved), saved.table.table())
        _follow(game, saved.events)
        if (whole and not game.state.over) or len(saved.events) < len(game.events):
            raise InputError(f"stops after event #{len(saved.events)}, before the game's end")
        if saved.poses is not None and len(saved.poses) != len(game.steps):
            raise InputError(f"poses: there are {len(saved.poses)} entries for {len(game.steps)} turns")
        record = GameRecord(
            seed=saved.seed,
            physics=saved.physics,
            physics_identity=saved.physics_identity,
            seating=saved.seating,
            hands=saved.hands,
            pieces=box,
            pieces_source=source,
            events=copy.deepcopy(saved.events),
            steps=tuple(game.steps),
            final=game.state,
            timed=saved.minutes is not None,
        )
        outcome = {key: getattr(record, key) for key in (*["ended_by"] * whole, "turns", "collapses")}
        _compare(dict(saved), {"winners": list(record.winners), **outcome})
    return record


def _versioned(log: GameRecord | Mapping[str, Any] | PathLike, where: str) -> Mapping[str, Any]:
    if isinstance(log, GameRecord):
        return log.to_dict()
    if isinstance(log, Mapping):
        data = log
    elif (text := read_text(log)).strip():
        data = parse_json(text, where)
    else:
        raise InputError(f"{where}: is empty")
    if isinstance(data, Mapping) and UNFINISHED in data:
        raise InputError(f"{where}: holds a game that has not ended; resume it in the workbench, under Play")
    if not is_log(data):
        raise InputError(f"{where}: not the event log of a Splash game; `splash-sim play --save` writes one")
    check_version(data["format_version"], where, LOG_VERSION)
    return upgraded_log(data)


def _pieces_of(
    log: _Log, given: PieceSet | PathLike | None, folder: Path
) -> tuple[tuple[Piece, ...], str | None]:
    """The log's pieces, and the name of their set."""
    if given is None and log.pieces.data is not None:
        with located("pieces.data"):
            box = tuple(pieces_from_data(log.pieces.data))
            if digest_of(box) != log.pieces.digest:
                raise InputError("does not match pieces.digest, so one of them has been changed")
        return box, log.pieces.source
    given = _find_pieces(log.pieces.source, folder) if given is None else given
    box = cut_pieces(load_pieces(given), log.seed)
    if digest_of(box) != log.pieces.digest:
        raise InputError("was played with other pieces; give the piece set as it was then")
    return box, source_name(given)


def _find_pieces(source: str | None, folder: Path) -> PathLike:
    if source is None:
        raise InputError("was played with a piece set made in Python; give it as `pieces`")
    return folder / source if (folder / source).is_file() and not Path(source).is_file() else source


def _follow(game: Transcript, events: list[Event]) -> None:
    for index, event in enumerate(events):
        with located(f"event #{index + 1}"):
            # One choice may give several events: those are only compared.
            if index == len(game.events):
                game.advance(choice_of(event, game.state))
                if (intended := game.state.intended) is not None:
                    game.land(placement_of(event, intended.piece))
            replayed = game.events[index]
            if replayed["type"] == "place":
                placed = game.steps[-1].placement
                if placed.pose in poses_called(placed.piece.shape, event.get("pose_name")):
                    replayed = replayed | {"pose_name": event["pose_name"]}  # it may be a former name
            _compare(event, {key: replayed[key] for key in replayed if key not in _Measures.model_fields})


def _compare(logged: Mapping[str, Any], replayed: Mapping[str, Any]) -> None:
    for key in replayed:
        if logged.get(key) != replayed[key]:
            raise InputError(f"{key} is {logged.get(key)!r:.200} in the log, but {replayed[key]!r} on replay")
