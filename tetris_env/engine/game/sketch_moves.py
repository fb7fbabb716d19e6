"""The moves of a piece that appears on a `Sketch`, under the game's speed limit."""

from tetris_env.engine.game.board import cell_index
from tetris_env.engine.game.move_generator import add_moves_of_new_piece, begin_list, end_list
from tetris_env.engine.game.move_list import MAX_MOVES, Moves
from tetris_env.engine.game.sketch import Sketch, read_sketch
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import Board, GameState
from tetris_env.engine.game.taps.narrowing import keep_tapped_moves
from tetris_env.engine.jit.compiler import routine


@routine
def list_moves_on_sketch(
    spec: Spec, sketch: Sketch, game: GameState, board: Board, moves: Moves, piece: int
) -> None:
    """Without hold. `game` and `board` are spare ones, which it overwrites; `game.lines` sets the speed."""
    read_sketch(spec, sketch, moves.rows, board.heights)
    begin_list(moves)
    add_moves_of_new_piece(spec, moves, board.heights, piece, 0)
    if spec.tap_frames and moves.count + moves.other_count:
        game.stack_height, game.pieces = moves.rows.stack_height, 1  # Only the first piece hangs.
        if not spec.sweeps_taps:  # The sweep reads no cell.
            for y in range(spec.rows):
                for x in range(spec.width):
                    board.cells[cell_index(spec, x, y)] = sketch.columns[x] >> y & 1
        keep_tapped_moves(spec, game, board, moves, piece, 0)
    end_list(moves, MAX_MOVES)
