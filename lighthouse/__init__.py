"""Lighthouse Ambush, a dice game: rules, engine, strategies and an exact solver.

Importing it is quick: the compiled simulator and the solver load Numba only when first used.
"""

from lighthouse.actions import Place, Rob, Roll, Spare
from lighthouse.curves import Difficulty, difficulty
from lighthouse.engine import legal_choices, start, step
from lighthouse.game import GameRecord, play
from lighthouse.outcomes import Outcomes, play_games
from lighthouse.rules import Rules, Setup, load_setup
from lighthouse.seats import Handicap, handicap
from lighthouse.simulation import Simulation, simulate
from lighthouse.solution import Solution, move_values, solve
from lighthouse.state import State
from lighthouse.strategies import Strategy, make_strategy
from splash_sim.core.errors import InputError
from splash_sim.core.progress import Cancelled

__all__ = [
    "Cancelled",
    "Difficulty",
    "GameRecord",
    "Handicap",
    "InputError",
    "Outcomes",
    "Place",
    "Rob",
    "Roll",
    "Rules",
    "Setup",
    "Simulation",
    "Solution",
    "Spare",
    "State",
    "Strategy",
    "difficulty",
    "handicap",
    "legal_choices",
    "load_setup",
    "make_strategy",
    "move_values",
    "play",
    "play_games",
    "simulate",
    "solve",
    "start",
    "step",
]
