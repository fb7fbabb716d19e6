"""Falls, lock delay and the flash, on a fake clock."""

import pytest

from tetris_env.render import THEMES


@pytest.mark.parametrize(
    ("flags", "row_ms"),
    [
        ("--rules big", 400),
        ("--rules stone", 500),
        ("--rules compact", 1000),
        ("--rules mini", 1000),
        ("--rules basic", 583),
        ("--rules research", 583),
        ("--rules guideline", 1000),
        ("--rules big --difficulty easy", 600),
        ("--rules big --difficulty HARD", 200),
        ("--rules big --theme stone", 500),
    ],
)
def test_a_row_takes_the_themes_time(play, flags, row_ms):
    player = play(*flags.split())
    player.tap("enter")
    start = player.top
    player.wait(row_ms - 1, frame_ms=16)
    assert player.top == start
    player.wait(1)
    assert player.top == start + 1
    player.wait(3 * row_ms, frame_ms=97)
    assert player.top == start + 4


@pytest.mark.parametrize(
    ("theme", "lines", "level", "row_ms"),
    [
        ("big", 120, 13, 280),
        ("big", 999, 100, 50),
        ("guideline", 10, 2, 793),
        ("guideline", 90, 10, 64.15),
        ("guideline", 500, 51, 0.4556),
    ],
)
def test_the_game_speeds_up(theme, lines, level, row_ms):
    assert THEMES[theme].row_ms(lines, level) == pytest.approx(row_ms, rel=0.001)


def test_a_new_piece_falls_into_view_at_once(play):
    player = play("--rules", "guideline")
    player.tap("enter")
    assert max(row for row, _ in player.scene.falling) == 20


def test_key_presses_neither_hurry_nor_delay_the_fall(play):
    player = play("--rules", "stone")
    player.tap("enter")
    player.wait(490)
    player.tap("left right " * 20)
    assert player.top == 0
    player.wait(10)
    assert player.top == 1


def test_without_gravity_the_piece_waits(play):
    player = play("--gravity-steps", 0)
    player.tap("enter")
    before = player.snapshot()
    player.wait(20_000, frame_ms=100)
    assert player.snapshot() == before


def test_one_press_of_down_rushes_the_big_piece_and_only_that_one(play):
    player = play()
    player.set_up(queue="OO", position=(0, 8, 5))
    player.hold("down")
    player.wait(100)
    player.tap("right")
    assert (player.top, player.left) == (18, 6)
    player.wait(210)
    assert player.scene.pieces == 1
    player.wait(390)
    assert player.top == 3


def test_a_resting_piece_locks_at_its_next_fall(play):
    player = play("--rules", "stone")
    player.set_up(queue="O", position=(0, 18, 4))
    player.wait(499)
    assert player.scene.pieces == 0
    player.wait(1)
    assert player.scene.pieces == 1


@pytest.mark.parametrize("moves", [0, 3, 15, 16])
def test_lock_delay_is_half_a_second_and_restarts_fifteen_times(play, moves):
    player = play("--rules", "guideline")
    player.set_up(queue="O", position=(0, 38, 4))
    for move in range(moves):
        player.wait(200)
        player.tap("down " + ("left" if move % 2 else "right"))
    player.wait((300 if moves == 16 else 500) - 1)
    assert player.scene.pieces == 0
    player.wait(1)
    assert (player.scene.pieces, player.scene.score) == (1, 0)


def test_a_t_spin_that_the_clock_locks_scores_as_one(play):
    player = play("--rules", "guideline")
    player.set_up(board=["####......", "###...####", "####.#####"], queue="T", position=(1, 37, 4))
    player.tap("up")
    player.wait(500)
    assert (player.scene.lines, player.scene.score) == (2, 1200)


def test_cleared_rows_flash_and_swallow_no_input(play):
    player = play("--rules", "compact")
    player.set_up(board=["########.."] * 2, queue="OO", position=(0, 5, 8))
    player.tap("space")
    lit = player.look()
    assert player.session.picture().marks.flash_rows == (14, 15)
    assert player.session.callout.words == "Double   +40"
    player.tap("right")
    assert player.left == 1
    player.tap("left")
    player.wait(200)
    assert player.session.picture().marks.flash_rows == ()
    assert (player.look()[-60:] != lit[-60:]).any()
