from .pieces.piece import Piece

__all__ = ["Piece"]
