from . import plots
from .game.hands import Hand, load_hand, save_hand
from .game.odds import aim_odds, hand_odds, pair_odds, placement_odds, stack_heights, stack_odds
from .game.play import play
from .game.record import GameRecord
from .game.replay import replay_game
from .game.rules import Rules, load_rules
from .game.strategies import Careful, Strategy, View, make_strategy
from .physics.body import Body
from .physics.judge import Judge, Verdict
from .physics.outlook import outlook
from .physics.placement import Placement, stacked
from .physics.statics import analyse
from .physics.tower import Tower
from .physics.tower_files import load_towers
from .pieces.files import load_pieces, save_pieces
from .pieces.piece import Piece
from .pieces.piece_set import PieceSet
from .plots.animation import save_gif
from .plots.report import report
from .study.calibration.fit import Calibration, calibrate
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
    "Body",
    "Calibration",
    "Careful",
    "GameRecord",
    "Hand",
    "Judge",
    "Piece",
    "PieceSet",
    "Placement",
    "Results",
    "Rules",
    "Strategy",
    "Study",
    "Tower",
    "Tuning",
    "Verdict",
    "View",
    "aim_odds",
    "analyse",
    "balance",
    "calibrate",
    "dry_run",
    "hand_odds",
    "load",
    "load_hand",
    "load_pieces",
    "load_rules",
    "load_study",
    "load_towers",
    "make_strategy",
    "outlook",
    "pair_odds",
    "placement_odds",
    "play",
    "plots",
    "replay",
    "replay_game",
    "report",
    "save_gif",
    "save_hand",
    "save_pieces",
    "stack_heights",
    "stack_odds",
    "stacked",
    "sweep",
    "tune",
]
