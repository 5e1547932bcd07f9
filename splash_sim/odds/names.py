"""Pieces, poses and hands as they are typed in lists.

A name with a comma or a colon goes in double quotes.
"""

import re
from collections.abc import Iterable
from itertools import islice

from splash_sim.core.errors import InputError, located, plain_name
from splash_sim.hands.calls import is_open_call
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.tolerances import MAX_TOWER_PIECES
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.piece_set import PieceSet

Stack = str | Iterable[str | Piece]

_QUOTED = re.compile(r'"(?P<name>(?:[^"]|"")+)"\s*(?::(?P<pose>[^,:"]+))?')
_ENTRY = re.compile(rf",(\s*{_QUOTED.pattern}\s*(?=,|\Z)|[^,]*)")


def read_stack(stack: Stack, pieces: PieceSet) -> tuple[Placement, ...]:
    """The pieces and poses of a list, or of a text that parts them with commas."""
    if not isinstance(stack, Iterable):
        raise InputError(f"stack: should be a list of pieces (got {stack!r:.60})")
    listed = split_list(stack) if isinstance(stack, str) else stack
    entries = list(islice(listed, MAX_TOWER_PIECES + 1))
    if not 1 <= len(entries) <= MAX_TOWER_PIECES:
        raise InputError(f"stack: should list 1 to {MAX_TOWER_PIECES} pieces")
    return tuple(read_piece(entry, pieces, f"stack, piece {at}") for at, entry in enumerate(entries, 1))


def read_piece(entry: str | Piece, pieces: PieceSet, place: str = "piece") -> Placement:
    """A piece as "name", or as "name:pose". A piece's own name wins over any other reading."""
    if isinstance(entry, Piece):
        return Placement(entry, entry.playable[0])
    with located(place):
        if not isinstance(entry, str):
            raise InputError(f"should be a piece or its name (got {entry!r:.60})")
        name, pose = _name_and_pose(entry, set(map(plain_name, pieces.names)))
        _check_not_cut_short(name, pieces)
        piece = pieces.piece(name)
        numbers = piece.shape.pose_named(pose) if pose else piece.playable
        if not (playable := [number for number in numbers if number in piece.playable]):
            allowed = ", ".join(piece.shape.poses[number].name for number in piece.playable)
            raise InputError(f"{name!r} may not be played as {pose!r}; its poses are {allowed}")
        return Placement(piece, playable[0])


def label(step: Placement, pieces: PieceSet) -> str:
    """The text that `read_piece` reads as this piece and pose."""
    if len(step.piece.shape.poses) == 1:
        return step.piece.name
    name, pose = step.piece.name, step.resting_pose.name
    if plain_name(f"{name}:{pose}") in map(plain_name, pieces.names):
        name = '"' + name.replace('"', '""') + '"'
    return f"{name}:{pose}"


def split_list(text: str) -> list[str]:
    """The entries between those commas that are not in quotes."""
    return [found[1] for found in _ENTRY.finditer(f",{text}")]


def split_hands(text: str) -> list[str]:
    """Presets and files. Quotes round one are taken off, and a comma in a preset's brackets parts nothing."""

    def unquoted(entry: str) -> str:
        quoted = _QUOTED.fullmatch(entry)
        return quoted["name"].replace('""', '"') if quoted and not quoted["pose"] else entry

    entries: list[str] = []
    for entry in split_list(text):
        entries.append(f"{entries.pop()},{entry}" if entries and is_open_call(entries[-1]) else entry)
    return [unquoted(entry.strip()) for entry in entries]


def _check_not_cut_short(name: str, pieces: PieceSet) -> None:
    if plain_name(name) in map(plain_name, pieces.names):
        return
    for whole in pieces.names:
        if "," in whole and plain_name(whole.partition(",")[0]) == plain_name(name):
            raise InputError(f"unknown piece {name!r}; {whole!r} holds a comma, so put it in double quotes")


def _name_and_pose(entry: str, names: set[str]) -> tuple[str, str]:
    entry = entry.strip()
    if plain_name(entry) in names:
        return entry, ""
    name, colon, pose = entry.rpartition(":")
    if plain_name(name) not in names and (quoted := _QUOTED.fullmatch(entry)):
        return quoted["name"].replace('""', '"'), quoted["pose"] or ""
    return (name, pose) if colon else (entry, "")
