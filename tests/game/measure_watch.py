"""Prints how soon `bigtetris watch` or `replay` has a window, how well it answers, and when the show begins.

The arguments are those of `bigtetris`. For a new machine, set NUMBA_CACHE_DIR to an empty folder.
"""

import itertools
import sys
import time

STARTED = time.perf_counter()


def main():
    from tetris_cli.arcade import loop
    from tetris_cli.main import run
    from tetris_env.render.backend import pygame

    frames, flip = [], pygame.display.flip

    def note_frame():
        flip()
        frames.append(time.perf_counter() - STARTED)
        if len(frames) == 1:
            print(f"window: after {frames[0]:.1f} s, {time.process_time():.1f} s of CPU")

    def report(app, ms):
        slowest = max(later - earlier for earlier, later in itertools.pairwise(frames))
        print(f"preparing: {len(frames) / (frames[-1] - frames[0]):.0f} pictures/s, slowest {slowest:.2f} s")
        print(f"show: after {frames[-1]:.1f} s, {time.process_time():.1f} s of CPU")
        app.done = True

    pygame.display.flip, loop.run_frame = note_frame, report
    return run(sys.argv[1:])


if __name__ == "__main__":
    raise SystemExit(main())
