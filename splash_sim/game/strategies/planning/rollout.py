"""Whole imagined games, compiled. The rules mirror the engine's, and the tests replay these games in it.

Imagined players rank the pieces at random, borrow from the fullest reserve, take as few pieces as they may,
and aim at the safest point. Figures go as the table of fits says, and are chosen by its risks.
Where traps pay, they build in narrow poses and lean to giving heavy pieces.
Where a collapse pays, they cause one, and most try to take the base too. Whoever starts a tower then lays a
firm base if they lead the race for drops, and a frail one if they do not. Where a piece may go anywhere,
they lay pieces on the tile while it has room, and then build on the tallest column.
"""

import math

import numpy as np
from numpy.typing import NDArray

from splash_sim.core.compiling import compiled
from splash_sim.core.splitmix import splitmix
from splash_sim.game.strategies.planning.column import (
    FACING,
    HIGH,
    LOW,
    STANDS,
    breaks_at,
    chance_within,
    make_stand,
    put,
    rise_mm,
    safe_span,
)
from splash_sim.game.strategies.planning.figures import RISK, STANCE
from splash_sim.game.strategies.planning.fitting import aim_and_risk, put_on_fit
from splash_sim.game.strategies.planning.misses import miss, share_outside
from splash_sim.game.strategies.planning.records import (
    AWAY,
    DRAFT,
    GIFT,
    LAND,
    NOBODY,
    OFFER,
    OVER,
    POOL,
    TAKE,
    Game,
    Table,
)
from splash_sim.geometry.arrays import Floats, Ints

_TRIES = 8
_KNOCKERS = 0.75  # the share of imagined opponents who try to knock the base over
_HEED = 0.7  # assumed: the weight of a fit's risk in an imagined player's choice of piece
_ODDS_A_DROP = 2.4  # about how much each drop multiplies the odds of getting the last one first


@compiled
def outcomes(
    tables: NDArray[np.void], scatters: Floats, fits: Floats, starts: NDArray[np.void], seeds: Ints
) -> Floats:
    """For each seed, a game played on from a start: whether the planner's side won, and its luck.

    The table and the start each come as an array of one record.
    """
    games, no_log, results = np.empty_like(starts), np.zeros((0, 2), np.int64), np.empty((len(seeds), 2))
    for index, seed in enumerate(seeds):
        games[0] = starts[0]
        table, game = tables[0], games[0]
        game.seed = seed
        winner = play_on(table, scatters, fits, game, no_log)
        results[index, 0] = winner != NOBODY and _same_side(table, winner, table.planner)
        results[index, 1] = game.luck
    return results


@compiled
def play_on(table: Table, scatters: Floats, fits: Floats, game: Game, log: Ints) -> int:
    """Play to the end, and give a winner. `log` gets rows of (phase, piece) or (LAND, how many stand)."""
    for piece in range(table.pieces):
        game.liking[piece] = _uniform(game)
    if table.wrecks:
        for seat in range(table.players):
            game.knocks[seat] = seat == table.planner or _uniform(game) < _KNOCKERS
    while game.phase != OVER:
        seat, phase = game.seat, game.phase
        if phase == LAND:
            standing = _land(table, scatters, fits, game)
            _note(game, log, LAND, game.height if standing == STANDS else standing)
            _resolve(table, game, standing, log)
            continue
        piece = _pick(table, fits, game, POOL if phase == DRAFT else seat, phase == OFFER)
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
def _pick(table: Table, fits: Floats, game: Game, place: int, for_tower: bool) -> int:
    """The best-liked piece in `place`, or the match that the rules call for."""
    top = game.stack[game.height - 1] if for_tower and table.matching and game.height else -1
    lays_base = table.wrecks and for_tower and game.height == 0 and not table.boxed
    frail = lays_base and _trails(table, game, place)
    chosen, best = -1, -1.0
    for piece in range(table.pieces):
        owner = game.where[piece]
        rank = 0 if owner == place else -2
        if top >= 0 and owner >= 0:
            same_colour = table.colour[top] >= 0 and table.colour[piece] == table.colour[top]
            if same_colour or table.kind[piece] == table.kind[top]:
                rank = 1000 if owner == place else game.counts[owner] + 500 * _same_side(table, owner, place)
        liking = (game.liking[piece] + table.heft[piece] * for_tower) / 2
        if for_tower and game.height and len(fits):
            risk = max(fits[place, game.stances[game.height - 1], table.kind[piece], RISK], 0.0)
            liking += _HEED * ((risk if table.boxed and table.traps else 1 - risk) - liking)
        score = rank + liking
        if lays_base and owner == place:
            score += 9 * (table.frailty[piece, 1, place] if frail else 1 - table.frailty[piece, 0, place])
        if score > best:
            chosen, best = piece, score
    return chosen


@compiled
def _land(table: Table, scatters: Floats, fits: Floats, game: Game) -> int:
    """Add the piece in hand to the column, and give how many pieces stay up, or STANDS."""
    column, piece, level, risk = game.column, game.held, game.height, game.first_risk
    mass, seat, rise = table.mass[piece], game.builder, rise_mm(column, level)
    shake = math.hypot(table.round_normal[seat, 0], table.round_normal[seat, 1] * rise / 100)
    scattered, cos, sin = table.scattered[seat], table.heading[0], table.heading[1]
    first, game.first_risk = risk >= 0, -1.0
    game.stack[level], game.height = piece, level + 1
    wrecks = not first and (level > 0 or table.based) and _means_to_wreck(table, game)
    if game.first_aside if first else game.room > 0 and not wrecks:
        game.draws = table.pieces + game.turns * (2 * _TRIES + 1)
        if first and _uniform(game) < risk:
            return int(level)
        game.height, game.room = level, game.room - 1
        return STANDS
    below, kind, sides = game.stances[max(level - 1, 0)], table.kind[piece], game.first_sides[:]
    is_fitted = not first and level > 0 and len(fits) > 0 and fits[seat, below, kind, RISK] >= 0
    if first:
        x, y, game.stances[level] = game.first_aim[0], game.first_aim[1], game.first_stance
        if game.first_trials:
            standing = int(game.first_ends[int(_uniform(game) * game.first_trials)])
            if standing <= level:
                return standing
            risk = 0.0
    elif wrecks:
        game.draws = table.pieces + game.turns * (2 * _TRIES + 1)
        return 0 if game.knocks[seat] and _uniform(game) < game.base_frailty[seat] else int(level)
    elif is_fitted:
        x, y, risk = aim_and_risk(column, level, mass, fits[seat, below, kind], shake)
        game.stances[level] = int(fits[seat, below, kind, STANCE])
    else:
        x, length = safe_span(column, level, mass, 0)
        y, width = safe_span(column, level, mass, 1)
        narrow = table.traps
        if level == 0 and table.wrecks and not table.based:
            narrow = int(_trails(table, game, seat))
            game.base_frailty[:] = table.frailty[piece, narrow]
        sides, game.stances[level] = table.sides[piece, narrow][:], table.stance[piece, narrow]
        # A tilted piece comes level about its foot, which moves its centre, or else it tips over.
        sway = table.tilt[seat] * sides[4] / 2
        shake = math.hypot(shake, sway)
        if scattered:
            game.draws = -2 - game.turns  # apart from all the other draws
            risk = share_outside(scatters, seat, rise, cos, sin, _uniform(game), length, width)
        else:
            risk = 1 - chance_within(length, shake) * chance_within(width, shake)
        if sway > 0 and min(sides[0], sides[1]) > 0:
            risk = 1 - (1 - risk) * chance_within(2 * sides[0], sway) * chance_within(2 * sides[1], sway)
    # Each turn has its own numbers, so that games which began differently still share their luck.
    game.draws = table.pieces + game.turns * (2 * _TRIES + 1)
    # The risk says whether it falls. The column is asked only for a likely way.
    falls = _uniform(game) < risk
    game.luck += (falls - risk) * _worth_of_a_collapse(table, game)
    for _ in range(_TRIES):
        if scattered:
            along, across = miss(scatters, seat, rise, cos, sin, _uniform(game))
        else:
            radius, angle = shake * math.sqrt(-2 * math.log(1 - _uniform(game))), 2 * math.pi * _uniform(game)
            along, across = radius * math.cos(angle), radius * math.sin(angle)
        if is_fitted:
            put_on_fit(column, level, x + along, y + across, mass, fits[seat, below, kind])
        else:
            put(column, level, x + along, y + across, mass, sides)
        if first:
            _turn_first(game, level)
        standing = breaks_at(column, level + 1)
        if falls == (standing != STANDS):
            return standing
    if falls:
        return int(level)
    make_stand(column, level + 1)
    return STANDS


@compiled
def _turn_first(game: Game, level: int) -> None:
    """Give that level what is known of the next real placement."""
    for axis in range(2):
        game.column[level, FACING + axis] = game.first_facing[axis]
        if game.first_is_perched:
            game.column[level, LOW + axis] = game.first_contact[axis]
            game.column[level, HIGH + axis] = game.first_contact[2 + axis]


@compiled
def _means_to_wreck(table: Table, game: Game) -> bool:
    """Whether collapses pay, and would end the game no later than running out of pieces."""
    if not table.wrecks or (table.retry and game.base_frailty[game.builder] == 0):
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
def _worth_of_a_collapse(table: Table, game: Game) -> float:
    """Roughly how it would move the planner's chance in the race for drops. Any guess keeps luck's mean 0."""
    wet, ours, total = _drop_taker(table, game), 0.0, 0.0
    for seat in range(table.players):
        weight = _ODDS_A_DROP ** min(
            max(_drops_left(table, game, wet) - _drops_left(table, game, seat), -9), 9
        )
        ours, total = ours + weight * _same_side(table, seat, table.planner), total + weight
    gain = 1e9 if _drops_left(table, game, wet) == 1 else _ODDS_A_DROP - 1
    return (ours + gain * _same_side(table, wet, table.planner)) / (total + gain) - ours / total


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
    fallen, game.height = game.height - standing, standing
    if table.retry and fallen == 1:
        _move(game, game.held, game.owner)
        return _close_turn(table, game)
    wet = _drop_taker(table, game)
    game.drops[wet] += 1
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
