"""The observation types, `copy=False` and SB3's batch, each beside the batch with "board"."""

import importlib.util

from tetris_cli.bench import workloads
from tetris_cli.bench.growth import TENFOLD, size
from tetris_cli.bench.rows import Row
from tetris_cli.bench.timing import Bench
from tetris_cli.bench.workloads import GAMES, KEYS

# By obs_type and copy: the least share of the rate with "board".
_TARGETS = {
    ("features", True): 0.15,
    ("afterstates", True): 0.116,
    ("pixels", True): 0.022,
    ("pixels", False): 0.11,
    ("board", False): 1.5,
}
_SB3_TARGET = 0.7


def observations(bench: Bench) -> list[Row]:
    racers, targets = {}, {}
    for (obs_type, copy), target in _TARGETS.items():
        name = f'1,024 games, keys, "{obs_type}"{"" if copy else ", copy=False"}'
        racers[name] = workloads.batch(
            KEYS, GAMES, bench.seed, rules=bench.rules, obs_type=obs_type, copy=copy
        )
        targets[name] = target
    if importlib.util.find_spec("stable_baselines3"):
        name = "1,024 games, keys, SB3's batch"
        racers[name] = workloads.sb3_batch(KEYS, GAMES, bench.seed, rules=bench.rules)
        targets[name] = _SB3_TARGET
    board = 'the same with "board"'
    rates = bench.race({**racers, board: workloads.batch(KEYS, GAMES, bench.seed, rules=bench.rules)})
    return [*(rates.row(name, board, bench.target(targets[name])) for name in racers), _large_board(bench)]


def _large_board(bench: Bench) -> Row:
    """Only there does `copy=False` write less of a board."""
    reused, fresh = f'1,024 games, keys, "board", copy=False, {size(TENFOLD)}', "the same with copy=True"
    racers = {
        name: workloads.batch(KEYS, GAMES, bench.seed, rules=TENFOLD, copy=copy)
        for name, copy in ((reused, False), (fresh, True))
    }
    return bench.race(racers).row(reused, fresh)
