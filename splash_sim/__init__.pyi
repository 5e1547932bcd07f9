from .game.play import play
from .game.record import GameRecord
from .game.replay import replay_game
from .game.rules import Rules, load_rules
from .game.strategies import Careful, Strategy, View, make_strategy
from .pieces.piece import Piece
from .plots.report import report
from .study.statistics.balance import Balance, balance
from .study.tuning.outcome import Tuning
from .study.tuning.search import tune

__all__ = [
    "Balance",
    "Careful",
    "GameRecord",
    "Piece",
    "Rules",
    "Strategy",
    "Tuning",
    "View",
    "balance",
    "load_rules",
    "make_strategy",
    "play",
    "replay_game",
    "report",
    "tune",
]
