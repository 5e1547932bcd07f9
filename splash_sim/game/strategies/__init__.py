"""The players of Splash. Subclass `Strategy`, or any of these, to write another."""

from splash_sim.game.strategies.base import Random, Strategy, View
from splash_sim.game.strategies.careful import Careful
from splash_sim.game.strategies.casual import Casual
from splash_sim.game.strategies.knocker import Knocker
from splash_sim.game.strategies.naming import STRATEGIES, StrategySource, make_strategy, split_names
from splash_sim.game.strategies.planning.planner import Planner
from splash_sim.game.strategies.saboteur import Saboteur
from splash_sim.game.strategies.trapper import Trapper

__all__ = [
    "STRATEGIES",
    "Careful",
    "Casual",
    "Knocker",
    "Planner",
    "Random",
    "Saboteur",
    "Strategy",
    "StrategySource",
    "Trapper",
    "View",
    "make_strategy",
    "split_names",
]
