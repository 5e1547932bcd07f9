"""Whole imagined games, compiled. The rules mirror the engine's, and the tests replay these games in it.

Imagined players draft and give away at random, borrow from the fullest reserve, take as few pieces as they
may, and aim at the safest point. Where traps pay, they weigh each piece's risk on the column against the
risk that it leaves. Where a collapse pays, nearly all cause one, and most try to take the base too. Whoever
starts a tower then lays a firm base if they lead the race for drops, and a frail one if they do not. Where a
piece may go anywhere, they lay pieces on the tile while it has room, and then build on the tallest column.
"""

import math

import numpy as np

from splash_sim.core.compiling import compiled
from splash_sim.core.splitmix import splitmix
from splash_sim.game.strategies.planning.column import chance_within, put, risk_of, safe_span
from splash_sim.game.strategies.planning.moves import TRAP_WORTH
from splash_sim.game.strategies.planning.records import (
    AWAY,
    DRAFT,
    FAILS,
    GIFT,
    HOLDS,
    LAND,
    NOBODY,
    OFFER,
    OPEN,
    OVER,
    POOL,
    TAKE,
    Game,
    Move,
    Moves,
    Records,
    Table,
)
from splash_sim.geometry.arrays import Floats, Ints

STANDS = -1
_BUILDS, _WRECKS, _KNOCKS = range(3)  # how far a seat goes where a collapse pays
# Assumed shares of opponents. The few who only build keep the planner trying when best play would beat it.
_BUILDERS, _KNOCKERS = 0.1, 0.7
_WHIM = 0.03  # assumed: the risk that a liking for a piece outweighs
_DRAG = 0.4  # assumed: the chance that a fall takes the next piece down too, unless that is the lowest
_ODDS = 2.4 ** np.arange(12.0)  # about how drops multiply the odds of getting the last one first
_FADE, _LEAST_HEED = 0.7, 0.2  # what a far-off risk counts for: a factor a turn, and the least
_TRIES = 8  # to draw a miss that holds
_DRAWS_A_TURN, _DRAWS_A_TOWER = 2**10, 2**20


@compiled
def outcomes(tables: Records, moves: Moves, starts: Records, fates: Ints, seeds: Ints) -> Floats:
    """(starts, seeds): 1 for a game that the planner's side won, less its luck.

    Each seed has its fate for the first placement, if the start has one.
    """
    games, no_log = np.empty_like(starts[:1]), np.zeros((0, 2), np.int64)
    table, game, results = tables[0], games[0], np.empty((len(starts), len(seeds)))
    for start, index in np.ndindex(len(starts), len(seeds)):
        games[0] = starts[start]
        game.seed, game.fate = seeds[index], OPEN if game.fate == OPEN else fates[index]
        winner = play_on(table, moves, game, no_log)
        results[start, index] = (winner != NOBODY and _same_side(table, winner, table.planner)) - game.luck
    return results


@compiled
def play_on(table: Table, moves: Moves, game: Game, log: Ints) -> int:
    """Play to the end, and give a winner. `log` gets rows of (phase, piece) or (LAND, how many stand)."""
    for piece in range(table.pieces):
        game.liking[piece] = _uniform(game)
    for seat in range(table.players):
        share = 1.0 if seat == table.planner else _uniform(game)
        game.malice[seat] = _BUILDS if share < _BUILDERS else _WRECKS if share < 1 - _KNOCKERS else _KNOCKS
    while game.phase != OVER:
        seat, phase = game.seat, game.phase
        if phase == LAND:
            standing = _land(table, moves, game)
            _note(game, log, LAND, game.height if standing == STANDS else standing)
            _resolve(table, game, standing, log)
            continue
        piece = _pick(table, moves, game, POOL if phase == DRAFT else seat, phase == OFFER)
        _note(game, log, phase, piece)
        if phase == DRAFT:
            _move(game, piece, seat)
            _pass_the_draft(table, game)
        elif phase == OFFER:
            game.phase, game.held, game.owner = LAND, piece, game.where[piece]
            _move(game, piece, AWAY)
            if table.boxed and game.turns > 0:
                game.builder, game.previous = _left_of(table, game, seat), seat
        else:
            _move(game, piece, _left_of(table, game, seat))
            if game.counts[seat] == 0:
                game.phase, game.winner = OVER, seat
            else:
                _close_turn(table, game)
    return int(game.winner)


@compiled
def _pass_the_draft(table: Table, game: Game) -> None:
    for _ in range(table.players):
        game.seat = (game.seat + 1) % table.players
        if game.counts[game.seat] < table.shares[game.seat]:
            return
    game.phase, game.seat = OFFER, 0


@compiled
def _pick(table: Table, moves: Moves, game: Game, place: int, for_tower: bool) -> int:
    """The best-liked piece in `place`, or the match that the rules call for."""
    top = game.stack[game.height - 1] if for_tower and table.matching and game.height else -1
    lays_base = table.wrecks and for_tower and game.height == 0 and not table.boxed
    frail, is_given = lays_base and _trails(table, game, place), table.boxed and game.turns > 0
    builder = _left_of(table, game, game.seat) if is_given else game.seat
    chosen, best, kind, worth = -1, -1.0, -1, 0.0
    for piece in range(table.pieces):
        owner = game.where[piece]
        rank = 0 if owner == place else -2
        if top >= 0 and owner >= 0:
            same_colour = table.colour[top] >= 0 and table.colour[piece] == table.colour[top]
            if same_colour or table.kind[piece] == table.kind[top]:
                rank = 1000 if owner == place else game.counts[owner] + 500 * _same_side(table, owner, place)
        if rank + 1 < best or rank < 0:
            continue
        if for_tower and not table.wrecks and kind != table.kind[piece]:  # like pieces are neighbours
            kind = table.kind[piece]
            move = moves[builder, game.column[game.height].stance, kind]
            risk = risk_of(game, move, table.mass[piece], _spread(table, game, move, builder))
            worth = (1 - risk) * (1 + TRAP_WORTH * move.trap)
        if lays_base:
            worth = table.frailty[piece, 1, place] if frail else 1 - table.frailty[piece, 0, place]
        # Like pieces are liked alike, and others draft what the planner likes least, so that one more piece
        # in a reserve changes a game only when it is needed.
        liking = game.liking[piece if place == POOL or table.matching else table.kind[piece]]
        liking = 1 - liking if place == POOL and game.seat != table.planner else liking
        score = rank + ((2 - worth if is_given else worth) + _WHIM * liking) / 3
        if score > best:
            chosen, best = piece, score
    return chosen


@compiled
def _land(table: Table, moves: Moves, game: Game) -> int:
    """Add the piece in hand to the tower, and give how many pieces stay up, or STANDS."""
    piece, height, seat, fate = game.held, game.height, game.builder, game.fate
    # Numbers go by the tower and its turn, so that games which began differently still share their luck.
    game.since, game.fate, game.stack[height] = game.since + 1, OPEN, piece
    game.draws = game.collapses * _DRAWS_A_TOWER + game.since * _DRAWS_A_TURN
    if fate == FAILS and game.first_trials:
        return int(game.first_ends[int(_uniform(game) * game.first_trials)])
    if fate == OPEN and (height > 0 or table.based) and _means_to_wreck(table, game):
        return 0 if game.malice[seat] == _KNOCKS and _uniform(game) < game.base_frailty[seat] else int(height)
    if game.room > 0 if fate == OPEN else game.first_aside:
        game.room -= fate != FAILS
        return int(height) if fate == FAILS else STANDS
    move = moves[seat, game.column[height].stance, table.kind[piece]] if fate == OPEN else game.first
    mass, spread, falls = table.mass[piece], _spread(table, game, move, seat), fate == FAILS
    if fate == OPEN:
        if height == 0 and table.wrecks and not table.based:
            game.base_frailty[:] = table.frailty[piece, int(_trails(table, game, seat))]
        risk = risk_of(game, move, mass, spread)
        falls = _uniform(game) < risk
        game.luck += _luck(table, game, risk, falls)
    # One way to fall is drawn, each by its chance: alone, with an unsound tower, or past a span's end.
    x, y, weight = 0.0, 0.0, 2 - move.hold - game.column[height].sound
    standing = min(height, 1) if _uniform(game) * weight > 1 - move.hold else height
    for axis in range(2):
        low, high, under_low, under_high = safe_span(game, move, mass, axis)
        aim = (low + high) / 2 if fate == OPEN else game.first_aim[axis]
        if not falls:
            x, y = y, aim + _miss_within(game, low - aim, high - aim, spread)
            continue
        for gap, under in ((aim - low, under_low), (high - aim, under_high)):
            tail = (1 - chance_within(gap, spread)) / 2
            weight += tail
            standing = under if _uniform(game) * weight < tail else standing
    if not falls:
        put(game, move, mass, x, y)
        if fate == HOLDS:
            game.column[game.height].sound = game.first_sound
        return STANDS
    while standing > 1 and _uniform(game) < _DRAG:
        standing -= 1
    return int(standing)


@compiled
def _spread(table: Table, game: Game, move: Move, seat: int) -> float:
    judged = table.miss[seat, 1] * game.column[game.height].rise
    return math.sqrt(table.miss[seat, 0] ** 2 + judged**2 + move.sway**2)


@compiled
def _miss_within(game: Game, low: float, high: float, spread: float) -> float:
    """A nearly normal miss between two limits, or else 0. Every call moves the stream on by as much."""
    after, found = game.draws + 3 * _TRIES, 0.0
    for _ in range(_TRIES):
        miss = spread * 2 * (_uniform(game) + _uniform(game) + _uniform(game) - 1.5)
        if low < miss < high:
            found = miss
            break
    game.draws = after
    return found


@compiled
def _means_to_wreck(table: Table, game: Game) -> bool:
    """Whether collapses pay, and would end the game no later than running out of pieces."""
    is_vain = table.retry and game.base_frailty[game.builder] == 0
    if not table.wrecks or is_vain or game.malice[game.builder] == _BUILDS:
        return False
    return bool(_drops_left(table, game, _drop_taker(table, game)) <= game.counts[game.builder] + 1)


@compiled
def _trails(table: Table, game: Game, seat: int) -> bool:
    """Whether a seat that lays a firm base loses the race for drops, in which it then goes last."""
    for other in range(table.players):
        level_or_ahead = _drops_left(table, game, other) <= _drops_left(table, game, seat)
        if level_or_ahead and not _same_side(table, other, seat):
            return True
    return False


@compiled
def _luck(table: Table, game: Game, risk: float, falls: bool) -> float:
    """The part of the result that a placement's fate explains, whose mean is 0 unless the game `fades`.

    If it does, far-off risks count as luck too, more and more. They are nearly all noise to a choice that
    is about the present tower.
    """
    heed = max(_FADE ** max(game.turns - game.fades, 0), _LEAST_HEED) if game.fades else 1.0
    return (falls - heed * risk) * (_race(table, game, _drop_taker(table, game)) - _race(table, game, NOBODY))


@compiled
def _race(table: Table, game: Game, wet: int) -> float:
    """Roughly the planner's chance by the drops alone, with one more for the seat `wet`."""
    ours, total = 0.0, 1e-12
    for seat in range(table.players):
        left = min(_drops_left(table, game, seat) - (seat == wet), len(_ODDS) - 1)
        if table.drops_win:
            weight = 1 / _ODDS[left] if left > 0 else 1e9
        else:
            weight = _ODDS[left] if left > 0 else 0.0
        ours, total = ours + weight * _same_side(table, seat, table.planner), total + weight
    return ours / total


@compiled
def _drop_taker(table: Table, game: Game) -> int:
    to_previous = (
        table.drop_to_previous and game.previous != NOBODY and not _is_out(table, game, game.previous)
    )
    return int(game.previous if to_previous else game.builder)


@compiled
def _resolve(table: Table, game: Game, standing: int, log: Ints) -> None:
    builder, previous = game.builder, game.previous
    game.turns += 1
    if standing == STANDS:
        return _close_turn(table, game)
    fallen, game.height = game.height + 1 - standing, standing
    if table.retry and fallen == 1:
        _move(game, game.held, game.owner)
        return _close_turn(table, game)
    wet = _drop_taker(table, game)
    game.drops[wet] += 1
    game.collapses, game.since = game.collapses + 1, 0
    if _is_out(table, game, wet):
        if table.drops_win:
            giver_is_done = table.boxed and previous != NOBODY and game.counts[previous] == 0
            game.phase, game.winner = OVER, previous if giver_is_done else wet
            return None
        if _knock_out(table, game, wet):
            game.phase, game.winner = OVER, _left_of(table, game, wet)
            return None
        if wet == builder:
            return _close_turn(table, game)
    count = max(min(table.max_take, fallen) if table.take_all else 0, int(game.counts[builder] == 0))
    for level in range(standing, standing + count):
        _note(game, log, TAKE, game.stack[level])
        _move(game, game.stack[level], builder)
    if table.boxed or (game.counts[builder] == 1 and not table.last_gift_wins):
        return _close_turn(table, game)
    game.phase, game.seat = GIFT, builder
    return None


@compiled
def _knock_out(table: Table, game: Game, seat: int) -> bool:
    """Clear a seat's reserve, and say whether only one side is left."""
    for piece in range(table.pieces):
        if game.where[piece] == seat:
            _move(game, piece, AWAY)
    survivor = _left_of(table, game, seat)
    for other in range(table.players):
        if not _is_out(table, game, other) and not _same_side(table, other, survivor):
            return False
    return True


@compiled
def _close_turn(table: Table, game: Game) -> None:
    builder, following = game.builder, _left_of(table, game, game.builder)
    if game.counts[game.owner] == 0 and not _is_out(table, game, game.owner):
        game.phase, game.winner = OVER, game.owner
    elif game.turns >= table.max_turns:
        game.phase = OVER
    elif table.boxed:
        game.phase, game.seat = OFFER, following if _is_out(table, game, builder) else builder
    else:
        game.phase, game.seat, game.builder, game.previous = OFFER, following, following, builder


@compiled
def _move(game: Game, piece: int, place: int) -> None:
    if game.where[piece] >= 0:
        game.counts[game.where[piece]] -= 1
    if place >= 0:
        game.counts[place] += 1
    game.where[piece] = place


@compiled
def _is_out(table: Table, game: Game, seat: int) -> bool:
    return _drops_left(table, game, seat) <= 0


@compiled
def _drops_left(table: Table, game: Game, seat: int) -> int:
    return int(table.drops_to_end[seat] - game.drops[seat])


@compiled
def _left_of(table: Table, game: Game, seat: int) -> int:
    seat = (seat + 1) % table.players
    while _is_out(table, game, seat):
        seat = (seat + 1) % table.players
    return int(seat)


@compiled
def _same_side(table: Table, seat: int, other: int) -> bool:
    return seat == other or (table.teams and 2 * abs(seat - other) == table.players)


@compiled
def _note(game: Game, log: Ints, phase: int, value: int) -> None:
    if game.logged < len(log):
        log[game.logged, 0], log[game.logged, 1] = phase, value
        game.logged += 1


@compiled
def _uniform(game: Game) -> float:
    game.draws += 1
    return float(splitmix(np.uint64(game.seed), game.draws) >> np.uint64(11)) / 2.0**53
