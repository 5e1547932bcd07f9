"""The tables that a study records, and their columns."""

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
}

LIGHTHOUSE = {"games": pa.schema(_OUTCOME)}

SCHEMAS = {"splash": SPLASH, "lighthouse": LIGHTHOUSE}
