"""How hard the co-operative game is: the chance of winning against sea cards, players and strategy."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from itertools import groupby
from typing import TYPE_CHECKING, Any

from lighthouse.chance import checked_seed
from lighthouse.checks import whole_number
from lighthouse.results import Result
from lighthouse.rules import Setup, SetupLike, load_setup
from lighthouse.simulation import MAX_GAMES, simulate
from lighthouse.solution import Solution, solve
from lighthouse.strategies import Optimal, Seating, listed, make_strategy
from splash_sim.core.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GAMES_A_POINT = 20_000


@dataclass(frozen=True)
class Point:
    """A win rate with its 95% interval. An exact one has no games, and an interval of no width."""

    players: int
    strategy: str
    sea_cards: int
    win_rate: float
    ci_low: float
    ci_high: float
    games: int | None


@dataclass(frozen=True, repr=False)
class Difficulty(Result):
    setup: Setup
    points: tuple[Point, ...]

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
        return f"{games:,} games a simulated point, with 95% intervals" if games else "Exact, under best play"

    def rows(self) -> list[dict[str, Any]]:
        """A row for each player count, strategy and number of sea cards."""
        return [asdict(point) for point in self.points]

    def to_dict(self) -> dict[str, Any]:
        return {"points": self.rows(), **self._context()}

    def summary(self) -> tuple[str, list[tuple[str, ...]]]:
        curves = self.curves()
        table = [("sea cards", *curves)]
        for points in zip(*curves.values(), strict=True):
            table.append((str(points[0].sea_cards), *map(_cell, points)))
        return f"Games won, in per cent. {self.method}.", table

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from lighthouse.figures import difficulty_curves

        return difficulty_curves(self, ax)


def difficulty(
    setup: SetupLike = None,
    strategies: Seating = ("random", "flexible"),
    *,
    players: Iterable[int] | None = None,
    games: int = GAMES_A_POINT,
    seed: int = 0,
    progress: Callable[[float], None] | None = None,
) -> Difficulty:
    """A curve for each strategy and player count, from no sea card up to the set-up's number.

    Every seat plays the same strategy. The curve of `optimal` is solved, not simulated. `progress` is told
    the share of the curves that each finished one makes.
    """
    setup = load_setup(setup)
    if not setup.cooperative:
        raise InputError("rules.mode: difficulty is about the co-operative game; use `simulate`")
    tables = [setup] if players is None else [setup.but(players=count) for count in dict.fromkeys(players)]
    named = {strategy.name: strategy for strategy in map(make_strategy, listed(strategies))}
    if not tables or not named:
        raise InputError("difficulty needs at least one strategy and one number of players")
    games, seed = whole_number("games", games, 1, MAX_GAMES), checked_seed(seed)  # before any long solve
    points: list[Point] = []
    solved: dict[tuple[int, int], Solution] = {}
    for table in tables:
        for name, strategy in named.items():
            if type(strategy) is Optimal:
                # The number of players matters only through the islands, unless free pieces are passed on.
                game = table.islands_in_play, table.players * table.bonus_to_others
                if game not in solved:
                    solved[game] = solve(table, memory_gb=strategy.memory_gb)
                points += exact_points(replace(solved[game], setup=table))
            else:
                for sea in range(table.sea_cards + 1):
                    run = simulate(table.but(sea_cards=sea), strategy, games=games, seed=seed)
                    points.append(
                        Point(table.players, name, sea, run.win_rate, run.ci_low, run.ci_high, run.games)
                    )
            if progress is not None:
                progress(1 / (len(tables) * len(named)))
    return Difficulty(setup, tuple(points))


def exact_points(solution: Solution) -> Iterator[Point]:
    for sea, chance in enumerate(solution.by_sea_cards):
        yield Point(solution.setup.players, "optimal", sea, chance, chance, chance, None)


def _cell(point: Point) -> str:
    interval = f" ({100 * point.ci_low:.1f} to {100 * point.ci_high:.1f})" if point.games else ""
    return f"{100 * point.win_rate:.1f}{interval}"
