"""What a user's own algorithm needs beside the step: copies, snapshots, an expert's actions, and starts."""

import itertools
from typing import Any

import gymnasium as gym
import numpy as np

import tetris_agents
from tetris_cli.bench import workloads
from tetris_cli.bench.rows import Row
from tetris_cli.bench.stopwatch import timed
from tetris_cli.bench.timing import Bench, Workload
from tetris_cli.bench.workloads import GAMES, KEYS, PLACEMENTS

_RULES = "basic"
_STARTS = 100


def own_algorithm(bench: Bench) -> list[Row]:
    return [*_search(bench), *_expert(bench), *_starts(bench)]


def _search(bench: Bench) -> list[Row]:
    copying, step = "1,024 games, copy + step + hash", "their step alone"
    restoring, single_step = "one game, restore + step + clone", "its step alone"
    rates = bench.race(
        {
            copying: _copying(bench.seed),
            step: workloads.batch(PLACEMENTS, GAMES, bench.seed, rules=_RULES),
            restoring: _restoring(bench.seed),
            single_step: workloads.single(PLACEMENTS, bench.seed, rules=_RULES),
        }
    )
    return [rates.row(copying, step, 0.3), rates.row(restoring, single_step, 0.75)]


def _copying(seed: int) -> Workload:
    """Every game is replaced by a random one of the batch, as in a step of beam search."""
    envs, actions = workloads.started(PLACEMENTS, GAMES, seed, rules=_RULES)
    sources, targets = workloads.random_actions(GAMES, GAMES, seed + 1), np.arange(GAMES)

    def burst() -> int:
        envs.copy_games(next(sources), targets)
        envs.step(next(actions))
        envs.position_hashes()
        return GAMES

    return timed(burst)


def _restoring(seed: int) -> Workload:
    env = _in_mid_game(gym.make(PLACEMENTS, rules=_RULES).unwrapped, seed)
    root, actions = env.clone_state(), range(env.action_space.n)

    def burst() -> int:
        for action in actions:
            env.restore_state(root)
            env.step(action)
            env.clone_state()
        return len(actions)

    return timed(burst)


def _expert(bench: Bench) -> list[Row]:
    batch, single = "1,024 games, best.act", "one game, best.act"
    envs = _in_mid_game(gym.make_vec(PLACEMENTS, GAMES, rules=_RULES), bench.seed)
    env = _in_mid_game(gym.make(PLACEMENTS, rules=_RULES), bench.seed)
    rates = bench.race({batch: _acting(envs, GAMES, 1), single: _acting(env, 1, 100)})
    return [rates.row(batch, single, 5)]


def _in_mid_game(env: Any, seed: int) -> Any:
    agent = tetris_agents.load("best")
    env.reset(seed=seed)
    for _ in range(50):
        env.step(agent.act(env))
    return env


def _acting(env: Any, games: int, calls: int) -> Workload:
    agent = tetris_agents.load("best")

    def burst() -> int:
        for _ in range(calls):
            agent.act(env)
        return games * calls

    return timed(burst)


def _starts(bench: Bench) -> list[Row]:
    """The starts are empty boards with given first pieces, so that episodes are as long as the usual ones."""
    queues = itertools.islice(itertools.permutations("IOTSZJL"), 0, None, 5040 // _STARTS)
    starts = [{"board": ["." * 10], "queue": "".join(queue)} for queue in queues][:_STARTS]
    rows = []
    for actions, env_id in (("keys", KEYS), ("placements", PLACEMENTS)):
        name, usual = f"1,024 games, {actions}, {_STARTS} starts", "the usual start"
        rates = bench.race(
            {
                name: workloads.batch(env_id, GAMES, bench.seed, rules=_RULES, starts=starts),
                usual: workloads.batch(env_id, GAMES, bench.seed, rules=_RULES),
            }
        )
        rows.append(rates.row(name, usual, 0.9))
    return rows
