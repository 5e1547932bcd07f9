"""Which handicap to play next, and which is best.

A game that is played on to many drops also shows who would have won with any fewer, so one batch of games
tries every pair of drop limits. Only the pieces and the start need games of their own. Those form a ladder:
on each higher rung the first hand is half a piece better off, since starting is worth half a piece.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from splash_sim.game.record import GameRecord
from splash_sim.game.rules import MAX_COUNT

_DROP_REACH = 3  # how far a limit may move from the rules' own
# What counts against a handicap, as a distance from an even share.
_A_STEP = 0.003  # each piece or drop of difference from the plain rules
_UNTRIED = 0.005  # a rung with no games yet

Item = TypeVar("Item")


class Terms(NamedTuple):
    """A handicap. Pairs are by hand, whoever starts."""

    starter: int
    pieces: tuple[int, int]
    drops: tuple[int, int]

    def seated(self, by_hand: Sequence[Item]) -> tuple[Item, ...]:
        return tuple(by_hand[::-1] if self.starter else by_hand)


@dataclass(frozen=True)
class DropTurn:
    """A study's metric: the turn in which `seat` got its drop number `count`, if it did."""

    seat: int
    count: int

    def __call__(self, record: GameRecord) -> int | None:
        drops = (event for event in record.events if event["type"] == "drop" and event["seat"] == self.seat)
        return next((event["turn"] for event in drops if event["drops"] == self.count), None)


class Ladder:
    """The first hand's wins so far, by rung and by pair of drop limits."""

    def __init__(self, pieces: int, drops: int, *, drops_win: bool) -> None:
        self._pieces, self._drops, self._drops_win = pieces, drops, drops_win
        self._limits = range(max(drops - _DROP_REACH, 1), min(drops + _DROP_REACH, MAX_COUNT) + 1)
        self._tallies: dict[int, dict[tuple[int, int], tuple[int, int]]] = {}  # won, and decided

    def _terms(self, rung: int, drops: tuple[int, int]) -> Terms:
        """On rung 0 the first hand starts, and on rung -1 the second does."""
        fewer = (rung + 1) // 2
        return Terms(rung % 2, (self._pieces - max(fewer, 0), self._pieces + min(fewer, 0)), drops)

    def longest(self, rung: int) -> Terms:
        """The game to play, which holds all the others of its rung."""
        return self._terms(rung, (self._limits[-1],) * 2)

    def metrics(self, terms: Terms) -> dict[str, DropTurn]:
        """What `add` needs of each game."""
        return {
            f"drop_{hand}_{count}": DropTurn(hand ^ terms.starter, count)
            for hand, count in product((0, 1), self._limits)
        }

    def add(self, rung: int, games: pd.DataFrame) -> None:
        tally, winners = self._tallies.setdefault(rung, {}), games["winners"].astype(str).to_numpy()
        for drops in product(self._limits, self._limits):
            own, other = (games[f"drop_{hand}_{drops[hand]}"].fillna(math.inf).to_numpy() for hand in (0, 1))
            by_drops = own != other
            won = np.where(by_drops, (own < other) == self._drops_win, winners == str(rung % 2))
            wins, decided = tally.get(drops, (0, 0))
            tally[drops] = wins + int(won.sum()), decided + int((by_drops | (winners != "")).sum())

    def _scored(self) -> Iterator[tuple[int, Terms, float, int]]:
        """Each handicap tried: its rung, its distance from an even share, and its games."""
        for rung, tally in self._tallies.items():
            for drops, (won, decided) in tally.items():
                yield rung, self._terms(rung, drops), abs((won + 0.5) / (decided + 1) - 0.5), decided

    def _harshness(self, terms: Terms) -> float:
        steps = sum(abs(drops - self._drops) for drops in terms.drops) + 2 * self._pieces - sum(terms.pieces)
        return _A_STEP * steps

    def next_rung(self, games_left: int) -> int:
        """The rung that could yet give the most even handicap, if all the games left went to it."""
        for rung in (0, -1):
            if rung not in self._tallies:
                return rung
        hopes = [
            (max(gap - _error(games), 0) + _error(games + games_left) + self._harshness(terms), rung)
            for rung, terms, gap, games in self._scored()
        ]
        if (untried := self._untried()) is not None:
            plain = self._terms(untried, (self._drops,) * 2)
            hopes.append((_UNTRIED + _error(games_left) + self._harshness(plain), untried))
        return min(hopes)[1]

    def _untried(self) -> int | None:
        """The next step of a bisection for the rung that is even with the rules' own drops."""
        plain = {rung: tally[self._drops, self._drops] for rung, tally in self._tallies.items()}
        ahead = [rung for rung, (won, decided) in plain.items() if 2 * won > decided]
        behind = [rung for rung in plain if rung not in ahead]
        if not ahead:
            wanted = 2 * max(behind) + 2
        elif not behind:
            wanted = 2 * min(ahead) - 1
        else:
            wanted = (min(ahead) + max(behind)) // 2
        rungs = [rung for rung in range(1 - 2 * self._pieces, 2 * self._pieces - 1) if rung not in plain]
        return min(rungs, key=lambda rung: abs(rung - wanted), default=None)

    def best(self) -> Terms:
        """The handicap that is likeliest to be even, allowing for its games, and mild."""
        return min(
            (gap + _error(games) + self._harshness(terms), terms) for _, terms, gap, games in self._scored()
        )[1]


def _error(games: int) -> float:
    """The standard error of an even share."""
    return 0.5 / math.sqrt(games + 1)
