"""The installed command in a real window, under Xvfb, driven by xdotool."""

import shutil
import signal

import pytest
from desktop_rig import PATIENCE_SECONDS, until

from tetris_env import Action, Game, Snapshot

KEYCODE_A, KEYCODE_Z = 38, 52


@pytest.mark.slow
def test_a_killed_game_resumes(desktop):
    game = desktop.start("-m", "tetris_cli", "play", "--no-countdown", "--seed", 7, "--gravity-steps", 0)
    place = dict(
        line.split("=")
        for line in desktop.run("xdotool", "getwindowgeometry", "--shell", desktop.window).split()
    )
    assert 0 <= int(place["X"]) <= 1366 - int(place["WIDTH"])
    assert 0 <= int(place["Y"]) <= 768 - int(place["HEIGHT"])
    desktop.keys("Return Left Up space Right space")
    until(lambda: desktop.saved().get("pieces") == 2)
    game.kill()
    game.wait()

    game = desktop.start("-m", "tetris_cli", "play", "--no-countdown")
    if shutil.which("setxkbmap"):
        desktop.run("setxkbmap", "ru")
    desktop.keys(
        f"space Return Caps_Lock {KEYCODE_A} space {KEYCODE_Z} Escape"
    )  # the first Space meets a paused game
    assert game.wait(PATIENCE_SECONDS) == 0

    saved = Snapshot.from_dict(desktop.saved()["state"])
    expected = Game(saved.rules, seed=7)
    for name in ["LEFT", "ROTATE_CW", "HARD_DROP", "RIGHT", "HARD_DROP", "LEFT", "HARD_DROP", "ROTATE_CCW"]:
        expected.press(Action[name])
    resumed = Game(saved.rules)
    resumed.restore_state(saved)
    assert resumed.scene() == expected.scene()


def test_a_human_mode_window_does_not_shield_its_program_from_sigterm(desktop):
    program = "import gymnasium; env = gymnasium.make('tetris_env:BigTetris-v0', render_mode='human')\n"
    program += "while True: env.reset()"
    training = desktop.start("-c", program)
    training.terminate()
    assert training.wait(PATIENCE_SECONDS) == -signal.SIGTERM


def test_with_an_empty_cache_a_game_is_played_to_its_end_and_nothing_is_compiled(desktop, tmp_path):
    desktop.environment["NUMBA_CACHE_DIR"] = str(tmp_path / "cache")
    game = desktop.start("-m", "tetris_cli", "play", "--rules", "guideline", "--mode", "dig", "--seed", 7)
    desktop.keys("Return")
    until(lambda: desktop.keys("x Shift_L space") or list(tmp_path.glob("*/replays/last.json")))
    desktop.keys("e End Escape Escape")
    assert game.wait(PATIENCE_SECONDS) == 0
    assert not (tmp_path / "cache").exists()
