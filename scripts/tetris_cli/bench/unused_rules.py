"""What a game pays for rules that are switched on, but never come into play."""

from tetris_cli.bench import workloads
from tetris_cli.bench.rows import Row
from tetris_cli.bench.timing import Bench
from tetris_cli.bench.workloads import GAMES, KEYS
from tetris_env import Action
from tetris_env.rules import MAX_COUNT


def unused_rules(bench: Bench) -> list[Row]:
    """Both batches press the same keys, never `HOLD`, and no game lasts until its first garbage row."""
    usual, switched_on = "1,024 games, keys, 20×40", "1,024 games, keys, 20×40, hold and garbage unused"
    unused = {"hold": True, "garbage_every": MAX_COUNT, "action_count": int(Action.HOLD)}
    if workloads.digest(KEYS, GAMES, bench.seed) != workloads.digest(KEYS, GAMES, bench.seed, **unused):
        raise RuntimeError("A rule that never comes into play has changed the game.")
    rates = bench.race(
        {
            usual: workloads.batch(KEYS, GAMES, bench.seed),
            switched_on: workloads.batch(KEYS, GAMES, bench.seed, **unused),
        }
    )
    return [rates.row(usual), rates.row(switched_on, usual, 0.9)]
