"""Playing by moves: its rate beside that by placements, and how its time and memory grow."""

import math

import numpy as np

from tetris_cli.bench import workloads
from tetris_cli.bench.growth import size
from tetris_cli.bench.memory import peak_per_game
from tetris_cli.bench.rows import Row
from tetris_cli.bench.timing import Bench, Workload
from tetris_cli.bench.workloads import GAMES, MOVES, PLACEMENTS
from tetris_env import PRESETS, Rules

GUIDELINE = PRESETS["guideline"]
_CELLS_OF_RUBBLE = 400_000
"""In each batch. The processor would learn the branches of a few small boards by heart."""
_STACKS = (
    (GUIDELINE, 10),
    (GUIDELINE.replace(height=400), 10),
    (GUIDELINE.replace(width=100), 10),
    (GUIDELINE.replace(height=110), 100),
    (GUIDELINE.replace(width=100, height=110), 100),
    (GUIDELINE.replace(width=256, height=512), 500),
)


def moves(bench: Bench) -> list[Row]:
    return [*_beside_placements(bench), *_time_growth(bench), *_memory_growth(bench)]


def _beside_placements(bench: Bench) -> list[Row]:
    """Most random actions lie beyond the list, which must then be found before the lock as well as after."""
    rows = []
    for name, workload, keywords, target in (
        ("guideline", workloads.batch, {"rules": GUIDELINE}, 0.05),
        ("guideline, unmasked actions", workloads.unmasked, {"rules": GUIDELINE}, 0.05),
        ("guideline, with features", workloads.batch, {"rules": GUIDELINE, "obs_type": "afterstates"}, None),
        ("20×40", workloads.batch, {}, None),
    ):
        ours, baseline = f"1,024 games, moves, {name}", "the same by placements"
        racers = {
            ours: workload(MOVES, GAMES, bench.seed, **keywords),
            baseline: workload(PLACEMENTS, GAMES, bench.seed, **keywords),
        }
        rows.append(bench.race(racers).row(ours, baseline, target))
    return rows


def _time_growth(bench: Bench) -> list[Row]:
    """Each target is the share of the rate that is left if time grows as width × stack height."""
    cases = {f"moves, {size(rules)}, {stack} rows of rubble": (rules, stack) for rules, stack in _STACKS}
    rates = bench.race({name: _in_rubble(*case, bench.seed) for name, case in cases.items()})
    usual, *others = cases
    areas = {name: rules.width * stack for name, (rules, stack) in cases.items()}
    shares = {name: areas[usual] / areas[name] for name in others if areas[name] > areas[usual]}
    return [rates.row(name, usual, shares.get(name)) for name in others]


def _in_rubble(rules: Rules, stack: int, seed: int) -> Workload:
    """Finding the moves on stacks with one cell in four filled, deep into which a piece can slip."""
    games = math.ceil(_CELLS_OF_RUBBLE / (stack * rules.width))
    filled = np.random.default_rng(seed).random((games, stack, rules.width)) < 0.25
    filled[:, :, 0] = False  # No row may be full.
    return workloads.masking(MOVES, [{"board": board} for board in filled], seed, rules=rules)


def _memory_growth(bench: Bench) -> list[Row]:
    """A batch has room for a stack that fills the board, so each target is the ratio of the cells."""
    usual, rows = peak_per_game(MOVES, GUIDELINE, GAMES, bench.seed), []
    for rules in (GUIDELINE.replace(width=65, height=105), GUIDELINE.replace(width=256, height=512)):
        peak = peak_per_game(MOVES, rules, GAMES, bench.seed)
        cells = rules.width * rules.rows / (GUIDELINE.width * GUIDELINE.rows)
        name, baseline = f"peak memory a game, moves, {size(rules)}", f"the same, {size(GUIDELINE)}"
        rows.append(Row(name, peak, "B", baseline, usual, peak / usual, at_most=cells))
    return rows
