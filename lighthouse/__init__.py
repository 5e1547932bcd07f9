"""Lighthouse Ambush, a dice game: rules, engine, strategies and an exact solver."""
