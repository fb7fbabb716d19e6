"""Examples for fitted value iteration: a position, and the value that a search from it finds.

Each training game then plays the whole of the line that was found. The pieces after it had no part in that
choice, so the next position is an unbiased sample of where a search ends.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_agents.rival.beam import Node
from tetris_agents.rival.inputs import PIECES, UNKNOWN, WIDTH
from tetris_agents.rival.search import MAX_DEPTH, Search, Workspace, encode_whole, run_search, set_root
from tetris_env.engine.api import (
    Board,
    GameState,
    Records,
    Spec,
    State,
    as_int64,
    board_of,
    inlined,
    kernel,
    lock_piece,
    routine,
    settle_against,
    take_move,
    unpacked,
)

VIEWS = 4
"""A position is shown with and without its next piece, and both are mirrored."""


class Round(NamedTuple):
    """One search in each game. The first axis is the game's."""

    incoming: NDArray[np.int64]
    """(games, MAX_DEPTH)"""
    ranks: NDArray[np.int64]
    """Which line to play, from 0 for the best."""
    unseen_rows: NDArray[np.int64]
    """Those that rose in the last line. It is written for the next round."""
    codes: NDArray[np.int32]
    """(games, VIEWS, CODES), written over zeros."""
    values: NDArray[np.float64]
    """NaN where every line loses."""
    attacks: NDArray[np.int64]
    """Of the line that was played."""


@kernel
def play_round(
    specs: Records[Spec],
    state: State,
    work: Workspace,
    mirrored: NDArray[np.int64],
    depth: int,
    budget: int,
    out: Round,
) -> None:
    """`mirrored` has each piece's mirror image. A game in which every line loses is left as it was."""
    spec, search = specs[0], work.searches[0]
    for index in range(len(out.values)):
        game, board = state.games[index], board_of(state, index)
        for turn in range(MAX_DEPTH):
            search.incoming[turn] = out.incoming[index, turn]
        set_root(spec, game, board, work, depth)
        _write_views(work, out.unseen_rows[index], mirrored, out.codes[index])
        set_root(spec, game, board, work, depth)
        search.reached = 0
        if not game.over:
            run_search(spec, game, board, work, budget)
        out.values[index], out.unseen_rows[index] = np.nan, 0
        if search.reached == search.depth:
            out.values[index] = work.nodes[search.depth, search.order[0]].value
            slot = search.order[min(out.ranks[index], search.kept - 1)]
            out.unseen_rows[index] = work.nodes[search.depth, slot].sketch.unseen_rows
            before = game.attack
            _play_line(spec, game, board, work, slot)
            out.attacks[index] = game.attack - before


@routine
def _write_views(
    work: Workspace, unseen_rows: int, mirrored: NDArray[np.int64], codes: NDArray[np.int32]
) -> None:
    """Show the root as the last search saw it, without the new garbage's gaps. This changes the root."""
    search, root = work.searches[0], work.nodes[0, 0]
    root.sketch.unseen_rows = unseen_rows
    for x in range(WIDTH):
        root.sketch.columns[x] |= (1 << unseen_rows) - 1
    for view in range(VIEWS):
        encode_whole(search, root)
        for index in range(search.change.count):
            codes[view, index] = search.change.new[index]
        _mirror(search, root, mirrored)
        if view == 1:
            search.pieces[0] = UNKNOWN


@inlined
def _mirror(search: Search, root: Node, mirrored: NDArray[np.int64]) -> None:
    columns, bag = root.sketch.columns, 0
    for x in range(WIDTH // 2):
        columns[x], columns[WIDTH - 1 - x] = columns[WIDTH - 1 - x], columns[x]
    for piece in range(PIECES):
        bag |= (search.bags[0] >> piece & 1) << mirrored[piece]
    root.held, search.pieces[0], search.bags[0] = mirrored[root.held], mirrored[search.pieces[0]], bag


@routine
def _play_line(spec: Spec, game: GameState, board: Board, work: Workspace, last_slot: int) -> None:
    search = work.searches[0]
    for turn in range(search.depth):
        slot = last_slot
        for depth in range(search.depth, turn + 1, -1):
            slot = work.nodes[depth, slot].parent
        if not game.over:
            take_move(spec, game, board, unpacked(as_int64(work.nodes[turn + 1, slot].move)))
            settle_against(spec, game, board, lock_piece(spec, game, board), search.incoming[turn])
