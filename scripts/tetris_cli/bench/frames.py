"""Playing by frames, beside playing the same rules by keys."""

from tetris_cli.bench import workloads
from tetris_cli.bench.rows import Row
from tetris_cli.bench.timing import Bench
from tetris_cli.bench.workloads import FRAMES, GAMES, KEYS


def frames(bench: Bench) -> list[Row]:
    """The cost of a frame depends on how often the buttons change, so each is measured three ways."""
    rows = []
    for rules in ("nes", "guideline", "big"):
        ours = {
            f"1,024 games, frames, {rules}, {name}": workload
            for name, workload in (
                ("new random buttons each frame", workloads.batch(FRAMES, GAMES, bench.seed, rules=rules)),
                ("each held for 8 frames", workloads.holding(FRAMES, GAMES, bench.seed, 8, rules=rules)),
                ("no buttons", workloads.batch(FRAMES, GAMES, bench.seed, rules=rules, action_count=1)),
            )
        }
        baseline = "the same by random keys"
        rates = bench.race(ours | {baseline: workloads.batch(KEYS, GAMES, bench.seed, rules=rules)})
        rows += [rates.row(name, baseline, 1.0) for name in ours]
    return rows
