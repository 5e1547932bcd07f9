"""Splash's rules, state, turn engine and strategies."""
