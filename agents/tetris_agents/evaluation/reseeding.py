"""Notices an agent that changes which pieces its own game deals."""

import contextlib
import warnings
from collections.abc import Iterator

from tetris_agents.agent import Agent
from tetris_env import Game


@contextlib.contextmanager
def warn_of_reseeding(agent: Agent, game: Game) -> Iterator[None]:
    """A search may seed its trials, but must then restore the true game. Our own agents always do."""
    key = None if type(agent).__module__.startswith("tetris_agents.") else _random_key(game)
    yield
    if key is not None and _random_key(game) != key:
        warnings.warn(
            f"{agent.name} reseeded the game that it was playing, so these are not the evaluation's "
            "games. After restore_state(snapshot, seed=...), end with restore_state(snapshot).",
            stacklevel=1,
        )


def _random_key(game: Game) -> object:
    return game.clone_state().to_dict()["key"]
