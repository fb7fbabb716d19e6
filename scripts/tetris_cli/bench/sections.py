"""The benchmark's sections, by name."""

import dataclasses
from collections.abc import Callable

from tetris_cli.bench import (
    frames,
    growth,
    memory,
    moves,
    observations,
    own_algorithm,
    parallel,
    speed,
    startup,
    unused_rules,
    versus,
)
from tetris_cli.bench.rows import Row
from tetris_cli.bench.timing import Bench

_MEASURE: dict[str, Callable[[Bench], list[Row]]] = {
    "keys": speed.keys,
    "placements": speed.placements,
    "moves": moves.moves,
    "frames": frames.frames,
    "versus": versus.versus,
    "observations": observations.observations,
    "unused-rules": unused_rules.unused_rules,
    "agent": speed.agent,
    "own-algorithm": own_algorithm.own_algorithm,
    "parallel": parallel.parallel,
    "startup": startup.startup,
    "growth": growth.growth,
    "memory": memory.memory,
}


def run_section(name: str, bench: Bench) -> list[Row]:
    return [dataclasses.replace(row, section=name) for row in _MEASURE[name](bench)]
