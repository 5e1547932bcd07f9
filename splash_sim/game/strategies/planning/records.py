"""The layout of an imagined game. Compiled code passes a record as one pointer, which keeps calls cheap."""

from typing import Any

import numpy as np

from splash_sim.game.rules import MAX_PLAYERS
from splash_sim.game.strategies.planning.column import WIDTH
from splash_sim.pieces.piece_set import MAX_PIECES

# Numba reads a record's fields as attributes, which a type checker cannot follow.
Table = Any
Game = Any

# Where a piece is, if not in a seat's reserve.
POOL, AWAY = -1, -2
# What the game waits for. OFFER is any choice of the next piece for the tower, and GIFT the leaflet's gift.
DRAFT, OFFER, LAND, TAKE, GIFT, OVER = range(6)
NOBODY = -1
FIRST_ENDS = 32  # how many trials of the next placement a game can hold

_RULES = "boxed matching teams take_all retry last_gift_wins drop_to_previous drops_win based"
_LIMITS = "planner players pieces max_take max_turns"
_PROGRESS = "phase seat builder previous owner held height turns winner logged draws seed"

# What never changes in a game.
TABLE = np.dtype(
    [
        *((name, np.int64) for name in f"{_RULES} {_LIMITS}".split()),
        ("drops_to_end", np.int64, MAX_PLAYERS),
        ("shares", np.int64, MAX_PLAYERS),  # how many pieces each seat drafts
        ("traps", np.int64),  # 1 if players build in the narrowest pose
        ("wrecks", np.int64),  # 1 if a collapse is good for its builder
        # By seat, the chance of knocking a piece over as the base, in its steadiest and its frailest pose.
        ("frailty", np.float64, (MAX_PIECES, 2, MAX_PLAYERS)),
        ("kind", np.int64, MAX_PIECES),
        ("stance", np.int64, (MAX_PIECES, 2)),  # the numbers of the two poses in `sides`: see figures.py
        ("colour", np.int64, MAX_PIECES),  # negative for none
        ("mass", np.float64, MAX_PIECES),
        # Half the sides of the foot and of the top, and the height: in the steadiest and the narrowest pose.
        ("sides", np.float64, (MAX_PIECES, 2, 5)),
        ("heft", np.float64, MAX_PIECES),  # from 0 to 1: how much a piece is preferred for the tower
        # Each seat's miss: the two parts of a round normal one, unless it is read from a scatter.
        ("round_normal", np.float64, (MAX_PLAYERS, 2)),
        ("scattered", np.int64, MAX_PLAYERS),
        ("tilt", np.float64, MAX_PLAYERS),  # in radians: a standard deviation, for a hand that sets down
        ("heading", np.float64, 2),  # the cosine and sine of the column's first axis, on the table
    ]
)

GAME = np.dtype(
    [
        *((name, np.int64) for name in _PROGRESS.split()),
        ("base_frailty", np.float64, MAX_PLAYERS),  # by seat, the chance of knocking the present base over
        ("room", np.int64),  # how many more pieces can be laid safely on the base, beside the column
        ("knocks", np.int64, MAX_PLAYERS),  # 1 for a seat that tries to
        ("luck", np.float64),  # what collapses were worth to the planner, less what was to be expected
        # The next placement, if it is known better than the rest; otherwise its risk is negative.
        ("first_risk", np.float64),
        ("first_aim", np.float64, 2),
        ("first_sides", np.float64, 5),
        ("first_stance", np.int64),
        ("first_facing", np.float64, 2),
        ("first_is_perched", np.int64),  # 1 if it rests on `first_contact`, and not where rectangles meet
        ("first_contact", np.float64, 4),  # the low and the high corner
        ("first_aside", np.int64),  # 1 if it goes elsewhere than on the column
        ("first_trials", np.int64),  # how many of `first_ends` are filled
        ("first_ends", np.int16, FIRST_ENDS),  # how many pieces stood after each trial in the engine
        ("counts", np.int64, MAX_PLAYERS),  # the size of each reserve
        ("drops", np.int64, MAX_PLAYERS),
        ("liking", np.float32, MAX_PIECES),  # from 0 to 1: the order in which pieces are chosen
        ("where", np.int16, MAX_PIECES),
        ("stack", np.int16, MAX_PIECES),  # the pieces of the tower, from the table up
        ("stances", np.int32, MAX_PIECES),  # theirs
        ("column", np.float64, (MAX_PIECES, WIDTH)),
    ]
)
