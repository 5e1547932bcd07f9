"""A set-up and a game in progress as one flat record, which compiled code changes in place."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lighthouse.checks import BOAT, MAX_DICE, MAX_FACES, MAX_ISLANDS, MAX_SUPPLY, WILD
from lighthouse.rules import DISKS, LIGHT, MAX_COLOURS, Setup
from lighthouse.solver.rolls import WILD_FACE
from lighthouse.strategies import ROBBERS, STRATEGIES, Strategy
from splash_sim.core.compiling import compiled
from splash_sim.core.splitmix import splitmix

# Numba reads a record's fields as attributes, which a type checker cannot follow.
Board = Any
BOAT_FACE = -1
_MAX_CHOICES = 2 * MAX_ISLANDS

_RULES = (
    "players islands_in_play islands_per_player cooperative sea_cards pieces_per_lighthouse boat_restart "
    "bonus_to_others bonus_on_every_island"
)
_NUMBERS = (
    "cards dice light steal_on_every_move max_turns seat turns boat wally held_count draws choice_count"
)
_ARRAYS = {
    "card_colours": (MAX_ISLANDS, 2),
    "faces": (MAX_DICE, MAX_FACES),
    "face_count": MAX_DICE,
    "supply": MAX_COLOURS,
    "head_start": MAX_ISLANDS,  # disks, by place in the ring
    "builder": 4,  # by seat, as a place in STRATEGIES
    "robber": 4,  # by seat, as a place in ROBBERS
    "stock": MAX_COLOURS,
    "to_go": 4,  # by seat
    "held": MAX_DICE,
    "card": MAX_ISLANDS,
    "owner": MAX_ISLANDS,
    "height": MAX_ISLANDS,
    "bottom": MAX_ISLANDS,  # which of the card's two colours is the first disk
    "choice_island": _MAX_CHOICES,
    "choice_side": _MAX_CHOICES,
}
_RECORD = np.dtype(
    [(name, np.int64) for name in f"{_RULES} {_NUMBERS}".split()]
    + [(name, np.int64, shape) for name, shape in _ARRAYS.items()]
    + [("choice_key", np.uint64), ("scores", np.float64, _MAX_CHOICES)],
    align=True,
)


def new_board(setup: Setup, seated: Sequence[Strategy]) -> NDArray[np.void]:
    """An array that holds one record."""
    rules, boards = setup.rules, np.zeros(1, _RECORD)
    board = boards[0]
    number = {colour: place for place, colour in enumerate(rules.colours)} | {
        BOAT: BOAT_FACE,
        WILD: WILD_FACE,
    }
    for name in _RULES.split():
        board[name] = getattr(setup, name)
    board["cards"], board["dice"], board["light"] = len(rules.islands), len(rules.dice), number[LIGHT]
    board["steal_on_every_move"], board["max_turns"] = rules.steal_on == "every_move", rules.max_turns
    board["card_colours"][: len(rules.islands)] = [[number[name] for name in pair] for pair in rules.islands]
    board["supply"][: len(rules.colours)] = [
        rules.disk_limits.get(name, MAX_SUPPLY) for name in rules.colours
    ]
    board["head_start"][: setup.islands_in_play] = setup.head_start_heights
    board["owner"] = np.arange(MAX_ISLANDS) // setup.islands_per_player
    for die, faces in enumerate(rules.dice):
        board["faces"][die, : len(faces)] = [number[face] for face in faces]
        board["face_count"][die] = len(faces)
    for seat, strategy in enumerate(seated):
        board["builder"][seat] = list(STRATEGIES.values()).index(type(strategy))
        board["robber"][seat] = ROBBERS.index(strategy.rob)
    return boards


@compiled
def draw(key: np.uint64, index: int, count: int) -> np.int64:
    return np.int64((splitmix(key, index) >> np.uint64(11)) * np.uint64(count) >> np.uint64(53))


@compiled
def fitting_colour(board: Board, island: int, side: int) -> Any:
    """The colour that fits `island` if its first disk is, or is to be, colour `side` of its card; or -1."""
    height = board.height[island]
    if height == board.pieces_per_lighthouse or (height > 0 and side != board.bottom[island]):
        return -1
    if height == DISKS:
        return board.light
    colour = board.card_colours[board.card[island], (side + height) & 1]
    return colour if board.stock[colour] > 0 else -1


@compiled
def die_spent(board: Board, colour: int) -> int:
    """The held die that placing `colour` uses: one that shows it, or else a wild one. -1 for a free piece."""
    wild = -1
    for die in range(board.held_count):
        if board.held[die] == colour:
            return die
        if board.held[die] == WILD_FACE:
            wild = die
    return wild


@compiled
def buildable(board: Board) -> tuple[int, int]:
    """The range of islands that the player may build."""
    if board.cooperative:
        return 0, board.islands_in_play
    return board.seat * board.islands_per_player, (board.seat + 1) * board.islands_per_player


@compiled
def add_piece(board: Board, island: int, side: int) -> None:
    board.bottom[island] = side
    _count_top(board, island, -1)
    board.height[island] += 1


@compiled
def remove_piece(board: Board, island: int) -> None:
    board.height[island] -= 1
    _count_top(board, island, 1)


@compiled
def _count_top(board: Board, island: int, change: int) -> None:
    height = board.height[island]
    board.to_go[board.owner[island]] += change
    if height < DISKS:
        board.stock[board.card_colours[board.card[island], (board.bottom[island] + height) & 1]] += change
