"""What a lock reports, from the engine's own routine."""

from tetris_env import Action
from tetris_env.engine.game.locking import LockFacts, lock_piece
from tetris_env.engine.game.spec import FULL_SPIN, MINI_SPIN, NO_SPIN
from tetris_env.engine.game.state import board_of

from .pictures import staged

GUIDELINE = {"scoring": "guideline", "rotation": "srs"}


def lock(env):
    return env.game.call(lambda specs, state: lock_piece(specs[0], state.games[0], board_of(state, 0)))


def test_a_lock_that_clears_nothing():
    assert lock(staged(["....", "....", "oo..", "oo.#"], "O")) == LockFacts(0, NO_SPIN, 0, False, False)


def test_a_second_clear_of_four_rows_that_empties_the_board():
    env = staged(["o..."] * 4 + [".###"] * 8, "II", 1, **GUIDELINE)
    env.step(Action.HARD_DROP)
    for key in [Action.SOFT_DROP, Action.ROTATE_CW, Action.LEFT, Action.LEFT] + [Action.SOFT_DROP] * 8:
        env.step(key)
    assert lock(env) == LockFacts(rows=4, spin=NO_SPIN, combo=1, back_to_back=True, perfect_clear=True)


def test_a_t_spin_double():
    env = staged([".....", "#o...", ".oo##", "#o###"], "T", 1, **GUIDELINE)
    env.step(Action.ROTATE_CW)
    assert lock(env) == LockFacts(rows=2, spin=FULL_SPIN, combo=0, back_to_back=False, perfect_clear=False)


def test_a_mini_spin_that_clears_nothing():
    env = staged([".....", "#o...", ".oo#.", "#o#.#"], "T", 1, **GUIDELINE)
    env.step(Action.ROTATE_CCW)
    assert lock(env) == LockFacts(0, MINI_SPIN, 0, False, False)
