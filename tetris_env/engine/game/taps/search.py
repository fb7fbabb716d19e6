"""A search over presses, which plays the engine's own frames and so holds under any rules.

A node is the piece at a moment when it may be pressed. From there it is pressed at once, or left until it
falls: a later press in the same row leads to a node that the early one becomes by waiting. Every piece can
lock where a hard drop would leave it, so no lock is played out.

A quick pass visits each pose once, and mostly finds every wanted lock. If not, an exact pass follows, which
drops a node only for another that can do all that it can.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_env.actions import SPINS
from tetris_env.engine.game.board import ghost_y
from tetris_env.engine.game.frames import (
    CCW,
    CW,
    DOWN,
    LEFT,
    RIGHT,
    begin_frame,
    frames_left_to_hang,
    move_in_frame,
    ticks_per_row,
)
from tetris_env.engine.game.keys import rests
from tetris_env.engine.game.locking import spin_of
from tetris_env.engine.game.spec import NO_SPIN, RUSH, TICKS, Spec
from tetris_env.engine.game.state import Board, GameState
from tetris_env.engine.jit.compiler import as_int64, inlined, routine
from tetris_env.engine.jit.heap import allocator, free
from tetris_env.engine.jit.records import Bool, Int32, Int64, Record, Records, dtype_of

_WAIT = 0
_CHOICES = (LEFT, RIGHT, CW, CCW, LEFT | CW, RIGHT | CW, LEFT | CCW, RIGHT | CCW, DOWN, _WAIT)
_SPIN_COUNT = len(SPINS)

FIRST_CAPACITY, MOST_NODES = 2**11, 2**23
"""Memory grows until the search fits."""
NO_NODE = 0
UNWANTED, WANTED, FOUND = range(3)
FINISHED, OUT_OF_ROOM = range(2)


class Node(Record):
    key: Int64  # nodes are compared only if their keys are equal
    frame: Int64
    # The rest of what frames change in `GameState`, and that matters to presses of one frame.
    form: Int32
    x: Int32
    y: Int32
    kick: Int32
    buttons: Int32
    fall_ticks: Int32
    rest_frames: Int32
    restarts: Int32
    lowest: Int32
    dropping: Bool
    down_was_pressed: Bool
    # The search.
    is_beaten: Bool
    next_in_bucket: Int32
    parent: Int32
    press: Int32  # what led here from the parent


class Progress(Record):
    missing: Int64  # wanted locks that are still to be found
    node_count: Int64
    is_exact: Bool
    # The latest find.
    found_from: Int64
    found_by: Int64


class Search(NamedTuple):
    locks: NDArray[np.uint8]
    """By `lock_index`: `UNWANTED`, `WANTED` or `FOUND`."""
    trial: GameState
    progress: Progress


allocate_locks, allocate_games = allocator(np.uint8), allocator(dtype_of(GameState))
allocate_progress = allocator(dtype_of(Progress))
_allocate_nodes, _allocate_buckets = allocator(dtype_of(Node)), allocator(np.int32)


@inlined
def lock_index(spec: Spec, form: int, x: int, y: int, spin: int) -> int:
    """A number for each place and spin of a piece. Forms with the same cells share it."""
    return int(((y * 4 + spec.canonical[form]) * spec.width + x) * _SPIN_COUNT + spin)


@inlined
def lock_count(spec: Spec) -> int:
    return int(4 * spec.rows * spec.width * _SPIN_COUNT)


@inlined
def _copy_piece(source: GameState | Node, target: GameState | Node) -> None:
    target.form, target.x, target.y, target.kick = source.form, source.x, source.y, source.kick
    target.frame, target.buttons, target.fall_ticks = source.frame, source.buttons, source.fall_ticks
    target.rest_frames, target.restarts, target.lowest = source.rest_frames, source.restarts, source.lowest
    target.dropping, target.down_was_pressed = source.dropping, source.down_was_pressed


@routine
def play_frame(spec: Spec, game: GameState, board: Board, buttons: int) -> bool:
    """Return whether the piece locks."""
    return move_in_frame(spec, game, board, begin_frame(spec, game, buttons))


@inlined
def _is_out_of_view(spec: Spec, game: GameState) -> bool:
    return bool(game.lowest >= spec.timing.hidden_from)


@inlined
def _every_frame_counts(spec: Spec, game: GameState) -> bool:
    """While the piece hangs or has yet to fall into view, a late press may do more than an early one."""
    return frames_left_to_hang(spec, game) >= 0 or _is_out_of_view(spec, game)


@routine
def _skip_idle_frames(spec: Spec, game: GameState, board: Board, most: int) -> int:
    """Pass over frames in which nothing happens but that the next fall comes nearer. Return how many."""
    frames = min((ticks_per_row(spec, game) - 1 - game.fall_ticks) // TICKS, most)
    if (
        frames <= 0
        or _every_frame_counts(spec, game)
        or (spec.timing.lock_delay and rests(spec, game, board))
    ):
        return 0
    game.frame, game.fall_ticks, game.buttons = game.frame + frames, game.fall_ticks + frames * TICKS, 0
    return int(frames)


@routine
def wait(spec: Spec, game: GameState, board: Board, frames: int) -> bool:
    """Hold nothing for so many frames. Return whether the piece locks meanwhile."""
    while frames > 0:
        frames -= 1 + (_skip_idle_frames(spec, game, board, frames - 1) if frames > 1 else 0)
        if play_frame(spec, game, board, 0):
            return True
    return False


@routine
def _note_lock(spec: Spec, board: Board, search: Search, parent: int, press: int) -> None:
    """Mark as found the lock that the trial's piece would come to without another press."""
    game, progress = search.trial, search.progress
    y = ghost_y(spec, game, board)
    index = lock_index(spec, game.form, game.x, y, spin_of(spec, game, board) if y == game.y else NO_SPIN)
    if search.locks[index] == WANTED:
        search.locks[index] = FOUND
        progress.missing -= 1
        progress.found_from, progress.found_by = parent, press


@inlined
def _key(spec: Spec, game: GameState, is_exact: bool) -> int:
    """Nodes with one key differ only in their timers, which `_is_as_good` compares."""
    key = as_int64((game.y * 4 + game.form % 4) * spec.width + game.x)
    key = key * 2 + (game.dropping and spec.timing.soft_drop == RUSH)
    if not is_exact:
        return key
    key = key * 2 + _is_out_of_view(spec, game)
    key = key << 12 | max(frames_left_to_hang(spec, game) + 1, 0)
    return int(key << 28 | (game.fall_ticks if _every_frame_counts(spec, game) else game.fall_ticks % TICKS))


@inlined
def _is_as_good(spec: Spec, first: GameState | Node, second: GameState | Node) -> bool:
    """Whether the first of two pieces with the same key can do all that the second can."""
    has_time = first.fall_ticks < second.fall_ticks or (
        first.fall_ticks == second.fall_ticks and first.buttons & ~second.buttons == 0
    )
    if spec.timing.ledge_reset:  # A restart cannot be declined, and it changes the frames in which rows fall.
        return bool(has_time and first.restarts == second.restarts and first.lowest == second.lowest)
    has_lock_delay = first.rest_frames <= second.rest_frames and first.restarts <= second.restarts
    return bool(has_time and has_lock_delay and first.lowest >= second.lowest)


@routine
def _add_node(
    spec: Spec, search: Search, nodes: Records[Node], buckets: NDArray[np.int32], parent: int, press: int
) -> None:
    """Add a node for the trial's piece, unless an existing node is as good."""
    game, progress = search.trial, search.progress
    if not (spec.timing.lock_delay or spec.timing.ledge_reset):
        # Without restarts to renew, `lowest` only tells whether the piece has come into view.
        game.lowest = spec.rows if _is_out_of_view(spec, game) else 0
    key = _key(spec, game, progress.is_exact)
    bucket = ((key ^ key >> 31) % 0x7FFFFFFF * 0x9E3779B1 >> 24) & len(buckets) - 1
    other = buckets[bucket]
    while other != NO_NODE:
        if nodes[other].key == key and not nodes[other].is_beaten:
            if not progress.is_exact or _is_as_good(spec, nodes[other], game):
                return
            nodes[other].is_beaten = _is_as_good(spec, game, nodes[other])
        other = nodes[other].next_in_bucket
    progress.node_count += 1
    node = nodes[progress.node_count]
    _copy_piece(game, node)
    node.key, node.parent, node.press, node.is_beaten = key, parent, press, False
    node.next_in_bucket, buckets[bucket] = buckets[bucket], progress.node_count


@inlined
def _expand(
    spec: Spec, board: Board, search: Search, nodes: Records[Node], buckets: NDArray[np.int32], parent: int
) -> None:
    game = search.trial
    for choice in range(len(_CHOICES)):
        press = _CHOICES[choice]
        _copy_piece(nodes[parent], game)
        if press == _WAIT:
            _skip_idle_frames(spec, game, board, TICKS)
            locks = play_frame(spec, game, board, 0)
        elif press & game.buttons and play_frame(spec, game, board, 0):  # A held button must be let go first.
            continue
        else:
            locks = play_frame(spec, game, board, press)
            _note_lock(spec, board, search, parent, press)
            locks = locks or wait(spec, game, board, spec.tap_frames - 1)
        if not locks:
            _add_node(spec, search, nodes, buckets, parent, press)


@routine
def _run_pass(spec: Spec, start: GameState, board: Board, search: Search, nodes: Records[Node]) -> int:
    progress, buckets = search.progress, _allocate_buckets(len(nodes))
    progress.node_count, parent = 0, 1
    _copy_piece(start, search.trial)
    _note_lock(spec, board, search, NO_NODE, _WAIT)
    _add_node(spec, search, nodes, buckets, NO_NODE, _WAIT)
    while parent <= progress.node_count < len(nodes) - len(_CHOICES) and progress.missing:
        if not nodes[parent].is_beaten:
            _expand(spec, board, search, nodes, buckets, parent)
        parent += 1
    free(buckets)
    return OUT_OF_ROOM if parent <= progress.node_count and progress.missing else FINISHED


@routine
def find_locks(spec: Spec, start: GameState, board: Board, search: Search) -> tuple[Records[Node], int]:
    """Mark the wanted locks that can be reached. The trial must be a copy of `start`.

    Return the nodes, which the caller frees, and `FINISHED` or else `OUT_OF_ROOM`.
    """
    progress, nodes = search.progress, _allocate_nodes(FIRST_CAPACITY)
    progress.is_exact = False
    while True:
        outcome = _run_pass(spec, start, board, search, nodes)
        if outcome == OUT_OF_ROOM and len(nodes) < MOST_NODES:
            capacity = 4 * len(nodes)
            free(nodes)
            nodes = _allocate_nodes(capacity)
        elif progress.missing and not progress.is_exact:
            progress.is_exact = True
        else:
            return nodes, outcome
