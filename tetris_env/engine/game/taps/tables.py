"""Preparing a `Spec`, and this process, for `tap_frames`."""

from tetris_env.actions import Action
from tetris_env.engine.game.move_list import LONGEST_SWEPT_TAP, Moves
from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import board_of, new_state
from tetris_env.engine.game.taps import sweep
from tetris_env.engine.game.taps.narrowing import keep_tapped_moves
from tetris_env.engine.jit.late_binding import bind
from tetris_env.engine.jit.records import new_records
from tetris_env.rules import Rules


def add_taps(spec: Spec, rules: Rules, tap_frames: int) -> None:
    """The spec must have its pieces already."""
    timing, forms = rules.resolved_timing, range(4 * spec.piece_count)
    falls_in_step = timing.gravity and timing.soft_drop == "exclusive" and not timing.ledge_reset
    spec.tap_frames = tap_frames
    spec.sweeps_taps = (
        falls_in_step
        and not (timing.lock_delay or timing.falls_into_view or rules.teleport)
        and 2 <= tap_frames <= LONGEST_SWEPT_TAP
        and rules.width < sweep.COLUMNS
        and spec.spin_piece < 0
        and spec.spawn_orientations == 1
        and all(spec.spawn_x_choices[form] == 1 and _turns_about_its_pivot(spec, form) for form in forms)
    )
    state = new_state(rules, 1)
    bind(keep_tapped_moves, spec, state.games[0], board_of(state, 0), new_records(Moves)[0], 0, 0)


def _turns_about_its_pivot(spec: Spec, form: int) -> bool:
    """Whether both turns keep the form's pivot in place, with no kicks."""
    x, y = spec.pivot_x, spec.pivot_y
    turns = [(key, spec.move_form[form, key]) for key in (Action.ROTATE_CW, Action.ROTATE_CCW)]
    return (0 <= x[form] < spec.form_width[form] and 0 <= y[form] < spec.form_height[form]) and all(
        spec.move_count[form, key] == 1
        and (spec.move_x[form, key, 0], spec.move_y[form, key, 0]) == (x[form] - x[new], y[form] - y[new])
        for key, new in turns
    )
