"""The layout of an imagined game. Compiled code passes a record as one pointer, which keeps calls cheap.

A *stance* is a kind of piece in a pose. Number 0 is the table's. Each pair of numbers is along, then across.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from splash_sim.judge.rules import MAX_PLAYERS
from splash_sim.pieces.piece_set import MAX_PIECES

Records = NDArray[np.void]
# Numba reads a record's fields as attributes, which a type checker cannot follow.
Table = Any
Game = Any
Move = Any
Moves = Any  # an array of them: see `moves.table_of_moves`

# Where a piece is, if not in a seat's reserve.
POOL, AWAY = -1, -2
# What the game waits for. OFFER is any choice of the next piece for the tower, and GIFT the leaflet's gift.
DRAFT, OFFER, LAND, TAKE, GIFT, OVER = range(6)
NOBODY = -1
FIRST_ENDS = 32  # how many trials of the next placement a game can hold
# What is settled about the next placement: nothing, or else that it is `first` and how it ends.
OPEN, HOLDS, FAILS = range(3)

_RULES = "boxed matching teams take_all retry last_gift_wins drop_to_previous drops_win based"
_LIMITS = "planner players pieces max_take max_turns"
_PROGRESS = "phase seat builder previous owner held height turns winner logged draws seed collapses since"

# How a piece goes on the one below, in that one's frame. Sizes are half sides of rectangles.
MOVE = np.dtype(
    [
        ("stance", np.int64),
        ("quarters", np.int64),  # of a turn
        ("hold", np.float64),  # the chance that it holds, if its centre comes down in the room
        ("trap", np.float64),  # the next builder's likely risk on it
        ("sound", np.float64),  # the most that any piece's chance on it can be
        ("sway", np.float64),  # the standard deviation that a tilt adds to the miss
        ("height", np.float64),
        ("aim", np.float64, 2),  # the middle of the room, from the lower piece's centre
        ("room", np.float64, 2),
        ("heel", np.float64, 2),  # the middle of the foot, from its own centre
        ("foot", np.float64, 2),
        ("deck", np.float64, 2),  # what it offers the next piece
    ]
)

# A piece of the column, in the column's frame.
LEVEL = np.dtype(
    [
        ("stance", np.int32),
        ("quarters", np.int32),
        ("mass", np.float32),
        ("sound", np.float32),
        ("rise", np.float32),  # the height of its top
        ("centre", np.float32, 2),
        ("deck", np.float32, 2),
        ("low", np.float32, 2),  # the corners of the contact under it
        ("high", np.float32, 2),
    ]
)

# What never changes in a game.
TABLE = np.dtype(
    [
        *((name, np.int64) for name in f"{_RULES} {_LIMITS}".split()),
        ("drops_to_end", np.int64, MAX_PLAYERS),
        ("shares", np.int64, MAX_PLAYERS),  # how many pieces each seat drafts
        ("wrecks", np.int64),  # 1 if a collapse is good for its builder
        # By seat, the chance of knocking a piece over as the base, in its steadiest and its frailest pose.
        ("frailty", np.float64, (MAX_PIECES, 2, MAX_PLAYERS)),
        ("kind", np.int64, MAX_PIECES),
        ("colour", np.int64, MAX_PIECES),  # negative for none
        ("mass", np.float64, MAX_PIECES),
        ("miss", np.float64, (MAX_PLAYERS, 2)),  # by seat: see `moves.miss_of`
    ]
)

GAME = np.dtype(
    [
        *((name, np.int64) for name in _PROGRESS.split()),
        ("base_frailty", np.float64, MAX_PLAYERS),  # by seat, the chance of knocking the present base over
        ("room", np.int64),  # how many more pieces can be laid safely on the base, beside the column
        ("malice", np.int64, MAX_PLAYERS),  # where a collapse pays, how far each seat goes for one
        ("luck", np.float64),  # what collapses were worth to the planner, less what was to be expected
        ("fades", np.int64),  # the turn after which risks are heeded less, or 0 for none
        ("fate", np.int64),
        ("first", MOVE),
        ("first_aim", np.float64, 2),
        ("first_sound", np.float64),  # as found on the real tower
        ("first_aside", np.int64),  # 1 if it goes elsewhere than on the column
        ("first_trials", np.int64),  # how many of `first_ends` are filled
        ("first_ends", np.int16, FIRST_ENDS),  # how many pieces stood after each known failure
        ("counts", np.int64, MAX_PLAYERS),  # the size of each reserve
        ("drops", np.int64, MAX_PLAYERS),
        ("liking", np.float32, MAX_PIECES),  # from 0 to 1: the order in which equal pieces are chosen
        ("where", np.int16, MAX_PIECES),
        ("stack", np.int16, MAX_PIECES),  # the pieces of the tower, from the table up
        ("column", LEVEL, MAX_PIECES + 1),  # the table, and then those
    ]
)
