"""The path finder for frames: the buttons that play a move which is listed under `tap_frames`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.drops import Drops
from tetris_env.engine.game.frames import DOWN, DROP, HOLD, apply_frame, ticks_per_row
from tetris_env.engine.game.move_list import Move
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import Board, GameState, State, board_of
from tetris_env.engine.game.taps.search import (
    NO_NODE,
    WANTED,
    Node,
    Progress,
    Search,
    allocate_games,
    allocate_locks,
    allocate_progress,
    find_locks,
    lock_count,
    lock_index,
)
from tetris_env.engine.jit.compiler import as_int64, call_kernel, inlined, kernel, routine
from tetris_env.engine.jit.heap import free
from tetris_env.engine.jit.records import Records
from tetris_env.engine.scratch import Scratch

ROUTE_FIELDS = ("form", "x", "y", "fall_ticks", "buttons")
"""A row of a route has these fields of `GameState` before a frame, and then the buttons to hold in it."""
_USUAL_FRAMES = 256


class _Player(NamedTuple):
    """A copy of the game, whose frames are written down for as long as there is room."""

    game: GameState
    board: Board
    drops: Drops
    first_frame: int
    route: NDArray[np.int32]


def route_to(
    specs: Records[Spec], state: State, scratches: Records[Scratch], move: Move, holds_down: bool
) -> NDArray[np.int32]:
    """A row for each frame of the first game, up to the lock of a listed move.

    With `holds_down`, down is held after the last press, where there is no hard drop.
    """
    frames = _USUAL_FRAMES
    while True:
        route = np.zeros((frames, len(ROUTE_FIELDS) + 1), np.int32)
        frames = call_kernel(_write_route, specs, state, scratches, move, holds_down, route)
        if frames == 0:
            raise RuntimeError(f"No frames were found for {move}, though it is listed.")
        if frames <= len(route):
            return route[:frames]


@kernel
def _write_route(
    specs: Records[Spec],
    state: State,
    scratches: Records[Scratch],
    move: Move,
    holds_down: bool,
    route: NDArray[np.int32],
) -> int:
    """Return the route's length, even if it does not fit; or 0 if there is none."""
    spec, board, games = specs[0], board_of(state, 0), allocate_games(2)
    games[0] = state.games[0]
    game, is_found = games[0], True
    game.locked = False
    player = _Player(game, board, scratches[0].drops, as_int64(game.frame), route)
    if move.holds:
        _press(spec, player, HOLD)
    if not game.locked:
        games[1] = game
        progress, locks = allocate_progress(1), allocate_locks(lock_count(spec))
        progress[0].missing, locks[lock_index(spec, move.form, move.x, move.y, move.spin)] = 1, WANTED
        nodes, _ = find_locks(spec, game, board, Search(locks, games[1], progress[0]))
        is_found = progress[0].missing == 0
        if is_found:
            _follow(spec, player, nodes, progress[0])
            _finish(spec, player, holds_down)
        free(nodes)
        free(locks)
        free(progress)
    frames = as_int64(game.frame - player.first_frame) if is_found else 0
    free(games)
    return frames


@routine
def _play(spec: Spec, player: _Player, buttons: int) -> None:
    """One frame, unless the piece has locked."""
    game, route, row = player.game, player.route, player.game.frame - player.first_frame
    if not game.locked:
        if row < len(route):
            route[row, 0], route[row, 1], route[row, 2] = game.form, game.x, game.y
            route[row, 3], route[row, 4], route[row, 5] = game.fall_ticks, game.buttons, buttons
        game.locked = apply_frame(spec, game, player.board, player.drops, buttons).locks


@routine
def _press(spec: Spec, player: _Player, buttons: int) -> None:
    """Press the buttons, letting go of them first if need be. Then wait until another press is allowed."""
    if buttons & player.game.buttons:
        _play(spec, player, 0)
    _play(spec, player, buttons)
    for _ in range(spec.tap_frames - 1):
        _play(spec, player, 0)


@inlined
def _follow(spec: Spec, player: _Player, nodes: Records[Node], progress: Progress) -> None:
    """A node knows its parent, so the links are turned round first."""
    child, node, press = as_int64(NO_NODE), progress.found_from, progress.found_by
    while node != NO_NODE:
        parent, earlier_press = as_int64(nodes[node].parent), as_int64(nodes[node].press)
        nodes[node].parent, nodes[node].press = child, press
        child, node, press = node, parent, earlier_press
    while child != NO_NODE:
        for _ in range(nodes[child].frame - player.game.frame):
            _play(spec, player, 0)
        if nodes[child].press:
            _press(spec, player, nodes[child].press)
        child = as_int64(nodes[child].parent)


@inlined
def _finish(spec: Spec, player: _Player, holds_down: bool) -> None:
    """Lock the piece where a hard drop would leave it."""
    game = player.game
    while not game.locked:
        if spec.timing.hard_drop:
            _press(spec, player, DROP)
        elif holds_down and (game.dropping or not game.buttons & DOWN):
            _play(spec, player, DOWN)
        elif ticks_per_row(spec, game):
            _play(spec, player, 0)
        else:
            _press(spec, player, DOWN)
