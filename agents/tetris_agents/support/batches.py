"""Reaching the games of a Gymnasium or SB3 batch, whichever kind it is."""

import contextlib
import weakref
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import gymnasium as gym

from tetris_env.env import TetrisEnv
from tetris_env.game import Game
from tetris_env.vector import TetrisVectorEnv


class Batch(Protocol):
    """A Gymnasium `VectorEnv` or an SB3 `VecEnv`, wrapped or not."""

    num_envs: int

    @property
    def unwrapped(self) -> Any: ...


# The same copies serve at every step, since agents remember routes and recurrent states by game.
_copies: weakref.WeakKeyDictionary[object, Sequence[TetrisEnv]] = weakref.WeakKeyDictionary()


def is_batch(env: object) -> bool:
    return not isinstance(env, (gym.Env, Game)) and hasattr(env, "num_envs")


def native_batch(batch: Batch) -> TetrisVectorEnv | None:
    """The batch that steps these games in one kernel call, if there is one."""
    core = getattr(batch.unwrapped, "vector_env", batch.unwrapped)
    return core if isinstance(core, TetrisVectorEnv) else None


@contextlib.contextmanager
def single_envs(batch: Batch) -> Iterator[Sequence[gym.Env[Any, Any]]]:
    """An environment for each game: its own if it has one in this process, or else a copy."""
    core = batch.unwrapped
    if (native := native_batch(batch)) is not None:
        with native.step_lock:
            _copies[native] = native.single_envs(_copies.get(native, ()))
            yield _copies[native]
    elif hasattr(core, "envs"):
        yield core.envs
    elif not hasattr(core, "get_attr"):
        raise ValueError(f"An agent plays a batch of BigTetris games; got {type(core).__name__}.")
    else:
        fetched = core.get_attr("unwrapped")
        if all(isinstance(env, TetrisEnv) for env in fetched):
            for kept, env in zip(_copies.setdefault(core, fetched), fetched, strict=True):
                kept.mirror(env.clone_state(), env.game.step_counts()[0])
        yield _copies.get(core, fetched)
