from . import plots
from .aiming.fits import fits_on
from .aiming.safe_region import outlook
from .analysis.calibration.fit import calibrate
from .analysis.calibration.result import Calibration
from .analysis.exploitability import exploitability
from .analysis.statistics.balance import Balance, balance
from .analysis.tuning.handicap import Handicap, find_handicap
from .analysis.tuning.outcome import Tuning
from .analysis.tuning.search import tune
from .core.errors import InputError, RunError
from .core.progress import Cancelled
from .game.play import play
from .game.record import GameRecord
from .game.replay import replay_game
from .game.strategies import Careful, Strategy, View, make_strategy
from .hands.hand import Hand, load_hand
from .hands.saving import save_hand
from .judge.judge import Judge, Verdict
from .judge.rules import Rules, load_rules
from .odds.differences import odds_difference
from .odds.estimators import aim_odds, hand_odds, pair_odds, placement_odds, stack_heights, stack_odds
from .physics.dynamics.motion import motion
from .physics.model.body import Body
from .physics.model.placement import Placement, stacked
from .physics.model.tower import Tower
from .physics.statics.analysis import analyse
from .physics.tower_files import load_towers
from .physics.tower_writing import save_tower
from .pieces.io.piece_files import load_pieces, save_pieces
from .pieces.piece import Piece
from .pieces.piece_set import PieceSet
from .plots.animation import save_gif
from .reports.cutting import CutFiles, cut
from .reports.review import Review, review
from .reports.study import report
from .study.run.dry_run import dry_run
from .study.run.replay import replay
from .study.run.runner import sweep
from .study.spec.definition import Study, load_study
from .study.store.results import Results, load
from .workbench.opening import open_workbench

__all__ = [
    "Balance",
    "Body",
    "Calibration",
    "Cancelled",
    "Careful",
    "CutFiles",
    "GameRecord",
    "Hand",
    "Handicap",
    "InputError",
    "Judge",
    "Piece",
    "PieceSet",
    "Placement",
    "Results",
    "Review",
    "Rules",
    "RunError",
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
    "cut",
    "dry_run",
    "exploitability",
    "find_handicap",
    "fits_on",
    "hand_odds",
    "load",
    "load_hand",
    "load_pieces",
    "load_rules",
    "load_study",
    "load_towers",
    "make_strategy",
    "motion",
    "odds_difference",
    "open_workbench",
    "outlook",
    "pair_odds",
    "placement_odds",
    "play",
    "plots",
    "replay",
    "replay_game",
    "report",
    "review",
    "save_gif",
    "save_hand",
    "save_pieces",
    "save_tower",
    "stack_heights",
    "stack_odds",
    "stacked",
    "sweep",
    "tune",
]
