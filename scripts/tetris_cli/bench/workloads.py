"""The things that are timed, all through the public interface, with observations and resets included."""

import hashlib
import itertools
import time
from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

import tetris_agents
from tetris_cli.bench.stopwatch import stepping, timed
from tetris_cli.bench.timing import Workload
from tetris_env import Rules
from tetris_env.tasks import ENV_IDS

GAMES = 1024
KEYS, PLACEMENTS, MOVES, FRAMES = (ENV_IDS[name] for name in ("keys", "placements", "moves", "frames"))
_ACTIONS_DRAWN = 2**20
"""Drawn beforehand, so that drawing is not timed; too many for the processor to learn their pattern."""
_STEPS_REPEATED = 100
"""Several episodes of random play."""


def random_actions(choices: int, games: int, seed: int) -> Iterator[NDArray[np.int64]]:
    steps = max(61, _ACTIONS_DRAWN // games)
    return itertools.cycle(list(np.random.default_rng(seed).integers(choices, size=(steps, games))))


def started(
    env_id: str, games: int, seed: int, action_count: int | None = None, **keywords: Any
) -> tuple[Any, Iterator[NDArray[np.int64]]]:
    """A batch that has been reset, and endless actions for it: any, or those below `action_count`."""
    envs: Any = gym.make_vec(env_id, num_envs=games, **keywords)
    envs.reset(seed=seed)
    return envs, random_actions(action_count or envs.single_action_space.n, games, seed)


def batch(env_id: str, games: int, seed: int, **keywords: Any) -> Workload:
    return _stepping_batch(*started(env_id, games, seed, **keywords))


def holding(env_id: str, games: int, seed: int, steps: int, **keywords: Any) -> Workload:
    """A batch that repeats each random action for so many steps. The games change at different times."""
    envs, _ = started(env_id, games, seed, **keywords)
    generator, count = np.random.default_rng(seed), _ACTIONS_DRAWN // games
    drawn: Any = generator.integers(envs.single_action_space.n, size=(count // steps + 2, games))
    turns = (np.arange(count)[:, None] + generator.integers(steps, size=games)) // steps
    return _stepping_batch(envs, itertools.cycle(list(np.take_along_axis(drawn, turns, axis=0))))


def digest(env_id: str, games: int, seed: int, **keywords: Any) -> bytes:
    """A hash of a batch's play, long enough for games to end: two that race must do the same work."""
    envs, actions = started(env_id, games, seed, **keywords)
    played = hashlib.sha256()
    for action in itertools.islice(actions, 300):
        observation, *outcome, _ = envs.step(action)
        for array in outcome:
            played.update(array.tobytes())
    for name in sorted(observation.keys() - {"hold", "can_hold"}):  # A batch without hold lacks these.
        played.update(observation[name].tobytes())
    envs.close()
    return played.digest()


def sb3_batch(env_id: str, games: int, seed: int, **keywords: Any) -> Workload:
    envs: Any = tetris_agents.make_sb3_vec_env(env_id, n_envs=games, seed=seed, **keywords)
    envs.reset()
    return _stepping_batch(envs, random_actions(envs.action_space.n, games, seed))


def _stepping_batch(envs: Any, actions: Iterator[NDArray[np.int64]]) -> Workload:
    games: int = envs.num_envs

    def burst() -> int:
        envs.step(next(actions))
        return games

    return timed(burst)


def unmasked(env_id: str, games: int, seed: int, **keywords: Any) -> Workload:
    """A batch that plays random unmasked actions. They are chosen once, and that play is then repeated."""
    envs, _ = started(env_id, games, seed, **keywords)
    start, generator, played = envs.clone_state(), np.random.default_rng(seed), []
    for _ in range(_STEPS_REPEATED):
        masks = envs.action_masks()
        played.append((masks * (1 + generator.random(masks.shape))).argmax(axis=1))
        envs.step(played[-1])

    def work(seconds: float) -> float:
        steps, spent = 0, 0.0
        while spent < seconds:
            envs.restore_state(start)
            began = time.perf_counter()
            for actions in played:
                envs.step(actions)
            steps, spent = steps + games * len(played), spent + time.perf_counter() - began
        return steps / spent

    return work


def masking(env_id: str, starts: list[dict[str, Any]], seed: int, **keywords: Any) -> Workload:
    """The masks of a batch that stays in these positions."""
    envs, _ = started(env_id, len(starts), seed, starts=starts, **keywords)

    def burst() -> int:
        return len(envs.action_masks())

    return timed(burst)


def single(env_id: str, seed: int, **keywords: Any) -> Workload:
    env: Any = gym.make(env_id, **keywords)
    env.reset(seed=seed)
    actions = np.random.default_rng(seed).integers(env.action_space.n, size=2**16).tolist()
    return stepping(env, itertools.cycle(actions).__next__, steps=100)


def copying(rules: Rules, games: int) -> Workload:
    """The limit for any environment that returns fresh boards: NumPy copying them, and nothing else."""
    boards = np.ones((games, rules.rows, rules.width), np.uint8)

    def burst() -> int:
        boards.copy()
        return games

    return timed(burst)


def evaluating(agent: str, task: str, games: int, seed: int) -> Workload:
    def burst() -> int:
        evaluation = tetris_agents.evaluate(agent, task, games, seed)
        return sum(result.decisions for result in evaluation.results)

    return timed(burst)


def deciding(agent: str, rules: Rules, pieces: int, seed: int) -> Workload:
    """The first placements of one game after another. Resets are not timed: they would hide the growth."""
    player, env = tetris_agents.load(agent), gym.make(PLACEMENTS, rules=rules)
    env.reset(seed=seed)

    def work(seconds: float) -> float:
        decisions, spent = 0, 0.0
        while spent < seconds:
            env.reset()
            start = time.perf_counter()
            decisions += player.play_out(env, pieces)
            spent += time.perf_counter() - start
        return decisions / spent

    return work
