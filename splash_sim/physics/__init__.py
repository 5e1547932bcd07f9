"""Towers, statics, the PyBullet scene and the judge."""
