"""The rules as kernels read them: one record of tables. `tables` fills it in."""

from enum import IntEnum
from typing import Annotated

from tetris_env.actions import Action
from tetris_env.engine.jit.records import Float64, Int16s, Int32s, Int64, Int64s, Record
from tetris_env.rules.attack import LONGEST_COMBO
from tetris_env.rules.piece_sets import MAX_PIECES, MAX_SIDE
from tetris_env.rules.scoring import LINES_PER_LEVEL
from tetris_env.rules.timing import MAX_ENTRIES, SOFT_DROPS

NO_SPIN, MINI_SPIN, FULL_SPIN = range(3)
PERFECT_CLEAR = 3
"""With the three kinds of spin, the rows of `Spec.points`."""

USUAL_CELLS = 4
"""A loop over this many cells is unrolled. In `cell_offset`, a smaller piece repeats its cells."""

AirMove = IntEnum("AirMove", "FORM RIGHT UP LAST_X LAST_Y TURNS MOVES JUMP", start=0)
"""The columns of `Spec.air_moves`."""
AIR_MOVE_KEYS = 16
"""A power of two, so that the low bits of any action, negative ones too, pick a row of `air_moves`."""

_FORMS = 4 * MAX_PIECES
_KEYS = Action.ROTATE_CCW + 1
_OFFSETS = 5

_ByForm = Annotated[Int32s, _FORMS]
_ByCell = Annotated[Int32s, (_FORMS, MAX_SIDE**2)]
_ByColumn = Annotated[Int32s, (_FORMS, MAX_SIDE)]


TICKS = 60_000
"""The ticks in a frame. Fractions of a frame are whole ticks, so that every machine plays alike."""
REPEAT, EXCLUSIVE, RUSH = range(len(SOFT_DROPS))


MOST_TIMED_LINES = LINES_PER_LEVEL * MAX_ENTRIES
"""After so many lines, every timing has reached its last speed."""


class FrameTiming(Record):
    """As in `Timing`."""

    hidden_from: Int64  # a piece that has never been below this y falls into view
    wall_charge: Int64
    latest_direction: Int64
    soft_drop: Int64
    hard_drop: Int64
    ledge_reset: Int64  # 0 with a lock delay, under which a resting piece's fall timer is 0 anyway
    # In ticks.
    shift_delay: Int64
    shift_period: Int64
    soft_drop_delay: Int64
    soft_drop_period: Int64
    row_ticks: Annotated[Int32s, (2, MOST_TIMED_LINES + 1)]  # by `dropping` and lines; 0 is no fall
    # In frames.
    lock_delay: Int64
    start_delay: Int64
    clear_delay: Int64
    clear_cycle: Int64
    clear_phase: Int64
    entry_delay: Annotated[Int32s, MAX_ENTRIES]


class Spec(Record):
    """A form is a piece in one orientation: 4 * piece + orientation."""

    # As in `Rules`.
    width: Int64
    height: Int64
    rows: Int64
    teleport: Int64
    preview: Int64
    hold: Int64
    soft_drop_rows: Int64
    lock_delay_steps: Int64
    gravity_steps: Int64
    garbage_rows: Int64
    garbage_every: Int64
    # Dealing.
    piece_count: Int64
    uses_bag: Int64
    spawn_orientations: Int64
    follows_last: Int64  # whether the chances depend on the piece dealt last
    # The game ends if a piece locks with its top above, or its bottom at or above, these heights,
    top_limit: Int64
    bottom_limit: Int64
    stack_limit: Int64  # or if the stack is then higher than this.
    # Scoring.
    spin_piece: Int64  # the piece that can score T-spins, or -1
    back_to_back_percent: Int64
    combo_points: Int64
    uses_levels: Int64
    lowest_level: Int64
    start_level: Int64
    first_rise: Int64
    level_after_clear: Int64
    soft_drop_points: Int64
    hard_drop_points: Int64
    points: Annotated[Int64s, (4, MAX_SIDE + 1)]  # by spin, and by rows removed
    spin_corners: Annotated[Int32s, (4, 4, 2)]  # by orientation: (x, y) of each, those by the point first
    # By form, with x and y counted from the bottom-left corner of its bounding box.
    form_width: _ByForm
    form_height: _ByForm
    canonical: Annotated[Int64s, _FORMS]  # the lowest orientation that has the same cells
    spawn_x: _ByForm
    spawn_x_choices: _ByForm
    spawn_y: _ByForm
    row_cells: _ByForm  # hexadecimal digit y: how many cells that row has
    cell_count: _ByForm
    cell_x: _ByCell
    cell_y: _ByCell
    cell_offset: _ByCell  # in `Board.cells`
    column_bottom: _ByColumn
    column_bits: _ByColumn  # bit y: the column has a cell there
    column_top: _ByColumn  # just above its highest cell
    column_cells: _ByColumn
    column_runs: _ByColumn  # unbroken runs of cells: a "C" has columns with two
    column_foot: _ByColumn  # the cells of the lowest run
    # By form and key (left, right and the turns): the form that follows, and offsets to try in order.
    move_form: Annotated[Int32s, (_FORMS, _KEYS)]
    move_count: Annotated[Int32s, (_FORMS, _KEYS)]
    move_x: Annotated[Int32s, (_FORMS, _KEYS, _OFFSETS)]
    move_y: Annotated[Int32s, (_FORMS, _KEYS, _OFFSETS)]
    # By key and form, for `airborne`. Small, adjacent rows stay in the cache.
    air_moves: Annotated[Int16s, (AIR_MOVE_KEYS, _FORMS, len(AirMove))]
    # As in `AttackTable`.
    attack: Annotated[Int64s, (3, MAX_SIDE + 1)]  # by spin, and by rows removed
    combo_attack: Annotated[Int64s, LONGEST_COMBO + 1]
    back_to_back_attack: Int64
    perfect_clear_attack: Int64
    garbage_cap: Int64
    gap_change: Float64
    # For listing moves.
    max_moves: Int64
    descent_rows: Int64  # how far the piece is lowered at a time: by a soft drop, or under taps by gravity
    tap_frames: Int64  # 0 if time stands still
    sweeps_taps: Int64  # whether `taps.sweep` holds for these rules
    pivot_x: _ByForm
    longest_descent: _ByForm  # the most rows that one turn, or a fall of one row, lowers the piece
    open_y: _ByForm  # in empty air, a spawned piece reaches every orientation and column at this y; or -1
    # By `GameState.last_dealt`: the running sums of the pieces' weights.
    weight_sums: Annotated[Int32s, (1 + MAX_PIECES, MAX_PIECES)]
    # For frames.
    pivot_y: _ByForm
    timing: FrameTiming
