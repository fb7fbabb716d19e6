"""What the network sees of a position: some codes, each of which picks a row of its first layer.

    for each row       its cells; or, if it has holes, how many, and how many cells it lacks
    for each column    its height
                       its steps to both neighbours
                       the neighbours' cells around its top, and whether those rows are nearly full
                       its highest hole
    for the position   the held and the next piece, the bag, combo and back-to-back, and garbage

A move changes few of them, so a position is encoded as a change from another. Code 0 stands for nothing.
"""

from typing import Annotated, NamedTuple

from tetris_agents.sparse.changes import Change, note_change, note_changes
from tetris_env.engine.api import (
    LANES,
    Int32s,
    Int64,
    Lanes,
    Record,
    Sketch,
    column_heights,
    inlined,
    lanes,
    row_of,
)
from tetris_env.rules import PRESETS, Rules

WIDTH, HEIGHT, PIECES = 10, 20, 7
UNKNOWN = PIECES
"""For a held or a next piece."""

_ROWS = 32
_COLUMN_KINDS, _POSITION_KINDS = 4, 5
CODES = _ROWS + _COLUMN_KINDS * WIDTH + _POSITION_KINDS
"""The most that a position has."""

_TALLEST, _STEEPEST, _LONGEST_COMBO, _MOST_GARBAGE = 24, 3, 12, 20
_STEPS = 2 * _STEEPEST + 1

# Where each kind's codes start. Those of rows without holes start at 0.
_HOLED_ROW = 1 << WIDTH
_HEIGHT = _HOLED_ROW + 4 * 8
_STEP = _HEIGHT + WIDTH * (_TALLEST + 1)
_SURFACE = _STEP + WIDTH * _STEPS * _STEPS
_HOLE = _SURFACE + 16 * 16 * 4
_PIECES = _HOLE + 6 * 4 * 3 * 3 * 2
_BAG = _PIECES + (PIECES + 1) ** 2
_STREAKS = _BAG + (1 << PIECES)
_PENDING = _STREAKS + 2 * (_LONGEST_COMBO + 1)
_UNSEEN = _PENDING + _MOST_GARBAGE + 1
CODE_COUNT = _UNSEEN + _MOST_GARBAGE + 1


_FIXED_RULES = ("width", "height", "piece_set", "rotation", "scoring")


def mismatched_fields(rules: Rules) -> list[str]:
    """The fields in which the rules would have to be those of `guideline`, and are not."""
    return [name for name in _FIXED_RULES if getattr(rules, name) != getattr(PRESETS["guideline"], name)]


def check_fit(rules: Rules) -> None:
    if names := mismatched_fields(rules):
        needs = ", ".join(f"{name}={getattr(PRESETS['guideline'], name)}" for name in names)
        raise ValueError(f"The network of rival is for the guideline game, and needs {needs}.")


class Context(NamedTuple):
    """What a `Sketch` leaves out."""

    held: int
    next_piece: int
    bag: int
    """The pieces that are left in it, as bits, before the next piece is dealt."""


class Encoding(Record):
    """All zero, it stands for no position at all."""

    columns: Annotated[Int32s, LANES]
    holes: Annotated[Int32s, LANES]
    column_codes: Annotated[Int32s, _COLUMN_KINDS * LANES]
    row_codes: Annotated[Int32s, _ROWS]
    position_codes: Annotated[Int32s, _POSITION_KINDS]
    lack_one: Int64  # bit y: the row lacks one cell at most
    lack_three: Int64


@inlined
def encode(sketch: Sketch, context: Context, known: Encoding, encoding: Encoding, change: Change) -> None:
    """Find the change from a known position. Only if that is all zero is `encoding` complete as well."""
    columns = lanes.load(sketch.columns, 0)
    heights = column_heights(columns)
    holes = ~columns & ~lanes.shift_left(-1, heights)
    lanes.store(encoding.columns, 0, columns)
    lanes.store(encoding.holes, 0, holes)
    count = _encode_rows(columns, holes, known, encoding, change)

    x = lanes.lane_numbers()
    left = lanes.where(x == 0, -1, lanes.from_previous_lane(columns))
    right = lanes.where(x == WIDTH - 1, -1, lanes.from_next_lane(columns))
    codes = (
        _HEIGHT + x * (_TALLEST + 1) + lanes.smaller(heights, _TALLEST),
        _STEP + (x * _STEPS + _step(heights, left)) * _STEPS + _step(heights, right),
        _surface_codes(heights, left, right, encoding),
        _hole_codes(columns, holes, heights, left, right, encoding),
    )
    changed = 0
    for kind in range(_COLUMN_KINDS):
        new = lanes.where(x < WIDTH, codes[kind], 0)
        lanes.store(encoding.column_codes, kind * LANES, new)
        changed |= lanes.flag_bits(new ^ lanes.load(known.column_codes, kind * LANES)) << kind * LANES
    count = note_changes(change, count, known.column_codes, encoding.column_codes, changed)

    own = encoding.position_codes
    own[0] = _PIECES + context.held * (PIECES + 1) + context.next_piece
    own[1] = _BAG + context.bag
    own[2] = _STREAKS + 2 * min(sketch.combo, _LONGEST_COMBO) + sketch.back_to_back
    own[3] = _PENDING + min(sketch.pending, _MOST_GARBAGE)
    own[4] = _UNSEEN + min(sketch.unseen_rows, _MOST_GARBAGE)
    for kind in range(_POSITION_KINDS):
        count = note_change(change, count, known.position_codes[kind], own[kind])
    change.count = count


@inlined
def _encode_rows(columns: Lanes, holes: Lanes, known: Encoding, encoding: Encoding, change: Change) -> int:
    changed = lanes.union(columns ^ lanes.load(known.columns, 0) | holes ^ lanes.load(known.holes, 0))
    lack_one, lack_three, count = known.lack_one & ~changed, known.lack_three & ~changed, 0
    while changed:
        y = lanes.lowest_bit(changed)
        changed &= changed - 1
        cells, covered = row_of(columns, y), lanes.bit_count(row_of(holes, y))
        lacking = WIDTH - lanes.bit_count(cells)
        code = _HOLED_ROW + 8 * (min(covered, 4) - 1) + min(lacking, 8) - 1 if covered else cells
        encoding.row_codes[y] = code
        count = note_change(change, count, known.row_codes[y], code)
        lack_one, lack_three = lack_one | (lacking <= 1) << y, lack_three | (lacking <= 3) << y
    encoding.lack_one, encoding.lack_three = lack_one, lack_three
    return count


@inlined
def _step(heights: Lanes, neighbours: Lanes) -> Lanes:
    return (
        lanes.smaller(lanes.larger(column_heights(neighbours) - heights, -_STEEPEST), _STEEPEST) + _STEEPEST
    )


@inlined
def _is_in(rows: int, y: Lanes) -> Lanes:
    return lanes.shift_right(rows, y) & 1


@inlined
def _surface_codes(heights: Lanes, left: Lanes, right: Lanes, encoding: Encoding) -> Lanes:
    """Four cells on each side, from the column's top cell up: enough to show a T-spin double's slot."""
    sides = (lanes.shift_right(left * 2 + 1, heights) & 15) * 16 + (
        lanes.shift_right(right * 2 + 1, heights) & 15
    )
    return (
        _SURFACE
        + sides * 4
        + _is_in(encoding.lack_one, heights) * 2
        + _is_in(encoding.lack_three, heights + 1)
    )


@inlined
def _hole_codes(
    columns: Lanes, holes: Lanes, heights: Lanes, left: Lanes, right: Lanes, encoding: Encoding
) -> Lanes:
    """The cells above it, its length, the holes below it, its open sides, and if it is alone in its row."""
    top = column_heights(holes) - 1
    length = top + 1 - column_heights(columns & ~lanes.shift_left(-1, top))
    others = lanes.count_ones(holes & ~lanes.shift_right(holes, 1)) - 1
    open_sides = _is_in(~left, top) + _is_in(~right, top)
    code = (lanes.smaller(heights - top, 7) - 2) * 4 + lanes.smaller(length, 4) - 1
    code = ((code * 3 + lanes.smaller(others, 2)) * 3 + open_sides) * 2 + _is_in(encoding.lack_one, top)
    return lanes.where(holes, _HOLE + code, 0)
