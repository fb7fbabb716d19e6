"""Rating the falling piece's moves. With a preview, the best of them are followed two pieces further.

The second piece is the preview. Its move will be chosen knowing the third, so each third piece has its own.
"""

import numpy as np
from numpy.typing import NDArray

from tetris_agents.nes.expansion import (
    Ply,
    Workspace,
    best_values,
    expected,
    list_moves,
    play,
    rate_moves,
    read_chances,
    reward_of,
    set_speed,
    take_moves,
)
from tetris_agents.nes.inputs import PIECES
from tetris_agents.nes.network import DISCOUNT, WITH_PREVIEW
from tetris_env.engine.api import (
    LOST,
    Records,
    Spec,
    State,
    as_int64,
    board_of,
    inlined,
    kernel,
    landing_from_above,
    lanes,
    list_current_moves,
    routine,
    sketch_game,
    unpacked,
)

_WIDTHS = (8, 3)
"""How many of the first moves are followed to the second piece, and to the third."""


@kernel
def search_game(
    specs: Records[Spec],
    state: State,
    work: Workspace,
    lines_left: int,
    uses_preview: bool,
    values: NDArray[np.float64],
    depths: NDArray[np.int64],
) -> None:
    """Write each move's value, and the pieces that it was followed for. `depths` starts all zero."""
    spec, game, board = specs[0], state.games[0], board_of(state, 0)
    scratch, root = work.scratches[0], work.plies[0]
    read_chances(spec, scratch)
    sketch_game(spec, game, board, root.position.sketch)
    root.position.lines, root.position.lines_left = game.lines, lines_left
    set_speed(spec, scratch, root.position)
    list_current_moves(spec, game, board, scratch.moves)
    take_moves(scratch, root)
    rate_moves(spec, work.network, scratch, root)
    for index in range(root.count):
        move = unpacked(as_int64(root.listed[index]))
        if not scratch.only_drops or move.y == landing_from_above(spec, board, move.form, move.x):
            depths[index] = 1
        if uses_preview:
            values[index] = root.values[index, WITH_PREVIEW + game.queue[0]]
        else:
            values[index] = expected(scratch, lanes.load(root.values, (index, 0)), game.form // 4, False)
    for depth in range(2, 2 + len(_WIDTHS) * uses_preview):
        for _ in range(_WIDTHS[depth - 2]):
            index = _best_at(depth - 1, root.count, values, depths)
            if index < 0:
                break
            depths[index] = depth
            if _expand_move(spec, work, 0, index, game.queue[0]):
                to_come = _value_of_preview(spec, work, game.queue[0], depth)
                values[index] = _reward(spec, root, index) + DISCOUNT * to_come


@inlined
def _best_at(depth: int, count: int, values: NDArray[np.float64], depths: NDArray[np.int64]) -> int:
    best = -1
    for index in range(count):
        if depths[index] == depth and (best < 0 or values[index] > values[best]):
            best = index
    return best


@inlined
def _reward(spec: Spec, ply: Ply, index: int) -> float:
    """The reward of a ply's move, for a player with a preview."""
    own = lanes.lane_numbers() == WITH_PREVIEW
    return float(lanes.total(reward_of(spec, ply.position, ply.rows[index]) * lanes.as_float(own)))


@routine
def _expand_move(spec: Spec, work: Workspace, level: int, index: int, piece: int) -> bool:
    """Unless a ply's move ends the game, rate the moves of a piece after it, in the next ply."""
    ply, following, scratch = work.plies[level], work.plies[level + 1], work.scratches[0]
    if play(spec, ply.position, ply.listed[index], following.position) == LOST:
        return False
    if following.position.lines_left <= 0:
        return False
    list_moves(spec, work, following, piece)
    rate_moves(spec, work.network, scratch, following)
    return True


@routine
def _value_of_preview(spec: Spec, work: Workspace, preview: int, depth: int) -> float:
    scratch, second = work.scratches[0], work.plies[1]
    if depth == 2 or second.count == 0:
        return expected(scratch, best_values(second), preview, True)
    mean = 0.0
    for third in range(PIECES):
        best = 0
        for index in range(second.count):
            if second.values[index, WITH_PREVIEW + third] > second.values[best, WITH_PREVIEW + third]:
                best = index
        value = float(second.values[best, WITH_PREVIEW + third])
        if _expand_move(spec, work, 1, best, third):
            to_come = expected(scratch, best_values(work.plies[2]), third, True)
            value = _reward(spec, second, best) + DISCOUNT * to_come
        mean += scratch.chances[preview, third] * value
    return mean
