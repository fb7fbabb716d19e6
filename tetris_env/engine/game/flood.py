"""Every place that keys can bring a piece to with time standing still: a flood fill on rows of bits.

A tile is explored again whenever a place in it is newly reached, so each key is tried on 512 places at once.
"""

from tetris_env.engine.game.bit_rows import as_word, find_places, window
from tetris_env.engine.game.keys import LEFT, ROTATE_CCW, ROTATE_CW
from tetris_env.engine.game.move_list import FITS, FLOOR, FROM_ABOVE, REACHED, WORD, BitRows, Pose
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.jit.compiler import as_int64, inlined, routine
from tetris_env.engine.jit.lanes import (
    LANES,
    Lanes,
    any_set,
    flag_bits,
    from_next_lane,
    lane_numbers,
    load,
    lowest_bit,
    shift_left,
    shift_right,
    store,
    where,
)
from tetris_env.rules.piece_sets import MAX_SIDE

_EVERY_ORIENTATION = 15


@inlined
def reaches_every_drop(spec: Spec, stack_height: int, start: Pose) -> bool:
    """Whether the piece can turn and shift freely above the stack."""
    return bool(stack_height <= spec.open_y[start.form] and start.y >= spec.spawn_y[start.form])


@routine
def flood(spec: Spec, rows: BitRows, start: Pose) -> None:
    """Fill the layers of the piece. Above a low stack, all of the air counts as reached without a search."""
    open_rows = as_int64(spec.open_y[start.form] + 1) * reaches_every_drop(spec, rows.stack_height, start)
    # From this height, no key reaches into the stack.
    height = rows.stack_height + spec.longest_descent[start.form]
    is_low = height <= open_rows
    if is_low:
        open_rows = spec.rows
    elif spec.descent_rows == 1:  # Whatever a piece can do higher up, it can do here.
        height = min(max(rows.stack_height, start.y) + 2 * MAX_SIDE, spec.rows)
    else:
        height = spec.rows
    find_places(spec, rows, start.form // 4, height)
    targets = _begin(rows, open_rows)
    if not is_low:
        _mark(rows, start.form % 4, start.x // WORD, start.y, as_word(1 << start.x % WORD))
    explored = targets != 0
    while explored:
        explored = False
        for tile in range(rows.tiles - 1, -1, -1):
            for word in range(rows.words):
                while rows.unexplored[tile, word]:
                    orientation = lowest_bit(rows.unexplored[tile, word])
                    rows.unexplored[tile, word] ^= 1 << orientation
                    _explore(spec, rows, start.form // 4 * 4 + orientation, word, LANES * tile, targets)
                    explored = True


@inlined
def _begin(rows: BitRows, open_rows: int) -> int:
    """Mark what is in the open below that y. Return a bit for each orientation that has other places."""
    targets = 0
    for word in range(rows.words):
        for orientation in range(4):
            for y in range(FLOOR, FLOOR + LANES * rows.tiles, LANES):
                from_above = load(rows.layers, (FROM_ABOVE + orientation, word, y))
                reached = where(lane_numbers() < FLOOR + open_rows - y, from_above, 0)
                store(rows.layers, (REACHED + orientation, word, y), reached)
                targets |= any_set(load(rows.layers, (FITS + orientation, word, y)) ^ reached) << orientation
            # Nothing is ever new above the search.
            store(rows.layers, (REACHED + orientation, word, FLOOR + LANES * rows.tiles), -1)
        for tile in range(rows.tiles):
            rows.unexplored[tile, word] = _EVERY_ORIENTATION if LANES * tile < open_rows else 0
    return targets


@inlined
def _explore(spec: Spec, rows: BitRows, form: int, word: int, y: int, targets: int) -> None:
    """Press every key at the reached places of one tile."""
    at = (REACHED + form % 4, word, FLOOR + y)
    reached = load(rows.layers, at)
    if targets >> form % 4 & 1:
        fits, falls = load(rows.layers, (FITS + form % 4, word, FLOOR + y)), spec.descent_rows == 1
        if falls:  # A place in the open at the top of the tile leads to all those under it.
            from_above = (FROM_ABOVE + form % 4, word, FLOOR + y)
            top = FLOOR + y + LANES - 1
            columns = (
                rows.layers[REACHED + form % 4, word, top] & rows.layers[FROM_ABOVE + form % 4, word, top]
            )
            reached = reached | load(rows.layers, from_above) & columns
        while True:
            sideways = shift_left(reached, 1) | shift_right(reached, 1)
            new = (sideways | from_next_lane(reached) & -as_int64(falls)) & fits & ~reached
            if not any_set(new):
                break
            reached = reached | new
        store(rows.layers, at, reached)
        if y or not falls:
            for row in range(y, y + (1 if falls else LANES)):
                _soft_drop(spec, rows, form % 4, word, row)
    # The loop above has made every shift but the jump between the walls, and those into another word.
    for key in range(LEFT if spec.teleport or rows.words > 1 else ROTATE_CW, ROTATE_CCW + 1):
        orientation, unmoved = spec.move_form[form, key] % 4, reached
        for attempt in range(spec.move_count[form, key] if targets >> orientation & 1 else 0):
            right, to_y = spec.move_x[form, key, attempt], y + spec.move_y[form, key, attempt]
            fits = window(rows, FITS + orientation, word, to_y, right)
            new = unmoved & fits & ~window(rows, REACHED + orientation, word, to_y, right)
            if any_set(new):
                _mark_moved(rows, orientation, word, to_y, right, new)
            unmoved = unmoved & ~fits


@routine
def _soft_drop(spec: Spec, rows: BitRows, orientation: int, word: int, y: int) -> None:
    """Mark where a soft drop leads from the reached places of one row."""
    falling = as_int64(rows.layers[REACHED + orientation, word, FLOOR + y])
    lowest = max(y - spec.descent_rows, 0)
    while falling and y > lowest:
        below = as_int64(rows.layers[FITS + orientation, word, FLOOR + y - 1])
        _mark(rows, orientation, word, y, falling & ~below)
        falling, y = falling & below, y - 1
    _mark(rows, orientation, word, y, falling)


@inlined
def _mark(rows: BitRows, orientation: int, word: int, y: int, places: int) -> None:
    if places & ~rows.layers[REACHED + orientation, word, FLOOR + y]:
        rows.layers[REACHED + orientation, word, FLOOR + y] |= places
        rows.unexplored[y // LANES, word] |= 1 << orientation


@inlined
def _mark_moved(rows: BitRows, orientation: int, word: int, y: int, right: int, places: Lanes) -> None:
    """Mark new places in sixteen rows from y up, so many columns to the right. They may span four tiles."""
    for part in range(2):
        to_word, by = word + right // WORD + part, right % WORD
        moved = shift_right(places, WORD - by) if part else shift_left(places, by)
        if any_set(moved):
            at = (REACHED + orientation, to_word, FLOOR + y)
            store(rows.layers, at, load(rows.layers, at) | moved)
            marked_rows = flag_bits(moved) << y % LANES
            if marked_rows % (1 << LANES):
                rows.unexplored[y // LANES, to_word] |= 1 << orientation
            if marked_rows >> LANES:
                rows.unexplored[y // LANES + 1, to_word] |= 1 << orientation
