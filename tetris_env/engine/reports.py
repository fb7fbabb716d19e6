"""What a step writes about a game: its observation, its scalars, and any extra `info`."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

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

_Row = NDArray[np.int64]
"""One game's `scalars`, or some columns of them."""
WriteMask = Callable[[Spec, GameState, Board, Drops, NDArray[Any]], None]
Report = Callable[[Spec, StepParams, GameState, Board, Scratch, Memo, LockFacts, NDArray[Any], _Row], None]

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


@inlined
def _prepare_nothing(spec: Spec, game: GameState, board: Board, drops: Drops) -> None:
    pass


@inlined
def _write_nothing(spec: Spec, game: GameState, drops: Drops, out: _Row) -> None:
    pass


@inlined
def _list_moves(spec: Spec, game: GameState, board: Board, drops: Drops) -> None:
    list_current_moves(spec, game, board, drops.moves)


@inlined
def _write_moves(spec: Spec, game: GameState, drops: Drops, out: _Row) -> None:
    out[0] = drops.moves.is_cut
    if len(out) > 1:  # Only a dict observation has room for the rows.
        write_move_rows(spec, drops.moves, out[1:].view(np.int16))


@inlined
def _write_buttons_and_timers(spec: Spec, game: GameState, drops: Drops, out: _Row) -> None:
    if len(out) > 0:  # Only a dict observation has room for them.
        out[0] = game.buttons
        write_timers(spec, game, out[1:].view(np.float32))


class KindReport(NamedTuple):
    """What an action kind adds to the report."""

    prepare: Callable[[Spec, GameState, Board, Drops], None] = _prepare_nothing
    """Runs before the observation is written."""
    write: Callable[[Spec, GameState, Drops, _Row], None] = _write_nothing
    """Fills the kind's own columns of `scalars`, which are the last."""


PLAIN_REPORT = KindReport()
MOVES_REPORT = KindReport(_list_moves, _write_moves)
FRAMES_REPORT = KindReport(write=_write_buttons_and_timers)


@functools.cache
def report_for(observe: ObserveWithMemo, write_mask: WriteMask | None, kind_report: KindReport) -> Report:
    """Return the routine that reports one game. With `write_mask`, it can write extra `info`."""
    prepare, write_own = kind_report
    write_extras = _write_no_extras if write_mask is None else _extras_writer(write_mask)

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
        scalars: _Row,
    ) -> None:
        prepare(spec, game, board, scratch.drops)
        observe(spec, params, game, board, scratch, memo, observation)
        write_scalars(spec, game, scalars)
        write_extras(spec, params, game, board, scratch.drops, facts, scalars)
        write_own(spec, game, scratch.drops, scalars[params.kind_column :])

    return report


@inlined
def _write_no_extras(
    spec: Spec, params: StepParams, game: GameState, board: Board, drops: Drops, facts: LockFacts, out: _Row
) -> None:
    pass


@functools.cache
def _extras_writer(write_mask: WriteMask) -> Callable[..., None]:
    @routine
    def write_new_mask(
        spec: Spec, params: StepParams, game: GameState, board: Board, drops: Drops, mask: _Row
    ) -> None:
        mask[:] = 0
        fill_mask(spec, game, board, drops, write_mask, params.by_frames, mask)

    @inlined
    def write_extras(
        spec: Spec,
        params: StepParams,
        game: GameState,
        board: Board,
        drops: Drops,
        facts: LockFacts,
        out: _Row,
    ) -> None:
        extras = out[QUEUE + spec.preview : params.kind_column]
        if params.reports_facts:
            extras[SPIN], extras[COMBO], extras[BACK_TO_BACK] = facts.spin, facts.combo, facts.back_to_back
            extras[LEVEL], extras[ATTACK] = level_of(spec, game.lines), attack_of(spec, facts)
        if params.reports_mask:
            write_new_mask(spec, params, game, board, drops, extras[ACTION_MASK:])

    return write_extras
