"""Every tap at once, frame by frame, where all of a piece's poses fall in step.

That is so without kicks, lock delay, or a press that lowers the piece or resets its fall. The pivot's row
then depends on the frame alone, and the poses in it are the bits of one word: sixteen columns of the pivot
for each orientation.
"""

from tetris_env.engine.game.bit_rows import find_places
from tetris_env.engine.game.move_list import FITS, FLOOR, Move, Moves, Pose
from tetris_env.engine.game.spec import TICKS, Spec
from tetris_env.engine.jit.compiler import as_int64, inlined, routine
from tetris_env.rules.piece_sets import MAX_SIDE

COLUMNS = 16
"""The last stays empty, as a wall between the orientations."""
_THREE_ORIENTATIONS = (1 << 3 * COLUMNS) - 1
_ONE_ORIENTATION = (1 << COLUMNS) - 1


@inlined
def _bit(spec: Spec, form: int, x: int) -> int:
    return int(COLUMNS * (form % 4) + x + spec.pivot_x[form])


@inlined
def _fitting_poses(spec: Spec, moves: Moves, piece: int, row: int) -> int:
    poses = 0
    for form in range(4 * piece, 4 * piece + 4):
        places = as_int64(moves.rows.layers[FITS + form % 4, 0, FLOOR + row - spec.pivot_y[form]])
        poses |= places << _bit(spec, form, 0)
    return poses


@inlined
def _after_a_press(poses: int, fitting: int) -> int:
    shifted = (poses << 1 | poses >> 1) & fitting
    poses |= shifted
    clockwise = (poses & _THREE_ORIENTATIONS) << COLUMNS | poses >> 3 * COLUMNS
    counter_clockwise = poses >> COLUMNS | (poses & _ONE_ORIENTATION) << 3 * COLUMNS
    return shifted | (clockwise | counter_clockwise) & fitting


@routine
def sweep(spec: Spec, moves: Moves, start: Pose, fall_ticks: int, row_ticks: int) -> None:
    """Fill `moves.swept`, for a piece that falls a row every `row_ticks`."""
    piece, row = start.form // 4, start.y + spec.pivot_y[start.form]
    find_places(spec, moves.rows, piece, min(start.y + MAX_SIDE, spec.rows))
    moves.swept[: spec.rows + MAX_SIDE] = 0
    waiting = moves.waiting[: spec.tap_frames]  # By frame, in a ring: the poses that may then press again.
    waiting[:] = 0
    fitting = _fitting_poses(spec, moves, piece, row)
    falling = ready = as_int64(1) << _bit(spec, start.form, start.x)
    fall_ticks, turn = min(fall_ticks, row_ticks - 1), 0
    while falling:
        ready |= waiting[turn]
        waiting[turn] = _after_a_press(ready, fitting)
        falling |= waiting[turn]
        turn = 0 if turn + 1 == len(waiting) else turn + 1
        fall_ticks += TICKS
        while fall_ticks >= row_ticks and falling:
            fall_ticks -= row_ticks
            fitting = _fitting_poses(spec, moves, piece, row - 1)
            moves.swept[row] = falling & ~fitting
            row, falling, ready = row - 1, falling & fitting, ready & fitting
            later = 0
            while later < len(waiting):  # A `range` would be unrolled for long runs.
                waiting[later] &= fitting
                later += 1


@inlined
def was_swept(spec: Spec, moves: Moves, move: Move) -> bool:
    locks = 0
    for form in range(move.form // 4 * 4, move.form // 4 * 4 + 4):
        if spec.canonical[form] == move.form % 4:
            locks |= moves.swept[move.y + spec.pivot_y[form]] >> _bit(spec, form, move.x)
    return bool(locks & 1)
