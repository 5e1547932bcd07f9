"""What a calibration found, as data, as words and as hand files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from splash_sim.analysis.calibration.model import CONFIDENCE
from splash_sim.analysis.calibration.passes import Passes
from splash_sim.core.drawable import Drawable
from splash_sim.core.errors import InputError
from splash_sim.core.files import PathLike, file_stems
from splash_sim.core.wording import Quote
from splash_sim.core.writing import check_not_input
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.hands.hand import Hand
from splash_sim.hands.origins import mention
from splash_sim.hands.saving import save_hands

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Fit:
    player: str
    counts: Ints  # the heights, unless `passes` stands in for them
    hand: Hand
    ci_low: float
    ci_high: float
    chances: Floats  # of each height from 0 to the limit, for the fitted hand
    open_ended: bool  # the interval stops only because the search does
    misfit_p: float  # small if the heights are spread unlike the fitted hand's
    passes: Passes | None = None

    @property
    def size(self) -> str:
        """How much it rests on."""
        if self.passes:
            return f"{self.passes.people} people"
        return f"{len(self.counts)} towers"

    def to_dict(self) -> dict[str, Any]:
        size: dict[str, float]
        if self.passes:
            size = {
                "people": self.passes.people,
                "passed": sum(count.passed for count in self.passes.counts),
                "tested": sum(count.tested for count in self.passes.counts),
            }
        else:
            size = {"towers": len(self.counts), "mean_height": round(float(self.counts.mean()), 3)}
        return {
            "player": self.player,
            **size,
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
        players: A fit for each player who has enough towers, or for each age in counts of passes.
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
            "assumed": f"the hand's other errors keep the proportions of the {mention(self.base)}",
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
            f"{fit['player']}: aim error {aim_error(fit).text(' mm', named=True)} from {_evidence(fit)}"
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
        return f"Calibration(aim_sd_mm={self.aim_sd_mm:g}, {interval}, {self.overall.size})"


def aim_error(fit: dict[str, Any]) -> Quote:
    """From a fit as `to_dict` gives it."""
    return Quote(fit["aim_sd_mm"], fit["ci_low"], fit["ci_high"], unit="number")


def _evidence(fit: dict[str, Any]) -> str:
    if "people" in fit:
        return f"{fit['people']} people, who passed {fit['passed']} of {fit['tested']} tests"
    return f"{fit['towers']} towers of {fit['mean_height']:.1f} pieces on average"
