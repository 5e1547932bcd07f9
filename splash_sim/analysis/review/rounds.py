"""The rounds of a review. Their order is fixed, so the clock decides only how many are played."""

from typing import NamedTuple

from splash_sim.analysis.statistics.estimates import MIN_GAMES

_MOST_TRIALS = 3000
_FIRST_SEARCH = 96  # the least that keeps two workers busy


class Round(NamedTuple):
    """The work done in all by the end of a round."""

    duel_games: int  # in each study of the smallest table
    crowd_games: int  # at each larger table
    search_games: int  # of the search for a handicap, which starts afresh when it grows

    @property
    def deal_games(self) -> int:
        """With pieces dealt at random. A few would tell nothing."""
        return 2 * self.duel_games if self.duel_games > MIN_GAMES else 0

    @property
    def check_games(self) -> int:
        return self.search_games if self.search_games > _FIRST_SEARCH else self.search_games // 3

    @property
    def trials(self) -> int:
        """Of each kind of piece that needs the engine."""
        return min(8 + 2 * self.duel_games, _MOST_TRIALS)

    @property
    def level_trials(self) -> int:
        """Of each kind with a level foot and top, which statics mostly judges."""
        return min(12 * self.trials, _MOST_TRIALS)

    @property
    def dead_end_trials(self) -> int:
        """Of each pose that may be a dead end."""
        return min(10 + self.duel_games, 60)


# Larger tables start late, since one of their games can take a minute with sawn pieces.
_FIRST = ((2, 0), (4, 1), (8, 1), (8, 2), (12, 3), (12, 4), (16, 6), (20, 8), (24, 12), (32, 20), (40, 32))
_LATER = (52, 64, 80, 100, 128, 160, 200, 250, 320, 400, 500, 640, 800, 1000, 1300, 1600, 2000)
# The games after which a search has a round to itself, and its size.
_SEARCHES = {(8, 1): _FIRST_SEARCH, (80, 80): 384, (320, 320): 1536, (1300, 1300): 4800}


def _rounds() -> tuple[Round, ...]:
    rounds, search = [], 0
    for games in (*_FIRST, *zip(_LATER, _LATER, strict=True)):
        rounds.append(Round(*games, search))
        if games in _SEARCHES:
            rounds.append(Round(*games, search := _SEARCHES[games]))
    return tuple(rounds)


ROUNDS = _rounds()
