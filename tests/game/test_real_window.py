"""The installed command in a real window, under Xvfb, driven by xdotool."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

from tetris_env import Action, Game, Snapshot

PATIENCE_SECONDS = 180  # a cold start compiles the engine
KEYCODE_A, KEYCODE_Z = 38, 52


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


class Desktop:
    def __init__(self, display, home):
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(("SDL", "WAYL"))
        }
        self.environment = inherited | {"DISPLAY": f":{display}", "XDG_DATA_HOME": str(home)}
        self.environment["SDL_AUDIODRIVER"] = "dummy"
        self.home = home
        self.processes = []

    def run(self, *words):
        return subprocess.run(words, env=self.environment, capture_output=True, text=True, timeout=60).stdout

    def start(self, *arguments):
        """Start Python, and wait until its window has the keyboard."""
        process = subprocess.Popen([sys.executable, *map(str, arguments)], env=self.environment)
        self.processes.append(process)

        def find():
            assert process.poll() is None
            return self.run("xdotool", "search", "--onlyvisible", "--pid", str(process.pid)).strip()

        self.window = until(find)
        self.run("xdotool", "windowfocus", "--sync", self.window)
        return process

    def keys(self, keys):
        self.run("xdotool", "key", "--delay", "60", *keys.split())

    def saved(self):
        return next((json.loads(path.read_text()) for path in self.home.glob("*/saves/*.json")), {})


@pytest.fixture
def desktop(tmp_path):
    if missing := [name for name in ("Xvfb", "xdotool") if not shutil.which(name)]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{' and '.join(missing)} must be installed")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        desktop = Desktop(server.stdout.readline().strip(), tmp_path)
        yield desktop
        for process in desktop.processes:
            process.kill()
            process.wait()
        server.terminate()


def test_a_killed_game_resumes(desktop):
    game = desktop.start("-m", "tetris_cli", "play", "--seed", 7, "--gravity-steps", 0)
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

    game = desktop.start("-m", "tetris_cli", "play")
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


def test_a_terminated_watch_finishes_its_recording(desktop, tmp_path):
    replay = tmp_path / "game.json"
    watch = desktop.start("-m", "tetris_cli", "watch", "random", "--speed", 0.01, "--record", replay)
    desktop.keys("space Right Right")
    time.sleep(1)
    watch.terminate()
    assert watch.wait(PATIENCE_SECONDS) == 0
    assert len(json.loads(replay.read_text())["moves"].split()) >= 3


def test_a_human_mode_window_does_not_shield_its_program_from_sigterm(desktop):
    program = "import gymnasium; env = gymnasium.make('tetris_env:BigTetris-v0', render_mode='human')\n"
    program += "while True: env.reset()"
    training = desktop.start("-c", program)
    training.terminate()
    assert training.wait(PATIENCE_SECONDS) == -signal.SIGTERM
