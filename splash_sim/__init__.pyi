from .game.play import play
from .game.record import GameRecord
from .game.replay import replay_game
from .game.rules import Rules, load_rules
from .game.strategies import Careful, Strategy, View, make_strategy
from .pieces.files import load_pieces, save_pieces
from .pieces.piece import Piece
from .pieces.piece_set import PieceSet
from .plots.report import report
from .study.definition import Study, load_study
from .study.forecast import dry_run
from .study.replay import replay
from .study.results import Results, load
from .study.runner import sweep
from .study.statistics.balance import Balance, balance
from .study.tuning.outcome import Tuning
from .study.tuning.search import tune

__all__ = [
    "Balance",
    "Careful",
    "GameRecord",
    "Piece",
    "PieceSet",
    "Results",
    "Rules",
    "Strategy",
    "Study",
    "Tuning",
    "View",
    "balance",
    "dry_run",
    "load",
    "load_pieces",
    "load_rules",
    "load_study",
    "make_strategy",
    "play",
    "replay",
    "replay_game",
    "report",
    "save_pieces",
    "sweep",
    "tune",
]
