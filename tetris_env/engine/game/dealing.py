"""Where pieces come from: the randomizer, the preview, hold, spawning, and the start of a game."""

from tetris_env.engine.game.board import count_bumpiness, empty_board, fits
from tetris_env.engine.game.garbage import add_garbage
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import NOT_TURNED, NOTHING_HELD, Board, GameState
from tetris_env.engine.game.streams import PIECES, SPAWNS, draw, start_streams
from tetris_env.engine.jit.compiler import inlined, routine

NO_PIECE = -1


@routine
def _draw_from_bag(spec: Spec, game: GameState) -> int:
    if game.bag == 0:
        game.bag = (1 << spec.piece_count) - 1
    left = 0
    for piece in range(spec.piece_count):
        left += (game.bag >> piece) & 1
    to_skip = draw(game, PIECES, left)
    piece = -1
    while to_skip >= 0:
        piece += 1
        to_skip -= (game.bag >> piece) & 1
    game.bag ^= 1 << piece
    return piece


@routine
def _draw_after_last(spec: Spec, game: GameState) -> int:
    drawn = draw(game, PIECES, spec.weight_sums[game.last_dealt, spec.piece_count - 1])
    piece = 0
    while drawn >= spec.weight_sums[game.last_dealt, piece]:
        piece += 1
    game.last_dealt = 1 + piece
    return piece


@inlined
def _deal(spec: Spec, game: GameState, board: Board) -> int:
    if game.script_next < game.script_end:
        piece = int(board.script[game.script_next])
        game.script_next += 1
        game.last_dealt = spec.follows_last * (1 + piece)
        return piece
    if spec.follows_last:
        return _draw_after_last(spec, game)
    return _draw_from_bag(spec, game) if spec.uses_bag else draw(game, PIECES, spec.piece_count)


@inlined
def take_next(spec: Spec, game: GameState, board: Board) -> int:
    """Return the first piece of the preview, and deal another to its end."""
    piece = _deal(spec, game, board)
    slot = spec.preview
    while slot > 0:
        slot -= 1
        piece, game.queue[slot] = game.queue[slot], piece
    return piece


@inlined
def piece_after_hold(spec: Spec, game: GameState) -> int:
    """The piece that a hold would bring; `NO_PIECE` if a player cannot see it, or cannot hold."""
    if not game.can_hold:
        return NO_PIECE
    if game.held != NOTHING_HELD:
        return int(game.held)
    return game.queue[0] if spec.preview else NO_PIECE


@routine
def swap_with_held(spec: Spec, game: GameState, board: Board) -> int:
    """Hold the falling piece, and return the piece that comes out."""
    piece = take_next(spec, game, board) if game.held == NOTHING_HELD else game.held
    game.held = game.form // 4
    game.can_hold = False
    return piece


@inlined
def spawn(spec: Spec, game: GameState, board: Board, piece: int) -> None:
    """Make the piece the falling one. If it overlaps a locked cell, the game is over."""
    form = 4 * piece
    if spec.spawn_orientations > 1:
        form += draw(game, SPAWNS, spec.spawn_orientations)
    x = spec.spawn_x[form]
    if spec.spawn_x_choices[form] > 1:
        x += draw(game, SPAWNS, spec.spawn_x_choices[form])
    game.form = form
    game.x = max(0, min(x, spec.width - spec.form_width[form]))
    game.y = game.lowest = spec.spawn_y[form]
    game.gravity = game.rest = game.restarts = 0
    game.drop_charge = game.fall_ticks = game.rest_frames = 0
    game.dropping = False
    game.kick = NOT_TURNED
    game.over = not fits(spec, game, board, game.form, game.x, game.y)


@inlined
def spawn_next(spec: Spec, game: GameState, board: Board) -> None:
    game.can_hold = spec.hold != 0
    spawn(spec, game, board, take_next(spec, game, board))


@routine
def end_entry_delay(spec: Spec, game: GameState, board: Board) -> None:
    game.entry_wait = 0
    spawn_next(spec, game, board)


@routine
def begin_game(spec: Spec, game: GameState, board: Board, garbage_rows: int) -> None:
    """Start the next episode on the present board, with the present script."""
    game.episode += 1
    start_streams(game)
    game.lines = game.score = game.pieces = game.steps = game.piece_steps = 0
    game.bag = game.combo = game.cleared = game.cleared_bits = game.landing = game.attack = game.pending = 0
    game.locked = game.moved = game.ended = game.back_to_back = False
    game.last_dealt = game.entry_wait = game.frame = game.buttons = game.shift_charge = 0
    game.leftward = game.down_was_pressed = False
    game.held = NOTHING_HELD
    game.can_hold = spec.hold != 0
    for _ in range(garbage_rows):
        add_garbage(spec, game, board)
    count_bumpiness(spec, game, board)
    piece = 0
    for _ in range(spec.preview + 1):  # The last game's preview comes out first, and is dropped.
        piece = take_next(spec, game, board)
    spawn(spec, game, board, piece)


@inlined
def restart(spec: Spec, game: GameState, board: Board) -> None:
    """Start the next episode on an empty board."""
    empty_board(spec, game, board)
    game.script_next = game.script_end = 0
    begin_game(spec, game, board, spec.garbage_rows)
