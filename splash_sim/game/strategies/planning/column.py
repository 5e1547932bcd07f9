"""The tower as the planner imagines it: a column of pieces on rectangular contacts, judged by statics."""

import math

from splash_sim.core.compiling import compiled
from splash_sim.game.strategies.planning.records import Game, Move

_LEAST_MARGIN_MM = 0.05
_LASTING = 0.8  # assumed: the share of a tower's unsoundness that is left with one more piece on it


@compiled
def safe_span(game: Game, move: Move, mass: float, axis: int) -> tuple[float, float, int, int]:
    """The ends of the span in which the next piece's centre is safe, and how many stay up past each."""
    top = game.column[game.height]
    middle = top.centre[axis] + _turned(move.aim[0], move.aim[1], top.quarters, axis)
    half = move.room[(axis + top.quarters) & 1]
    low, high, under_low, under_high = middle - half, middle + half, game.height, game.height
    load, moment, lightness = 0.0, 0.0, 1 / mass
    for at in range(game.height, 0, -1):
        level = game.column[at]
        load, moment = load + level.mass, moment + level.mass * level.centre[axis]
        least = level.low[axis] + (level.low[axis] * load - moment) * lightness
        most = level.high[axis] + (level.high[axis] * load - moment) * lightness
        under_low, under_high = at - 1 if least > low else under_low, at - 1 if most < high else under_high
        low, high = max(low, least), min(high, most)
    return low, high, under_low, under_high


@compiled
def risk_of(game: Game, move: Move, mass: float, spread: float) -> float:
    """The chance of a collapse, for an aim at the middle of both safe spans."""
    chance = move.hold
    for axis in range(2):
        low, high, _, _ = safe_span(game, move, mass, axis)
        chance *= chance_within((high - low) / 2, spread)
    return float(1 - min(chance, game.column[game.height].sound))


@compiled
def chance_within(half: float, spread: float) -> float:
    """The chance that a normal miss is less than `half`."""
    return 1.0 if half > 4 * spread else math.erf(max(half, 0.0) / (math.sqrt(2) * max(spread, 1e-9)))


@compiled
def put(game: Game, move: Move, mass: float, x: float, y: float) -> None:
    """Add a level that is known to stand."""
    below, level = game.column[game.height], game.column[game.height + 1]
    level.stance, level.quarters = move.stance, (below.quarters + move.quarters) & 3
    level.mass, level.rise = mass, below.rise + move.height
    level.sound = min(move.sound, 1 - _LASTING * (1 - below.sound))
    for axis in range(2):
        centre, side = y if axis else x, (axis + below.quarters) & 1
        heel = centre + _turned(move.heel[0], move.heel[1], below.quarters, axis)
        level.centre[axis], level.deck[axis] = centre, move.deck[side]
        level.low[axis] = max(heel - move.foot[side], below.centre[axis] - below.deck[axis])
        level.high[axis] = min(heel + move.foot[side], below.centre[axis] + below.deck[axis])
    game.height += 1
    make_stand(game)


@compiled
def make_stand(game: Game) -> None:
    """Widen the contacts of a tower known to stand, where rectangles misjudge it."""
    for axis in range(2):
        load, moment = 0.0, 0.0
        for at in range(game.height, 0, -1):
            level = game.column[at]
            load, moment = load + level.mass, moment + level.mass * level.centre[axis]
            level.low[axis] = min(level.low[axis], moment / load - _LEAST_MARGIN_MM)
            level.high[axis] = max(level.high[axis], moment / load + _LEAST_MARGIN_MM)


@compiled
def _turned(along: float, across: float, quarters: int, axis: int) -> float:
    """One part of a vector that is turned anticlockwise."""
    step = (quarters - axis) & 3
    part = -across if step & 1 else along
    return -part if step & 2 else part
