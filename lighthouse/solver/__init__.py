"""The exact solver of the co-operative game."""
