"""How hard the co-operative game is: the chance of winning against sea cards, players and strategy."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cache, partial
from itertools import groupby, product
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from lighthouse.chance import checked_seed
from lighthouse.checks import thread_count, typed_count
from lighthouse.progress import ProgressLike, reporting, telling
from lighthouse.results import EXACT, Point, Result
from lighthouse.rules import MAX_SEA_CARDS, Setup, SetupLike, head_start_text, load_setup
from lighthouse.simulation import MAX_GAMES, Simulation, simulate
from lighthouse.solution import exact_point
from lighthouse.strategies import Optimal, Seating, Strategy, listed, make_strategy
from lighthouse.target import Chance, closest, head_starts
from splash_sim.core.checks import number
from splash_sim.core.errors import InputError
from splash_sim.core.wording import Quote, counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GAMES_A_POINT = 20_000


@dataclass(frozen=True, repr=False)
class Difficulty(Result):
    """The chance of winning by sea cards, players and strategy, as `difficulty` gives it.

    Attributes:
        setup: The set-up that was varied.
        points: Each has `players`, `strategy`, `sea_cards`, `head_start`, `win_rate`, `ci_low`, `ci_high`
            and `games`.
        target: The win chance that was asked for, if any.
        nearest: What `closest()` gives, for each player count and strategy.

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
    nearest: tuple[Point, ...] = ()

    def fewest_cards(self) -> dict[str, Point | None]:
        """For each curve, its first point that reaches the target. None if no number of sea cards does."""
        if (target := self.target) is None:
            return {}
        return {
            label: next((point for point in points if point.win_rate >= target), None)
            for label, points in self.curves().items()
        }

    def closest(self) -> dict[str, Point]:
        """For each curve, the sea cards and the head start that come close to the target.

        It is the smallest head start that comes within 1.5 points, or failing that the nearest miss.
        """
        found = {_curve_of(point): point for point in self.nearest}
        return {label: found[_curve_of(points[0])] for label, points in self.curves().items() if found}

    def curves(self) -> dict[str, list[Point]]:
        """The points of each strategy and player count, under a label. Counts with equal curves share one."""
        curves: dict[str, list[Point]] = {}
        sharing: dict[tuple[str, tuple[float, ...]], list[list[Point]]] = {}
        for curve, group in groupby(self.points, _curve_of):
            points = list(group)
            name = points[0].strategy + " (exact)" * (points[0].games is None)
            found = points + [point for point in self.nearest if _curve_of(point) == curve]
            sharing.setdefault((name, tuple(point.win_rate for point in found)), []).append(points)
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
        near = [{"curve": label} | asdict(point) for label, point in self.closest().items()]
        asked = {} if self.target is None else {"target": self.target, "fewest_cards": found, "closest": near}
        return {"points": self.rows(), **asked, **self._context()}

    def summary(self) -> tuple[str, list[tuple[str, ...]]]:
        curves = self.curves()
        table = [("sea cards", *curves)]
        for points in zip(*curves.values(), strict=True):
            table.append((str(points[0].sea_cards), *map(_percentage, points)))
        near, target = self.closest(), self.target or 0
        advice = [_advice(label, point, near[label], target) for label, point in self.fewest_cards().items()]
        given = f" with a head start of {head_start_text(self.setup.rules.head_start)}"
        return "\n".join(
            [*advice, f"Games won{given * bool(self.setup.head_start_disks)}. {self.method}."]
        ), table

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from lighthouse.figures import difficulty_curves

        return difficulty_curves(
            self.setup, self.points, self.curves(), self.method, ax, self.target, self.closest()
        )


def difficulty(
    setup: SetupLike = None,
    strategies: Seating = ("random", "flexible"),
    *,
    players: Iterable[int] | str | None = None,
    games: int = GAMES_A_POINT,
    seed: int = 0,
    threads: int | None = None,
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
        threads: By default, one for each core. The result does not depend on it.
        progress: True for a bar, or a function of (curves done, curves in all), which may raise
            `Cancelled`.
        target: A win chance, from 0 to 1. The curves then go on until each has reached it, up to 100 sea
            cards, and `fewest_cards()` says where. `closest()` adds a head start to land between two cards.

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
        raise InputError(
            "rules.mode: difficulty is about the co-operative game; use `simulate` or `handicap`"
        )
    counts = players.split(",") if isinstance(players, str) else players
    tables = [setup] if counts is None else list(dict.fromkeys(setup.but(players=n) for n in counts))
    named = {strategy.name: strategy for strategy in map(make_strategy, listed(strategies))}
    if not tables or not named:
        raise InputError("difficulty needs at least one strategy and one number of players")
    games, seed = typed_count("games", games, 1, MAX_GAMES), checked_seed(seed)  # before any long solve
    if target is not None and not 0 < (target := number("target", target, -math.inf, math.inf)) < 1:
        raise InputError(f"target: should be a chance between 0 and 1, so 80% is 0.8 (got {target:g})")
    run = partial(simulate, games=games, seed=seed, threads=thread_count(threads))
    points: list[Point] = []
    nearest: list[Point] = []
    solved: dict[tuple[int, int], list[tuple[float, ...]]] = {}
    curves = list(product(tables, named.values()))
    with reporting(progress, "curves") as tell:
        most, searching = setup.sea_cards, partial(run, progress=telling(tell, 0, len(curves)))
        for table, strategy in curves if target is not None else ():
            most = max(most, _cards_enough(table, strategy, target or 0, searching))
        for done, (table, strategy) in enumerate(curves):
            table, within = table.but(sea_cards=most), telling(tell, done, len(curves))
            ladder = [table] if target is None else head_starts(table)
            if type(strategy) is Optimal:
                from lighthouse.solver.opening import opening_values

                # The number of players matters only through the islands, unless free pieces are passed on.
                game = table.islands_in_play, table.players * table.bonus_to_others
                if game not in solved:
                    solved[game] = opening_values(ladder, strategy.memory_gb, threads, within)[0]
                chance = _exact(ladder, solved[game])
            else:
                chance = _simulated(ladder, strategy, partial(run, progress=within))
            points += (curve := [chance(0, sea) for sea in range(most + 1)])
            if target is not None:
                enough = next((point.sea_cards for point in curve if point.win_rate >= target), most)
                nearest.append(closest(chance, target, len(ladder) - 1, enough))
            tell(done + 1, len(curves))
    return Difficulty(setup, tuple(points), target, tuple(nearest))


def _exact(ladder: Sequence[Setup], solved: Sequence[Sequence[float]]) -> Chance:
    return lambda disks, sea: exact_point(ladder[disks], sea, solved[disks][sea])


def _simulated(ladder: Sequence[Setup], strategy: Strategy, run: Callable[..., Simulation]) -> Chance:
    @cache
    def chance(disks: int, sea: int) -> Point:
        table = ladder[disks].but(sea_cards=sea)
        won = run(table, strategy)
        rates = won.win_rate, won.ci_low, won.ci_high
        return Point(table.players, strategy.name, sea, *rates, won.games, table.rules.head_start)

    return chance


def _cards_enough(table: Setup, strategy: Strategy, target: float, run: Callable[..., Simulation]) -> int:
    """Sea cards with which the target is reached, and clearly if it can be. 0 if it cannot be reached."""
    # Best play wins at least as often, and a simulation costs far less than a solve.
    player = "flexible" if type(strategy) is Optimal else strategy
    chance = _simulated([table], make_strategy(player), run)
    longest, seas = chance(0, MAX_SEA_CARDS), range(MAX_SEA_CARDS + 1)
    if longest.win_rate < target:
        return 0
    # The games share their dice, so a longer sea loses none that a shorter one wins.
    measure = attrgetter("ci_low" if longest.ci_low >= target else "win_rate")
    return bisect_left(seas, target, key=lambda sea: measure(chance(0, sea)))


def _curve_of(point: Point) -> tuple[int, str]:
    return point.players, point.strategy


def _advice(label: str, fewest: Point | None, near: Point, target: float) -> str:
    wanted = f"{100 * target:g}% of games"
    if fewest is None:
        advice = f"{label}: even {MAX_SEA_CARDS} sea cards do not win {wanted}."
    else:
        cards = counted(fewest.sea_cards, "sea card")
        doubt = " Too few games to tell that they are enough." * (fewest.ci_low < target)
        advice = f"{label}: winning {wanted} takes {cards}, at {_percentage(fewest)}.{doubt}"
    if near == fewest or near.win_rate == 0:
        return advice
    rules = f"sea_cards = {near.sea_cards} with head_start = {head_start_text(near.head_start)}"
    return f"{advice}\n  Nearer: {rules}, at {_percentage(near)}."


def _percentage(point: Point) -> str:
    return str(Quote(point.win_rate, point.ci_low, point.ci_high)) if point.games else f"{point.win_rate:.2%}"
