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
from splash_sim.judge.rules import MAX_COUNT

_DROP_REACH = 3  # how far a limit may move from the rules' own
# What counts against a handicap, as a distance from an even share.
_A_STEP = 0.003  # each piece or drop of difference from the plain rules
_UNTRIED = 0.005  # a rung with no games yet
_CAUTION = 1.5  # times the standard error, since the best of many estimates flatters itself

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
            (
                max(gap - _error(games), 0) + _CAUTION * _error(games + games_left) + self._harshness(terms),
                rung,
            )
            for rung, terms, gap, games in self._scored()
        ]
        by_gap = (terms.drops for _, terms, _, _ in sorted(self._scored(), key=lambda scored: scored[2]))
        plain = self._drops, self._drops
        for drops in (plain, next((drops for drops in by_gap if self._untried(drops) is not None), plain)):
            if (untried := self._untried(drops)) is not None:
                doubt = _UNTRIED + _CAUTION * _error(games_left)
                hopes.append((doubt + self._harshness(self._terms(untried, drops)), untried))
        return min(hopes)[1]

    def _untried(self, drops: tuple[int, int]) -> int | None:
        """The next step of a bisection for the rung that is even with those drops. None once it is found."""
        ahead = [rung for rung, tally in self._tallies.items() if 2 * tally[drops][0] > tally[drops][1]]
        behind = [rung for rung in self._tallies if rung not in ahead]
        if not ahead:
            rung = min(2 * max(behind) + 4, 2 * self._pieces - 2)
        elif not behind:
            rung = max(2 * min(ahead) - 3, 1 - 2 * self._pieces)
        else:
            rung = (min(ahead) + max(behind)) // 2
        return None if rung in self._tallies else rung

    def best(self) -> Terms:
        """The handicap that is likeliest to be even, allowing for its games, and mild."""
        return min(
            (gap + _CAUTION * _error(games) + self._harshness(terms), terms)
            for _, terms, gap, games in self._scored()
        )[1]


def _error(games: int) -> float:
    """The standard error of an even share."""
    return 0.5 / math.sqrt(games + 1)
