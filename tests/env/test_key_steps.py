"""One key step, on pictures: moves, the jump between walls, gravity, lock delay and hold."""

import pytest

from tetris_env import Action

from .pictures import bare, cells_of, check_strip, frames, shown, staged

NOOP, LEFT, RIGHT, CW, CCW, SOFT, HARD, HOLD = Action

(RESTING_O,) = frames("""
    ......
    ......
    ......
    ..oo..
    ..oo..
""")


def steps_until_lock(env, actions):
    return next(number for number, action in enumerate(actions, start=1) if env.step(action)[4]["locked"])


def test_the_actions_keep_their_numbers():
    names = ["NOOP", "LEFT", "RIGHT", "ROTATE_CW", "ROTATE_CCW", "SOFT_DROP", "HARD_DROP", "HOLD"]
    assert [(action.value, action.name) for action in Action] == list(enumerate(names))
    assert (bare().action_space.n, bare(hold=True).action_space.n) == (7, 8)


def test_walls_and_blocks_stop_a_move():
    strip = """
        .oo..  oo...  oo...  .oo..  .oo..
        .oo#.  oo.#.  oo.#.  .oo#.  .oo#.
        ...#.  ...#.  ...#.  ...#.  ...#.
        ...#.  ...#.  ...#.  ...#.  ...#.
    """
    env = check_strip(strip, [LEFT, LEFT, RIGHT, RIGHT], "O")
    assert env.action_masks().tolist() == [True, True, False, True, True, True, True]


def test_teleport_moves_the_whole_piece_to_the_other_wall():
    strip = """
        .o.....  .....o.  .o.....
        ooo....  ....ooo  ooo....
        ...#...  ...#...  ...#...
        ...#...  ...#...  ...#...
    """
    check_strip(strip, [LEFT, RIGHT], "T", teleport=True)


def test_a_blocked_destination_refuses_the_jump():
    strip = """
        .o.....  .o.....
        ooo...#  ooo...#
        ......#  ......#
        ......#  ......#
    """
    assert not check_strip(strip, [LEFT], "T", teleport=True).action_masks()[LEFT]


def test_a_jump_onto_the_same_column_is_no_move_but_a_turn_onto_the_same_cells_is():
    flat_i = staged(["....", "....", "....", "oooo"], "I", teleport=True)
    assert not flat_i.action_masks()[[LEFT, RIGHT]].any()
    square = staged(RESTING_O, "O")
    assert square.action_masks()[[CW, CCW]].all()
    assert square.step(CW)[0]["orientation"] == 1


def test_gravity_pulls_on_every_nth_step_and_locks_a_resting_piece():
    strip = """
        ......  ......  ......  ......  ..oo..
        ......  ......  ......  ......  ..oo..
        .oo...  oo....  ......  ......  ......
        .oo...  oo....  oo....  oo....  ##....
        ......  ......  oo....  oo....  ##....
    """
    check_strip(strip, [LEFT, NOOP, NOOP, NOOP], "OO", gravity_steps=2)


def test_without_gravity_a_resting_piece_stays():
    env = staged(RESTING_O, "O")
    assert not any(env.step(NOOP)[4]["locked"] for _ in range(300))


def test_a_soft_drop_stops_at_the_stack_and_then_locks():
    strip = """
        oo....  ......  ......  ..oo..
        oo....  ......  ......  ..oo..
        ......  oo....  ......  ......
        ......  oo....  oo....  ##....
        ......  ......  oo....  ##....
    """
    check_strip(strip, [SOFT] * 3, "OO", soft_drop_rows=2)


def test_rows_above_a_clear_move_down_whole():
    strip = """
        o.....  ..oo..
        o.....  ..oo..
        o.....  ......
        o.....  ......
        ....#.  ......
        .#####  ......
        .#.###  #...#.
        .#####  ##.###
        #####.  #####.
        .#####  .#####
    """
    scene = check_strip(strip, [HARD], "IO", 1).game.scene()
    assert (scene.lines, scene.pieces) == (2, 1)


class TestLockDelay:
    def test_a_resting_piece_locks_on_the_nth_step(self):
        assert steps_until_lock(staged(RESTING_O, "O", lock_delay_steps=5), [NOOP] * 9) == 5

    def test_neither_gravity_nor_a_soft_drop_locks_sooner(self):
        env = staged(RESTING_O, "O", lock_delay_steps=5, gravity_steps=1)
        assert not env.action_masks()[SOFT]
        assert steps_until_lock(env, [SOFT] * 9) == 5

    def test_a_hard_drop_locks_at_once(self):
        assert steps_until_lock(staged(RESTING_O, "O", lock_delay_steps=5), [HARD]) == 1

    @pytest.mark.parametrize("wiggle", [[LEFT, RIGHT], [CW, CCW]])
    def test_fifteen_moves_or_turns_restart_the_count(self, wiggle):
        # The first move finds the count at 0, fifteen set it back to 1, and two more take it to 3.
        assert steps_until_lock(staged(RESTING_O, "O", lock_delay_steps=3), wiggle * 20) == 1 + 15 + 2

    def test_a_refused_move_does_not(self):
        env = staged(["......", "......", "oo....", "oo...."], "O", lock_delay_steps=3)
        assert steps_until_lock(env, [LEFT] * 9) == 3

    def test_a_new_lowest_row_gives_the_restarts_back(self):
        env = staged(["......", "oo....", "oo....", "##...."], "O", lock_delay_steps=3)
        for action in [CW] * 10 + [RIGHT, RIGHT]:
            assert not env.step(action)[4]["locked"]
        assert steps_until_lock(env, [SOFT] + [CW] * 30) == 1 + 15 + 2

    def test_the_count_is_kept_in_the_air(self):
        env = staged(["......", ".oo...", ".oo...", "##...."], "O", lock_delay_steps=4)
        for action in [CW] * 16 + [NOOP, RIGHT] + [NOOP] * 10:  # no restarts left, and a count of 2
            assert not env.step(action)[4]["locked"]
        assert steps_until_lock(env, [LEFT] + [NOOP] * 9) == 2


class TestHold:
    def test_it_takes_the_next_piece_first_and_works_once_a_lock(self):
        strip = """
            ......  ..oo..  ..oo..  .oooo.  ..o...
            ......  ..oo..  ..oo..  ......  .ooo..
            o.....  ......  ......  ......  ......
            oo....  ......  ......  ..##..  ..##..
            o.....  ......  ......  ..##..  ..##..
        """
        env = check_strip(strip, [HOLD, HOLD, HARD, HOLD], "TOIS", 1, hold=True, preview=1)
        observation = env.game.observe("board")
        names = env.rules.piece_names
        assert (names[observation["hold"]], names[observation["queue"][0]]) == ("I", "S")
        assert not observation["can_hold"]
        assert not env.action_masks()[HOLD]

    def test_a_swap_counts_no_gravity_step_but_a_refused_one_does(self):
        env = staged(RESTING_O, "OI", hold=True, gravity_steps=1)
        env.step(HOLD)
        assert shown(env)[0] == ".oooo."
        env.step(HOLD)
        assert shown(env)[1] == ".oooo."

    def test_a_piece_that_comes_out_onto_a_block_ends_the_game(self):
        env = staged([".#....", "......", "....oo", "....oo"], "OI", hold=True)
        _, _, terminated, _, info = env.step(HOLD)
        assert terminated
        assert info["pieces"] == 0
        assert not cells_of(shown(env))


def test_a_hard_drop_locks_a_piece_in_the_corner_of_an_empty_board():
    """All of its coordinates are 0, as are the entries of a table that has not been filled."""
    env = staged(["....", "....", "oo..", "oo.."], "OO")
    assert env.step(Action.HARD_DROP)[4]["locked"]
