"""Whole imagined games, compiled. The rules mirror the engine's, and the tests replay these games in it.

Imagined players choose among their legal pieces at random, borrow from the fullest reserve, take as few
pieces as they may, and aim at the safest point.
"""

import math
from typing import NamedTuple

import numpy as np

from lighthouse.batch.board import splitmix
from lighthouse.support.compiled import compiled
from splash_sim.game.strategies.planning.column import STANDS, breaks_at, make_stand, put, safest
from splash_sim.pieces.arrays import Floats, Ints

# Where a piece is, if not in a seat's reserve.
POOL, AWAY = -1, -2
# What the game waits for. OFFER is any choice of the next piece for the tower, and GIFT the leaflet's gift.
DRAFT, OFFER, LAND, TAKE, GIFT, OVER = range(6)
# The entries of `Position.now`. WINNER and PREVIOUS are NOBODY until there is one.
PHASE, SEAT, BUILDER, PREVIOUS, OWNER, HELD, HEIGHT, TURNS, WINNER, LOGGED = range(10)
NOBODY = -1
_TRIES = 8


class Table(NamedTuple):
    """What never changes in a game: the pieces, the hands and the rules."""

    kind: Ints
    colour: Ints  # negative for none
    mass: Floats
    sides: Floats  # (pieces, 4): half the sides of the foot and of the top, in the steadiest pose
    shake_mm: Floats  # (seats, levels): the spread of aim on a tower of that many pieces
    boxed: bool
    matching: bool
    teams: bool
    take_all: bool
    retry: bool
    last_gift_wins: bool
    drop_to_previous: bool
    drops_win: bool
    max_take: int
    drops_to_end: int
    max_turns: int


class Position(NamedTuple):
    now: Ints
    where: Ints  # by piece
    held: Ints  # by seat, the size of its reserve: 0 once it is out
    drops: Ints
    stack: Ints  # the pieces of the tower, from the table up
    column: Floats


class Opening(NamedTuple):
    """The first placement, known better than the rest: its aim, its pose's sides, and its real risk."""

    x: float
    y: float
    sides: Floats
    risk: float  # negative if there is no such placement
    wrecker: int  # a seat that goes on to collapse on every turn, or NOBODY


@compiled
def wins(table: Table, start: Position, opening: Opening, seat: int, seeds: Ints) -> int:
    """How many of the games played on from `start`, one for each seed, the side of `seat` wins."""
    game = Position(
        start.now.copy(), start.where.copy(), start.held.copy(),
        start.drops.copy(), start.stack.copy(), start.column.copy(),
    )  # fmt: skip
    luck, no_log, won = np.zeros(2, np.int64), np.zeros((0, 2), np.int64), 0
    for seed in seeds:
        _restore(game, start)
        luck[0], luck[1] = seed, 0
        winner = play_on(table, game, opening, luck, no_log)
        won += winner != NOBODY and _same_side(table, winner, seat)
    return won


@compiled
def play_on(table: Table, game: Position, opening: Opening, luck: Ints, log: Ints) -> int:
    """Play `game` to its end and give a winner. `log` gets (phase, piece) rows, or (LAND, pieces standing)."""
    now, first = game.now, opening.risk >= 0
    while now[PHASE] != OVER:
        seat, phase = now[SEAT], now[PHASE]
        if phase == LAND:
            standing = _land(table, game, opening, first, luck)
            first = False
            _note(now, log, LAND, now[HEIGHT] if standing == STANDS else standing)
            _resolve(table, game, standing, log)
            continue
        piece = _pick(table, game, POOL if phase == DRAFT else seat, phase == OFFER, luck)
        _note(now, log, phase, piece)
        if phase == DRAFT:
            _move(game, piece, seat)
            now[SEAT] = (seat + 1) % len(game.held)
            if now[SEAT] == 0 and (game.held[0] + 1) * len(game.held) > len(game.where):
                now[PHASE] = OFFER
        elif phase == OFFER:
            now[PHASE], now[HELD], now[OWNER] = LAND, piece, game.where[piece]
            _move(game, piece, AWAY)
            if table.boxed and now[TURNS] > 0:
                now[BUILDER], now[PREVIOUS] = _left_of(table, game, seat), seat
        else:
            _move(game, piece, _left_of(table, game, seat))
            if game.held[seat] == 0:
                now[PHASE], now[WINNER] = OVER, seat
            else:
                _close_turn(table, game)
    return int(now[WINNER])


@compiled
def _pick(table: Table, game: Position, place: int, for_tower: bool, luck: Ints) -> int:
    """A random piece from `place`, or the match that the rules call for."""
    height = game.now[HEIGHT]
    top = game.stack[height - 1] if for_tower and table.matching and height else -1
    chosen, best, ties = -1, -1, 0
    for piece, owner in enumerate(game.where):
        rank = 0 if owner == place else -1
        if top >= 0 and owner >= 0:
            same_colour = table.colour[top] >= 0 and table.colour[piece] == table.colour[top]
            if same_colour or table.kind[piece] == table.kind[top]:
                rank = 1000 if owner == place else game.held[owner] + 500 * _same_side(table, owner, place)
        if rank > best:
            chosen, best, ties = piece, rank, 1
        elif rank == best >= 0:
            ties += 1
            if _uniform(luck) * ties < 1:
                chosen = piece
    return chosen


@compiled
def _land(table: Table, game: Position, opening: Opening, first: bool, luck: Ints) -> int:
    """Add the piece in hand to the column, and give how many pieces stay up, or STANDS."""
    now, column = game.now, game.column
    piece, level = now[HELD], now[HEIGHT]
    mass, shake = table.mass[piece], table.shake_mm[now[BUILDER], level]
    game.stack[level], now[HEIGHT] = piece, level + 1
    if first:
        x, y, sides = opening.x, opening.y, opening.sides
    elif now[BUILDER] == opening.wrecker and level > 0:
        return int(level)
    else:
        x, y, sides = safest(column, level, mass, 0), safest(column, level, mass, 1), table.sides[piece]
    # The opening's real risk says whether it falls; the column is asked only for a likely way.
    falls = first and _uniform(luck) < opening.risk
    for _ in range(_TRIES):
        radius, angle = shake * math.sqrt(-2 * math.log(1 - _uniform(luck))), 2 * math.pi * _uniform(luck)
        put(column, level, x + radius * math.cos(angle), y + radius * math.sin(angle), mass, sides)
        standing = breaks_at(column, level + 1)
        if not first or falls == (standing != STANDS):
            return standing
    if falls:
        return int(level)
    make_stand(column, level + 1)
    return STANDS


@compiled
def _resolve(table: Table, game: Position, standing: int, log: Ints) -> None:
    now = game.now
    builder, previous = now[BUILDER], now[PREVIOUS]
    now[TURNS] += 1
    if standing == STANDS:
        return _close_turn(table, game)
    fallen, now[HEIGHT] = now[HEIGHT] - standing, standing
    if table.retry and fallen == 1:
        _move(game, now[HELD], now[OWNER])
        return _close_turn(table, game)
    to_previous = table.drop_to_previous and previous != NOBODY and not _is_out(table, game, previous)
    wet = previous if to_previous else builder
    game.drops[wet] += 1
    if game.drops[wet] >= table.drops_to_end:
        if table.drops_win:
            giver_is_done = table.boxed and previous != NOBODY and game.held[previous] == 0
            now[PHASE], now[WINNER] = OVER, previous if giver_is_done else wet
            return None
        if _knock_out(table, game, wet):
            now[PHASE], now[WINNER] = OVER, _left_of(table, game, wet)
            return None
        if wet == builder:
            return _close_turn(table, game)
    count = max(min(table.max_take, fallen) if table.take_all else 0, int(game.held[builder] == 0))
    for level in range(standing, standing + count):
        _note(now, log, TAKE, game.stack[level])
        _move(game, game.stack[level], builder)
    if table.boxed or (game.held[builder] == 1 and not table.last_gift_wins):
        return _close_turn(table, game)
    now[PHASE], now[SEAT] = GIFT, builder
    return None


@compiled
def _knock_out(table: Table, game: Position, seat: int) -> bool:
    """Clear a seat's reserve, and say whether only one side is left."""
    for piece, owner in enumerate(game.where):
        if owner == seat:
            _move(game, piece, AWAY)
    survivor = _left_of(table, game, seat)
    for other in range(len(game.held)):  # noqa: SIM110 (Numba has no generator expressions)
        if not _is_out(table, game, other) and not _same_side(table, other, survivor):
            return False
    return True


@compiled
def _close_turn(table: Table, game: Position) -> None:
    now = game.now
    builder, following = now[BUILDER], _left_of(table, game, now[BUILDER])
    if game.held[now[OWNER]] == 0 and not _is_out(table, game, now[OWNER]):
        now[PHASE], now[WINNER] = OVER, now[OWNER]
    elif now[TURNS] >= table.max_turns:
        now[PHASE] = OVER
    elif table.boxed:
        now[PHASE], now[SEAT] = OFFER, following if _is_out(table, game, builder) else builder
    else:
        now[PHASE], now[SEAT], now[BUILDER], now[PREVIOUS] = OFFER, following, following, builder


@compiled
def _move(game: Position, piece: int, place: int) -> None:
    if game.where[piece] >= 0:
        game.held[game.where[piece]] -= 1
    if place >= 0:
        game.held[place] += 1
    game.where[piece] = place


@compiled
def _is_out(table: Table, game: Position, seat: int) -> bool:
    return bool(game.drops[seat] >= table.drops_to_end)


@compiled
def _left_of(table: Table, game: Position, seat: int) -> int:
    seat = (seat + 1) % len(game.held)
    while _is_out(table, game, seat):
        seat = (seat + 1) % len(game.held)
    return seat


@compiled
def _same_side(table: Table, seat: int, other: int) -> bool:
    return seat == other or (table.teams and 2 * abs(seat - other) == len(table.shake_mm))


@compiled
def _restore(game: Position, start: Position) -> None:
    for copy, original in ((game.now, start.now), (game.where, start.where), (game.held, start.held),
                           (game.drops, start.drops), (game.stack, start.stack)):  # fmt: skip
        for index in range(len(original)):
            copy[index] = original[index]
    for level in range(start.now[HEIGHT]):
        for index in range(start.column.shape[1]):
            game.column[level, index] = start.column[level, index]


@compiled
def _note(now: Ints, log: Ints, phase: int, value: int) -> None:
    if now[LOGGED] < len(log):
        log[now[LOGGED], 0], log[now[LOGGED], 1] = phase, value
        now[LOGGED] += 1


@compiled
def _uniform(luck: Ints) -> float:
    """The next number of the stream whose key and position are in `luck`."""
    luck[1] += 1
    return float(splitmix(np.uint64(luck[0]), luck[1]) >> np.uint64(11)) / 2.0**53
