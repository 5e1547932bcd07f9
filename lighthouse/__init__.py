"""Lighthouse Ambush, a dice game: rules, engine, strategies and an exact solver.

Importing it needs only NumPy. The compiled simulator and the solver load Numba when first used.
"""

from lighthouse.actions import Place, Rob, Roll, Spare
from lighthouse.engine import legal_choices, start, step
from lighthouse.game import GameRecord, play
from lighthouse.outcomes import Outcomes, play_games
from lighthouse.rules import Rules, Setup, load_setup
from lighthouse.state import State
from lighthouse.strategies import Strategy, make_strategy
