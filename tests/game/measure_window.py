"""Prints how soon `bigtetris play` shows its window, its frame rate and its CPU use.

Arguments are passed on to the command. Ten keys a second are pressed, the first of them `--first-key`.
"""

import time

STARTED = time.perf_counter()
SECONDS = 10
KEYS = ["left", "up", "left", "right", "z", "right", "up", "right", "left", "z", "up", "z", "left", "space"]


def main():
    import argparse
    import itertools
    import os
    import tempfile
    import threading

    import numpy as np
    from game_rig import post

    from tetris_cli.arcade import loop
    from tetris_cli.arcade.keys import SCANCODES
    from tetris_cli.main import run
    from tetris_env.render.backend import pygame

    frames, apps = [], []

    def tap(key):
        for kind in (pygame.KEYDOWN, pygame.KEYUP):
            post(kind, scancode=SCANCODES[key], key=0)

    def measure(name, keys):
        frames.clear()
        start, cpu, progress = time.perf_counter(), time.process_time(), apps[0].session.attempt.progress
        played = progress.frames
        while time.perf_counter() < start + SECONDS:
            if key := next(keys, None):
                tap(key)
            time.sleep(0.1)
        seconds, slowest = time.perf_counter() - start, np.diff(frames).max(initial=0)
        print(
            f"{name}: {len(frames) / seconds:.1f} pictures/s, "
            f"{(progress.frames - played) / seconds:.1f} frames/s, "
            f"slowest {1000 * slowest:.0f} ms, {(time.process_time() - cpu) / seconds:.1%} of a core"
        )

    def drive():
        while not (frames and apps):
            time.sleep(0.01)
        print(f"window: after {frames[0] - STARTED:.1f} s")
        tap("enter")
        while apps[0].session.state.name != "PLAYING":
            time.sleep(0.01)
        print(f"playing: after {time.perf_counter() - STARTED:.1f} s")
        measure("playing", itertools.chain([own.first_key], itertools.cycle(KEYS)))
        tap("p")
        time.sleep(2)
        measure("paused", iter(()))
        tap("esc")

    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--first-key", default="left")
    own, others = parser.parse_known_args()
    flip, run_frame = pygame.display.flip, loop.run_frame
    pygame.display.flip = lambda: (flip(), frames.append(time.perf_counter()))
    loop.run_frame = lambda app, ms: (apps or apps.append(app), run_frame(app, ms))
    threading.Thread(target=drive, daemon=True).start()
    with tempfile.TemporaryDirectory() as os.environ["XDG_DATA_HOME"]:
        return run(["play", "--seed", "0", "--no-countdown", *others])


if __name__ == "__main__":
    raise SystemExit(main())
