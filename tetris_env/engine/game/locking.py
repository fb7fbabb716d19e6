"""Locking a piece: write it, judge the game's end, remove rows, score, add garbage, spawn."""

from tetris_env.engine.game.board import cell_index, count_bumpiness, remove_full_rows, write_piece
from tetris_env.engine.game.dealing import add_garbage, spawn, take_next
from tetris_env.engine.game.spec import EMPTY_BOARD, MINI_SPIN, PLAIN, SPIN
from tetris_env.engine.game.state import NOT_TURNED, Board, Record
from tetris_env.engine.jit.compiler import inlined, routine, spliced
from tetris_env.rules.scoring import LINES_PER_LEVEL

_LAST_SRS_KICK = 4


@routine
def _spin_kind(spec: Record, game: Record, board: Board) -> int:
    """Judge a T that was last moved by a turn by the corners around its centre."""
    filled = by_the_point = 0
    for corner in range(4):
        x = game.x + spec.spin_corners[game.form % 4, corner, 0]
        y = game.y + spec.spin_corners[game.form % 4, corner, 1]
        if x < 0 or x >= spec.width or y < 0 or (y < spec.rows and board.cells[cell_index(spec, x, y)] != 0):
            filled += 1
            by_the_point += corner < 2
    if filled < 3:
        return PLAIN
    return SPIN if by_the_point == 2 or game.kick == _LAST_SRS_KICK else MINI_SPIN


@inlined
def _score(spec: Record, game: Record, spin: int) -> None:
    rows = game.cleared
    points = spec.points[spin, rows]
    if rows:
        difficult = rows >= 4 or spin != PLAIN
        if difficult and game.back_to_back:
            points = points * spec.back_to_back_percent // 100
        if game.stack_height == 0:
            points += spec.points[EMPTY_BOARD, rows]
        points += spec.combo_points * game.combo
        game.back_to_back = difficult
        game.combo += 1
    else:
        game.combo = 0
    game.score += points * (1 + game.lines // LINES_PER_LEVEL) if spec.uses_levels else points
    game.lines += rows


@inlined
def garbage_follows(spec: Record, pieces: int) -> bool:
    """Whether a garbage row rises after this many pieces have locked."""
    return bool(spec.garbage_every != 0 and pieces % spec.garbage_every == 0)


@inlined
def settle(spec: Record, game: Record, board: Board) -> None:
    """The part of a lock that a player can foresee: it draws nothing from the random streams."""
    spin = PLAIN
    if game.form // 4 == spec.spin_piece and game.kick != NOT_TURNED:
        spin = _spin_kind(spec, game, board)
    write_piece(spec, game, board)
    game.locked = True
    game.landing = game.y
    game.pieces += 1
    game.piece_steps = 0
    game.over = game.y + spec.form_height[game.form] > spec.top_limit or game.y >= spec.bottom_limit
    if not game.over:
        remove_full_rows(spec, game, board)
        _score(spec, game, spin)


@spliced
def lock(spec: Record, game: Record, board: Board) -> None:
    settle(spec, game, board)
    if not game.over:
        overflows = garbage_follows(spec, game.pieces) and add_garbage(spec, game, board)
        game.over = overflows or game.stack_height > spec.stack_limit
    count_bumpiness(spec, game, board)
    if not game.over:
        game.can_hold = spec.hold != 0
        spawn(spec, game, board, take_next(spec, game, board))
