"""The memory that a game takes in a batch, and whether a long run takes more."""

import itertools
import math
import tracemalloc
from collections.abc import Iterator
from contextlib import contextmanager

import gymnasium as gym

from tetris_cli.bench import workloads
from tetris_cli.bench.growth import BATCHES, size
from tetris_cli.bench.rows import Row
from tetris_cli.bench.timing import Bench
from tetris_cli.bench.workloads import KEYS
from tetris_env import Rules

_LONG_RUN_STEPS = 100_000_000


def memory(bench: Bench) -> list[Row]:
    drift = _drift(bench)  # First, since loading the compiled code is not a game's memory.
    return [*(_peak(bench, *batch) for batch in BATCHES), drift]


def peak_per_game(env_id: str, rules: Rules, games: int, seed: int) -> float:
    """In bytes, while a batch is made, reset and stepped."""
    actions = workloads.random_actions(7, games, seed)
    with _tracing():
        envs = gym.make_vec(env_id, num_envs=games, rules=rules)
        envs.reset(seed=seed)
        for action in itertools.islice(actions, 3):
            envs.step(action)
        return tracemalloc.get_traced_memory()[1] / games


def _peak(bench: Bench, rules: Rules, games: int) -> Row:
    peak, cells = peak_per_game(KEYS, rules, games, bench.seed), rules.rows * rules.width
    name = f"peak memory a game, {games:,} games, {size(rules)}"
    return Row(name, peak, "B", "its board", cells, peak / cells)


def _drift(bench: Bench) -> Row:
    games = 10_240
    calls = math.ceil(_LONG_RUN_STEPS * bench.effort / games)
    envs, actions = workloads.started(KEYS, games, bench.seed)
    in_use = []
    with _tracing():
        for stretch in (10, calls):
            for action in itertools.islice(actions, stretch):
                envs.step(action)
            in_use.append(tracemalloc.get_traced_memory()[0])
    before, after = in_use
    return Row(f"memory gained over {calls * games / 1e6:,.0f} M steps", after - before, "B", at_most=100_000)


@contextmanager
def _tracing() -> Iterator[None]:
    """Python and NumPy allocate where tracemalloc sees it, on every system, and kernels allocate nothing."""
    tracemalloc.start()
    try:
        yield
    finally:
        tracemalloc.stop()
