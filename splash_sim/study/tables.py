"""The tables that a study records, and their columns."""

from collections.abc import Iterable

import pyarrow as pa

_TEXT = pa.dictionary(pa.int32(), pa.string())

# Games with the same `block` share their random numbers, and all others are independent.
_IDENTITY = [("cell", pa.int32()), ("game", pa.int64()), ("block", pa.int64())]

_OUTCOME = [
    *_IDENTITY,
    ("seed", pa.int64()),
    ("players", pa.int32()),
    ("seating", _TEXT),  # strategy labels by seat, joined by "|"
    ("winners", _TEXT),  # seats joined by "|"; empty if nobody won
    ("ended_by", _TEXT),
    ("turns", pa.int32()),
    ("finished", pa.bool_()),  # false if it was stopped at the limit on turns
]

SPLASH = {
    "games": pa.schema(
        [
            *_OUTCOME,
            ("collapses", pa.int32()),
            ("max_height_mm", pa.float64()),  # the tallest tower that stood
            ("max_tower_size", pa.int32()),  # the most pieces that stood
            ("lead_changes", pa.int32()),
            ("comeback", pa.bool_()),  # the winner was behind the leader at half time
            ("random_deal", pa.bool_()),
            ("hands", _TEXT),  # names by seat, joined by "|"
            ("minutes", pa.float64()),  # from the rules' assumed times
        ]
    ),
    "placements": pa.schema(
        [
            *_IDENTITY,
            ("turn", pa.int32()),  # from 0
            ("seat", pa.int32()),
            ("strategy", _TEXT),
            ("shape", _TEXT),
            ("pose", _TEXT),
            ("on_shape", _TEXT),  # the top piece before; empty on the bare table
            ("on_pose", _TEXT),
            ("tower_size", pa.int32()),  # before the placement
            ("tower_height_mm", pa.float64()),  # before the placement
            ("margin_mm", pa.float64()),  # may be missing
            ("collapsed", pa.bool_()),  # anything fell
            ("fallen", pa.int32()),
            ("decided_by", _TEXT),
            ("audited", pa.bool_()),
            ("audit_disagreed", pa.bool_()),
            ("reruns", pa.int32()),  # runs made again with a finer step, for gained energy or an overlap
            ("aim_x_mm", pa.float64()),  # what the player meant, on the table's axes
            ("aim_y_mm", pa.float64()),
            ("aim_yaw_deg", pa.float64()),
            ("x_mm", pa.float64()),  # what the hand did
            ("y_mm", pa.float64()),
            ("yaw_deg", pa.float64()),
        ]
    ),
    # A row for each piece held after the draft.
    "holdings": pa.schema(
        [
            *_IDENTITY,
            ("seat", pa.int32()),
            ("strategy", _TEXT),
            ("shape", _TEXT),
            ("pick", pa.int32()),  # its place in the whole draft, from 0
            ("random_deal", pa.bool_()),
        ]
    ),
    # A row for each piece that a player gave or took.
    "transfers": pa.schema(
        [
            *_IDENTITY,
            ("turn", pa.int32()),  # as in placements
            ("seat", pa.int32()),  # who chose
            ("strategy", _TEXT),
            ("action", _TEXT),  # "give" or "take"
            ("shape", _TEXT),
            ("from_seat", pa.int32()),  # missing for a fallen piece
            ("to_seat", pa.int32()),
        ]
    ),
    # A row for each game that the physics could not judge. It has no row in any other table.
    "failures": pa.schema(
        [
            *_IDENTITY,
            ("seed", pa.int64()),
            ("seating", _TEXT),
            ("hands", _TEXT),
            ("cause", _TEXT),
            ("tower_file", _TEXT),  # within the results folder
        ]
    ),
}

LIGHTHOUSE = {"games": pa.schema(_OUTCOME)}

SCHEMAS = {"splash": SPLASH, "lighthouse": LIGHTHOUSE}


def schemas_of(game: str, metrics: Iterable[str]) -> dict[str, pa.Schema]:
    """A game's tables, where `games` ends with a column for each of the user's metrics."""
    games = pa.schema([*SCHEMAS[game]["games"], *(pa.field(name, pa.float64()) for name in metrics)])
    return SCHEMAS[game] | {"games": games}
