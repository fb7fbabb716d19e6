"""What the network sees of a stack: some codes, each of which picks a row of its first layer.

    for each column     its height, or else its highest hole
                        the three steps between it, its left neighbour and the two on its right
                        its height, its steps, and how deep its first gap in the garbage lies
    for the top 8 gaps  the empty cells in the rows that cover it, which must be filled to open it
    for the top 4       how far away the next gap is, and how both are covered
    for the top 2       the heights of two columns on each side
    for 6 rows          the empty cells, and in how many runs they lie

Heights and rows count from the top of the garbage, and no code says which column it is about. So what is
learnt in one place holds in all.
"""

from typing import Annotated

from tetris_agents.dig.stack import FULL_ROW, WALL, WIDTH, Stack
from tetris_agents.sparse.changes import Change, note_change
from tetris_env.engine.api import Int32s, Record, inlined, lanes

_GAPS, _PAIRS, _GAPS_WITH_SIDES, _ROWS = 8, 4, 2, 6
_FIRST_GAP = 3 * WIDTH
_FIRST_PAIR = _FIRST_GAP + _GAPS
_FIRST_SIDES = _FIRST_PAIR + _PAIRS
_FIRST_ROW = _FIRST_SIDES + _GAPS_WITH_SIDES
CODES = _FIRST_ROW + _ROWS

# Where each kind's codes start. Code 0 stands for nothing.
_HEIGHT = 1
_ROW = _HEIGHT + 16
_GAP = _ROW + _ROWS * 12 * 3
_HOLE = _GAP + _GAPS * 20
_SHAPE = _HOLE + 5 * 3 * 3 * 3
_PLACE = _SHAPE + 8 * 7 * 8
_PAIR = _PLACE + 7 * 5 * 15
_SIDES = _PAIR + _PAIRS * 4 * 9
CODE_COUNT = _SIDES + _GAPS_WITH_SIDES * 3 * 45
COMMON_CODES = _HOLE
"""Those of heights, rows and gaps come first. Training meets nearly all of them."""


class Position(Record):
    stack: Stack
    codes: Annotated[Int32s, CODES]


@inlined
def _clip(value: int, low: int, high: int) -> int:
    """The value, limited to this range and counted from `low`."""
    return min(max(value, low), high) - low


@inlined
def _unordered(first: int, second: int) -> int:
    """A number for the pair, which its mirror image shares."""
    larger = max(first, second)
    return larger * (larger + 1) // 2 + min(first, second)


@inlined
def _put(position: Position, change: Change, count: int, place: int, code: int) -> int:
    """Set one of the position's codes, and return the new count of changes."""
    old, position.codes[place] = position.codes[place], code
    return note_change(change, count, old, code)


@inlined
def _column_code(stack: Stack, x: int) -> int:
    """Its height; or its highest hole's height, cover and open sides, and the number of its holes."""
    height = stack.heights[WALL + x]
    own = max(height - stack.garbage, 0)
    holes = ~(stack.columns[x] >> stack.garbage) & (1 << own) - 1
    if not holes:
        return _HEIGHT + min(own, 15)
    y = own - 1
    while not holes >> y:
        y -= 1
    level = stack.garbage + y
    open_sides = int(stack.heights[WALL + x - 1] <= level) + int(stack.heights[WALL + x + 1] <= level)
    count = _clip(lanes.bit_count(holes), 1, 3)
    return _HOLE + ((min(y, 4) * 3 + _clip(own - 1 - y, 1, 3)) * 3 + count) * 3 + open_sides


@inlined
def _shape_code(stack: Stack, x: int) -> int:
    if x == WIDTH - 1:
        return 0
    at, heights = WALL + x, stack.heights
    # A step is 0 to 6, and a wall 7.
    left = 7 if x == 0 else _clip(heights[at - 1] - heights[at], -3, 3)
    right = 7 if x == WIDTH - 2 else _clip(heights[at + 2] - heights[at + 1], -3, 3)
    return _SHAPE + (left * 7 + _clip(heights[at + 1] - heights[at], -3, 3)) * 8 + right


@inlined
def _place_code(stack: Stack, x: int) -> int:
    height = stack.heights[WALL + x]
    # The column's cells in the four highest rows of garbage, with the highest in bit 3.
    cells = (stack.columns[x] << 4 | 15) >> stack.garbage & 15
    depth = int(cells >= 8) + int(cells >= 12) + int(cells >= 14) + int(cells == 15)
    left, right = stack.heights[WALL + x - 1] - height, stack.heights[WALL + x + 1] - height
    steps = _unordered(_clip(left, -2, 2), _clip(right, -2, 2))
    return _PLACE + (_clip(height - stack.garbage, -1, 5) * 5 + depth) * 15 + steps


@inlined
def _gap_column(stack: Stack, depth: int) -> int:
    """Of the garbage row that lies `depth` rows under the highest."""
    return lanes.lowest_bit(~stack.rows[stack.garbage - 1 - depth])


@inlined
def _gap_code(stack: Stack, depth: int) -> int:
    cover, work = stack.columns[_gap_column(stack, depth)] >> stack.garbage, 0
    while cover:
        work += WIDTH - lanes.bit_count(stack.rows[stack.garbage + lanes.lowest_bit(cover)])
        cover &= cover - 1
    return _GAP + depth * 20 + min(work, 4 + work // 2, 10 + work // 5, 19)  # Coarser as it grows.


@inlined
def _pair_code(stack: Stack, depth: int) -> int:
    upper, lower = _gap_column(stack, depth), _gap_column(stack, depth + 1)
    upper_cover = _clip(stack.heights[WALL + upper] - stack.garbage, 0, 2)
    lower_cover = _clip(stack.heights[WALL + lower] - stack.garbage, 0, 2)
    return _PAIR + ((depth * 4 + min(abs(upper - lower), 3)) * 3 + upper_cover) * 3 + lower_cover


@inlined
def _sides_code(stack: Stack, depth: int) -> int:
    at, heights = WALL + _gap_column(stack, depth), stack.heights
    level = max(heights[at], stack.garbage)
    left = _clip(heights[at - 1] - level, 0, 2) * 3 + _clip(heights[at - 2] - level, 0, 2)
    right = _clip(heights[at + 1] - level, 0, 2) * 3 + _clip(heights[at + 2] - level, 0, 2)
    return _SIDES + (depth * 3 + min(level - stack.garbage, 2)) * 45 + _unordered(left, right)


@inlined
def _row_code(stack: Stack, rise: int) -> int:
    empty = ~stack.rows[stack.garbage + rise] & FULL_ROW
    count, runs = lanes.bit_count(empty), lanes.bit_count(empty & ~(empty << 1))
    return _ROW + (rise * 12 + min(count - 1, 2 + count // 2, 11)) * 3 + _clip(runs, 1, 3)


@inlined
def encode(position: Position, change: Change, first: int, end: int) -> None:
    """Bring the codes up to date, if only the columns `first` to `end` - 1 changed, and note which did."""
    stack, count = position.stack, 0
    for x in range(max(first - 2, 0), min(end + 1, WIDTH)):
        count = _put(position, change, count, x, _column_code(stack, x))
        count = _put(position, change, count, WIDTH + x, _shape_code(stack, x))
        count = _put(position, change, count, 2 * WIDTH + x, _place_code(stack, x))
    for depth in range(_GAPS):
        code = _gap_code(stack, depth) if depth < stack.garbage else 0
        count = _put(position, change, count, _FIRST_GAP + depth, code)
    for depth in range(_PAIRS):
        code = _pair_code(stack, depth) if depth + 1 < stack.garbage else 0
        count = _put(position, change, count, _FIRST_PAIR + depth, code)
    for depth in range(_GAPS_WITH_SIDES):
        code = _sides_code(stack, depth) if depth < stack.garbage else 0
        count = _put(position, change, count, _FIRST_SIDES + depth, code)
    for rise in range(_ROWS):
        count = _put(position, change, count, _FIRST_ROW + rise, _row_code(stack, rise))
    change.count = count
