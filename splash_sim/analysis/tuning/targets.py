"""What a designer aims for, and by how much a design misses it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.estimates import EVEN_WITHIN, Measure
from splash_sim.analysis.statistics.outcomes import course_measures, side_shares
from splash_sim.analysis.statistics.pieces import RISKS, RiskModel
from splash_sim.analysis.statistics.strategies import advantages
from splash_sim.analysis.statistics.values import DealModel
from splash_sim.core.errors import InputError, match_name
from splash_sim.core.settings import Settings
from splash_sim.core.wording import Unit

# Every design is also held to this, or one in which nobody wins would count as fair.
FINISHED = "finished_games"

# What the miss of each target is.
MEANINGS = {
    "equal_seats": "largest gap between a seat's share of wins and an even share",
    "equal_piece_values": "largest effect of one more piece on the chance of winning",
    "equal_piece_risks": "largest gap between a shape's risk and the other shapes'",
    "no_degenerate_strategy": "extra win rate of a strategy that knocks towers down",
    "turns": "distance of the mean number of turns from the target",
    "collapses": "distance of the mean number of collapses from the target",
    "minutes": "distance of the mean length in minutes, from assumed times, from the target",
    "win_chance": "distance of the win chance from the target",
    FINISHED: "share of games that nobody wins",
}
_COUNTS = ("turns", "collapses", "minutes")


def _band(value: Any) -> Any:
    ends = list(value) if isinstance(value, list | tuple) else [value, value]
    if len(ends) != 2 or any(isinstance(end, bool) or not isinstance(end, int | float) for end in ends):
        raise InputError(f"should be a number, or [lowest, highest] (got {value!r:.60})")
    if not 0 <= ends[0] <= ends[1]:
        raise InputError(f"should be 0 or more, with the lowest first (got {value!r})")
    return ends


Band = Annotated[tuple[float, float], BeforeValidator(_band)]


class Targets(Settings):
    """A number is a value to come close to, and a pair is a band to stay within."""

    equal_seats: bool = False
    equal_piece_values: bool = False
    equal_piece_risks: bool = False
    no_degenerate_strategy: bool = False
    turns: Band | None = None
    collapses: Band | None = None
    minutes: Band | None = None
    win_chance: Band | None = None
    weights: dict[str, Annotated[float, Field(gt=0)]] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.names:
            raise InputError("should name at least one target, such as equal_seats = true")
        if self.win_chance and self.win_chance[1] > 1:
            raise InputError(f"win_chance runs from 0 to 1, so 60% is 0.6 (got {self.win_chance[1]:g})")
        for name in self.weights:
            match_name("target to weigh", name, [*self.names, FINISHED])
        return self

    @property
    def names(self) -> list[str]:
        return [name for name in MEANINGS if name != FINISHED and getattr(self, name)]

    def weight(self, name: str) -> float:
        """What one unit of miss costs. Shares count as they are, and counts relative to their target."""
        given = {match_name("target", key, MEANINGS): weight for key, weight in self.weights.items()}
        return given.get(name, 1.0) / (max(sum(getattr(self, name)) / 2, 1) if name in _COUNTS else 1)

    def allowed(self, name: str) -> float:
        """The miss that still meets a target: none of a band, 5% of a count, and otherwise 5 points."""
        wanted = getattr(self, name)
        if isinstance(wanted, tuple) and wanted[0] < wanted[1]:
            return 0.0
        return EVEN_WITHIN * (float(max(wanted[0], 1)) if name in _COUNTS else 1)

    def check_fit(self, settings: dict[str, Any], *, cooperative: bool) -> None:
        """Refuse a target that games with these resolved `settings` cannot measure."""
        splash = "setup" not in settings
        needs = {
            "equal_seats": (not cooperative, "a competitive game"),
            "equal_piece_values": (
                splash and settings["rules"]["draft"] == "random",
                'Splash with draft = "random" under [rules]',
            ),
            "equal_piece_risks": (splash, "Splash"),
            "no_degenerate_strategy": (
                splash and len(settings["strategies"]) > 1,
                'Splash with several strategies, such as "careful" and "saboteur"',
            ),
            "collapses": (splash, "Splash"),
            "minutes": (splash, "Splash"),
            "win_chance": (cooperative, "co-operative Lighthouse Ambush"),
        }
        for name, (met, need) in needs.items():
            if name in self.names and not met:
                raise InputError(f"the target {name} needs {need}")


def unit_of(target: str) -> Unit:
    return "number" if target in _COUNTS else "points"


@dataclass(frozen=True)
class Miss:
    """The largest of several signed `gaps`. At zero the target is hit exactly."""

    gaps: list[Measure]
    value: Measure | None = None  # where the target is a number or a band, what was measured
    allowed: float = EVEN_WITHIN  # the largest miss that counts as meeting the target

    @property
    def estimate(self) -> float:
        return max(gap.estimate for gap in self.gaps)

    @property
    def games(self) -> int:
        return max(gap.games for gap in self.gaps)

    def interval(self, alpha: float) -> tuple[float, float]:
        """The lower end allows for picking the largest gap, which chance alone would inflate."""
        low = max(gap.interval(alpha / len(self.gaps))[0] for gap in self.gaps)
        return max(low, 0.0), max(gap.interval(alpha)[1] for gap in self.gaps)

    def gain_interval(self, after: "Miss", alpha: float) -> tuple[float, float]:
        """An interval for this miss less `after`, paired by game, whichever gaps are truly the largest."""
        changes = [[old - new for new in after.gaps] for old in self.gaps]
        lows = np.array([[change.interval(alpha / len(self.gaps))[0] for change in row] for row in changes])
        highs = np.array([[change.interval(alpha / len(after.gaps))[1] for change in row] for row in changes])
        return float(lows.min(axis=1).max()), float(highs.max(axis=0).min())


def misses(targets: Targets, cell: CellTables) -> dict[str, Miss]:
    """How far the games of `cell` are from each target. Raises InputError if they cannot show it."""
    course = course_measures(cell)
    found = {}
    for name in targets.names:
        if not (gaps := _gaps(name, getattr(targets, name), cell, course)):
            raise InputError(f"these games cannot measure {name}: too few were won, or one shape is left")
        found[name] = Miss(gaps, course.get(name.replace("_", " ")), targets.allowed(name))
    if not cell.cooperative:
        found[FINISHED] = Miss([course["unfinished"]])
    return found


def score(targets: Targets, found: dict[str, Miss]) -> float:
    """The weighted sum of the misses, which the search makes small."""
    return sum(targets.weight(name) * miss.estimate for name, miss in found.items())


def _gaps(name: str, wanted: Any, cell: CellTables, course: dict[str, Measure]) -> list[Measure]:
    met = Measure(0.0, cell.blocks, np.zeros(len(cell.blocks)), 0.0)
    match name:
        case "equal_seats":
            shares = list(side_shares(cell).values())
            # With two sides, each one's gap is the other's turned round.
            return _both_ways(share.shifted(-1 / len(shares)) for share in shares[len(shares) == 2 :])
        case "equal_piece_values":
            deals = DealModel(cell)
            return _both_ways(map(deals.value, deals.shapes[len(deals.shapes) == 2 :]))
        case "equal_piece_risks":
            excesses = [list(RiskModel(cell.attempts, risk).excesses().values()) for risk in RISKS]
            return _both_ways(excess for shapes in excesses for excess in shapes[len(shapes) == 2 :])
        case "no_degenerate_strategy":
            return [met, *(gain for strategy, gain in advantages(cell).items() if strategy in cell.wreckers)]
    (low, high), measure = wanted, course[name.replace("_", " ")]
    return [measure.shifted(-high), -measure.shifted(-low), *[met] * (low < high)]


def _both_ways(measures: Iterable[Measure]) -> list[Measure]:
    return [signed for measure in measures for signed in (measure, -measure)]
