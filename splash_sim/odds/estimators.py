"""The chance that a stack, a placement or a pair of pieces collapses in a given hand.

A piece is named as "stick", in its steadiest pose, or as "stick:upright".
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate, cycle, islice, product
from numbers import Real
from typing import TypedDict, Unpack

import numpy as np

from splash_sim.core.errors import InputError, match_name
from splash_sim.core.files import PathLike
from splash_sim.geometry.arrays import Ints
from splash_sim.hands.hand import PRESETS, HandSource, load_hand
from splash_sim.judge.judge import Judge, check_placement
from splash_sim.odds.results import AimOdds, HandOdds, Odds, PairOdds, StackOdds
from splash_sim.odds.sampling import check_count, estimate, run_by_statics
from splash_sim.odds.sampling_kernel import AT_BALANCE, AT_CENTRE, AT_ORIGIN, STOP
from splash_sim.odds.stacking import Trial
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.model.tower import Tower
from splash_sim.physics.statics.safe_region import outlook
from splash_sim.physics.tolerances import MAX_TOWER_PIECES
from splash_sim.pieces.io.piece_files import load_pieces
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.piece_set import PieceSet

PiecesSource = PathLike | PieceSet | None
Stack = str | Iterable[str | Piece]

_AIMS = {"balance": AT_BALANCE, "centre": AT_CENTRE}
_MOST_POSES = 60


class Effort(TypedDict, total=False):
    samples: int  # for each chance
    seed: int
    engine_samples: int  # the most undecided samples that one call simulates
    workers: int | None  # threads; all cores by default


def stack_odds(
    stack: Stack,
    *,
    hand: HandSource = "adult",
    pieces: PiecesSource = None,
    aim: str = "balance",
    **effort: Unpack[Effort],
) -> StackOdds:
    """The chance that building `stack`, from the bottom up, brings a collapse, in all and by height.

    Each piece is lined up with the one below, and aimed at the tower's "balance" or that piece's "centre".
    """
    trial = _stack_trial(stack, hand, pieces, aim)
    (by_height,) = _estimate([trial], effort, samples=100_000)
    heights = accumulate(step.resting_pose.height_mm for step in trial.placements)
    rows = tuple(
        {"height": level, "piece": _label(step), "height_mm": height, **odds.to_dict()}
        for level, (step, height, odds) in enumerate(
            zip(trial.placements, heights, by_height, strict=True), 1
        )
    )
    return StackOdds(**by_height[-1].to_dict(), hand=trial.hand, rows=rows)


def hand_odds(
    stack: Stack,
    hands: Iterable[HandSource | float] = tuple(PRESETS),
    *,
    pieces: PiecesSource = None,
    aim: str = "balance",
    **effort: Unpack[Effort],
) -> HandOdds:
    """The odds of one stack in several hands. A number is an adult's hand with that `aim_sd_mm`."""
    sources = [
        {"preset": "adult", "aim_sd_mm": hand} if isinstance(hand, Real | float) else hand for hand in hands
    ]
    if not sources:
        raise InputError("hands: name at least one")
    first = _stack_trial(stack, sources[0], pieces, aim)
    trials = [replace(first, hand=load_hand(source)) for source in sources]
    rows = tuple(
        {"hand": trial.hand.name, "aim_sd_mm": trial.hand.aim_sd_mm, **odds[-1].to_dict()}
        for trial, odds in zip(trials, _estimate(trials, effort, samples=20_000), strict=True)
    )
    return HandOdds(rows, tuple(map(_label, first.placements)))


def placement_odds(
    tower: Tower,
    placement: Placement | Piece | str,
    *,
    hand: HandSource = "adult",
    pieces: PiecesSource = None,
    **effort: Unpack[Effort],
) -> Odds:
    """The chance that the next placement collapses `tower`. A piece alone gets the safest aim."""
    trial = Trial(tower, (_next_placement(tower, placement, pieces),), load_hand(hand), AT_ORIGIN)
    return _estimate([trial], effort, samples=100_000)[0][0]


def aim_odds(
    tower: Tower,
    piece: Placement | Piece | str,
    *,
    hand: HandSource = "adult",
    pieces: PiecesSource = None,
    points: int = 21,
    **effort: Unpack[Effort],
) -> AimOdds:
    """The odds of the next placement for each aim on a grid, `points` wide, over the top piece."""
    check_count("points", points, 2, 101)
    if tower.top is None:
        raise InputError("tower: is empty, so every aim is alike")
    step, steady = _next_placement(tower, piece, pieces), load_hand(hand)
    low, high = tower.top.bounds[:, :2]
    offsets = np.linspace(-0.6, 0.6, points) * (high - low).max()
    xs, ys = ((middle + offsets).tolist() for middle in (low + high) / 2)
    trials = [Trial(tower, (replace(step, x_mm=x, y_mm=y),), steady, AT_ORIGIN) for y, x in product(ys, xs)]
    rows = tuple(
        {"x_mm": trial.placements[0].x_mm, "y_mm": trial.placements[0].y_mm, **odds[0].to_dict()}
        for trial, odds in zip(trials, _estimate(trials, effort, samples=2_000), strict=True)
    )
    return AimOdds(rows, steady, tower, _label(step), outlook(tower, step.piece).region)


def pair_odds(
    pieces: PiecesSource = None, *, hand: HandSource = "adult", **effort: Unpack[Effort]
) -> PairOdds:
    """The odds of a two-piece stack, for every piece and resting pose on every other."""
    piece_set, steady = load_pieces(pieces), load_hand(hand)
    kinds = [piece_set.piece(name) for name in piece_set.names]
    steps = [Placement(piece, pose) for piece in kinds for pose in range(len(piece.shape.poses))]
    if len(steps) > _MOST_POSES:
        raise InputError(f"pieces: have {len(steps)} resting poses, and the matrix takes {_MOST_POSES}")
    trials = [Trial(Tower(), pair, steady, AT_BALANCE) for pair in product(steps, steps)]
    found = _estimate(trials, effort, samples=20_000, engine_samples=500)
    rows = tuple(
        {"lower": _label(trial.placements[0]), "upper": _label(trial.placements[1]), **odds[1].to_dict()}
        for trial, odds in zip(trials, found, strict=True)
    )
    return PairOdds(rows, steady)


def stack_heights(
    stack: Stack,
    *,
    hand: HandSource = "adult",
    pieces: PiecesSource = None,
    aim: str = "balance",
    samples: int = 10_000,
    seed: int = 0,
    limit: int = 100,
    workers: int | None = None,
) -> Ints:
    """For each sample, how many pieces stand before the fatal one, repeating `stack` up to `limit` pieces.

    It uses statics alone: a tower that balances is taken to survive the release.
    """
    check_count("limit", limit, 1, MAX_TOWER_PIECES)
    trial = _stack_trial(stack, hand, pieces, aim)
    for step in trial.placements:
        if not (step.resting_pose.feet and step.resting_pose.tops):
            raise InputError(f"stack: {_label(step)} has no level foot and top, so it makes no column")
    trial = replace(trial, placements=tuple(islice(cycle(trial.placements), limit)))
    return np.concatenate([ends[:, STOP] for _, ends in run_by_statics(trial, samples, seed, workers)])


def _estimate(
    trials: list[Trial], effort: Effort, samples: int, engine_samples: int = 100
) -> list[list[Odds]]:
    defaults: Effort = {"samples": samples, "seed": 0, "engine_samples": engine_samples}
    return estimate(trials, **(defaults | effort))


def _stack_trial(stack: Stack, hand: HandSource, pieces: PiecesSource, aim: str) -> Trial:
    entries = list(islice(stack.split(",") if isinstance(stack, str) else stack, MAX_TOWER_PIECES + 1))
    if not 1 <= len(entries) <= MAX_TOWER_PIECES:
        raise InputError(f"stack: should list 1 to {MAX_TOWER_PIECES} pieces")
    piece_set = load_pieces(pieces)
    steps = tuple(_posed(entry, piece_set, f"stack, piece {at}") for at, entry in enumerate(entries, 1))
    return Trial(Tower(), steps, load_hand(hand), _AIMS[match_name("aim", aim, _AIMS)])


def _posed(entry: str | Piece, piece_set: PieceSet, place: str) -> Placement:
    if isinstance(entry, Piece):
        return Placement(entry)
    name, pose = entry.strip(), ""
    if name not in piece_set.names and ":" in name:
        name, _, pose = name.rpartition(":")
    try:
        piece = piece_set.piece(name)
        poses = [known.name for known in piece.shape.poses]
        return Placement(piece, poses.index(match_name("pose", pose, poses)) if pose else 0)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _next_placement(tower: Tower, wanted: Placement | Piece | str, pieces: PiecesSource) -> Placement:
    if not isinstance(wanted, Placement):
        step = _posed(wanted, load_pieces(pieces), "piece")
        x, y = outlook(tower, step.piece, step.pose).aim_mm
        wanted = replace(step, x_mm=x, y_mm=y)
    check_placement(tower, wanted)
    if Judge().settle(tower).collapsed:
        raise InputError(f"{tower.name or 'tower'}: falls by itself, before anything is placed on it")
    return wanted


def _label(step: Placement) -> str:
    several = len(step.piece.shape.poses) > 1
    return f"{step.piece.name}:{step.resting_pose.name}" if several else step.piece.name
