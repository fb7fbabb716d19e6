"""What the network sees of an afterstate: some codes, each of which picks a row of its first layer.

    for each column    its height
                       its steps to both neighbours
                       its highest hole: the cells above it, and where it lies beside the well
                       the room on both sides of that hole, for a tuck
    for the position   the well: the lowest column's height, and the rows that an I there would clear
                       how many rows have holes, and how many cover holes
                       the lines left to play, and the speed

The next piece is no input: the network has an output for each.
"""

from typing import Annotated

from tetris_agents.sparse.changes import Change, note_changes
from tetris_env.engine.api import LANES, Int32s, Lanes, Record, Sketch, column_heights, inlined, lanes
from tetris_env.rules import PRESETS, Rules

WIDTH, HEIGHT, PIECES = 10, 20, 7
MOST_LINES = 230
"""A longer game looks as if so many were left."""
SPEEDS = 3

_KINDS = 4
CODES = _KINDS * LANES
"""Of a position. Each kind of a column's codes has a lane for each, and the position's take spare lanes."""

_STEEPEST, _MOST_COVERING, _MOST_HOLED = 3, 10, 6
_STEPS = 2 * _STEEPEST + 1
_EXACT_LINES, _LINES_IN_A_CODE = 16, 24

# Where each kind's codes start. Code 0 stands for nothing.
_HEIGHT = 1
_STEP = HEIGHT_CODES = _HEIGHT + WIDTH * (HEIGHT + 1)
_HOLE = _STEP + WIDTH * _STEPS * _STEPS
_ROOM = _HOLE + 5 * 2 * 2 * 6
_WELL_HEIGHT = _ROOM + WIDTH * 3 * 3 * 2
_READY = _WELL_HEIGHT + HEIGHT + 1
_HOLED = _READY + WIDTH * 5
_COVERING = _HOLED + _MOST_HOLED + 1
_SPEED = _COVERING + _MOST_COVERING + 1
_LINES = _SPEED + SPEEDS
CODE_COUNT = _LINES + _EXACT_LINES + (MOST_LINES - _EXACT_LINES) // _LINES_IN_A_CODE + 1

_FIXED_RULES = ("width", "height", "piece_set", "rotation", "scoring", "hold", "garbage_every")


def mismatched_fields(rules: Rules) -> list[str]:
    """The fields in which the rules would have to be those of `nes`, and are not."""
    return [name for name in _FIXED_RULES if getattr(rules, name) != getattr(PRESETS["nes"], name)]


def check_fit(rules: Rules) -> None:
    if names := mismatched_fields(rules):
        needs = ", ".join(f"{name}={getattr(PRESETS['nes'], name)}" for name in names)
        raise ValueError(f"This network is for the preset nes, and needs {needs}.")


class Encoding(Record):
    """All zero, it stands for no position at all."""

    codes: Annotated[Int32s, CODES]


@inlined
def encode(sketch: Sketch, lines_left: int, speed: int, encoding: Encoding) -> None:
    x, columns = lanes.lane_numbers(), lanes.load(sketch.columns, 0)
    inside, heights = x < WIDTH, column_heights(columns)
    walled = lanes.where(inside, heights, 2 * HEIGHT)
    left, right = _to_the_left(walled), lanes.from_next_lane(walled)
    holes = ~columns & ~lanes.shift_left(-1, heights)
    lowest = LANES - 1 - lanes.largest(x - walled * LANES)  # The rightmost of the lowest columns.
    well_height, well = lowest // LANES, LANES - 1 - lowest % LANES

    top = column_heights(holes) - 1
    is_long = lanes.shift_right(holes, top - 1) & 1
    has_others = lanes.count_ones(holes & ~lanes.shift_right(holes, 1)) > 1
    hole = ((lanes.smaller(heights - top - 2, 4) * 2 + is_long) * 2 + has_others) * 6
    hole = hole + _clipped(top - well_height, -1, 4) + 1
    room = (x * 3 + _room(top, left, _to_the_left(left))) * 3
    room = (room + _room(top, right, lanes.from_next_lane(right))) * 2 + is_long
    steps = (x * _STEPS + _step(heights, left)) * _STEPS + _step(heights, right)

    codes = encoding.codes
    lanes.store(codes, 0, lanes.where(inside, _HEIGHT + x * (HEIGHT + 1) + lanes.smaller(heights, HEIGHT), 0))
    lanes.store(codes, LANES, lanes.where(inside, _STEP + steps, 0))
    lanes.store(codes, 2 * LANES, lanes.where(holes, _HOLE + hole, 0))
    lanes.store(codes, 3 * LANES, lanes.where(holes, _ROOM + room, 0))

    unready = lanes.union(lanes.where(inside & (x != well), ~columns, 0))
    holed = lanes.union(holes)
    covering = lanes.union(columns & ~(holes ^ holes - 1))
    codes[WIDTH] = _WELL_HEIGHT + min(well_height, HEIGHT)
    codes[WIDTH + 1] = _READY + well * 5 + lanes.lowest_bit(unready >> well_height | 16)
    codes[WIDTH + 2] = _HOLED + min(lanes.bit_count(holed), _MOST_HOLED)
    codes[WIDTH + 3] = _COVERING + min(lanes.bit_count(covering), _MOST_COVERING)
    codes[WIDTH + 4] = _SPEED + speed
    codes[WIDTH + 5] = _LINES + _lines_code(lines_left)


@inlined
def find_change(old: Encoding, new: Encoding, change: Change) -> None:
    count = 0
    for first in range(0, CODES, 2 * LANES):
        low = lanes.flag_bits(lanes.load(old.codes, first) ^ lanes.load(new.codes, first))
        high = lanes.flag_bits(lanes.load(old.codes, first + LANES) ^ lanes.load(new.codes, first + LANES))
        count = note_changes(change, count, old.codes[first:], new.codes[first:], low | high << LANES)
    change.count = count


@inlined
def _lines_code(lines_left: int) -> int:
    """The last lines decide how the game ends, so each has a code of its own."""
    lines = max(min(lines_left, MOST_LINES), 0)
    return lines if lines < _EXACT_LINES else _EXACT_LINES + (lines - _EXACT_LINES) // _LINES_IN_A_CODE


@inlined
def _to_the_left(heights: Lanes) -> Lanes:
    return lanes.where(lanes.lane_numbers() == 0, 2 * HEIGHT, lanes.from_previous_lane(heights))


@inlined
def _clipped(value: Lanes, least: int, most: int) -> Lanes:
    return lanes.smaller(lanes.larger(value, least), most)


@inlined
def _step(heights: Lanes, neighbours: Lanes) -> Lanes:
    return _clipped(neighbours - heights, -_STEEPEST, _STEEPEST) + _STEEPEST


@inlined
def _room(y: Lanes, near: Lanes, far: Lanes) -> Lanes:
    """How many of the two columns on one side are open at this height."""
    return (near <= y) + ((near <= y) & (far <= y))
