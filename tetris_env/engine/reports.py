"""What a step writes about a game: its observation, its scalars, and any extra `info`."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.drops import Drops
from tetris_env.engine.game.levels import level_of
from tetris_env.engine.game.locking import LockFacts, attack_of
from tetris_env.engine.game.moves import list_current_moves
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import Board, GameState
from tetris_env.engine.jit.compiler import inlined, routine
from tetris_env.engine.observe.memo import Memo, ObserveWithMemo
from tetris_env.engine.observe.moves import write_move_rows
from tetris_env.engine.observe.timers import write_timers
from tetris_env.engine.params import StepParams
from tetris_env.engine.results import QUEUE, write_scalars
from tetris_env.engine.scratch import Scratch

WriteMask = Callable[[Spec, GameState, Board, Drops, NDArray[Any]], None]
Report = Callable[
    [Spec, StepParams, GameState, Board, Scratch, Memo, LockFacts, NDArray[Any], NDArray[np.int64]], None
]
ExtendReport = Callable[[Report], Report]

# The extra columns of `scalars`, counted from the end of the preview. The mask takes all that are left.
SPIN, COMBO, BACK_TO_BACK, LEVEL, ATTACK, ACTION_MASK = range(6)


@inlined
def fill_mask(
    spec: Spec,
    game: GameState,
    board: Board,
    drops: Drops,
    write_mask: WriteMask,
    by_frames: bool,
    mask: NDArray[Any],
) -> None:
    """Write a game's action mask, which starts all false."""
    if game.over or (game.entry_wait and not by_frames):
        mask[0] = True
    else:
        write_mask(spec, game, board, drops, mask)


@functools.cache
def plain_report(observe: ObserveWithMemo) -> Report:
    @inlined
    def report(
        spec: Spec,
        params: StepParams,
        game: GameState,
        board: Board,
        scratch: Scratch,
        memo: Memo,
        facts: LockFacts,
        observation: NDArray[Any],
        scalars: NDArray[np.int64],
    ) -> None:
        observe(spec, params, game, board, scratch, memo, observation)
        write_scalars(spec, game, scalars)

    return report


@functools.cache
def report_with_extras(observe: ObserveWithMemo, write_mask: WriteMask) -> Report:
    plain = plain_report(observe)

    @inlined
    def report(
        spec: Spec,
        params: StepParams,
        game: GameState,
        board: Board,
        scratch: Scratch,
        memo: Memo,
        facts: LockFacts,
        observation: NDArray[Any],
        scalars: NDArray[np.int64],
    ) -> None:
        plain(spec, params, game, board, scratch, memo, facts, observation, scalars)
        if params.reports_facts:
            _write_facts(spec, game, facts, scalars[QUEUE + spec.preview :])
        if params.reports_mask:
            mask = scalars[QUEUE + spec.preview + ACTION_MASK :]
            _write_mask(spec, params, game, board, scratch, write_mask, mask)

    return report


@functools.cache
def report_with_moves(inner: Report) -> Report:
    @inlined
    def report(
        spec: Spec,
        params: StepParams,
        game: GameState,
        board: Board,
        scratch: Scratch,
        memo: Memo,
        facts: LockFacts,
        observation: NDArray[Any],
        scalars: NDArray[np.int64],
    ) -> None:
        moves, column = scratch.drops.moves, params.kind_column
        list_current_moves(spec, game, board, moves)
        inner(spec, params, game, board, scratch, memo, facts, observation, scalars[:column])
        scalars[column] = moves.is_cut
        if len(scalars) > column + 1:
            write_move_rows(spec, moves, scalars[column + 1 :].view(np.int16))

    return report


@functools.cache
def report_with_timers(inner: Report) -> Report:
    @inlined
    def report(
        spec: Spec,
        params: StepParams,
        game: GameState,
        board: Board,
        scratch: Scratch,
        memo: Memo,
        facts: LockFacts,
        observation: NDArray[Any],
        scalars: NDArray[np.int64],
    ) -> None:
        column = params.kind_column
        inner(spec, params, game, board, scratch, memo, facts, observation, scalars[:column])
        if len(scalars) > column:
            scalars[column] = game.buttons
            write_timers(spec, game, scalars[column + 1 :].view(np.float32))

    return report


def report_for(observe: ObserveWithMemo, write_mask: WriteMask | None, extend: ExtendReport | None) -> Report:
    """With `write_mask`, it can write extra `info`. `extend` adds what an action kind has to report."""
    report = plain_report(observe) if write_mask is None else report_with_extras(observe, write_mask)
    return report if extend is None else extend(report)


@inlined
def _write_facts(spec: Spec, game: GameState, facts: LockFacts, out: NDArray[np.int64]) -> None:
    out[SPIN], out[COMBO], out[BACK_TO_BACK] = facts.spin, facts.combo, facts.back_to_back
    out[LEVEL], out[ATTACK] = level_of(spec, game.lines), attack_of(spec, facts)


@routine
def _write_mask(
    spec: Spec,
    params: StepParams,
    game: GameState,
    board: Board,
    scratch: Scratch,
    write_mask: WriteMask,
    out: NDArray[np.int64],
) -> None:
    out[:] = 0
    fill_mask(spec, game, board, scratch.drops, write_mask, params.by_frames, out)
