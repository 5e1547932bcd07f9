"""A game as plain data, from which it goes on as if it had not stopped."""

import json
from typing import Any, Literal

from splash_sim.core.errors import InputError, located
from splash_sim.core.files import check_version, read_json
from splash_sim.core.settings import Settings
from splash_sim.game.record import is_log
from splash_sim.game.replay import UNFINISHED, replay_so_far
from splash_sim.workbench.state.play import Game, Moment
from splash_sim.workbench.state.transfers import File, check_names_no_path, received

VERSION = 1


class _Paused(Settings):
    game: Literal["splash"]
    format_version: int
    unfinished: dict[str, Any]  # the event log so far
    luck: list[dict[str, Any]]
    taking: list[str]


def moment_to_data(moment: Moment) -> dict[str, Any]:
    return {
        "game": "splash",
        "format_version": VERSION,
        UNFINISHED: moment.record.to_dict() | {"ended_by": ""},
        "luck": list(moment.luck),
        "taking": [piece.id for piece in moment.taking],
    }


def moment_from_data(data: object, source: object = "the game") -> Moment:
    if is_log(data):
        raise InputError(f"{source}: holds a game that has ended; open it in Watch")
    if not isinstance(data, dict) or UNFINISHED not in data:
        raise InputError(f"{source}: not a saved game; Save the game, in Play, writes one")
    check_version(data.get("format_version"), source, VERSION)
    check_names_no_path(data, source)
    paused = _Paused.parse(data, source)
    record = replay_so_far(paused.unfinished, str(source))
    decision = record.final.decision
    offered = {piece.id: piece for piece in decision.options if decision.kind == "take"}
    taking = tuple(offered[name] for name in dict.fromkeys(paused.taking) if name in offered)
    if len(taking) != len(paused.taking) or len(taking) >= max(decision.most, 1):
        raise InputError(f"{source}: taking: does not fit the turn")
    return Moment(record, tuple(paused.luck), taking)


def saved_game(game: Game) -> File:
    """The log of a game that has ended, or else a file for `resumed_game`."""
    if game.state.over:
        return game.log()
    return File("unfinished_game.json", json.dumps(moment_to_data(game.moment)).encode())


def resumed_game(file: File) -> Game:
    with received(file) as path:
        moment = moment_from_data(read_json(path), path)
        with located(path):
            return Game.resumed(moment)
