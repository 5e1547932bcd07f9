"""Pieces sawn from a board: their convex parts and their poses, found in the plane."""
