"""What an environment adds to the rules, as kernels read it, and the reward that follows from it."""

from typing import Annotated, NamedTuple

import numpy as np

from tetris_env.engine.jit.compiler import inlined
from tetris_env.engine.jit.records import Bool, Float64, Int64, Int64s, Record
from tetris_env.features import FEATURE_NAMES

NEXT_STEP, SAME_STEP, DISABLED = range(3)
"""Gymnasium's modes of automatic reset."""
NO_LIMIT = np.iinfo(np.int64).max


class RewardFactors(Record):
    """The `RewardWeights`, scaled to the board; then a factor for the score, and two for a match."""

    lines: Float64
    multi_line: Float64
    piece: Float64
    holes: Float64
    bumpiness: Float64
    landing_height: Float64
    game_over: Float64
    score: Float64
    attack: Float64
    win: Float64


class StepParams(Record):
    reward: RewardFactors
    max_steps: Int64
    max_pieces: Int64
    max_lines: Int64
    max_steps_per_piece: Int64
    autoreset: Int64
    by_frames: Bool
    reports_facts: Bool  # whether `info` has the extra keys that describe a lock
    reports_mask: Bool
    slot_count: Int64  # of the "afterstates" observation
    # Its columns, as indices of FEATURE_NAMES.
    feature_count: Int64
    wanted_features: Int64  # a bit for each of them
    feature_columns: Annotated[Int64s, len(FEATURE_NAMES)]
    kind_column: Int64  # where an action kind's own `scalars` begin, such as the moves or the timers


class LockEffect(NamedTuple):
    """The quantities of a lock that the reward weighs."""

    rows: int
    holes: float
    """The change over the step; so is `bumpiness`."""
    bumpiness: float
    height_above_mean: float


@inlined
def step_reward(factors: RewardFactors, points: int, loses: bool) -> float:
    return factors.score * points + factors.game_over * loses


@inlined
def lock_reward(factors: RewardFactors, effect: LockEffect) -> float:
    """What a step earns beyond `step_reward` if it locks a piece."""
    return (
        factors.lines * effect.rows
        + factors.multi_line * (effect.rows * (effect.rows - 1) // 2)
        + factors.piece
        + factors.holes * effect.holes
        + factors.bumpiness * effect.bumpiness
        + factors.landing_height * max(effect.height_above_mean, 0.0)
    )
