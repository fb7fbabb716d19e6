"""The fast path of a frame: the buttons are as they were, and no timer runs out.

It does just what the full step would. Most frames of real play are such.
"""

from tetris_env.engine.game.frames import DOWN, SIDEWAYS, frames_left_to_hang, ticks_per_row
from tetris_env.engine.game.spec import RUSH, TICKS, Spec
from tetris_env.engine.game.state import GameState
from tetris_env.engine.jit.compiler import inlined
from tetris_env.engine.params import StepParams
from tetris_env.engine.step import begin_step, is_within_limits


@inlined
def count_idle_frame(spec: Spec, params: StepParams, game: GameState, buttons: int) -> bool:
    """Play the step if the fast path covers it, and return whether it does. It has no reward then."""
    if (buttons != game.buttons) | game.over:
        return False
    timing, period, shifts = spec.timing, ticks_per_row(spec, game), buttons & SIDEWAYS != 0
    shift_charge, fall_ticks = game.shift_charge + TICKS * shifts, game.fall_ticks + TICKS
    nothing_is_due = (fall_ticks < period) & ((shift_charge < timing.shift_delay) | (not shifts))
    no_soft_drop = (timing.soft_drop == RUSH) | ((buttons & DOWN == 0) & (not game.dropping))
    in_play = (game.entry_wait == 0) & (game.lowest < timing.hidden_from) & (game.y >= game.lowest)
    cannot_rest = (timing.lock_delay == 0) | (game.y > game.stack_height)
    is_idle = nothing_is_due & no_soft_drop & in_play & cannot_rest & (frames_left_to_hang(spec, game) <= 0)
    if not (is_idle & is_within_limits(params, game)):
        return False
    begin_step(game)
    game.frame += 1
    game.shift_charge, game.fall_ticks = shift_charge, fall_ticks
    return True
