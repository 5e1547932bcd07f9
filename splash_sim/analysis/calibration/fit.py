"""From heights to a hand, for everyone together and for each player."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from splash_sim.analysis.calibration.heights import MIN_TOWERS, Heights, read_heights
from splash_sim.analysis.calibration.model import (
    AIM_RANGE_MM,
    CONFIDENCE,
    HeightModel,
    scaled_hand,
)
from splash_sim.core.checks import whole_number
from splash_sim.core.drawable import Drawable
from splash_sim.core.errors import InputError
from splash_sim.core.files import PathLike, file_stems
from splash_sim.core.progress import Progress
from splash_sim.core.writing import check_not_input
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.hands.hand import (
    MOST_SCALE,
    Hand,
    HandSource,
    hand_file,
    load_hand,
)
from splash_sim.hands.saving import save_hands
from splash_sim.odds.estimators import PiecesSource
from splash_sim.odds.names import label, read_stack, split_list
from splash_sim.odds.sampling import MAX_ENGINE_SAMPLES, counter
from splash_sim.physics.dynamics.engines import DEFAULT_ENGINE, checked_engine
from splash_sim.physics.model.placement import Placement
from splash_sim.physics.tolerances import MAX_TOWER_PIECES
from splash_sim.pieces.io.piece_files import load_pieces
from splash_sim.pieces.piece_set import PieceSet

if TYPE_CHECKING:
    import pandas as pd

EVERYONE = "everyone"
_LEAST_TIPPING_DEG = 10
_MISFIT_P = 0.01
_LIMIT_STEP = 40  # simulated towers stop at a multiple of this, well above the tallest real one


@dataclass(frozen=True, eq=False)
class Fit:
    player: str
    counts: Ints
    hand: Hand
    ci_low: float
    ci_high: float
    chances: Floats  # of each height from 0 to the limit, for the fitted hand
    open_ended: bool  # the interval stops only because the search does
    misfit_p: float  # small if the heights are spread unlike the fitted hand's

    def to_dict(self) -> dict[str, Any]:
        return {
            "player": self.player,
            "towers": len(self.counts),
            "mean_height": round(float(self.counts.mean()), 3),
            "aim_sd_mm": self.hand.aim_sd_mm,
            "ci_low": self.ci_low,
            "ci_high": self.ci_high,
            "misfit_p": round(self.misfit_p, 4),
        }


@dataclass(frozen=True, eq=False, repr=False)
class Calibration(Drawable):
    """Hands fitted to real towers. `hand`, `aim_sd_mm` and the 95% interval are of all the towers together.

    Attributes:
        overall: The fit for everyone.
        players: A fit for each player who has enough towers.
        stack: The pieces that the towers repeat.
        base: The hand whose errors were scaled.
        samples: Simulated towers for each hand tried.
        seed: Their seed.
        notes: Warnings, and what was passed over.
        data_files: The files of heights and pieces that were read.
        base_file: The file that `base` came from, if any.

    Example:
        >>> from splash_sim import calibrate
        >>> found = calibrate([3, 5, 4, 6, 2, 4], samples=200, engine_samples=0)
        >>> [path.name for path in found.save("ours.toml")]
        ['ours.toml']
    """

    overall: Fit
    players: tuple[Fit, ...]
    stack: tuple[str, ...]
    base: Hand
    samples: int
    seed: int
    notes: tuple[str, ...]
    data_files: tuple[Path, ...] = ()
    base_file: Path | None = None

    @property
    def hand(self) -> Hand:
        return self.overall.hand

    @property
    def aim_sd_mm(self) -> float:
        return self.hand.aim_sd_mm

    @property
    def ci_low(self) -> float:
        return self.overall.ci_low

    @property
    def ci_high(self) -> float:
        return self.overall.ci_high

    def to_dict(self, files: Sequence[Path] = ()) -> dict[str, Any]:
        """Plain data. Given the `files` that `save` returned, each fit names its `hand_file`."""
        overall, *players = fits = [fit.to_dict() for fit in (self.overall, *self.players)]
        for fit, file in zip(fits, files, strict=False):
            fit["hand_file"] = str(file)
        return overall | {
            "confidence": CONFIDENCE,
            "hand": self.hand.model_dump(),
            "players": players,
            "stack": list(self.stack),
            "assumed": f"the hand's other errors keep the proportions of {self.base.name!r}",
            "samples": self.samples,
            "seed": self.seed,
            "notes": list(self.notes),
        }

    def to_frame(self) -> "pd.DataFrame":
        """A row for everyone, and one for each player."""
        import pandas as pd

        return pd.DataFrame([fit.to_dict() for fit in (self.overall, *self.players)])

    def summary(self, files: Sequence[Path] = ()) -> str:
        """A line for each fit, then what was assumed and the notes. `files` is as for `to_dict`."""
        fields = self.to_dict(files)
        lines = [f"Stack, repeated: {', '.join(self.stack)}"]
        lines += [
            f"{fit['player']}: aim error {fit['aim_sd_mm']:.2f} mm (95% interval {fit['ci_low']:.2f} to "
            f"{fit['ci_high']:.2f}) from {fit['towers']} towers of {fit['mean_height']:.1f} pieces on average"
            + (f"; wrote {fit['hand_file']}" if "hand_file" in fit else "")
            for fit in (fields, *fields["players"])
        ]
        lines += [f"Assumed: {fields['assumed']}.", *(f"note: {note}" for note in self.notes)]
        return "\n".join(lines)

    def save(self, path: PathLike, *, overwrite: bool = False) -> list[Path]:
        """Write the hand to `path`, and each player's beside it. Returns the files.

        Args:
            path: The file for everyone's hand.
            overwrite: Replace edited files too, and the starting hand's. Heights and pieces never are.

        Raises:
            InputError: One of the files is an input or holds a user's work. None is then written.
        """
        path = Path(path)
        if not path.name:
            raise InputError(f"{path}: cannot be written: it is a folder")
        stems = file_stems(fit.player for fit in self.players)
        paths = [path, *(path.with_stem(f"{path.stem}_{stem}") for stem in stems)]
        hands = dict(zip(paths, (fit.hand for fit in (self.overall, *self.players)), strict=True))
        for target in hands:
            check_not_input(target, self.data_files)
            if not overwrite:
                check_not_input(target, [self.base_file] if self.base_file else [])
        save_hands(hands, overwrite=overwrite)
        return paths

    def __str__(self) -> str:
        return self.summary()

    def __repr__(self) -> str:
        interval = f"{CONFIDENCE:.0%} interval {self.ci_low:g} to {self.ci_high:g}"
        return f"Calibration(aim_sd_mm={self.aim_sd_mm:g}, {interval}, {len(self.overall.counts)} towers)"


def calibrate(
    heights: PathLike | Iterable[float] | Mapping[int, int],
    *,
    stack: str | Iterable[str] | None = None,
    pieces: PiecesSource = None,
    hand: HandSource = "adult",
    samples: int = 4000,
    engine_samples: int = 100,
    engine: str = DEFAULT_ENGINE,
    seed: int = 0,
    progress: Progress | None = None,
) -> Calibration:
    """Fit a hand to the heights of real towers: the pieces that stood before the fatal one.

    Args:
        heights: A CSV or .xlsx file, the heights themselves, or how many towers had each height.
        stack: The pieces that the towers repeat. By default one of each kind in order, standing tall.
        pieces: The piece set. The boxed pieces by default.
        hand: The hand whose errors are all scaled by one factor.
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
    data = read_heights(heights) if isinstance(heights, str | os.PathLike) else Heights.of(heights)
    piece_set, base = load_pieces(pieces), load_hand(hand)
    listed = split_list(stack) if isinstance(stack, str) else stack
    order = usual_stack(piece_set) if listed is None else tuple(listed)
    if not order:
        raise InputError("stack: should list at least one piece that has a level foot and top")
    notes = [*data.notes, *data.doubts(_levels_mm(order, piece_set), len(piece_set))]
    limit = data.limit or min(
        _LIMIT_STEP * (1 + int(1.5 * data.counts.max()) // _LIMIT_STEP), MAX_TOWER_PIECES
    )
    names = [name for name in dict.fromkeys(data.players) if name]
    meter = _Meter(progress, 1 + len(names))
    model = HeightModel(order, piece_set, base, limit, samples, seed, checked_engine(engine), meter.searching)
    overall = _fit(model, base, EVERYONE, data.counts, engine_samples, meter.correcting)
    meter.next_fit()
    if isinstance(overall, str):
        raise InputError(f"{data.source}: {overall}")
    players = []
    for name in names:
        counts = data.counts[np.array(data.players) == name]
        fit = _fit(model, base, name, counts, engine_samples, meter.correcting)
        meter.next_fit()
        if isinstance(fit, str):
            notes.append(f"{name} has no fit of their own: {fit}")
        else:
            players.append(fit)
    notes += _warnings(overall, players)
    if type(base) is not Hand:
        notes.append(
            f"a hand file holds keys, not the code of {type(base).__name__}; give the class these keys"
        )
    read = tuple(Path(file).absolute() for file in (heights, pieces) if isinstance(file, str | os.PathLike))
    base_file = file.absolute() if (file := hand_file(hand)) else None
    return Calibration(overall, tuple(players), order, base, samples, seed, tuple(notes), read, base_file)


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


def _fit(
    model: HeightModel, base: Hand, player: str, counts: Ints, engine_samples: int, progress: Progress
) -> Fit | str:
    """The fit, or why there is none."""
    if len(counts) < MIN_TOWERS:
        return f"that takes {MIN_TOWERS} towers, not {len(counts)}"
    found = model.fit(counts)
    if found.estimate == AIM_RANGE_MM[0] or counts.min() >= model.limit:
        return "the towers are too tall to tell a steady hand from a perfect one; use a harder --stack"
    if found.estimate == AIM_RANGE_MM[1] or counts.max() == 1:
        return "the towers are too low to fit any hand; check the counts, or use an easier --stack"
    if (misfit_p := model.misfit_p(counts, found.estimate)) < _MISFIT_P:
        found = model.fit(counts, own_spread=True)
    corrected = found.divided_by(model.release_factor(found.estimate, engine_samples, progress))
    hand = scaled_hand(base, corrected.estimate, "calibrated" if player == EVERYONE else player)
    low, high = (float(f"{end:.4g}") for end in (corrected.low, corrected.high))
    scales = tuple(min(float(f"{end / hand.aim_sd_mm:.4g}"), MOST_SCALE) for end in (low, high))
    hand = hand.model_copy(update={"scale_interval": scales})
    open_ended = found.low == AIM_RANGE_MM[0] or found.high == AIM_RANGE_MM[1]
    return Fit(player, counts, hand, low, high, model.chances(found.estimate), open_ended, misfit_p)


def _warnings(overall: Fit, players: list[Fit]) -> list[str]:
    notes = []
    if len(players) > 1 and np.ptp(overall.counts):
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
