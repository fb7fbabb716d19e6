"""A real screen under Xvfb, driven by xdotool."""

import json
import os
import subprocess
import sys
import time

PATIENCE_SECONDS = 180  # a cold start compiles the engine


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
