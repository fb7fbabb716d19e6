"""`CustomPieces`, under the path that pickled rules name."""

from tetris_env.rules.piece_sets import CustomPieces

__all__ = ["CustomPieces"]
