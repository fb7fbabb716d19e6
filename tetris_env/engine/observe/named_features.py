"""Afterstate features by name. Only those that `StepParams` asks for are computed."""

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.features.afterstates import copy_features, measure_drops
from tetris_env.engine.features.records import ALL_TEN, FEATURE_COUNT, HOLES
from tetris_env.engine.features.skyline import Skyline, after_garbage, skyline_after
from tetris_env.engine.game.drops import Drop, Drops
from tetris_env.engine.game.garbage import garbage_follows
from tetris_env.engine.game.locking import attack_of, facts_of, locks_out, points_of
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import Board, GameState
from tetris_env.engine.jit.compiler import inlined, routine
from tetris_env.engine.params import LockEffect, RewardFactors, StepParams, lock_reward, step_reward
from tetris_env.engine.scratch import Scratch
from tetris_env.features import FEATURE_NAMES

_LINES, _HEIGHT_SUM, _MAX_HEIGHT, _BUMPINESS, _GAME_OVER, _REWARD, _ATTACK = range(
    FEATURE_COUNT, len(FEATURE_NAMES)
)
_OF_THE_SKYLINE = sum(
    1 << each for each in (HOLES, _LINES, _HEIGHT_SUM, _MAX_HEIGHT, _BUMPINESS, _REWARD, _ATTACK)
)
_OF_THE_ATTACK = 1 << _REWARD | 1 << _ATTACK
OF_THE_CELLS = ALL_TEN & ~_OF_THE_SKYLINE


@inlined
def measure_named(spec: Spec, params: StepParams, game: GameState, board: Board, scratch: Scratch) -> None:
    if params.wanted_features & OF_THE_CELLS:
        scratch.features.wanted = params.wanted_features
        measure_drops(spec, game, board, scratch.drops, scratch.features)
        scratch.features.wanted = ALL_TEN


@inlined
def write_named(
    spec: Spec,
    params: StepParams,
    game: GameState,
    board: Board,
    scratch: Scratch,
    drop: Drop,
    spin: int,
    out: NDArray[np.float32],
    start: int,
) -> None:
    drops, values, wanted = scratch.drops, scratch.named, params.wanted_features
    if wanted & OF_THE_CELLS:
        copy_features(scratch.features, drop, values, 0)
    if wanted & _OF_THE_SKYLINE:
        skyline = skyline_after(spec, game, board, drops, drop)
        values[_LINES], values[_HEIGHT_SUM], values[_MAX_HEIGHT], values[_BUMPINESS], values[HOLES] = skyline
        if wanted & _OF_THE_ATTACK:
            values[_ATTACK] = attack = _foreseen_attack(spec, game, drops, drop, spin, skyline)
            if wanted >> _REWARD & 1:
                reward = _foreseen_reward(spec, params.reward, game, board, drops, drop, spin, skyline)
                values[_REWARD] = reward + params.reward.attack * attack
    values[_GAME_OVER] = not drops.safe[drop.group, drop.x]
    for column in range(params.feature_count):
        out[start + column] = values[params.feature_columns[column]]


@inlined
def _foreseen_attack(
    spec: Spec, game: GameState, drops: Drops, drop: Drop, spin: int, skyline: Skyline
) -> int:
    if locks_out(spec, drops.form[drop.group], drops.landing[drop.group, drop.x]):
        return 0
    return attack_of(spec, facts_of(game, skyline.lines, spin, skyline.max_height))


@routine
def _foreseen_reward(
    spec: Spec,
    factors: RewardFactors,
    game: GameState,
    board: Board,
    drops: Drops,
    drop: Drop,
    spin: int,
    skyline: Skyline,
) -> float:
    """The drop's reward. It reads no random stream, so it ignores where the next piece appears."""
    group, x = drop
    form, landing, loses = drops.form[group], drops.landing[group, x], not drops.safe[group, x]
    if landing + spec.form_height[form] > spec.rows:
        return step_reward(factors, 0, loses)
    points, holes, bumpiness = 0, float(skyline.holes), float(skyline.bumpiness)
    if not locks_out(spec, form, landing):
        points = points_of(spec, facts_of(game, skyline.lines, spin, skyline.max_height), game.lines)
        if garbage_follows(spec, game.pieces + 1):
            holes, bumpiness = after_garbage(spec, game, board, drops, drop)
    height = landing - game.height_sum / spec.width
    effect = LockEffect(skyline.lines, holes - game.holes, bumpiness - game.bumpiness, height)
    return step_reward(factors, points, loses) + lock_reward(factors, effect)
