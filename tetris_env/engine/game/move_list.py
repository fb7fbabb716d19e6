"""The list of a position's moves, and the memory in which they are found."""

from typing import Annotated, NamedTuple

from tetris_env.engine.game.state import GameState
from tetris_env.engine.jit.compiler import as_int64, inlined
from tetris_env.engine.jit.lanes import LANES, Lanes
from tetris_env.engine.jit.records import Bool, Int32s, Int64, Int64s, Record
from tetris_env.rules import MAX_ROWS, MAX_WIDTH, Rules
from tetris_env.rules.piece_sets import MAX_SIDE

MAX_MOVES = 32_768
"""The highest `max_moves`."""
LONGEST_SWEPT_TAP = 64
"""The highest `tap_frames` that `taps.sweep` has memory for."""

WORD = 32
"""Columns in one word of a row."""
FLOOR = LANES
"""The index of y = 0 in a layer. The rows below it stay 0."""

EMPTY, UNCOVERED, FITS, FROM_ABOVE, REACHED = 0, 1, 2, 6, 10
"""The layers of `BitRows`. Each of the last three is followed by those of orientations 1 to 3."""

_WORDS = MAX_WIDTH // WORD
_TILES = MAX_ROWS // LANES + 1


class Pose(NamedTuple):
    """Where a search for moves starts."""

    form: int
    x: int
    y: int
    kick: int


class Move(NamedTuple):
    """A place where a piece can lock. Its form is canonical."""

    holds: int
    form: int
    x: int
    y: int
    spin: int


class BitRows(Record):
    """Layers of a board, with a word of bits for each row and each 32 columns.

    `EMPTY` has the empty cells, and `UNCOVERED` those with nothing above them. The others have places of a
    piece: where it `FITS`, where it can fall `FROM_ABOVE`, and what keys have `REACHED`. A tile is sixteen
    rows of one word.
    """

    words: Int64
    tiles: Int64  # how many, from the floor up, the present search covers
    stack_height: Int64
    unexplored: Annotated[Int32s, (_TILES, _WORDS)]  # bit o: orientation o has newly reached places there
    layers: Annotated[Int32s, (REACHED + 4, _WORDS, FLOOR + LANES * (_TILES + 3))]


class Moves(Record):
    count: Int64
    is_cut: Bool  # there are more than `max_moves`, or the search for taps ran out of room
    any_safe: Bool
    other_count: Int64
    tile: Annotated[Int32s, (_WORDS, LANES)]  # the locks in one row of tiles
    swept: Annotated[Int64s, MAX_ROWS + MAX_SIDE]  # by the pivot's row: the poses that `taps.sweep` locked
    waiting: Annotated[Int64s, LONGEST_SWEPT_TAP]
    rows: BitRows
    listed: Annotated[Int32s, MAX_MOVES + 1]  # packed
    others: Annotated[Int32s, MAX_MOVES + 1]  # all but the straight drops, until they join the list


def usual_max_moves(rules: Rules) -> int:
    """Every straight drop, and enough tucks for about twice the longest list of random play."""
    pieces = 2 if rules.hold else 1
    return min(pieces * (4 * rules.width + 80 + rules.width * rules.height // 5), MAX_MOVES)


@inlined
def pose_of(game: GameState) -> Pose:
    return Pose(as_int64(game.form), as_int64(game.x), as_int64(game.y), as_int64(game.kick))


@inlined
def packed(holds: int, form: int, x: Lanes, y: Lanes, spin: int) -> Lanes:
    """A move as one number, or sixteen of them."""
    return x + y * 256 + ((form << 18) + (spin << 25) + (holds << 27))


@inlined
def unpacked(code: int) -> Move:
    return Move(code >> 27, code >> 18 & 127, code & 255, code >> 8 & 1023, code >> 25 & 3)


@inlined
def move_at(moves: Moves, index: int) -> Move:
    return unpacked(as_int64(moves.listed[index]))
