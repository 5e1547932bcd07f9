"""The rules are in `judge/rules.py`, where the odds can ask them too."""

from splash_sim.judge.rules import (
    MAX_COUNT,
    MAX_PLAYERS,
    MIN_PLAYERS,
    PRESETS,
    Rules,
    RulesSource,
    load_rules,
)

__all__ = ["MAX_COUNT", "MAX_PLAYERS", "MIN_PLAYERS", "PRESETS", "Rules", "RulesSource", "load_rules"]
