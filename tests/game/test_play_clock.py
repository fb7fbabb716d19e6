"""Falls, lock delay, entry delays and the flash, on a fake clock."""

import math

import pytest

from tetris_env import PRESETS, TIMINGS, Game, Snapshot
from tetris_env.replays.words import FRAME_MS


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
        ("--rules guideline --start-level 1", 793),
        ("--rules big --start-level 10", 300),
        ("--rules big --timing stone --theme mini", 500),
        ("--rules big --timing stone --difficulty hard", 250),
    ],
)
def test_a_row_takes_the_time_of_the_theme_or_of_the_rules_own_timing(play, flags, row_ms):
    player = play(*flags.split())
    player.tap("enter")
    player.frames(1)
    start = player.top
    player.frames(math.ceil(row_ms * 60 / 1000) - 2)
    assert player.top == start
    player.frames(1)
    assert player.top == start + 1
    player.wait(3 * row_ms + FRAME_MS, frame_ms=97)
    assert player.top == start + 4


@pytest.mark.parametrize(
    ("preset", "lines", "row_ms"),
    [
        ("big", 120, 280),
        ("big", 999, 50),
        ("guideline", 10, 793),
        ("guideline", 90, 64.15),
        ("guideline", 500, 0.4556),
    ],
)
def test_the_game_speeds_up(play, preset, lines, row_ms):
    player = play("--rules", preset)
    game = player.session.attempt.game
    game.restore_state(Snapshot.from_dict(player.snapshot() | {"lines": lines}))
    assert player.row_ms == pytest.approx(row_ms, rel=0.001)


@pytest.mark.parametrize("preset", PRESETS)
def test_without_flags_the_engine_plays_the_preset_but_for_the_time_after_a_ledge(play, preset):
    rules, played = PRESETS[preset], play("--rules", preset).session.attempt.game.rules
    if preset in ("guideline", "nes"):
        assert played == rules
    else:
        assert played == rules.replace(timing=rules.resolved_timing.replace(ledge_reset=True))


@pytest.mark.parametrize(("preset", "floor", "row_frames"), [("stone", 20, 30), ("guideline", 40, 60)])
def test_a_piece_that_steps_off_a_ledge_gets_a_whole_rows_time(play, preset, floor, row_frames):
    player = play("--rules", preset)
    player.set_up(board=["##........"] * 3, queue="O", position=(0, floor - 5, 1))
    player.frames(25)
    player.tap("right")
    player.frames(row_frames - 2)
    assert (player.top, player.left) == (floor - 5, 2)
    player.frames(1)
    assert player.top == floor - 4


def test_only_handling_flags_that_are_given_change_a_timing(play, config):
    def timing(*flags):
        return play("--rules", "nes", *flags).session.attempt.game.rules.resolved_timing

    nes = TIMINGS["nes"]
    assert timing("--theme", "big") == nes
    assert timing("--repeat-delay", 170) == nes.replace(shift_delay=10.2)
    assert timing(*config("repeat-rate = 30")) == nes.replace(shift_period=2)


def test_a_timing_of_ones_own_is_played_and_saved(play, config):
    flags = config('rules = "stone"\n[timing]\nframes_per_row = 3')
    player = play(*flags, "--difficulty", "easy")
    player.tap("enter")
    player.frames(9)
    assert player.top == 2
    player.quit()
    resumed = play()
    assert (resumed.snapshot(), resumed.session.attempt.choice.rules.timing.frames_per_row) == (
        player.snapshot(),
        (3,),
    )
    assert play("--rules", "stone").state == "READY"


@pytest.mark.parametrize(("frames", "difficulty"), [(3600, "easy"), (0.001, "hard")])
def test_a_difficulty_stops_at_the_limits_of_a_timing(play, config, frames, difficulty):
    player = play(*config(f"[timing]\nframes_per_row = {frames}"), "--difficulty", difficulty)
    assert player.row_ms == pytest.approx(frames * FRAME_MS)


def test_a_new_piece_falls_into_view_at_once(play):
    player = play("--rules", "guideline")
    player.tap("enter")
    player.frames(1)
    assert max(row for row, _ in player.scene.falling) == 20


def test_key_presses_neither_hurry_nor_delay_the_fall(play):
    player = play("--rules", "stone")
    player.tap("enter left" + " right left" * 14)
    assert (player.snapshot()["frame"], player.top) == (29, 0)
    player.frames(1)
    assert player.top == 1


def test_without_gravity_the_piece_waits(play):
    player = play("--gravity-steps", 0)
    player.tap("enter")
    before = player.scene
    player.wait(20_000, frame_ms=100)
    assert player.scene == before


def test_one_press_of_down_rushes_the_big_piece_and_only_that_one(play):
    player = play()
    player.set_up(queue="OO", position=(0, 8, 5))
    player.hold("down")
    player.frames(4)
    player.tap("right")
    assert (player.top, player.left) == (18, 6)  # after 100 ms
    player.frames(13)
    assert player.scene.pieces == 1
    player.frames(23)
    assert player.top == 3


def test_a_resting_piece_locks_at_its_next_fall(play):
    player = play("--rules", "stone")
    player.set_up(queue="O", position=(0, 18, 4))
    player.frames(29)
    assert player.scene.pieces == 0
    player.frames(1)
    assert player.scene.pieces == 1


@pytest.mark.parametrize("moves", [0, 3, 15, 16])
def test_lock_delay_is_half_a_second_and_restarts_fifteen_times(play, moves):
    player = play("--rules", "guideline")
    player.set_up(queue="O", position=(0, 38, 4))
    player.frames(1)
    for move in range(moves):
        player.frames(10)
        player.tap("down " + ("left" if move % 2 else "right"))
    player.frames(16 if moves == 16 else 28)
    assert player.scene.pieces == 0
    player.frames(1)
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
    assert player.session.feedback.callout.lines == ("Double   +40", "Perfect clear")
    player.tap("right")
    assert player.left == 1
    player.tap("left")
    player.wait(200)
    assert player.session.picture().marks.flash_rows == ()
    assert (player.look()[-60:] != lit[-60:]).any()


@pytest.mark.parametrize("phase_ms", [0, 4, 8.3, 12, 16])
def test_a_display_with_jitter_gets_one_frame_for_each_of_its_own(play, phase_ms):
    player = play()
    player.tap("enter")
    player.wait(phase_ms, frame_ms=100)
    counts = []
    for jitter_ms in [-2, 2] * 30:
        player.wait(FRAME_MS + jitter_ms, frame_ms=100)
        counts.append(player.snapshot().get("frame", 0))
    assert counts[2:] == list(range(counts[2], counts[2] + 58))


@pytest.mark.parametrize("entry_delay", [0, 2])
def test_a_slow_display_runs_several_frames_and_still_shows_each_piece_appear(play, config, entry_delay):
    player = play(*config(f'rules = "stone"\n[timing]\nframes_per_row = 0.01\nentry_delay = {entry_delay}'))
    player.tap("enter")
    for pieces in (1, 2, 3):
        player.wait(100, frame_ms=100)
        assert (player.scene.pieces, player.top) == (pieces, 0)
    assert player.snapshot()["frame"] == 3 * (1 + entry_delay)


def test_nes_in_the_window_is_the_engines_game_frame_for_frame(play):
    player, game = (
        play("--rules", "nes", "--start-level", 18),
        Game(PRESETS["nes"].replace(start_level=18), 1),
    )
    keys = {1: "left", 2: "right", 4: "down", 8: "up", 16: "z"}
    player.tap("enter")
    last = 0
    for buttons in ([9] * 20 + [4] * 9 + [0, 18, 2, 10] + [2] * 25 + [0, 1, 0, 17, 5] + [0] * 30) * 5:
        changed = (bit for bit in reversed(keys) if bit & (buttons ^ last))
        player.at_once(" ".join("-+"[bool(bit & buttons)] + keys[bit] for bit in changed))
        player.frames(1)
        game.frame(last := buttons)
        assert player.session.attempt.game.clone_state() == game.clone_state()
    assert game.pieces > 4
