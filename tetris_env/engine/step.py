"""The kernel that steps a batch: play, reward, time limits, autoreset and observation, in one pass."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.airborne import glide
from tetris_env.engine.game.dealing import restart
from tetris_env.engine.game.drops import BLOCK
from tetris_env.engine.game.keys import HARD_DROP, press
from tetris_env.engine.game.placements import place
from tetris_env.engine.game.state import Board, Record, State, board_of, prefetch_board, record_type
from tetris_env.engine.jit.compiler import inlined, kernel
from tetris_env.engine.results import (
    FLAGS,
    ILLEGAL,
    LOCKED,
    TERMINATED,
    TRUNCATED,
    Results,
    prefetch_later_rows,
    write_numbers,
)
from tetris_env.rewards import REWARD_TERMS

LOOK, RESET = -1, -2
"""In place of an action: only observe the game, or start its next episode."""

NEXT_STEP, SAME_STEP, DISABLED = range(3)
NO_LIMIT = np.iinfo(np.int64).max

TERMS = record_type(
    [
        *((name, "f8") for name in (*REWARD_TERMS, "score")),
        ("max_steps", "i8"),
        ("max_pieces", "i8"),
        ("max_steps_per_piece", "i8"),
        ("autoreset", "i8"),
    ]
)
"""What an environment adds to the rules: the reward's factors, the limits and the autoreset mode."""

Observer = Callable[[Record, Record, Board, Record, NDArray[Any]], None]
ACTION_KINDS = ("keys", "placements")


@inlined
def begin_step(game: Record) -> None:
    game.locked = game.moved = False
    game.cleared = game.cleared_bits = 0
    game.steps += 1
    game.piece_steps += 1


@inlined
def end_step(terms: Record, game: Record) -> bool:
    """Return whether a limit truncates the episode. Like `TimeLimit`, the step limit does, lost or not."""
    capped = (game.pieces >= terms.max_pieces) | (game.piece_steps >= terms.max_steps_per_piece)
    truncated: bool = (capped & (not game.over)) | (game.steps >= terms.max_steps)
    game.ended = game.over | truncated
    return truncated


@inlined
def _reward(spec: Record, terms: Record, game: Record, before: tuple[int, int, int, int]) -> float:
    score, holes, bumpiness, height_sum = before
    reward: float = terms.score * (game.score - score) + terms.game_over * game.over
    if game.locked:
        rows = game.cleared
        reward += (
            terms.lines * rows
            + terms.multi_line * (rows * (rows - 1) // 2)
            + terms.piece
            + terms.holes * (game.holes - holes)
            + terms.bumpiness * (game.bumpiness - bumpiness)
            + terms.landing_height * max(game.landing - height_sum / spec.width, 0.0)
        )
    return reward


@functools.cache
def step_kernel(action_kind: str, observe: Observer) -> Callable[..., int]:
    """Return the kernel for one kind of action and one observation. Only those in use are compiled."""
    # The kernel must close over no `spliced` function: the cache's key would differ in every process.
    by_keys = action_kind == "keys"

    def step(
        specs: NDArray[np.record],
        all_terms: NDArray[np.record],
        state: State,
        sheets: NDArray[np.record],
        actions: NDArray[np.int64],
        results: Results,
        finals: tuple[NDArray[Any], NDArray[np.int64]],
        start: int,
        stop: int,
    ) -> int:
        """Step the games from `start` to `stop`. Return how many ended and were reset within the step.

        Those games' last image and numbers go into `finals`.
        """
        spec, terms, drops = specs[0], all_terms[0], sheets[0]
        images, numbers, rewards, flags = results
        rewards[start:stop] = 0
        for flag in range(FLAGS):
            flags[flag][start:stop] = False
        replaced = 0
        for first in range(start, stop, BLOCK):
            last = min(first + BLOCK, stop)
            hard = others = 0
            for index in range(np.uint64(first), np.uint64(last)):
                game = state.games[index]
                if by_keys:
                    prefetch_later_rows(images, numbers, index)
                if by_keys and glide(spec, terms, game, actions[index]):
                    observe(spec, game, board_of(state, index), drops, images[index])
                    write_numbers(spec, game, numbers[index])
                else:
                    # Hard drops gather at one end, so that the processor can guess the full step's branches.
                    is_hard = actions[index] == HARD_DROP
                    drops.waiting[np.uint64(BLOCK - hard - 1)] = index
                    drops.waiting[np.uint64(BLOCK + others)] = index
                    hard, others = hard + is_hard, others + (not is_hard)
                    prefetch_board(spec, state, index)
            for turn in range(BLOCK - hard, BLOCK + others):
                index = drops.waiting[np.uint64(turn)]
                game, board, action = state.games[index], board_of(state, index), actions[index]
                if action == RESET or (game.ended and terms.autoreset == NEXT_STEP and action != LOOK):
                    resets = True
                elif action == LOOK:
                    flags[TERMINATED, index], resets = game.over, False
                else:
                    begin_step(game)
                    if game.over:
                        flags[ILLEGAL, index] = action != 0
                    else:
                        before = game.score, game.holes, game.bumpiness, game.height_sum
                        if by_keys:
                            press(spec, game, board, action)
                        else:
                            flags[ILLEGAL, index] = place(spec, game, board, drops, action)
                        rewards[index] = _reward(spec, terms, game, before)
                    flags[TRUNCATED, index] = end_step(terms, game)
                    flags[TERMINATED, index], flags[LOCKED, index] = game.over, game.locked
                    resets = game.ended and terms.autoreset == SAME_STEP
                    if resets:
                        observe(spec, game, board, drops, finals[0][index])
                        write_numbers(spec, game, finals[1][index])
                        replaced += 1
                if resets:
                    restart(spec, game, board)
                observe(spec, game, board, drops, images[index])
                write_numbers(spec, game, numbers[index])
        return replaced

    step.__qualname__ = f"step_{action_kind}_{observe.__name__}"
    return kernel(step)
