"""From heights to a hand, for everyone together and for each player."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from splash_sim.analysis.calibration.heights import MIN_TOWERS, Heights, read_heights
from splash_sim.analysis.calibration.model import (
    AIM_RANGE_MM,
    CONFIDENCE,
    HeightModel,
    height_model,
    scaled_hand,
)
from splash_sim.core.drawable import Drawable
from splash_sim.core.errors import InputError
from splash_sim.core.files import PathLike, file_stems
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.hands.hand import Hand, HandSource, load_hand, save_hand
from splash_sim.odds.estimators import PiecesSource, stack_odds
from splash_sim.odds.sampling import MAX_ENGINE_SAMPLES, check_count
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
    """`hand`, `aim_sd_mm` and the 95% interval are those of all the towers together."""

    overall: Fit
    players: tuple[Fit, ...]
    stack: tuple[str, ...]
    base: Hand
    samples: int
    seed: int
    notes: tuple[str, ...]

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

    def to_dict(self) -> dict[str, Any]:
        return self.overall.to_dict() | {
            "confidence": CONFIDENCE,
            "hand": self.hand.model_dump(),
            "players": [fit.to_dict() for fit in self.players],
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

    def save(self, path: PathLike) -> list[Path]:
        """Write the hand to `path`, and each player's beside it. Returns the files."""
        path = Path(path)
        stems = file_stems(fit.player for fit in self.players)
        paths = [path, *(path.with_stem(f"{path.stem}_{stem}") for stem in stems)]
        path.parent.mkdir(parents=True, exist_ok=True)
        for fit, target in zip((self.overall, *self.players), paths, strict=True):
            save_hand(fit.hand, target)
        return paths

    def __repr__(self) -> str:
        interval = f"{CONFIDENCE:.0%} interval {self.ci_low:g} to {self.ci_high:g}"
        return f"Calibration(aim_sd_mm={self.aim_sd_mm:g}, {interval}, {len(self.overall.counts)} towers)"


def calibrate(
    heights: PathLike | Iterable[float],
    *,
    stack: str | Iterable[str] | None = None,
    pieces: PiecesSource = None,
    hand: HandSource = "adult",
    samples: int = 4000,
    engine_samples: int = 100,
    seed: int = 0,
) -> Calibration:
    """Fit a hand to a CSV file of heights, or to the numbers: the pieces that stood before the fatal one.

    The towers repeat `stack`, by default one of each kind in the set's order, standing tall. All of
    `hand`'s errors are scaled by one factor. The engine judges up to `engine_samples` doubtful releases;
    with 0, a tower that balances is taken to stand, as in `stack_heights`.
    """
    check_count("samples", samples, 100, 1_000_000)
    check_count("engine_samples", engine_samples, 0, MAX_ENGINE_SAMPLES)
    data = read_heights(heights) if isinstance(heights, str | os.PathLike) else Heights.of(heights)
    piece_set, base = load_pieces(pieces), load_hand(hand)
    order = (
        usual_stack(piece_set)
        if stack is None
        else tuple(stack.split(",") if isinstance(stack, str) else stack)
    )
    if not order:
        raise InputError("stack: should list at least one piece that has a level foot and top")
    notes = [*data.notes, *data.doubts(_levels_mm(order, piece_set), len(piece_set))]
    limit = data.limit or min(
        _LIMIT_STEP * (1 + int(1.5 * data.counts.max()) // _LIMIT_STEP), MAX_TOWER_PIECES
    )
    model = height_model(order, piece_set, base, limit, samples, seed)
    overall = _fit(model, base, EVERYONE, data.counts, engine_samples)
    if isinstance(overall, str):
        raise InputError(f"{data.source}: {overall}")
    players = []
    for name in filter(None, dict.fromkeys(data.players)):
        fit = _fit(model, base, name, data.counts[np.array(data.players) == name], engine_samples)
        if isinstance(fit, str):
            notes.append(f"{name} has no fit of their own: {fit}")
        else:
            players.append(fit)
    notes += _warnings(overall, players)
    return Calibration(overall, tuple(players), order, base, samples, seed, tuple(notes))


def usual_stack(pieces: PieceSet) -> tuple[str, ...]:
    """One of each kind, standing as tall as it safely can, so that towers fall soon and pieces suffice."""
    order = []
    for kind in pieces.kinds:
        level = [pose for pose in kind.shape.poses if pose.feet and pose.tops]
        steady = [pose for pose in level if pose.tipping_deg >= _LEAST_TIPPING_DEG] or level[:1]
        if kind.count and steady:
            tallest = max(steady, key=lambda pose: round(pose.height_mm, 3))
            order.append(f"{kind.name}:{tallest.name}" if len(kind.shape.poses) > 1 else kind.name)
    return tuple(order)


def _levels_mm(order: tuple[str, ...], pieces: PieceSet) -> Floats:
    """The tower's height after each piece."""
    once = stack_odds(order, pieces=pieces, hand="perfect", samples=1, engine_samples=0).rows
    steps = np.diff([0.0, *(row["height_mm"] for row in once)])
    return np.cumsum(np.resize(steps, MAX_TOWER_PIECES))


def _fit(model: HeightModel, base: Hand, player: str, counts: Ints, engine_samples: int) -> Fit | str:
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
    factor = model.release_factor(found.estimate, engine_samples)
    hand = scaled_hand(base, found.estimate / factor, "calibrated" if player == EVERYONE else player)
    low, high = (float(f"{end / factor:.4g}") for end in (found.low, found.high))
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
