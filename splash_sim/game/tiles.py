"""The tile is in `judge/tiles.py`, beside the rules."""

from splash_sim.judge.tiles import TILE_ID, Tile

__all__ = ["TILE_ID", "Tile"]
