"""One step of one game: apply the action, lock, compute the reward, check the limits, reset, observe."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.applied import Applied
from tetris_env.engine.game.dealing import restart
from tetris_env.engine.game.drops import Drops
from tetris_env.engine.game.locking import NOTHING_CLEARED, LockFacts, lock_and_spawn
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import Board, GameState
from tetris_env.engine.jit.compiler import inlined
from tetris_env.engine.jit.records import Float64, Int64, Record
from tetris_env.engine.results import (
    ILLEGAL,
    LOCKED,
    TERMINATED,
    TRUNCATED,
    Finals,
    Results,
    write_scalars,
)
from tetris_env.engine.scratch import Scratch

ApplyAction = Callable[[Spec, GameState, Board, Drops, int], Applied]
Observe = Callable[[Spec, GameState, Board, Scratch, NDArray[Any]], None]

OBSERVE_ONLY, RESET = -1, -2
"""Given in place of a game's action. So a batch can reset some of its games, with no second kernel."""

NEXT_STEP, SAME_STEP, DISABLED = range(3)
"""Gymnasium's modes of automatic reset."""
NO_LIMIT = np.iinfo(np.int64).max


class RewardFactors(Record):
    """Those of `RewardWeights`, scaled to the board, and one for the change in score."""

    lines: Float64
    multi_line: Float64
    piece: Float64
    holes: Float64
    bumpiness: Float64
    landing_height: Float64
    game_over: Float64
    score: Float64


class StepParams(Record):
    """What an environment adds to the rules."""

    reward: RewardFactors
    max_steps: Int64
    max_pieces: Int64
    max_steps_per_piece: Int64
    autoreset: Int64


class Played(NamedTuple):
    reward: float
    truncated: bool
    illegal: bool


class _Before(NamedTuple):
    score: int
    holes: int
    bumpiness: int
    height_sum: int


@inlined
def step_game(
    spec: Spec,
    params: StepParams,
    game: GameState,
    board: Board,
    scratch: Scratch,
    action: int,
    apply_action: ApplyAction,
    observe: Observe,
    results: Results,
    finals: Finals,
    index: int,
) -> bool:
    """Fill the game's part of `results`, where rewards and flags start at 0.

    Return whether the episode ended and was reset, so that its last observation is in `finals`.
    """
    has_final = False
    if action == OBSERVE_ONLY:
        results.flags[TERMINATED, index], resets = game.over, False
    else:
        resets = action == RESET or (game.ended and params.autoreset == NEXT_STEP)
        if not resets:
            played = play_action(spec, params, game, board, scratch.drops, action, apply_action)
            _write_outcome(game, played, results, index)
            resets = has_final = game.ended and params.autoreset == SAME_STEP
    if has_final:
        observe(spec, game, board, scratch, finals.observations[index])
        write_scalars(spec, game, finals.scalars[index])
    if resets:
        restart(spec, game, board)
    observe(spec, game, board, scratch, results.observations[index])
    write_scalars(spec, game, results.scalars[index])
    return has_final


@inlined
def play_action(
    spec: Spec,
    params: StepParams,
    game: GameState,
    board: Board,
    drops: Drops,
    action: int,
    apply_action: ApplyAction,
) -> Played:
    """The step as far as the limits. Once the game is over, only action 0 is legal, and nothing changes."""
    game.locked = game.moved = False
    game.cleared = game.cleared_bits = 0
    game.steps += 1
    game.piece_steps += 1
    reward, illegal = 0.0, action != 0
    if not game.over:
        before = _Before(game.score, game.holes, game.bumpiness, game.height_sum)
        locks, illegal = apply_action(spec, game, board, drops, action)
        facts = lock_and_spawn(spec, game, board) if locks else NOTHING_CLEARED
        reward = _reward(spec, params.reward, game, facts, before)
    return Played(reward, _check_limits(params, game), illegal)


@inlined
def _reward(spec: Spec, factors: RewardFactors, game: GameState, facts: LockFacts, before: _Before) -> float:
    reward = factors.score * (game.score - before.score) + factors.game_over * game.over
    if game.locked:
        reward += (
            factors.lines * facts.rows
            + factors.multi_line * (facts.rows * (facts.rows - 1) // 2)
            + factors.piece
            + factors.holes * (game.holes - before.holes)
            + factors.bumpiness * (game.bumpiness - before.bumpiness)
            + factors.landing_height * max(game.landing - before.height_sum / spec.width, 0.0)
        )
    return reward


@inlined
def _check_limits(params: StepParams, game: GameState) -> bool:
    """Return whether the episode is truncated. As in `TimeLimit`, the step limit applies, lost or not."""
    capped = (game.pieces >= params.max_pieces) | (game.piece_steps >= params.max_steps_per_piece)
    truncated = (capped & (not game.over)) | (game.steps >= params.max_steps)
    game.ended = game.over | truncated
    return truncated


@inlined
def _write_outcome(game: GameState, played: Played, results: Results, index: int) -> None:
    flags = results.flags
    results.rewards[index] = played.reward
    flags[TERMINATED, index], flags[TRUNCATED, index] = game.over, played.truncated
    flags[LOCKED, index], flags[ILLEGAL, index] = game.locked, played.illegal
