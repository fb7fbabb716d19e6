"""Filling a `Spec` from `Rules`."""

import functools
import itertools
from typing import NamedTuple

import numpy as np

from tetris_env.actions import Action
from tetris_env.engine.game.move_list import usual_max_moves
from tetris_env.engine.game.spec import AirMove, Spec
from tetris_env.engine.game.taps.tables import add_taps
from tetris_env.engine.game.timing_tables import add_timing
from tetris_env.engine.jit.records import Records, new_records
from tetris_env.rules import RULE_FIELDS, Rules, shapes
from tetris_env.rules.attack import LONGEST_COMBO, AttackTable
from tetris_env.rules.piece_sets import MAX_SIDE
from tetris_env.rules.pieces import turnings
from tetris_env.rules.randomizers import RANDOMIZERS, piece_weights
from tetris_env.rules.rotation import CLOCKWISE, COUNTER_CLOCKWISE, Turning
from tetris_env.rules.scoring import SCORINGS
from tetris_env.rules.spawn import SPAWN_RULES

_NO_COLUMN = 10_000  # A bottom so high that the column never stops a drop.


class SpecOptions(NamedTuple):
    """What an environment's keywords add to the rules' tables. They are checked before they get here."""

    max_moves: int | None = None
    attack_table: AttackTable = AttackTable()
    tap_frames: int | None = None


USUAL_OPTIONS = SpecOptions()


@functools.lru_cache(maxsize=64)
def build_spec(rules: Rules, options: SpecOptions = USUAL_OPTIONS) -> Records[Spec]:
    """Return an array of one record. It is shared: never write to it."""
    specs = new_records(Spec)
    spec = specs[0]
    for name in (Spec.__annotations__.keys() & {*RULE_FIELDS, "rows"}) - {"timing"}:
        spec[name] = getattr(rules, name)
    spec.piece_count = len(rules.piece_names)
    _add_randomizer(spec, rules)
    spec.spawn_orientations = SPAWN_RULES[rules.spawn].orientations
    spec.top_limit = rules.height if rules.top_out == "partial_lock_out" else rules.rows
    spec.bottom_limit = rules.height if rules.top_out == "lock_out" else rules.rows
    spec.stack_limit = rules.height - 1 if rules.top_out == "ceiling" else rules.rows
    _add_scoring(spec, rules)
    _add_attack(spec, options.attack_table)
    add_timing(spec, rules)
    spec.descent_rows = 1 if options.tap_frames else rules.soft_drop_rows
    for piece, turning in enumerate(turnings(rules.piece_set, rules.rotation)):
        for orientation in range(4):
            _add_form(spec, rules, 4 * piece + orientation, turning)
            _add_moves(spec, rules, 4 * piece + orientation, turning)
        _add_room_to_turn(spec, piece)
    spec.max_moves = options.max_moves or usual_max_moves(rules)
    spec.air_moves[:, :, AirMove.LAST_Y] = -1  # No piece is that low, so an unfilled row never applies.
    if not rules.lock_delay_steps:
        for form in range(4 * spec.piece_count):
            _add_air_moves(spec, form)
    if options.tap_frames:
        add_taps(spec, rules, options.tap_frames)
    return specs


def _upward(shape: shapes.Shape) -> list[tuple[int, int]]:
    height, _ = shapes.size(shape)
    return [(column, height - 1 - row) for row, column in shape]


def _add_form(spec: Spec, rules: Rules, form: int, turning: Turning) -> None:
    shape = turning.shapes[form % 4]
    height, width = shapes.size(shape)
    cells = _upward(shape)
    spawn = SPAWN_RULES[rules.spawn]
    columns = spawn.columns(rules.width, width, turning.pivot_columns[form % 4])
    spec.form_width[form], spec.form_height[form] = width, height
    spec.canonical[form] = turning.shapes.index(shape)
    spec.spawn_x[form], spec.spawn_x_choices[form] = columns.start, len(columns)
    spec.spawn_y[form] = (
        max(rules.height - height, 0) if spawn.in_view else min(rules.height, rules.rows - height)
    )
    spec.pivot_x[form], spec.pivot_y[form] = turning.pivot_columns[form % 4], turning.pivot_heights[form % 4]
    spec.row_cells[form] = sum(16**y for _, y in cells)
    spec.cell_count[form] = len(cells)
    spec.cell_x[form, : len(cells)], spec.cell_y[form, : len(cells)] = zip(*cells, strict=True)
    spec.cell_offset[form] = np.resize([x - y * rules.width for x, y in cells], MAX_SIDE**2)
    spec.column_bottom[form] = _NO_COLUMN
    for column in range(width):
        ys = {y for x, y in cells if x == column}
        run_tops = [y + 1 for y in ys if y + 1 not in ys]
        spec.column_bottom[form, column], spec.column_top[form, column] = min(ys), max(run_tops)
        spec.column_bits[form, column] = sum(1 << y for y in ys)
        spec.column_cells[form, column], spec.column_runs[form, column] = len(ys), len(run_tops)
        spec.column_foot[form, column] = min(run_tops) - min(ys)


def _add_moves(spec: Spec, rules: Rules, form: int, turning: Turning) -> None:
    def add(action: Action, new_form: int, offsets: list[tuple[int, int]]) -> None:
        spec.move_form[form, action], spec.move_count[form, action] = new_form, len(offsets)
        for attempt, (x, y) in enumerate(offsets):
            spec.move_x[form, action, attempt], spec.move_y[form, action, attempt] = x, y

    orientation = form % 4
    height, width = shapes.size(turning.shapes[orientation])
    # The jump is a second offset: only from against a wall does it end inside the grid.
    jump = rules.width - width if rules.teleport else 0
    for action, way in ((Action.LEFT, -1), (Action.RIGHT, 1)):
        add(action, form, [(way, 0), (-way * jump, 0)] if jump else [(way, 0)])
    for action, way in ((Action.ROTATE_CW, CLOCKWISE), (Action.ROTATE_CCW, COUNTER_CLOCKWISE)):
        turned = (orientation + way) % 4
        growth = shapes.size(turning.shapes[turned])[0] - height
        offsets = [(right, -down - growth) for down, right in turning.offsets[orientation, way]]
        add(action, form - orientation + turned, offsets)


def _add_room_to_turn(spec: Spec, piece: int) -> None:
    """Find how low the piece may come in reaching every orientation in the air, by turns without kicks."""
    forms, turns = slice(4 * piece, 4 * piece + 4), slice(Action.ROTATE_CW, Action.ROTATE_CCW + 1)
    spec.longest_descent[forms] = max(1, -spec.move_y[forms, turns].min())
    to, right, up = (table[forms, turns].tolist() for table in (spec.move_form, spec.move_x, spec.move_y))
    last_x, last_y = (
        (spec.width - spec.form_width[forms]).tolist(),
        (spec.rows - spec.form_height[forms]).tolist(),
    )
    for start in range(4):
        highest = {start: int(spec.spawn_y[4 * piece + start])}  # By orientation. The piece never climbs.
        for _ in range(3):
            for (old, y), way in itertools.product(list(highest.items()), range(2)):
                new, shift, rise = to[old][way] % 4, right[old][way][0], up[old][way][0]
                if -last_x[old] <= shift <= last_x[new]:
                    reached = min(y + min(rise, 0), last_y[new]) - max(rise, 0) * (y + rise > last_y[new])
                    highest[new] = max(highest.get(new, -1), reached)
        is_free = len(highest) == 4 and spec.descent_rows == 1
        spec.open_y[4 * piece + start] = min(highest.values()) if is_free else -1


def _add_air_moves(spec: Spec, form: int) -> None:
    def add(action: Action, new_form: int, right: int, up: int) -> None:
        last_x, last_y = spec.width - spec.form_width[new_form], spec.rows - spec.form_height[new_form]
        turns, moves = action in (Action.ROTATE_CW, Action.ROTATE_CCW), action != Action.NOOP
        jumps = action in (Action.LEFT, Action.RIGHT) and spec.move_count[form, action] > 1
        jump = -right * (last_x + 1) if jumps else 0  # From just beyond one wall to against the other.
        spec.air_moves[action, form] = new_form, right, up, last_x, last_y, turns, moves, jump

    add(Action.NOOP, form, 0, 0)
    for action in (Action.LEFT, Action.RIGHT, Action.ROTATE_CW, Action.ROTATE_CCW):
        add(action, spec.move_form[form, action], spec.move_x[form, action, 0], spec.move_y[form, action, 0])
    if not spec.soft_drop_points:
        add(Action.SOFT_DROP, form, 0, -min(spec.soft_drop_rows, spec.rows))


def _add_randomizer(spec: Spec, rules: Rules) -> None:
    count, weights = spec.piece_count, piece_weights(rules.randomizer, rules.piece_set)
    spec.uses_bag, spec.follows_last = RANDOMIZERS[rules.randomizer].bag, weights is not None
    if weights is not None:
        spec.weight_sums[: 1 + count, :count] = np.cumsum([[1] * count, *weights], axis=1)


def _add_scoring(spec: Spec, rules: Rules) -> None:
    scoring = SCORINGS[rules.scoring]
    tables = (
        scoring.plain,
        scoring.mini_spin or scoring.plain,
        scoring.spin or scoring.plain,
        scoring.empty_board,
    )
    spec.points[:] = [_up_to(MAX_SIDE, table) for table in tables]
    spec.back_to_back_percent, spec.combo_points = scoring.back_to_back_percent, scoring.combo
    spec.uses_levels, spec.level_after_clear = scoring.levels, scoring.level_after_clear
    spec.lowest_level, spec.first_rise = scoring.lowest_level, scoring.first_rise(rules.start_level)
    spec.soft_drop_points, spec.hard_drop_points = scoring.soft_drop, scoring.hard_drop
    spec.spin_piece = rules.piece_set.find("T") if scoring.spin and isinstance(rules.piece_set, str) else -1
    if spec.spin_piece >= 0:
        spec.spin_corners[:] = [
            _corners(_upward(shape))
            for shape in turnings(rules.piece_set, rules.rotation)[spec.spin_piece].shapes
        ]


def _add_attack(spec: Spec, table: AttackTable) -> None:
    spec.attack[:] = [_up_to(MAX_SIDE, row) for row in (table.plain, table.mini_spin, table.spin)]
    spec.combo_attack[:] = _up_to(LONGEST_COMBO, table.combo)
    spec.back_to_back_attack, spec.perfect_clear_attack = table.back_to_back, table.perfect_clear
    spec.garbage_cap, spec.gap_change = table.garbage_cap, table.gap_change


def _up_to(last: int, entries: tuple[int, ...]) -> list[int]:
    """The entries for 0 to `last`, the final one repeating."""
    return [entries[min(index, len(entries) - 1)] for index in range(last + 1)]


def _corners(t_cells: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The four cells diagonal to a T's centre, the two beside its point first."""
    sum_x, sum_y = map(sum, zip(*t_cells, strict=True))
    x, y = round(sum_x / 4), round(sum_y / 4)
    point_x, point_y = sum_x - 4 * x, sum_y - 4 * y  # The two arms cancel out.
    diagonals = sorted(((-1, -1), (-1, 1), (1, -1), (1, 1)), key=lambda d: -d[0] * point_x - d[1] * point_y)
    return [(x + right, y + up) for right, up in diagonals]
