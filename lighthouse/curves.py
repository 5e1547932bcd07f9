"""How hard the co-operative game is: the chance of winning against sea cards, players and strategy."""

import math
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from itertools import groupby, product
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from lighthouse.chance import checked_seed
from lighthouse.checks import typed_count
from lighthouse.progress import ProgressLike, reporting
from lighthouse.results import EXACT, Point, Result
from lighthouse.rules import MAX_SEA_CARDS, Setup, SetupLike, load_setup
from lighthouse.simulation import MAX_GAMES, Simulation, simulate
from lighthouse.solution import Solution, exact_points, solve
from lighthouse.strategies import Optimal, Seating, Strategy, listed, make_strategy
from splash_sim.core.checks import number
from splash_sim.core.errors import InputError
from splash_sim.core.progress import Progress

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GAMES_A_POINT = 20_000


@dataclass(frozen=True, repr=False)
class Difficulty(Result):
    """The chance of winning by sea cards, players and strategy, as `difficulty` gives it.

    Attributes:
        setup: The set-up that was varied.
        points: Each has `players`, `strategy`, `sea_cards`, `win_rate`, `ci_low`, `ci_high` and `games`.
        target: The win chance that was asked for, if any.

    Example:
        >>> import lighthouse
        >>> small = lighthouse.load_setup(islands=[["red", "blue"]] * 2, islands_per_player=1, sea_cards=2)
        >>> result = lighthouse.difficulty(small, "greedy", games=100)
        >>> list(result.curves())
        ['2 players, greedy']
    """

    setup: Setup
    points: tuple[Point, ...]
    target: float | None = None

    def fewest_cards(self) -> dict[str, Point | None]:
        """For each curve, its first point that reaches the target. None if no number of sea cards does."""
        if (target := self.target) is None:
            return {}
        return {
            label: next((point for point in points if point.win_rate >= target), None)
            for label, points in self.curves().items()
        }

    def curves(self) -> dict[str, list[Point]]:
        """The points of each strategy and player count, under a label. Counts with equal curves share one."""
        curves: dict[str, list[Point]] = {}
        sharing: dict[tuple[str, tuple[float, ...]], list[list[Point]]] = {}
        for _, group in groupby(self.points, lambda point: (point.players, point.strategy)):
            points = list(group)
            name = points[0].strategy + " (exact)" * (points[0].games is None)
            sharing.setdefault((name, tuple(point.win_rate for point in points)), []).append(points)
        for (name, _), equal in sharing.items():
            curves[f"{' or '.join(str(points[0].players) for points in equal)} players, {name}"] = equal[0]
        return curves

    @property
    def method(self) -> str:
        games = max(point.games or 0 for point in self.points)
        return f"{games:,} games a simulated point, with 95% intervals" if games else EXACT

    def rows(self) -> list[dict[str, Any]]:
        """A row for each player count, strategy and number of sea cards."""
        return [asdict(point) for point in self.points]

    def to_dict(self) -> dict[str, Any]:
        found = [
            {"curve": label, "sea_cards": None} | (asdict(point) if point else {})
            for label, point in self.fewest_cards().items()
        ]
        asked = {} if self.target is None else {"target": self.target, "fewest_cards": found}
        return {"points": self.rows(), **asked, **self._context()}

    def summary(self) -> tuple[str, list[tuple[str, ...]]]:
        curves = self.curves()
        table = [("sea cards", *curves)]
        for points in zip(*curves.values(), strict=True):
            table.append((str(points[0].sea_cards), *map(_percentage, points)))
        advice = [_advice(label, point, self.target or 0) for label, point in self.fewest_cards().items()]
        return "\n".join([*advice, f"Games won, in per cent. {self.method}."]), table

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from lighthouse.figures import difficulty_curves

        return difficulty_curves(self.setup, self.points, self.curves(), self.method, ax, self.target)


def difficulty(
    setup: SetupLike = None,
    strategies: Seating = ("random", "flexible"),
    *,
    players: Iterable[int] | str | None = None,
    games: int = GAMES_A_POINT,
    seed: int = 0,
    progress: ProgressLike = None,
    target: float | None = None,
) -> Difficulty:
    """A curve for each strategy and player count, from no sea card up to the set-up's number.

    Args:
        setup: A `Setup`, a set-up file or its tables. By default, the co-operative game for two.
        strategies: A curve for each, played by every seat. That of `optimal` is solved, not simulated.
        players: A curve for each count, as a list or as "2,3,4". By default, the set-up's.
        games: For each simulated point.
        seed: The same seed gives the same result.
        progress: True for a bar, or a function of (curves done, curves in all), which may raise
            `Cancelled`.
        target: A win chance, from 0 to 1. The curves then go on until each has reached it, up to 100 sea
            cards, and `fewest_cards()` says where.

    Raises:
        InputError: The game is competitive, or the set-up, a strategy or a number cannot be used.
        RunError: A strategy failed, or made an illegal choice.

    Example:
        >>> import lighthouse
        >>> small = lighthouse.load_setup(islands=[["red", "blue"]] * 2, islands_per_player=1, sea_cards=2)
        >>> [point.sea_cards for point in lighthouse.difficulty(small, "greedy", games=100).points]
        [0, 1, 2]
    """
    setup = load_setup(setup)
    if not setup.cooperative:
        raise InputError("rules.mode: difficulty is about the co-operative game; use `simulate`")
    counts = players.split(",") if isinstance(players, str) else players
    tables = [setup] if counts is None else list(dict.fromkeys(setup.but(players=n) for n in counts))
    named = {strategy.name: strategy for strategy in map(make_strategy, listed(strategies))}
    if not tables or not named:
        raise InputError("difficulty needs at least one strategy and one number of players")
    games, seed = typed_count("games", games, 1, MAX_GAMES), checked_seed(seed)  # before any long solve
    if target is not None and not 0 < (target := number("target", target, -math.inf, math.inf)) < 1:
        raise InputError(f"target: should be a chance between 0 and 1, so 80% is 0.8 (got {target:g})")
    points: list[Point] = []
    solved: dict[tuple[int, int], Solution] = {}
    curves = list(product(tables, named.items()))
    with reporting(progress, "curves") as tell:
        most, searching = setup.sea_cards, partial(_tell_again, tell, 0, len(curves))
        for table, (_, strategy) in curves if target is not None else ():
            most = max(most, _cards_enough(table, strategy, target or 0, games, seed, searching))
        for done, (table, (name, strategy)) in enumerate(curves):
            table = table.but(sea_cards=most) if most > setup.sea_cards else table
            within = partial(_tell_again, tell, done, len(curves))
            if type(strategy) is Optimal:
                # The number of players matters only through the islands, unless free pieces are passed on.
                game = table.islands_in_play, table.players * table.bonus_to_others
                if game not in solved:
                    solved[game] = solve(table, memory_gb=strategy.memory_gb, progress=within)
                points += exact_points(replace(solved[game], setup=table))
            else:
                for sea in range(table.sea_cards + 1):
                    run = simulate(
                        table.but(sea_cards=sea), strategy, games=games, seed=seed, progress=within
                    )
                    points.append(
                        Point(table.players, name, sea, run.win_rate, run.ci_low, run.ci_high, run.games)
                    )
            tell(done + 1, len(curves))
    return Difficulty(setup, tuple(points), target)


def _cards_enough(
    table: Setup, strategy: Strategy, target: float, games: int, seed: int, progress: Progress
) -> int:
    """Sea cards with which the target is reached, and clearly if it can be. 0 if it cannot be reached."""
    # Best play wins at least as often, and a simulation costs far less than a solve.
    player = "flexible" if type(strategy) is Optimal else strategy

    @cache
    def run(sea: int) -> Simulation:
        return simulate(table.but(sea_cards=sea), player, games=games, seed=seed, progress=progress)

    longest, seas = run(MAX_SEA_CARDS), range(MAX_SEA_CARDS + 1)
    if longest.win_rate < target:
        return 0
    # The games share their dice, so a longer sea loses none that a shorter one wins.
    measure = attrgetter("ci_low" if longest.ci_low >= target else "win_rate")
    return bisect_left(seas, target, key=lambda sea: measure(run(sea)))


def _advice(label: str, point: Point | None, target: float) -> str:
    if point is None:
        return f"{label}: even {MAX_SEA_CARDS} sea cards do not win {100 * target:g}% of games."
    cards = f"{point.sea_cards} sea card{'s' * (point.sea_cards != 1)}"
    doubt = " Too few games to tell that they are enough." * (point.ci_low < target)
    return f"{label}: winning {100 * target:g}% of games takes {cards}, at {_percentage(point)}.{doubt}"


def _tell_again(tell: Progress, curves_done: int, curves: int, _done: int, _total: int) -> None:
    """Lets the caller cancel in the middle of a curve."""
    tell(curves_done, curves)


def _percentage(point: Point) -> str:
    interval = f" ({100 * point.ci_low:.1f} to {100 * point.ci_high:.1f})" if point.games else ""
    return f"{100 * point.win_rate:.1f}{interval}"
