"""Two players who send each other garbage."""

from tetris_env.snapshot.match import MatchSnapshot
from tetris_env.versus.match import Match
from tetris_env.versus.seats import PLAYERS

__all__ = ["PLAYERS", "Match", "MatchSnapshot"]
