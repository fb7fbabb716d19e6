"""A second, slow and obvious implementation of docs/rules.md and docs/frames.md.

It imports nothing from `tetris_env` and uses no tables or running counts: boards are lists of strings, pieces
are sets of (row, column), and every quantity is counted afresh from its definition.
"""

from oracle.features import board_features
from oracle.frames import RealTimeGame
from oracle.game import Game
from oracle.placements import Afterstate, afterstates, place, placement_mask

__all__ = ["Afterstate", "Game", "RealTimeGame", "afterstates", "board_features", "place", "placement_mask"]
