"""The turn loop in compiled form."""

import numpy as np
from numpy.typing import NDArray

from lighthouse.batch.board import BOAT_FACE, Board, add_piece, die_spent, draw, fitting_colour
from lighthouse.batch.choices import (
    OPTIMAL,
    best_choice,
    list_placements,
    rob,
    score_by_table,
    score_placements,
)
from lighthouse.chance import CHOICES, DEAL, DICE
from lighthouse.checks import MAX_DICE
from lighthouse.solver.lookahead import Table
from lighthouse.state import ENDINGS
from splash_sim.core.compiling import compiled
from splash_sim.core.splitmix import splitmix

Integers = NDArray[np.int64]
BUILT, BOAT_ARRIVED, UNFINISHED = (ENDINGS.index(name) for name in ("lighthouses", "boat", "unfinished"))
# The columns of the results.
ENDING, LAST_SEAT, TURNS = range(3)


@compiled
def play_all(
    boards: NDArray[np.void], seeds: Integers, results: Integers, table: Table | None, units: Integers | None
) -> None:
    """Play a game for each seed. Without a table, the code for `optimal` is not even compiled."""
    board: Board = boards[0]
    for game in range(len(seeds)):
        seed = np.uint64(seeds[game])
        _set_up(board, seed)
        results[game, ENDING] = _play(board, splitmix(seed, DICE), table, units)
        results[game, LAST_SEAT], results[game, TURNS] = board.seat, board.turns


@compiled
def deal_all(boards: NDArray[np.void], seeds: Integers, owners: NDArray[np.int8]) -> None:
    """Set `owners[game, card]` to the seat that is dealt the card, for the cards in play."""
    board: Board = boards[0]
    for game in range(len(seeds)):
        _set_up(board, np.uint64(seeds[game]))
        for place in range(board.islands_in_play):
            owners[game, board.card[place]] = board.owner[place]


@compiled
def _set_up(board: Board, seed: np.uint64) -> None:
    board.seat = board.turns = board.boat = board.wally = board.draws = 0
    board.choice_key = splitmix(seed, CHOICES)
    for colour in range(len(board.stock)):
        board.stock[colour] = board.supply[colour]
    for seat in range(board.players):
        board.to_go[seat] = board.islands_per_player * board.pieces_per_lighthouse
    for place in range(board.cards):
        board.card[place], board.height[place], board.bottom[place] = place, 0, 0
    key, drawn = splitmix(seed, DEAL), 0
    for shuffle in range(2):
        stop = board.islands_in_play if shuffle else board.cards
        for place in range(1 - shuffle, board.islands_in_play):
            other = place + draw(key, drawn, stop - place)
            board.card[place], board.card[other] = board.card[other], board.card[place]
            drawn += 1
    for place in range(board.islands_in_play):
        while board.height[place] < board.head_start[place] and fitting_colour(board, place, 0) >= 0:
            add_piece(board, place, 0)


@compiled
def _play(board: Board, dice_key: np.uint64, table: Table | None, units: Integers | None) -> int:
    while True:
        if _roll(board, dice_key):
            board.boat += 1
            arrived = board.boat > board.sea_cards
            if arrived and board.cooperative:
                return BOAT_ARRIVED
            if arrived:
                board.boat = board.boat_restart
            if not board.cooperative and (arrived or board.steal_on_every_move):
                rob(board)
        free_pieces = 0
        while board.held_count or free_pieces:
            list_placements(board)
            if board.choice_count == 0:
                free_pieces = _move_wally(board)
                continue
            choice = 0
            if board.choice_count > 1:
                score_placements(board)
                if table is not None and units is not None and board.builder[board.seat] == OPTIMAL:
                    score_by_table(board, table, units)
                choice = best_choice(board)
            free_pieces = max(free_pieces - 1, 0)
            if _place(board, board.choice_island[choice], board.choice_side[choice]):
                return BUILT
        if board.turns >= board.max_turns:
            return UNFINISHED
        board.seat = board.seat + 1 if board.seat + 1 < board.players else 0


@compiled
def _roll(board: Board, dice_key: np.uint64) -> bool:
    """Take up the rolled colours, and say whether a boat came up."""
    board.held_count = 0
    for die in range(board.dice):
        face = board.faces[die, draw(dice_key, board.turns * MAX_DICE + die, board.face_count[die])]
        board.held[board.held_count] = face
        board.held_count += face != BOAT_FACE
    board.turns += 1
    return bool(board.held_count < board.dice)


@compiled
def _move_wally(board: Board) -> int:
    """Spend the colours left over, and give the number of free pieces that they earn."""
    steps, board.held_count = board.held_count, 0
    lapped = board.wally + steps >= board.islands_in_play
    board.wally = (board.wally + steps) % board.islands_in_play
    return int(steps if board.bonus_on_every_island else 1 if lapped else 0)


@compiled
def _place(board: Board, island: int, side: int) -> bool:
    """Place a piece, and say whether it wins."""
    die = die_spent(board, fitting_colour(board, island, side))
    if die >= 0:
        board.held_count -= 1
        board.held[die] = board.held[board.held_count]
    add_piece(board, island, side)
    to_go = 0
    for seat in range(board.players):
        if board.cooperative or seat == board.seat:
            to_go += board.to_go[seat]
    return to_go == 0
