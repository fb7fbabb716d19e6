"""Gymnasium wrappers for the BigTetris environments."""

from tetris_env.wrappers.text_play import TextPlay

__all__ = ["TextPlay"]
