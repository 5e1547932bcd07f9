"""The built-in strategies in compiled form. Choices are listed in the readable engine's order."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lighthouse.batch.board import Board, add_piece, buildable, die_spent, draw, fitting_colour, remove_piece
from lighthouse.rules import DISKS
from lighthouse.solver.lookahead import Table, turn_value
from lighthouse.solver.rolls import WILD_FACE
from lighthouse.strategies import ROBBERS, STRATEGIES
from splash_sim.core.compiling import compiled

SELFISH, GREEDY, FLEXIBLE, OPTIMAL = map(list(STRATEGIES).index, ("selfish", "greedy", "flexible", "optimal"))
LEADER, TALLEST, NEVER = map(ROBBERS.index, ("leader", "tallest", "never"))


@compiled
def list_placements(board: Board) -> None:
    """List the placements of the held colours, or of a free piece if none are held."""
    wanted = 0 if board.held_count else -1
    for die in range(board.held_count):
        wanted |= -1 if board.held[die] == WILD_FACE else 1 << board.held[die]
    barred = board.seat if board.bonus_to_others and not board.held_count else -1
    count = 0
    first, stop = buildable(board)
    for island in range(first, stop):
        for side in range(2):
            colour = fitting_colour(board, island, side)
            if colour >= 0 and wanted >> colour & 1 and board.owner[island] != barred:
                board.choice_island[count], board.choice_side[count] = island, side
                count += 1
    board.choice_count = count


@compiled
def score_placements(board: Board) -> None:
    builder = board.builder[board.seat]
    for choice in range(board.choice_count):
        island, score = board.choice_island[choice], 0
        if builder == SELFISH:
            score = 1 if board.owner[island] == board.seat else 0
        elif builder == GREEDY:
            score = board.height[island]
        elif builder == FLEXIBLE:
            add_piece(board, island, board.choice_side[choice])
            score = _placeable_colours(board)
            remove_piece(board, island)
        board.scores[choice] = score


@compiled
def score_by_table(board: Board, table: Table, units: NDArray[np.int64]) -> None:
    """Score by the solver's values. `units[card, owner, height, side]` is a lighthouse's share of the key."""
    for choice in range(board.choice_count):
        island, side = board.choice_island[choice], board.choice_side[choice]
        held = np.empty(max(board.held_count - 1, 0), np.int64)
        spent, kept = die_spent(board, fitting_colour(board, island, side)), 0
        for die in range(board.held_count):
            if die != spent:
                held[kept] = board.held[die]
                kept += 1
        add_piece(board, island, side)
        key = level = 0
        for place in range(board.islands_in_play):
            key += units[board.card[place], board.owner[place], board.height[place], board.bottom[place]]
            level += board.pieces_per_lighthouse - board.height[place]
        remove_piece(board, island)
        board.scores[choice] = turn_value(table, board.boat, key, level, board.wally, board.seat, held)


@compiled
def rob(board: Board) -> None:
    robber, count = board.robber[board.seat], 0
    for island in range(board.islands_in_play if robber != NEVER else 0):
        owner, height = board.owner[island], board.height[island]
        if owner != board.seat and 0 < height < board.pieces_per_lighthouse:
            board.choice_island[count] = island
            if robber == LEADER:
                board.scores[count] = height - board.to_go[owner] * (DISKS + 1)
            else:
                board.scores[count] = height if robber == TALLEST else 1
            count += 1
    board.choice_count = count
    if count:
        remove_piece(board, board.choice_island[best_choice(board)])


@compiled
def best_choice(board: Board) -> int:
    """The choice with the top score, by lot if several have it."""
    top, tied = board.scores[0], 0
    for choice in range(board.choice_count):
        if board.scores[choice] > top:
            top, tied = board.scores[choice], 0
        tied += board.scores[choice] == top
    skip: Any = 0
    if tied > 1:
        skip = draw(board.choice_key, board.draws, tied)
        board.draws += 1
    for choice in range(board.choice_count):
        skip -= board.scores[choice] == top
        if skip < 0:
            break
    return choice


@compiled
def _placeable_colours(board: Board) -> int:
    seen = count = 0
    first, stop = buildable(board)
    for island in range(first, stop):
        for side in range(2):
            colour = fitting_colour(board, island, side)
            if colour >= 0:
                count += 1 - (seen >> colour & 1)
                seen |= 1 << colour
    return count
