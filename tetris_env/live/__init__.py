"""Games for a person to play. They interpret the engine's routines, so they start without compiling."""

from tetris_env.live.game import LiveGame, Lock, LockFacts
from tetris_env.live.match import LiveMatch

__all__ = ["LiveGame", "LiveMatch", "Lock", "LockFacts"]
