"""Two threads and two worker processes, against one, with a check that the results are the same."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import tetris_agents
from tetris_cli.bench import workloads
from tetris_cli.bench.rows import Row
from tetris_cli.bench.timing import Bench, Rates
from tetris_cli.bench.workloads import KEYS

GAMES = 4096
_EVALUATION_SECONDS = 10
_BUSY_UNTIL_INPUT_ENDS = """
import os, sys, threading
threading.Thread(target=lambda: (sys.stdin.read(), os._exit(0))).start()
print(flush=True)
while True:
    pass
"""


def parallel(bench: Bench) -> list[Row]:
    return [*_threads(bench), *_workers(bench)]


def _threads(bench: Bench) -> list[Row]:
    if len({workloads.digest(KEYS, GAMES, bench.seed, rules=bench.rules, num_threads=n) for n in (1, 2)}) > 1:
        raise RuntimeError("Two threads gave other results than one.")
    two, busy, one = "4,096 games, keys, num_threads=2", "the same, with every core busy", "one thread"
    shared, alone = (
        workloads.batch(KEYS, GAMES, bench.seed, rules=bench.rules, num_threads=n) for n in (2, 1)
    )
    idle_row = bench.race({two: shared, one: alone}).row(two, one, bench.target(1.5))
    with _busy_cores():
        return [idle_row, bench.race({busy: shared, one: alone}).row(busy, one, bench.target(1 / 1.2))]


@contextmanager
def _busy_cores() -> Iterator[None]:
    """A process for each core. They end with the block, or with this process, however that ends."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    command = [sys.executable, "-S", "-c", _BUSY_UNTIL_INPUT_ENDS]
    with ExitStack() as stack:
        processes = [
            stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
            for _ in range(cores)
        ]
        for process in processes:
            assert process.stdout is not None
            process.stdout.readline()
        yield


def _workers(bench: Bench) -> list[Row]:
    """One long turn each, since starting a process takes as long as many of the usual turns."""
    trial = tetris_agents.evaluate("bcts", "research-10x10", 10, bench.seed)
    games_a_second = trial.decisions_per_second / (trial.pieces_mean or 1)
    games = max(2, round(games_a_second * _EVALUATION_SECONDS * bench.effort))
    two, whole, one = "evaluate --workers 2", "evaluate --workers 2, with their start", "one worker"
    evaluations, seconds = {}, {}
    for workers in (1, 2):
        start = time.perf_counter()
        evaluations[workers] = tetris_agents.evaluate(
            "bcts", "research-10x10", games, bench.seed, workers=workers
        )
        seconds[workers] = time.perf_counter() - start
    if evaluations[1] != evaluations[2]:
        raise RuntimeError("Two workers gave other results than one.")
    decisions = sum(result.decisions for result in evaluations[1].results)
    rates = Rates(
        {
            two: [evaluations[2].decisions_per_second],
            whole: [decisions / seconds[2]],
            one: [decisions / seconds[1]],
        }
    )
    return [rates.row(two, one, 1.5), rates.row(whole, one)]
