"""How long a new process takes to make its first step, and an agent its first move."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from tetris_cli.bench.rows import Row
from tetris_cli.bench.timing import Bench

_FIRST_STEP = """
import gymnasium, tetris_env
env = gymnasium.make("BigTetris-v0")
env.reset(seed=0)
env.step(0)
"""
_FIRST_MOVE = """
import tetris_agents
tetris_agents.load("best").act(env)
"""


def startup(bench: Bench) -> list[Row]:
    repeats = max(1, round(5 * bench.effort))
    with tempfile.TemporaryDirectory() as empty_cache:
        variables = {"NUMBA_CACHE_DIR": empty_cache, "BIGTETRIS_QUIET": "1"}
        cold, *warm = (_seconds(["-c", _FIRST_STEP], **variables) for _ in range(1 + repeats))
        first_move = _seconds(["-c", _FIRST_STEP + _FIRST_MOVE], **variables) - statistics.median(warm)
    help_seconds = [_seconds(["-m", "tetris_cli", "--help"]) for _ in range(repeats)]
    return [
        Row("import, make, reset and step, warm cache", statistics.median(warm), "s", at_most=1.5),
        Row("import, make, reset and step, empty cache", cold, "s", at_most=15),
        Row("then the first move of best, empty cache", first_move, "s"),
        Row("bigtetris --help", statistics.median(help_seconds), "s"),
    ]


def _seconds(arguments: list[str], **variables: str) -> float:
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, *arguments], env=os.environ | variables, stdout=subprocess.DEVNULL, check=True
    )
    return time.perf_counter() - start
