"""`watch` and `replay` in a real window, under Xvfb."""

import json
import signal
import time

import pytest
from desktop_rig import PATIENCE_SECONDS, until
from game_rig import FIXTURES

from tetris_cli.watch.preparing import TITLE


def title(desktop):
    return desktop.run("xdotool", "getwindowname", desktop.window).strip()


@pytest.mark.parametrize(
    ("arguments", "ending", "status"),
    [
        (["watch"], "Escape", 0),
        pytest.param(["watch", "rival", "--opponent", "bcts"], signal.SIGINT, 130, marks=pytest.mark.slow),
        pytest.param(
            ["replay", FIXTURES / "replay-v2-frames.json"], signal.SIGTERM, 0, marks=pytest.mark.slow
        ),
    ],
)
def test_the_window_is_there_and_closes_before_any_kernel_is_compiled(
    desktop, entry_point, tmp_path, arguments, ending, status
):
    cache = tmp_path / "cache"
    cache.mkdir()
    desktop.environment |= {"NUMBA_CACHE_DIR": str(cache), "NUMBA_DISABLE_JIT": "0"}
    process = desktop.start(*entry_point, *arguments)
    assert (title(desktop), list(cache.rglob("*.nbc"))) == (TITLE, [])
    desktop.keys(ending) if isinstance(ending, str) else process.send_signal(ending)
    assert process.wait(PATIENCE_SECONDS) == status


def test_the_same_window_becomes_the_show_and_a_terminated_watch_finishes_its_recording(desktop, tmp_path):
    replay = tmp_path / "game.json"
    watch = desktop.start("-m", "tetris_cli", "watch", "random", "--speed", 0.01, "--record", replay)
    until(lambda: title(desktop) == "BigTetris: random")
    desktop.keys("space Right Right")
    time.sleep(1)
    watch.terminate()
    assert watch.wait(PATIENCE_SECONDS) == 0
    assert len(json.loads(replay.read_text())["moves"].split()) >= 3
