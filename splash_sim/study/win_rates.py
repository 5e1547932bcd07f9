"""Win rates from counts of outcomes, so that a study of any size needs little memory."""

from collections import defaultdict

import pandas as pd

from splash_sim.core.errors import match_name
from splash_sim.core.intervals import scaled_wilson


def count_outcomes(games: pd.DataFrame) -> pd.DataFrame:
    """How many games of each `cell` had each `seating` and `winners`."""
    return games.groupby(["cell", "seating", "winners"], observed=True).size().reset_index(name="count")


def winning_seats(winners: str) -> list[int]:
    """The seats in a `winners` entry."""
    return [int(seat) for seat in winners.split("|") if seat]


def win_rates(outcomes: pd.DataFrame, by: str = "strategy", *, confidence: float = 0.95) -> pd.DataFrame:
    """The chance that one seat wins, by `"strategy"` or by `"seat"`, in each cell.

    `outcomes` is a games table, or `count_outcomes` of one. A game that nobody won is a loss for all.
    The game is the unit of the interval, since the seats of one game are not independent. The rate of a
    strategy that met only itself, in games that were all won, is arithmetic: both ends equal it.
    """
    by = match_name("grouping", by, ("strategy", "seat"))
    if "count" not in outcomes.columns:
        outcomes = count_outcomes(outcomes)
    rows = []
    for cell, counted in outcomes.groupby("cell"):
        tallies: dict[str | int, list[tuple[int, int, int]]] = defaultdict(list)
        left_to_chance: set[str | int] = set()
        for seating, winners, count in counted[["seating", "winners", "count"]].itertuples(index=False):
            labels, won = seating.split("|"), winning_seats(winners)
            holders = labels if by == "strategy" else list(range(len(labels)))
            for holder in dict.fromkeys(holders):
                wins = sum(holders[seat] == holder for seat in won)
                tallies[holder].append((int(count), holders.count(holder), wins))
                if not wins or holders.count(holder) < len(holders):
                    left_to_chance.add(holder)
        side = max(len(winning_seats(winners)) for winners in counted["winners"])
        is_cooperative = all(side == len(seating.split("|")) for seating in counted["seating"])
        for holder in sorted(tallies):
            games, rate, *interval = _rate(tallies[holder], side, confidence)
            is_exact = holder not in left_to_chance and not is_cooperative
            rows.append((cell, holder, games, rate, *((rate, rate) if is_exact else interval)))
    return pd.DataFrame(rows, columns=["cell", by, "games", "win_rate", "ci_low", "ci_high"])


def _rate(
    tallies: list[tuple[int, int, int]], side: int, confidence: float
) -> tuple[int, float, float, float]:
    """From (games, seats held in each, seats that won in each), where `side` seats win together."""
    games = sum(count for count, _, _ in tallies)
    seats = sum(count * held for count, held, _ in tallies)
    wins = sum(count * won for count, _, won in tallies)
    ceiling = win_ceiling(max(held for _, held, _ in tallies), side, games, seats)
    return games, wins / seats, *scaled_wilson(wins / seats, ceiling, games, confidence)


def win_ceiling(most_held: int, side: int, games: int, seats: int) -> float:
    """The most that one game can give to a win rate, where `side` seats win together, or 0 if none did."""
    return min(most_held, side or most_held) * games / seats
