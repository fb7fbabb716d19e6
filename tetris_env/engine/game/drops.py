"""Every straight drop of a piece at once, one column in each lane: where it lands, and what follows.

Drops are listed in eight groups, in the order of the placement actions: the four orientations of the falling
piece, then those of the piece that a hold brings. The group of an orientation that is not canonical is empty.
"""

from typing import Annotated, NamedTuple

from tetris_env.engine.game.dealing import piece_after_hold
from tetris_env.engine.game.garbage import garbage_follows
from tetris_env.engine.game.move_list import Moves
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import Board, GameState
from tetris_env.engine.jit.compiler import inlined, routine
from tetris_env.engine.jit.lanes import (
    LANES,
    any_set,
    count_ones,
    lane_numbers,
    larger,
    load,
    shift_left,
    shift_right,
    spread,
    store,
    where,
)
from tetris_env.engine.jit.records import Bool, Int32s, Int64s, Record
from tetris_env.rules import MAX_ROWS, MAX_WIDTH
from tetris_env.rules.piece_sets import MAX_SIDE

GROUPS = 8
FIRST_HOLD_GROUP = 4
DROP_TABLE_SHAPE = (GROUPS, MAX_WIDTH + LANES)

_ByDrop = Annotated[Int32s, DROP_TABLE_SHAPE]


class Drop(NamedTuple):
    """A placement, as the engine names it."""

    group: int
    x: int
    """The column of the piece's leftmost cell."""


class Drops(Record):
    """The listed drops. The tables go by group and x."""

    landing: _ByDrop  # the y at which the piece rests
    full_rows: _ByDrop  # bit i: the row at landing + i is removed
    eroded: _ByDrop  # the piece's cells in those rows
    safe: _ByDrop  # 1 if the game goes on
    form: Annotated[Int64s, GROUPS]
    count: Annotated[Int64s, GROUPS]  # how many columns the group's form can start in
    nearly_full: Annotated[Int32s, MAX_ROWS + MAX_SIDE]  # the y of each row that one piece could fill
    any_safe: Bool
    moves: Moves  # where the game is played by moves


def group_count(hold: bool) -> int:
    return GROUPS if hold else FIRST_HOLD_GROUP


@inlined
def action_of(spec: Spec, drop: Drop) -> int:
    return drop.group * spec.width + drop.x


@inlined
def drop_of(spec: Spec, action: int) -> Drop:
    return Drop(action // spec.width, action % spec.width)


@inlined
def is_unmasked(drops: Drops, group: int, x: int) -> bool:
    """Whether the mask is true for a listed drop: it is safe, or none is."""
    return bool(drops.safe[group, x] != 0 or not drops.any_safe)


@routine
def _recheck_on_floating_cells(spec: Spec, board: Board, drops: Drops, group: int, headroom: int) -> None:
    """A drop whose own rows all vanish may uncover empty rows, on a board that was given floating cells."""
    height = spec.form_height[drops.form[group]]
    for x in range(drops.count[group]):
        if drops.full_rows[group, x] == (1 << height) - 1 and not drops.safe[group, x]:
            landing = drops.landing[group, x]
            stack_height = 0
            for y in range(spec.rows):
                if board.row_fill[y] and not landing <= y < landing + height:
                    stack_height = y + 1 if y < landing else y + 1 - height
            if stack_height <= headroom:
                drops.safe[group, x] = 1
                drops.any_safe = True


@routine
def list_drops(spec: Spec, game: GameState, board: Board, drops: Drops, piece: int, hold_piece: int) -> None:
    """List the drops of a piece, and of the piece that a hold brings unless that is `NO_PIECE`."""
    nearly_full = 0
    for y in range(game.stack_height + MAX_SIDE):
        drops.nearly_full[nearly_full] = y
        nearly_full += board.row_fill[y] + MAX_SIDE >= spec.width
    headroom = spec.stack_limit - garbage_follows(spec, game.pieces + 1)
    drops.any_safe = False
    for group in range(GROUPS):
        form = 4 * (piece if group < FIRST_HOLD_GROUP else hold_piece) + group % 4
        drops.form[group] = form
        if form < 0 or spec.canonical[form] != group % 4:
            drops.count[group] = 0
            continue
        drops.count[group] = count = spec.width - spec.form_width[form] + 1
        clears_but_loses = spread(0)
        for x in range(0, count, LANES):
            landing = spread(0)
            for column in range(MAX_SIDE):
                landing = larger(landing, load(board.heights, x + column) - spec.column_bottom[form, column])
            top = landing + spec.form_height[form]
            inside = lane_numbers() < count - x
            stays = inside & (top <= spec.top_limit) & (landing < spec.bottom_limit)
            full_rows = eroded = spread(0)
            for candidate in range(nearly_full):
                y = drops.nearly_full[candidate]
                cells = shift_right(spec.row_cells[form], (y - landing) * 4) & 15
                fills = stays & (cells == spec.width - board.row_fill[y])
                full_rows = full_rows | where(fills, shift_left(1, y - landing), 0)
                eroded = eroded + where(fills, cells, 0)
            safe = stays & (larger(top, game.stack_height) - count_ones(full_rows) <= headroom)
            clears_but_loses = clears_but_loses | where(safe, 0, full_rows)
            drops.any_safe |= any_set(safe)
            store(drops.landing, (group, x), landing)
            store(drops.full_rows, (group, x), full_rows)
            store(drops.eroded, (group, x), eroded)
            store(drops.safe, (group, x), safe)
        if any_set(clears_but_loses):
            _recheck_on_floating_cells(spec, board, drops, group, headroom)


@inlined
def list_current_drops(spec: Spec, game: GameState, board: Board, drops: Drops) -> None:
    """List the drops that the player of this game can choose among now."""
    list_drops(spec, game, board, drops, game.form // 4, piece_after_hold(spec, game))
