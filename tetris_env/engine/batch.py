"""The kernel that steps a batch, and the order in which it takes the games."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.frames import DROP
from tetris_env.engine.game.keys import HARD_DROP
from tetris_env.engine.game.locking import NOTHING_CLEARED
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.starts import StartTable, begin_as_usual, begin_from_starts
from tetris_env.engine.game.state import GameState, State, board_of
from tetris_env.engine.jit.compiler import inlined, named_kernel, routine
from tetris_env.engine.jit.lanes import BYTES, LANES, prefetch
from tetris_env.engine.jit.records import Records
from tetris_env.engine.observe.memo import ObserveWithMemo
from tetris_env.engine.params import StepParams
from tetris_env.engine.reports import KindReport, Report, WriteMask, report_for
from tetris_env.engine.results import FLAGS, Finals, Results
from tetris_env.engine.scratch import BLOCK, Scratch
from tetris_env.engine.step import ApplyAction, BeginEpisode, step_game

FastPath = Callable[[Spec, StepParams, GameState, int], bool]
"""Plays the step, and returns true, if it is one that it knows to have no reward and to end nothing."""

_GAMES_AHEAD = 3


@inlined
def no_fast_path(spec: Spec, params: StepParams, game: GameState, action: int) -> bool:
    return False


@functools.cache
def step_kernel(
    apply_action: ApplyAction,
    fast_path: FastPath,
    observe: ObserveWithMemo,
    write_mask: WriteMask | None,
    kind_report: KindReport,
) -> Callable[..., int]:
    """Return the kernel for one kind of action and one observation. Only those in use are compiled.

    With `write_mask`, it takes a `StartTable` and can report extra `info`. Without, it has neither cost.
    """
    begin: BeginEpisode = begin_as_usual if write_mask is None else begin_from_starts
    report = report_for(observe, write_mask, kind_report)

    def step(
        specs: Records[Spec],
        state: State,
        all_params: Records[StepParams],
        scratches: Records[Scratch],
        memos: NDArray[np.int64],
        starts: StartTable | None,
        actions: NDArray[np.int64],
        results: Results,
        finals: Finals,
        start: int,
        stop: int,
    ) -> int:
        """Step the games from `start` to `stop`. Return how many have a row in `finals`."""
        spec, params, scratch = specs[0], all_params[0], scratches[0]
        _clear_outcomes(results, start, stop)
        final_count = 0
        for first in range(start, stop, BLOCK):
            last = min(first + BLOCK, stop)
            low, high = _try_fast_path(
                spec, params, state, scratch, memos, actions, fast_path, report, results, first, last
            )
            for place in range(low, high):
                index = scratch.deferred[place]
                action = actions[index]
                final_count += step_game(
                    spec,
                    params,
                    state,
                    index,
                    scratch,
                    memos[index],
                    starts,
                    action,
                    apply_action,
                    begin,
                    report,
                    results,
                    finals,
                )
        return final_count

    return named_kernel(step, apply_action, fast_path, *kind_report, write_mask or begin, observe)


@routine
def _try_fast_path(
    spec: Spec,
    params: StepParams,
    state: State,
    scratch: Scratch,
    memos: NDArray[np.int64],
    actions: NDArray[np.int64],
    fast_path: FastPath,
    report: Report,
    results: Results,
    first: int,
    last: int,
) -> tuple[int, int]:
    """Step the games that the fast path covers. Return the span of `scratch.deferred` that lists the others.

    Each game is observed at once, so that its arithmetic overlaps the writes. The list grows from its
    middle, hard drops to one side, so that the processor can predict the branches of the full steps.
    """
    low = high = BLOCK
    for index in range(first, last):
        game = state.games[index]
        if fast_path(spec, params, game, actions[index]):
            _prefetch_results(results.observations, results.scalars, index)
            board = board_of(state, index)
            observation, scalars = results.observations[index], results.scalars[index]
            report(spec, params, game, board, scratch, memos[index], NOTHING_CLEARED, observation, scalars)
        else:
            # Writing to both ends saves a branch.
            scratch.deferred[low - 1] = scratch.deferred[high] = index
            is_hard_drop = _is_hard_drop(params, game, actions[index])
            low, high = low - is_hard_drop, high + (not is_hard_drop)
            _prefetch_board(spec, state, index)
    return low, high


@inlined
def _is_hard_drop(params: StepParams, game: GameState, action: int) -> bool:
    return action & ~game.buttons & DROP != 0 if params.by_frames else action == HARD_DROP


@inlined
def _clear_outcomes(results: Results, start: int, stop: int) -> None:
    results.rewards[start:stop] = 0
    for flag in range(FLAGS):
        results.flags[flag][start:stop] = False


@inlined
def _prefetch_results(observations: NDArray[Any], scalars: NDArray[np.int64], index: int) -> None:
    """Ask for the start of a later game's rows. The processor follows on from there by itself."""
    later = index + _GAMES_AHEAD
    for line in range(2):
        prefetch(scalars, (later, line * BYTES // 8))
    for line in range(8):
        prefetch(observations, (later, line * BYTES))


@inlined
def _prefetch_board(spec: Spec, state: State, index: int) -> None:
    """Ask for what a lock would touch. Few games lock in a step, so the processor cannot guess which."""
    game = state.games[index]
    prefetch(state.heights, (index, 0))
    prefetch(state.heights, (index, LANES))
    prefetch(state.row_fill, (index, game.stack_height))
    prefetch(state.cells, (index, (spec.rows - game.stack_height) * spec.width))
    prefetch(game.streams, 0)
