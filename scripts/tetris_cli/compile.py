"""`bigtetris compile`: fills the kernel cache ahead of time."""

import logging
import sys
import time

from tetris_env.support.text import printable


def command() -> None:
    """Compile the engine and the agents ahead of time.

    Otherwise each part is compiled when it is first used. Run this when you build a Docker image or set up a
    cluster.

    The code is compiled for this processor. To use it on others, set NUMBA_CPU_NAME=generic on every machine.
    """
    from tetris_agents.warm_up import warm_ups
    from tetris_env.engine.api import CACHE_REPORT

    logging.getLogger("tetris_env").setLevel(logging.ERROR)  # The lines below say it all.
    jobs, start = warm_ups(), time.perf_counter()
    for number, (name, job) in enumerate(jobs.items(), 1):
        print(f"[{number}/{len(jobs)}] {name}", file=sys.stderr, flush=True)
        job()
        if not (CACHE_REPORT.folders or CACHE_REPORT.failure):
            raise ValueError("NUMBA_DISABLE_JIT is set, so nothing is compiled.")
        if CACHE_REPORT.failure is not None:
            raise OSError(
                f"the compiled code cannot be cached ({CACHE_REPORT.failure}). "
                "NUMBA_CACHE_DIR chooses another folder."
            )
    print(f"Ready in {time.perf_counter() - start:.0f} s. The kernels are cached in:")
    for folder in sorted(CACHE_REPORT.folders):
        print(f"  {printable(folder)}")
