"""The spin labels with which a flooded piece can lock in a place."""

from tetris_env.engine.game.bit_rows import has_bit, window
from tetris_env.engine.game.keys import LEFT, ROTATE_CCW, ROTATE_CW
from tetris_env.engine.game.locking import spin_by_corners
from tetris_env.engine.game.move_list import EMPTY, FITS, REACHED, BitRows, Pose
from tetris_env.engine.game.spec import NO_SPIN, Spec
from tetris_env.engine.game.state import NOT_TURNED
from tetris_env.engine.jit.compiler import inlined, routine
from tetris_env.engine.jit.lanes import LANES, Lanes, spread


@inlined
def may_spin(spec: Spec, rows: BitRows, form: int, word: int, y: int) -> Lanes:
    """The places of a tile at which a T has three corners that are not empty cells."""
    one = two = three = spread(0)
    for corner in range(4):
        right, up = spec.spin_corners[form % 4, corner, 0], spec.spin_corners[form % 4, corner, 1]
        filled = ~window(rows, EMPTY, word, y + up, right)
        one, two, three = one | filled, two | one & filled, three | two & filled
    return three


@routine
def spins_at(spec: Spec, rows: BitRows, start: Pose, form: int, x: int, y: int) -> int:
    """A bit for each label. There is none if the place, where the canonical form rests, was not reached."""
    is_reached = False
    for turned in range(form // 4 * 4, form // 4 * 4 + 4):
        if spec.canonical[turned] == form % 4:
            is_reached |= has_bit(spec, rows, REACHED + turned % 4, x, y)
    if not is_reached or form // 4 != spec.spin_piece:
        return int(is_reached) << NO_SPIN
    filled = by_the_point = 0
    for corner in range(4):
        column, row = x + spec.spin_corners[form % 4, corner, 0], y + spec.spin_corners[form % 4, corner, 1]
        is_above_the_grid = row >= spec.rows and 0 <= column < spec.width
        if not (is_above_the_grid or has_bit(spec, rows, EMPTY, column, row)):
            filled += 1
            by_the_point += corner < 2
    if filled < 3:
        return 1 << NO_SPIN
    spins = int(_falls_there(spec, rows, form % 4, x, y)) << NO_SPIN
    if start.form == form and start.x == x and start.y == y:
        spins |= 1 << spin_by_corners(filled, by_the_point, start.kick)
    for source in range(form // 4 * 4, form // 4 * 4 + 4):
        for key in range(LEFT, ROTATE_CCW + 1):
            for attempt in range(spec.move_count[source, key] if spec.move_form[source, key] == form else 0):
                if _arrives_by(spec, rows, source, key, attempt, x, y):
                    kick = attempt if key >= ROTATE_CW else NOT_TURNED
                    spins |= 1 << spin_by_corners(filled, by_the_point, kick)
    return spins


@inlined
def _falls_there(spec: Spec, rows: BitRows, orientation: int, x: int, y: int) -> bool:
    for above in range(y + 1, LANES * rows.tiles):
        if has_bit(spec, rows, REACHED + orientation, x, above):
            return True
        if not has_bit(spec, rows, FITS + orientation, x, above):
            break
    return False


@inlined
def _arrives_by(spec: Spec, rows: BitRows, source: int, key: int, attempt: int, x: int, y: int) -> bool:
    """Whether a key brings a reached form to (x, y) with this offset, the earlier ones not fitting."""
    from_x, from_y = x - spec.move_x[source, key, attempt], y - spec.move_y[source, key, attempt]
    if from_y >= LANES * rows.tiles or not has_bit(spec, rows, REACHED + source % 4, from_x, from_y):
        return False
    fits = FITS + spec.move_form[source, key] % 4
    for earlier in range(attempt):
        right, up = spec.move_x[source, key, earlier], spec.move_y[source, key, earlier]
        if has_bit(spec, rows, fits, from_x + right, from_y + up):
            return False
    return True
