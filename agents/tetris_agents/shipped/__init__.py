"""The weights that come with the package. Each file holds the command that made it."""

import functools
from importlib import resources
from pathlib import Path

from tetris_agents.weights import Weights, load_weights
from tetris_env.rules import Rules
from tetris_env.tasks import TASKS

SHIPPED_FOLDER = Path(__file__).parent
_SPECIALISTS = ("big-score", "big-flood", "research-10x10", "research-10x20", "sz")


@functools.cache
def shipped_weights(name: str) -> Weights:
    with resources.as_file(resources.files(__name__) / f"{name}.json") as path:  # The package may be a zip.
        return load_weights(path)


def best_weights(rules: Rules) -> Weights:
    """Return the weights trained for the task with these rules, or else the general ones."""
    for name in _SPECIALISTS:
        # A real-time game has a clock in place of the two timers, and is still that task's game.
        timers = {"gravity_steps": rules.gravity_steps, "lock_delay_steps": rules.lock_delay_steps}
        if TASKS[name].rules.replace(**timers) == rules:
            return shipped_weights(name)
    return shipped_weights("general")


@functools.lru_cache(64)  # `best` asks at every step.
def is_a_storm(rules: Rules) -> bool:
    """Whether the game is that of `big-storm`, but for the timers and how much garbage there is."""
    storm = TASKS["big-storm"].rules
    free = ("gravity_steps", "lock_delay_steps", "garbage_rows", "garbage_every")
    is_faster_than_flood = 0 < rules.garbage_every < TASKS["big-flood"].rules.garbage_every
    return is_faster_than_flood and rules.replace(**{name: getattr(storm, name) for name in free}) == storm
