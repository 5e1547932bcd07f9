from .animation import save_gif
from .balance import plot_estimates, plot_piece_risks, plot_piece_values, plot_win_rates
from .calibration import plot_calibration
from .dispatch import draw, save
from .game import plot_game, plot_state
from .motion import plot_trajectory
from .odds import plot_hand_odds, plot_odds, plot_odds_difference, plot_stack_odds
from .odds_maps import plot_aim_odds, plot_pair_odds
from .pieces import plot_pieces
from .sheets import plot_sheet
from .tower import plot_tower, plot_verdict
from .tuning import plot_tuning

__all__ = [
    "draw",
    "plot_aim_odds",
    "plot_calibration",
    "plot_estimates",
    "plot_game",
    "plot_hand_odds",
    "plot_odds",
    "plot_odds_difference",
    "plot_pair_odds",
    "plot_piece_risks",
    "plot_piece_values",
    "plot_pieces",
    "plot_sheet",
    "plot_stack_odds",
    "plot_state",
    "plot_tower",
    "plot_trajectory",
    "plot_tuning",
    "plot_verdict",
    "plot_win_rates",
    "save",
    "save_gif",
]
