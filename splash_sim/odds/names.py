"""Pieces, poses and hands as they are typed in lists. A name may itself hold commas, colons and quotes."""

import os
import re
from collections.abc import Callable, Iterable
from itertools import islice

from splash_sim.core.errors import InputError, located, plain_name
from splash_sim.hands.hand import PRESETS, hand_file
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.tolerances import MAX_TOWER_PIECES
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.piece_set import PieceSet

Stack = str | Iterable[str | Piece]

_MOST_COMMAS_IN_A_PATH = 30
_QUOTED = re.compile(r'"(?P<name>(?:[^"]|"")+)"\s*(?::(?P<pose>[^,:"]+))?')


def read_stack(stack: Stack, pieces: PieceSet) -> tuple[Placement, ...]:
    """The pieces and poses of a list, or of a text that parts them with commas."""
    if not isinstance(stack, Iterable):
        raise InputError(f"stack: should be a list of pieces (got {stack!r:.60})")
    listed = split_stack(stack, pieces) if isinstance(stack, str) else stack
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


def split_stack(text: str, pieces: PieceSet) -> list[str]:
    names = set(map(plain_name, pieces.names))

    def is_piece(entry: str) -> bool:
        name, pose = _name_and_pose(entry, names)
        return plain_name(name) in names and "," not in pose

    return _split(text, is_piece, max(name.count(",") for name in names))


def split_hands(text: str) -> list[str]:
    """Presets and files. Quotes round one are taken off."""

    def unquoted(entry: str) -> str:
        quoted = _QUOTED.fullmatch(entry := entry.strip())
        return quoted["name"].replace('""', '"') if quoted and not quoted["pose"] else entry

    def is_hand(entry: str) -> bool:
        name = unquoted(entry)
        return os.path.isfile(file) if (file := hand_file(name)) else plain_name(name) in PRESETS  # noqa: PTH113

    return [unquoted(entry) for entry in _split(text, is_hand, _MOST_COMMAS_IN_A_PATH)]


def _name_and_pose(entry: str, names: set[str]) -> tuple[str, str]:
    entry = entry.strip()
    if plain_name(entry) in names:
        return entry, ""
    name, colon, pose = entry.rpartition(":")
    if plain_name(name) not in names and (quoted := _QUOTED.fullmatch(entry)):
        return quoted["name"].replace('""', '"'), quoted["pose"] or ""
    return (name, pose) if colon else (entry, "")


def _split(text: str, is_known: Callable[[str], bool], most_commas: int) -> list[str]:
    """Cut at commas so that the fewest entries are unknown, and of such cuts the earliest."""
    parts = text.split(",")
    unknown, ends = [0] * (len(parts) + 1), [0] * len(parts)
    for first in reversed(range(len(parts))):
        stops = range(first + 1, min(first + 1 + most_commas, len(parts)) + 1)
        known = [(unknown[stop], stop) for stop in stops if is_known(",".join(parts[first:stop]))]
        unknown[first], ends[first] = min([*known, (unknown[first + 1] + 1, first + 1)])
    entries, first = [], 0
    while first < len(parts):
        entries.append(",".join(parts[first : ends[first]]))
        first = ends[first]
    return entries
