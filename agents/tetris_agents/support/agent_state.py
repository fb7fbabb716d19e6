"""Where an agent keeps what changes as it plays, so that threads and games do not disturb one another."""

import threading
import weakref
from typing import Any, Generic, TypeVar

import numpy as np

from tetris_env.game import Game

Value = TypeVar("Value")


class PerThread(Generic[Value]):
    """Each thread has the value that it set. One that has set none gets the latest that any did."""

    def __init__(self, value: Value) -> None:
        self._local = threading.local()
        self._latest = value

    def __reduce__(self) -> tuple[Any, ...]:
        return PerThread, (self.get(),)

    def get(self) -> Value:
        value: Value = getattr(self._local, "value", self._latest)
        return value

    def set(self, value: Value) -> None:
        self._local.value = self._latest = value


class PerGame(weakref.WeakKeyDictionary[Game, Value]):
    """A value for each game, for as long as the game exists. A pickled copy starts empty."""

    def __reduce__(self) -> tuple[Any, ...]:
        return PerGame, ()


def agent_generator(seed: int | None) -> np.random.Generator:
    """For an agent's own random choices. It is not the game's stream of the same seed."""
    return np.random.default_rng(None if seed is None else [seed, 1])
