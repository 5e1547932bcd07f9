"""The chance that a stack, a placement or a pair of pieces collapses in a given hand.

A piece is named as "stick", in its steadiest playable pose, or as "stick:upright".
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate, chain, cycle, islice, product
from numbers import Real
from typing import Unpack

import numpy as np

from splash_sim.aiming.safe_region import outlook
from splash_sim.aiming.sites import best_sites, safe_regions
from splash_sim.core.checks import whole_number
from splash_sim.core.errors import InputError, match_name
from splash_sim.core.files import PathLike
from splash_sim.core.progress import Progress
from splash_sim.geometry.arrays import Ints
from splash_sim.hands.hand import PRESETS, Hand, HandSource, load_hand
from splash_sim.judge.judge import Judge, check_placement
from splash_sim.judge.rules import Rules, RulesSource, judge_for, load_rules
from splash_sim.odds.aim_grid import has_round_miss
from splash_sim.odds.differences import odds_difference
from splash_sim.odds.effort import Effort, estimate, rules_of
from splash_sim.odds.matrix import pair_chances
from splash_sim.odds.names import Stack, label, read_piece, read_stack, split_hands
from splash_sim.odds.results import AimOdds, HandOdds, Odds, PairOdds, StackOdds
from splash_sim.odds.sampling import MAX_SAMPLES, core_count, counter, heights
from splash_sim.odds.sampling_kernel import AT_BALANCE, AT_CENTRE, AT_ORIGIN
from splash_sim.odds.stacking import Stacking
from splash_sim.odds.targets import careful_aim
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.tolerances import MAX_TOWER_PIECES
from splash_sim.pieces.io.piece_files import load_pieces
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.piece_set import PieceSet

PiecesSource = PathLike | PieceSet | None

_AIMS = {"balance": AT_BALANCE, "centre": AT_CENTRE}


def stack_odds(
    stack: Stack,
    *,
    hand: HandSource = "adult",
    pieces: PiecesSource = None,
    aim: str = "balance",
    **effort: Unpack[Effort],
) -> StackOdds:
    """The chance that building a stack brings a collapse, in all and by height.

    Each piece is aimed and turned as the table of fits says.

    Args:
        stack: Pieces from the bottom up: a list, or names parted by commas, as "plate,stick:upright".
        hand: A preset, a hand file, a table or a `Hand`.
        pieces: The set that names refer to. The boxed pieces by default.
        aim: Aim each piece at the tower's "balance" point, or the "centre" of the piece below.
        **effort: `samples` for each chance (100,000), `engine_samples` in all (100), `seed` (0),
            `precision` (a half-width to run to), `engine`, `hand_uncertainty` (carry a calibration's
            interval through), `workers` (all cores), `rules` (as for `play`), and
            `progress`, called with the work done and in all.

    Raises:
        InputError: A name is unknown, or a number is out of range.

    Example:
        >>> from splash_sim import stack_odds
        >>> stack_odds("large_cube,plate", hand="perfect", samples=100).p_collapse
        0.0
    """
    piece_set = load_pieces(pieces)
    stacking = _stacking(stack, hand, piece_set, aim, rules_of(effort))
    (by_height,) = estimate([stacking], effort, samples=100_000, by_level=True)
    tops = accumulate(step.resting_pose.height_mm for step in stacking.placements)
    rows = tuple(
        {"height": level, "piece": label(step, piece_set), "height_mm": height, **odds.to_dict()}
        for level, (step, height, odds) in enumerate(
            zip(stacking.placements, tops, by_height, strict=True), 1
        )
    )
    return StackOdds(**by_height[-1].numbers(), errors=by_height[-1].errors, hand=stacking.hand, rows=rows)


def hand_odds(
    stack: Stack,
    hands: Iterable[HandSource | float] = tuple(PRESETS),
    *,
    pieces: PiecesSource = None,
    aim: str = "balance",
    **effort: Unpack[Effort],
) -> HandOdds:
    """The odds of one stack in several hands, and the paired difference of each from the first.

    Args:
        stack: Pieces from the bottom up: a list, or names parted by commas, as "plate,stick:upright".
        hands: The hands to compare. A number is an adult's hand with that `aim_sd_mm`.
        pieces: The set that names refer to. The boxed pieces by default.
        aim: Aim each piece at the tower's "balance" point, or the "centre" of the piece below.
        **effort: `samples` for each chance (20,000), `engine_samples` in all (100), `seed` (0),
            `precision` (a half-width to run to), `engine`, `hand_uncertainty` (carry a calibration's
            interval through), `workers` (all cores), `rules` (as for `play`), and
            `progress`, called with the work done and in all.

    Raises:
        InputError: A name is unknown, or a number is out of range.

    Example:
        >>> from splash_sim import hand_odds
        >>> odds = hand_odds("plate,stick", ["child", "expert"], samples=100, engine_samples=0)
        >>> [row["hand"] for row in odds.rows]
        ['child', 'expert']
    """
    piece_set, hands = load_pieces(pieces), split_hands(hands) if isinstance(hands, str) else hands
    sources = [
        {"preset": "adult", "aim_sd_mm": hand} if isinstance(hand, Real | float) else hand for hand in hands
    ]
    if not sources:
        raise InputError("hands: name at least one")
    first = _stacking(stack, sources[0], piece_set, aim, rules_of(effort))
    stackings = [replace(first, hand=load_hand(source)) for source in sources]
    found = [odds for (odds,) in estimate(stackings, effort, samples=20_000)]
    rows = tuple(
        {"hand": stacking.hand.name, "aim_sd_mm": stacking.hand.spread_mm(0.0), **odds.to_dict()}
        for stacking, odds in zip(stackings, found, strict=True)
    )
    differences = tuple(
        odds_difference(found[0], one) if found[0].errors and one.errors else None for one in found[1:]
    )
    names = tuple(label(step, piece_set) for step in first.placements)
    return HandOdds(rows, names, tuple(one.hand for one in stackings), differences)


def placement_odds(
    tower: Tower,
    placement: Placement | Piece | str,
    *,
    hand: HandSource = "adult",
    pieces: PiecesSource = None,
    **effort: Unpack[Effort],
) -> Odds:
    """The chance that the next placement collapses a tower.

    Args:
        tower: A tower that stands.
        placement: An intended placement. A piece alone, or its name, is aimed as `careful` would.
        hand: A preset, a hand file, a table or a `Hand`.
        pieces: The set that names refer to. The boxed pieces by default.
        **effort: `samples` for each chance (100,000), `engine_samples` in all (100), `seed` (0),
            `precision` (a half-width to run to), `engine`, `hand_uncertainty` (carry a calibration's
            interval through), `workers` (all cores), `rules` (as for `play`), and
            `progress`, called with the work done and in all.

    Raises:
        InputError: The tower falls by itself, a name is unknown, or a number is out of range.

    Example:
        >>> from splash_sim import Placement, Tower, load_pieces, placement_odds, stacked
        >>> tower = stacked(Tower(), Placement(load_pieces().piece("large_cube")))
        >>> placement_odds(tower, "plate", hand="perfect", samples=100).p_collapse
        0.0
    """
    steady = load_hand(hand)
    step = next_placement(tower, placement, pieces, steady, rules_of(effort))
    stacking = Stacking(tower, (step,), steady, AT_ORIGIN)
    return estimate([stacking], effort, samples=100_000)[0][0]


def aim_odds(
    tower: Tower,
    piece: Placement | Piece | str,
    *,
    hand: HandSource = "adult",
    pieces: PiecesSource = None,
    points: int = 21,
    **effort: Unpack[Effort],
) -> AimOdds:
    """The odds of the next placement for each aim on a square grid over what it may rest on.

    Where the hand's miss is round and normal, all the aims share their samples and their engine runs.

    Args:
        tower: A tower that stands.
        piece: A piece or its name, or a placement whose aim is varied.
        hand: A preset, a hand file, a table or a `Hand`.
        pieces: The set that names refer to. The boxed pieces by default.
        points: The grid's width, from 2 to 101.
        **effort: `samples` for each chance (10,000), `engine_samples` in all (500), `seed` (0),
            `precision` (a half-width to run to), `engine`, `hand_uncertainty` (carry a calibration's
            interval through), `workers` (all cores), `rules` (as for `play`), and
            `progress`, called with the work done and in all.

    Raises:
        InputError: The tower is empty or falls by itself, a name is unknown, or a number is out of range.

    Example:
        >>> from splash_sim import Placement, Tower, load_pieces, aim_odds, stacked
        >>> tower = stacked(Tower(), Placement(load_pieces().piece("large_cube")))
        >>> len(aim_odds(tower, "plate", points=3, samples=100, engine_samples=0).rows)
        9
    """
    points = whole_number("points", points, 2, 101)
    if tower.top is None:
        raise InputError("tower: is empty, so every aim is alike")
    rules, steady = rules_of(effort), load_hand(hand)
    step = next_placement(tower, piece, pieces, steady, rules)
    anywhere = rules.anywhere
    bounds = np.vstack([body.bounds[:, :2] for body in (tower.bodies if anywhere else [tower.top])])
    low, high = bounds.min(axis=0), bounds.max(axis=0)
    offsets = np.linspace(-0.6, 0.6, points) * (high - low).max()
    middle_x, middle_y = ((low + high) / 2).tolist()
    aims = [(middle_x + x, middle_y + y) for y, x in product(offsets.tolist(), repeat=2)]
    if has_round_miss(steady, tower.height_mm):
        middle = replace(step, x_mm=middle_x, y_mm=middle_y)
        stackings = [Stacking(tower, (middle,), steady, AT_ORIGIN, aims_mm=tuple(offsets.tolist()))]
    else:  # nothing says how likely a miss is, so each aim has samples of its own
        stackings = [Stacking(tower, (replace(step, x_mm=x, y_mm=y),), steady, AT_ORIGIN) for x, y in aims]
    samples = 2_000 if len(stackings) > 1 else 10_000
    found = chain.from_iterable(estimate(stackings, effort, samples=samples, engine_samples=500))
    rows = tuple({"x_mm": x, "y_mm": y, **odds.to_dict()} for (x, y), odds in zip(aims, found, strict=True))
    regions = safe_regions(tower, step) if anywhere else []
    outlines = tuple(np.array(ring.coords[:-1]) for one in regions for ring in (one.exterior, *one.interiors))
    name = label(step, load_pieces(pieces))
    return AimOdds(
        rows, steady, tower, name, outlook(tower, step.piece, step.pose, step.yaw_deg).region, outlines
    )


def pair_odds(
    pieces: PiecesSource = None, *, hand: HandSource = "adult", **effort: Unpack[Effort]
) -> PairOdds:
    """The odds of a two-piece stack, for every piece and playable pose on every other.

    Each pair is aimed and turned as its best fit says. A call that is stopped goes on when it is made again.

    Args:
        pieces: The set that names refer to. The boxed pieces by default.
        hand: A preset, a hand file, a table or a `Hand`.
        **effort: `samples` for each chance (2,000 to 20,000), `engine_samples` in all (500), `seed` (0),
            `precision` (a half-width to run to), `engine`, `hand_uncertainty` (carry a calibration's
            interval through), `workers` (all cores), `rules` (as for `play`), and
            `progress`, called with the work done and in all.

    Raises:
        InputError: The set cannot be read, or a number is out of range.

    Example:
        >>> from splash_sim import pair_odds
        >>> pair_odds(samples=100, engine_samples=0).rows[0]["lower"]
        'large_cube'
    """
    piece_set, steady = load_pieces(pieces), load_hand(hand)
    kinds = [piece_set.piece(name) for name in piece_set.names]
    steps = [Placement(piece, pose) for piece in kinds for pose in piece.playable]
    found = pair_chances(_opening(piece_set, rules_of(effort)), steps, steady, effort)
    pairs = product([label(step, piece_set) for step in steps], repeat=2)
    rows = tuple(
        {"lower": lower, "upper": upper, "room_mm": fit.room_mm, **odds.to_dict()}
        for (lower, upper), (fit, odds) in zip(pairs, found, strict=True)
    )
    return PairOdds(rows, steady)


def stack_heights(
    stack: Stack,
    *,
    hand: HandSource = "adult",
    pieces: PiecesSource = None,
    aim: str = "balance",
    rules: RulesSource = "leaflet",
    samples: int = 10_000,
    seed: int = 0,
    limit: int = 100,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Ints:
    """For each sample, how many pieces stand before the fatal one, repeating `stack` up to `limit` pieces.

    It uses statics alone: a tower that balances is taken to survive the release. That leaves out the
    towers that the nudge fells, so one try succeeds a few points more often than in `stack_odds`.

    Args:
        stack: Pieces from the bottom up: a list, or names parted by commas, as "plate,stick:upright".
        hand: A preset, a hand file, a table or a `Hand`.
        pieces: The set that names refer to. The boxed pieces by default.
        aim: Aim each piece at the tower's "balance" point, or the "centre" of the piece below.
        rules: As for `play`. Under them, a column that tips must be a collapse.
        samples: How many towers are built.
        seed: The same seed gives the same heights.
        limit: The height at which a tower is given up.
        workers: Threads. All cores by default.
        progress: Called with the work done and the work in all. What it raises stops the call.

    Raises:
        InputError: A piece has no level foot and top, a name is unknown, or a number is out of range.

    Example:
        >>> from splash_sim import stack_heights
        >>> stack_heights("large_cube", hand="perfect", samples=2, limit=5).tolist()
        [5, 5]
    """
    limit = whole_number("limit", limit, 1, MAX_TOWER_PIECES)
    samples, piece_set = whole_number("samples", samples, 1, MAX_SAMPLES), load_pieces(pieces)
    stacking = _stacking(stack, hand, piece_set, aim, load_rules(rules))
    if not stacking.falls_are_sure:
        raise InputError("rules: under these, statics alone cannot tell a collapse; use stack_odds")
    for step in stacking.placements:
        if not (step.resting_pose.feet and step.resting_pose.tops):
            raise InputError(
                f"stack: {label(step, piece_set)} has no level foot and top, so it makes no column"
            )
    stacking = replace(stacking, placements=tuple(islice(cycle(stacking.placements), limit)))
    advance, found = counter(progress, samples), []
    for chunk in heights(stacking, samples, whole_number("seed", seed, 0), core_count(workers)):
        found.append(chunk)
        advance(len(chunk))
    return np.concatenate(found)


def _stacking(stack: Stack, hand: HandSource, pieces: PieceSet, aim: str, rules: Rules) -> Stacking:
    aiming = _AIMS[match_name("aim", aim, _AIMS)]
    return Stacking(_opening(pieces, rules), read_stack(stack, pieces), load_hand(hand), aiming, rules=rules)


def _opening(pieces: PieceSet, rules: Rules) -> Tower:
    return rules.opening(map(pieces.piece, pieces.names), pieces.table)


def next_placement(
    tower: Tower, wanted: Placement | Piece | str, pieces: PiecesSource, hand: Hand, rules: Rules
) -> Placement:
    """`wanted`, with an aim if it has none, once the tower is known to stand."""
    if not isinstance(wanted, Placement):
        step = read_piece(wanted, load_pieces(pieces))
        wanted = careful_aim(tower, step, hand)
        if rules.anywhere:
            for site in best_sites(tower, step.piece, step.pose, step.yaw_deg):
                wanted = Placement(step.piece, step.pose, *site.aim_mm, site.yaw_deg)
    check_placement(tower, wanted)
    if judge_for(rules, Judge()).settle(tower).collapsed:
        raise InputError(f"{tower.name or 'tower'}: falls by itself, before anything is placed on it")
    return wanted
