"""Splash's reading of the physics: what has fallen."""
