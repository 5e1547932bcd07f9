"""The rounds of a review. Their order is fixed, so the clock decides only how many are played."""

from typing import NamedTuple

_MOST_TRIALS = 3000
_FIRST_SEARCH = 96  # the least that keeps two workers busy


class Round(NamedTuple):
    """The work done in all by the end of a round."""

    table_games: int  # at each size of table
    search_games: int  # of the search for a handicap, which starts afresh when it grows

    @property
    def duel_games(self) -> int:
        return 2 * self.table_games

    @property
    def check_games(self) -> int:
        return self.search_games if self.search_games > _FIRST_SEARCH else self.search_games // 3

    @property
    def trials(self) -> int:
        """Of each kind of piece that needs the engine."""
        return min(6 + 6 * self.table_games, _MOST_TRIALS)

    @property
    def level_trials(self) -> int:
        """Of each kind with a level foot and top, which statics mostly judges."""
        return min(8 * self.trials, _MOST_TRIALS)

    @property
    def dead_end_trials(self) -> int:
        """Of each pose that may be a dead end."""
        return min(10 + 2 * self.table_games, 60)


# Small steps at first, since one game of sawn pieces takes seconds.
_TABLE_GAMES = (1, 2, 4, 6, 8, 10, 13, 16, 20, 25, 32, 40, 50, 64, 80, 100, 128, 160, 200, 250, 320, 400, 500)
_LATER_GAMES = (640, 800, 1000, 1300, 1600, 2000)
# The games at each table after which a search has a round to itself, and its size.
_SEARCHES = {4: _FIRST_SEARCH, 64: 384, 320: 1536, 1300: 4800}


def _rounds() -> tuple[Round, ...]:
    rounds, search = [], 0
    for games in (*_TABLE_GAMES, *_LATER_GAMES):
        rounds.append(Round(games, search))
        if games in _SEARCHES:
            rounds.append(Round(games, search := _SEARCHES[games]))
    return tuple(rounds)


ROUNDS = _rounds()
