"""From real towers to a hand, for everyone together and for each player or age."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from splash_sim.analysis.calibration.heights import MIN_TOWERS, Heights, read_heights
from splash_sim.analysis.calibration.model import (
    AIM_RANGE_MM,
    HeightModel,
    Interval,
    scaled_hand,
)
from splash_sim.analysis.calibration.pass_model import fit_passes, misfit
from splash_sim.analysis.calibration.passes import MAX_TRIES, Passes, read_passes
from splash_sim.analysis.calibration.result import Calibration, Fit
from splash_sim.core.checks import whole_number
from splash_sim.core.errors import InputError
from splash_sim.core.files import PathLike
from splash_sim.core.progress import Progress
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.hands import ages
from splash_sim.hands.hand import (
    MOST_SCALE,
    Hand,
    HandSource,
    hand_file,
    load_hand,
)
from splash_sim.odds.estimators import PiecesSource
from splash_sim.odds.names import label, read_stack, split_list
from splash_sim.odds.sampling import MAX_ENGINE_SAMPLES, counter
from splash_sim.physics.dynamics.engines import DEFAULT_ENGINE, checked_engine
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.tolerances import MAX_TOWER_PIECES
from splash_sim.pieces.io.piece_files import load_pieces
from splash_sim.pieces.piece_set import PieceSet

EVERYONE = "everyone"
_LEAST_TIPPING_DEG = 10
_MISFIT_P = 0.01
_TOO_TALL = "the towers are too tall to tell a steady hand from a perfect one; use a harder --stack"
_TOO_LOW = "the towers are too low to fit any hand; check the counts, or use an easier --stack"
_LIMIT_STEP = 40  # simulated towers stop at a multiple of this, well above the tallest real one


def calibrate(
    heights: PathLike | Iterable[float] | Mapping[int, int],
    *,
    stack: str | Iterable[str] | None = None,
    pieces: PiecesSource = None,
    hand: HandSource | None = None,
    tries: int | None = None,
    samples: int = 4000,
    engine_samples: int = 100,
    engine: str = DEFAULT_ENGINE,
    seed: int = 0,
    progress: Progress | None = None,
) -> Calibration:
    """Fit a hand to the heights of real towers: the pieces that stood before the fatal one.

    A file may instead count who `passed` each height, out of those `tested`. Its columns are `height` (or
    `cubes`, `blocks`, `pieces`), `passed` (or `successes`), and `tested` (or `n`, `total`, `children`) or
    `failed`. It may have `age` in years or `age_months`, and `tries` (or `attempts`). Rows of one age are
    taken to count the same people. If they do not, the interval is wider than it need be.

    The estimate is the hand whose simulated mean height, or number of passes, equals the real one, from 0.05
    to 20 mm of aim error. The interval holds every hand for which the real figure is plausible. The search
    uses statics. An engine then corrects it, by a few percent, for towers that the release knocks over, and
    the interval includes that correction's error. The fitted hand keeps the starting hand's `release`, and
    has no age.

    - Heights are refused as millimetres if they carry a unit of length, are not whole, exceed 200, have a
      median over 60, or jump between the stack's own heights in mm. One above the number of pieces in the set
      draws a warning.
    - Data that bound no hand are refused: fewer than five towers, all of height 1, none that fell, or counts
      in which everyone passed or nobody did.
    - Players who differ (Kruskal-Wallis, p < 0.05) draw a note to prefer their own hands.
    - Data spread unlike the fitted hand's (Kolmogorov's distance, or deviance for passes; p < 0.01) draw a
      note, and widen the interval if their own variance is larger.

    Args:
        heights: A CSV or .xlsx file, the heights themselves, or how many towers had each height.
        stack: The pieces that the towers repeat. By default one of each kind in order, in its tallest pose
            that has a level top and tips at 10 degrees or more.
        pieces: The piece set. The boxed pieces by default.
        hand: The hand whose errors are all scaled by one factor. By default the adult's, or the child's
            of an age that the file gives.
        tries: For counts of passes, the tries that each person had at a height. 1 by default.
        samples: Simulated towers for each hand tried.
        engine_samples: The most doubtful releases that the engine judges. With 0, a tower that balances
            is taken to stand, as in `stack_heights`.
        engine: "pybullet" or "mujoco".
        seed: The same seed gives the same fit.
        progress: Called with the work done and the work in all. What it raises stops the call.

    Raises:
        InputError: The heights cannot be read, look like lengths, or bound no hand.

    Example:
        >>> from splash_sim import calibrate
        >>> found = calibrate({3: 10, 4: 8, 5: 5}, samples=200, engine_samples=0)
        >>> found.to_dict()["towers"], found.ci_low < found.aim_sd_mm < found.ci_high
        (23, True)
    """
    samples, seed = whole_number("samples", samples, 100, 1_000_000), whole_number("seed", seed, 0)
    engine_samples = whole_number("engine_samples", engine_samples, 0, MAX_ENGINE_SAMPLES)
    engine = checked_engine(engine)
    data, piece_set = _read(heights, tries), load_pieces(pieces)
    given = None if hand is None else load_hand(hand)
    listed = split_list(stack) if isinstance(stack, str) else stack
    order = usual_stack(piece_set) if listed is None else tuple(listed)
    if not order:
        raise InputError("stack: should list at least one piece that has a level foot and top")
    if isinstance(data, Passes):
        limit = max(count.height for count in data.counts)
        whole: Ints | Passes = data
        own: Mapping[str, Ints | Passes] = {f"age {age:.4g}": data.aged(age) for age in data.ages}
        own = own if len(own) > 1 else {}
        notes = [*data.notes, *_doubts_of_passes(data, stack is None and pieces is None)]
    else:
        roomy = _LIMIT_STEP * (1 + int(1.5 * data.counts.max()) // _LIMIT_STEP)
        limit, whole = data.limit or min(roomy, MAX_TOWER_PIECES), data.counts
        own = {
            name: data.counts[np.array(data.players) == name] for name in dict.fromkeys(data.players) if name
        }
        notes = [*data.notes, *data.doubts(_levels_mm(order, piece_set), len(piece_set))]
    meter, fits = _Meter(progress, 1 + len(own)), list[Fit]()
    for name, towers in ((EVERYONE, whole), *own.items()):
        start = given or _usual_base(towers)
        model = HeightModel(order, piece_set, start, limit, samples, seed, engine, meter.searching)
        fit = _fit(model, start, name, towers, engine_samples, meter.correcting)
        meter.next_fit()
        if isinstance(fit, Fit):
            fits.append(fit)
        elif fits:
            notes.append(f"{name} has no fit of their own: {fit}")
        else:
            raise InputError(f"{data.source}: {fit}")
    (overall, *players), base = fits, given or _usual_base(whole)
    notes += _warnings(overall, players)
    if type(base) is not Hand:
        notes.append(
            f"a hand file holds keys, not the code of {type(base).__name__}; give the class these keys"
        )
    read = tuple(Path(file).absolute() for file in (heights, pieces) if isinstance(file, str | os.PathLike))
    base_file = file.absolute() if hand is not None and (file := hand_file(hand)) else None
    return Calibration(overall, tuple(players), order, base, samples, seed, tuple(notes), read, base_file)


def _read(heights: PathLike | Iterable[float] | Mapping[int, int], tries: int | None) -> Heights | Passes:
    tries = None if tries is None else whole_number("tries", tries, 1, MAX_TRIES)
    if isinstance(heights, str | os.PathLike):
        data = read_passes(heights, tries) or read_heights(heights)
    else:
        data = Heights.of(heights)
    if isinstance(data, Heights) and tries not in (None, 1):
        raise InputError("tries: goes with the columns 'passed' and 'tested'; list every tower of heights")
    return data


def _usual_base(towers: Ints | Passes) -> Hand:
    if isinstance(towers, Passes) and towers.ages:
        years, tested = zip(*((count.age or 0.0, count.tested) for count in towers.counts), strict=True)
        if (
            age := round(float(np.average(years, weights=tested)), 1 if len(towers.ages) > 1 else 2)
        ) <= ages.OLDEST:
            return load_hand({"age": max(age, ages.YOUNGEST)})
    return load_hand("adult")


def _doubts_of_passes(passes: Passes, on_boxed_pieces: bool) -> list[str]:
    notes = []
    if on_boxed_pieces:
        notes.append("the towers are taken to be of the boxed pieces; for others, give --pieces and --stack")
    if len(passes.ages) > 1:
        notes.append("the fit for everyone pools the ages, so prefer the hand of each age")
    if passes.ages and passes.ages[-1] > ages.OLDEST:
        notes.append("the ages are read as years; if they are months, head the column 'age_months'")
    if passes.ages and passes.ages[0] < 2:
        notes.append(
            "under two years a failure is often a child who will not try, which reads as a shaky hand"
        )
    return notes


def usual_hand_file(heights: Path) -> Path:
    return heights.with_name(f"{heights.stem}_hand.toml")


class _Meter:
    """Progress as a hundred steps a fit: one for each hand that its search tries, and then the engine's."""

    _STEPS, _SEARCH_STEPS = 100, 25

    def __init__(self, progress: Progress | None, fits: int) -> None:
        self._advance, self._steps = counter(progress, self._STEPS * fits), 0

    def searching(self, done: int, total: int) -> None:
        self._reach(min(self._steps + (done == total), self._SEARCH_STEPS))

    def correcting(self, done: int, total: int) -> None:
        self._reach(self._SEARCH_STEPS + (self._STEPS - self._SEARCH_STEPS - 1) * done // total)

    def next_fit(self) -> None:
        self._reach(self._STEPS)
        self._steps = 0

    def _reach(self, steps: int) -> None:
        gain = max(steps - self._steps, 0)
        self._steps += gain
        self._advance(gain)


def usual_stack(pieces: PieceSet) -> tuple[str, ...]:
    """One of each kind, standing as tall as it safely can, so that towers fall soon and pieces suffice."""
    order = []
    for kind in pieces.kinds:
        playable = [kind.shape.poses[number] for number in kind.playable]
        level = [pose for pose in playable if pose.feet and pose.tops]
        steady = [pose for pose in level if pose.tipping_deg >= _LEAST_TIPPING_DEG] or level[:1]
        if kind.count and steady:
            tallest = max(steady, key=lambda pose: round(pose.height_mm, 3))
            pose = [pose.name for pose in kind.shape.poses].index(tallest.name)
            order.append(label(Placement(pieces.piece(kind.name), pose), pieces))
    return tuple(order)


def _levels_mm(order: tuple[str, ...], pieces: PieceSet) -> Floats:
    """The tower's height after each piece."""
    steps = [step.resting_pose.height_mm for step in read_stack(order, pieces)]
    return np.cumsum(np.resize(steps, MAX_TOWER_PIECES))


def _search_heights(model: HeightModel, counts: Ints) -> tuple[Interval, float] | str:
    """The fit by statics and its `misfit_p`, or why there is none."""
    if len(counts) < MIN_TOWERS:
        return f"that takes {MIN_TOWERS} towers, not {len(counts)}"
    found = model.fit(counts)
    if found.estimate == AIM_RANGE_MM[0] or counts.min() >= model.limit:
        return _TOO_TALL
    if found.estimate == AIM_RANGE_MM[1] or counts.max() == 1:
        return _TOO_LOW
    misfit_p = model.misfit_p(counts, found.estimate)
    return model.fit(counts, own_spread=True) if misfit_p < _MISFIT_P else found, misfit_p


def _search_passes(model: HeightModel, passes: Passes) -> tuple[Interval, float] | str:
    if passes.people < MIN_TOWERS:
        return f"that takes {MIN_TOWERS} people, not {passes.people}"
    if all(count.passed == count.tested for count in passes.counts):
        return "everyone passed, which bounds no hand; test a taller tower"
    if not any(count.passed for count in passes.counts if count.height > 1):
        return "nobody passed two pieces or more, which bounds no hand; test a lower tower"
    found = fit_passes(model, passes)
    if found.estimate in AIM_RANGE_MM:
        return _TOO_TALL if found.estimate == AIM_RANGE_MM[0] else _TOO_LOW
    misfit_p, dispersion = misfit(model, passes, found.estimate)
    return fit_passes(model, passes, dispersion) if misfit_p < _MISFIT_P else found, misfit_p


def _fit(
    model: HeightModel,
    base: Hand,
    player: str,
    towers: Ints | Passes,
    engine_samples: int,
    progress: Progress,
) -> Fit | str:
    """The fit, or why there is none."""
    if isinstance(towers, Passes):
        searched, counts, passes = _search_passes(model, towers), np.empty(0, np.int64), towers
    else:
        searched, counts, passes = _search_heights(model, towers), towers, None
    if isinstance(searched, str):
        return searched
    found, misfit_p = searched
    corrected = found.divided_by(model.release_factor(found.estimate, engine_samples, progress))
    hand = scaled_hand(base, corrected.estimate, "calibrated" if player == EVERYONE else player)
    low, high = (float(f"{end:.4g}") for end in (corrected.low, corrected.high))
    scales = tuple(min(float(f"{end / hand.aim_sd_mm:.4g}"), MOST_SCALE) for end in (low, high))
    hand = hand.model_copy(update={"scale_interval": scales})
    open_ended = found.low == AIM_RANGE_MM[0] or found.high == AIM_RANGE_MM[1]
    return Fit(player, counts, hand, low, high, model.chances(found.estimate), open_ended, misfit_p, passes)


def _warnings(overall: Fit, players: list[Fit]) -> list[str]:
    notes = []
    if len(players) > 1 and not overall.passes and np.ptp(overall.counts):
        from scipy.stats import kruskal

        if (p := kruskal(*(fit.counts for fit in players)).pvalue) < 0.05:
            notes.append(f"the players differ (Kruskal-Wallis p = {p:.2g}), so prefer their own hands")
    for fit in (overall, *players):
        if fit.misfit_p < _MISFIT_P:
            notes.append(
                f"the heights of {fit.player} are spread unlike any one hand's (p = {fit.misfit_p:.2g}), "
                "so the interval allows for their own spread; check the counts and the order of the stack"
            )
        if fit.open_ended:
            notes.append(
                f"the interval of {fit.player} reaches the end of the range searched; stack more towers"
            )
    return notes
