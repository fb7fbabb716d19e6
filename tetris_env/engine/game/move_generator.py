"""Listing moves: the straight drops by hold, orientation and column, and then the others likewise.

    begin_list(moves), then add_moves or add_moves_of_new_piece for each piece, then end_list

The board is that of `moves.rows`, with the heights of its columns.
"""

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.bit_rows import has_bit
from tetris_env.engine.game.flood import flood, reaches_every_drop
from tetris_env.engine.game.move_list import (
    EMPTY,
    FITS,
    FLOOR,
    FROM_ABOVE,
    MAX_MOVES,
    REACHED,
    WORD,
    BitRows,
    Moves,
    Pose,
    packed,
    unpacked,
)
from tetris_env.engine.game.spec import NO_SPIN, Spec
from tetris_env.engine.game.spins import may_spin, spins_at
from tetris_env.engine.game.state import NOT_TURNED
from tetris_env.engine.jit.compiler import as_int64, inlined, routine
from tetris_env.engine.jit.lanes import (
    LANES,
    flag_bits,
    lane_numbers,
    larger,
    load,
    lowest_bit,
    spread,
    store,
)


@inlined
def begin_list(moves: Moves) -> None:
    moves.count = moves.other_count = 0
    moves.is_cut = False


@inlined
def end_list(moves: Moves, most: int) -> None:
    moves.is_cut |= moves.count + moves.other_count > most
    for other in range(min(moves.other_count, most - moves.count)):
        moves.listed[moves.count + other] = moves.others[other]
    moves.count = min(moves.count + moves.other_count, most)


@inlined
def spawn_pose(spec: Spec, form: int, choice: int) -> Pose:
    """One of the places where the form can appear."""
    x = max(0, min(spec.spawn_x[form] + choice, spec.width - spec.form_width[form]))
    return Pose(as_int64(form), as_int64(x), as_int64(spec.spawn_y[form]), as_int64(NOT_TURNED))


@routine
def add_moves(spec: Spec, moves: Moves, heights: NDArray[np.int32], start: Pose, holds: int) -> None:
    """Add the moves of a piece that fits where it starts."""
    flood(spec, moves.rows, start)
    first = moves.count
    add_straight_drops(spec, moves, heights, start.form // 4, holds)
    if not reaches_every_drop(spec, moves.rows.stack_height, start):
        moves.count = _keep_reached(spec, moves.rows, start, moves.listed, first, moves.count)
    for form in range(start.form // 4 * 4, start.form // 4 * 4 + 4):
        if spec.canonical[form] == form % 4:
            for y in range(0, min(moves.rows.stack_height + 1, LANES * moves.rows.tiles), LANES):
                _add_other_moves(spec, moves, start, holds, form, y)


@routine
def add_moves_of_new_piece(
    spec: Spec, moves: Moves, heights: NDArray[np.int32], piece: int, holds: int
) -> None:
    """A player cannot know a random spawn, so a move is added only if every spawn leads to it."""
    forms = range(4 * piece, 4 * piece + spec.spawn_orientations)
    for form in forms:
        for choice in range(
            spec.spawn_x_choices[form] if moves.rows.stack_height > spec.spawn_y[form] else 0
        ):
            if not _fits(spec, moves.rows, spawn_pose(spec, form, choice)):
                return
    first, first_other = moves.count, moves.other_count
    add_moves(spec, moves, heights, spawn_pose(spec, 4 * piece, 0), holds)  # Shifts join a form's spawns.
    for form in range(4 * piece + 1, 4 * piece + spec.spawn_orientations):
        start = spawn_pose(spec, form, 0)
        flood(spec, moves.rows, start)
        moves.count = _keep_reached(spec, moves.rows, start, moves.listed, first, moves.count)
        moves.other_count = _keep_reached(
            spec, moves.rows, start, moves.others, first_other, moves.other_count
        )


@routine
def add_straight_drops(spec: Spec, moves: Moves, heights: NDArray[np.int32], piece: int, holds: int) -> None:
    """Add every straight drop, whether or not keys reach it."""
    for form in range(4 * piece, 4 * piece + 4):
        if spec.canonical[form] == form % 4:
            count = spec.width - spec.form_width[form] + 1
            for x in range(0, count, LANES):
                landing = spread(0)
                for column in range(spec.form_width[form]):
                    landing = larger(landing, load(heights, x + column) - spec.column_bottom[form, column])
                store(
                    moves.listed, moves.count + x, packed(holds, form, lane_numbers() + x, landing, NO_SPIN)
                )
            moves.count += count


@inlined
def _fits(spec: Spec, rows: BitRows, pose: Pose) -> bool:
    for cell in range(spec.cell_count[pose.form]):
        x, y = pose.x + spec.cell_x[pose.form, cell], pose.y + spec.cell_y[pose.form, cell]
        if y < rows.stack_height and not has_bit(spec, rows, EMPTY, x, y):
            return False
    return True


@routine
def _keep_reached(
    spec: Spec, rows: BitRows, start: Pose, codes: NDArray[np.int32], first: int, end: int
) -> int:
    """Close up the moves from `first` to `end` that the last flood reached, and return their new end."""
    kept = first
    for index in range(first, end):
        _, form, x, y, spin = unpacked(as_int64(codes[index]))
        if y < LANES * rows.tiles and _is_reached(spec, rows, start, form, x, y, spin):
            codes[kept] = codes[index]
            kept += 1
    return kept


@inlined
def _is_reached(spec: Spec, rows: BitRows, start: Pose, form: int, x: int, y: int, spin: int) -> bool:
    """Most are reached by a fall from the row above, which is quicker to see."""
    if spin == NO_SPIN and y + 1 < LANES * rows.tiles and has_bit(spec, rows, REACHED + form % 4, x, y + 1):
        return True
    return bool(spins_at(spec, rows, start, form, x, y) >> spin & 1)


@inlined
def _add_other_moves(spec: Spec, moves: Moves, start: Pose, holds: int, form: int, first_y: int) -> None:
    """Add a canonical form's tucks and spins in sixteen rows, by row and column."""
    rows, orientation, row_bits = moves.rows, form % 4, 0
    for word in range(rows.words):
        reached = spread(0)
        for turned in range(orientation, 4):
            if spec.canonical[form - orientation + turned] == orientation:
                reached = reached | load(rows.layers, (REACHED + turned, word, FLOOR + first_y))
        wanted = ~load(rows.layers, (FROM_ABOVE + orientation, word, FLOOR + first_y))
        if form // 4 == spec.spin_piece:
            wanted = wanted | may_spin(spec, rows, form, word, first_y)
        locks = reached & wanted & ~load(rows.layers, (FITS + orientation, word, FLOOR + first_y - 1))
        store(moves.tile, (word, 0), locks)
        row_bits |= flag_bits(locks)
    while row_bits:
        row = lowest_bit(row_bits)
        row_bits ^= 1 << row
        for word in range(rows.words):
            columns = as_int64(moves.tile[word, row]) & 0xFFFFFFFF
            while columns:
                x, y = WORD * word + lowest_bit(columns), first_y + row
                columns &= columns - 1
                spins = 1 << NO_SPIN
                if form // 4 == spec.spin_piece:
                    is_straight = has_bit(spec, rows, FROM_ABOVE + orientation, x, y)
                    spins = spins_at(spec, rows, start, form, x, y) & ~(int(is_straight) << NO_SPIN)
                while spins and moves.other_count <= MAX_MOVES:
                    moves.others[moves.other_count] = packed(holds, form, x, y, lowest_bit(spins))
                    moves.other_count += 1
                    spins &= spins - 1
