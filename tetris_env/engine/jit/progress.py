"""What a user meets while a kernel compiles: one notice, and a Ctrl-C that works."""

import atexit
import logging
import os
import threading
from typing import Any

from numba.core import event

from tetris_env.support.interrupts import call_interruptibly, calls_are_running, wait_for_calls

QUIET_SECONDS = 2.0
"""A process may compile for this long in all before it says so."""

_logger = logging.getLogger("tetris_env.compile")
_seconds_compiling = 0.0
_announced = threading.Lock()


def compile_in_background(dispatcher: Any) -> None:
    """Make a kernel compile in another thread, while its caller waits."""
    compile_here = dispatcher.compile

    def compile_there(signature: Any) -> Any:
        def count(seconds: float) -> None:
            if dispatcher.stats.cache_misses:  # Loading from the cache does not count.
                _count_compiling(seconds)

        return call_interruptibly(lambda: compile_here(signature), count)

    dispatcher.compile = compile_there


def _count_compiling(seconds: float) -> None:
    global _seconds_compiling
    _seconds_compiling += seconds
    is_quiet = os.environ.get("BIGTETRIS_QUIET", "0") not in ("", "0")
    if _seconds_compiling > QUIET_SECONDS and not is_quiet and _announced.acquire(blocking=False):
        _logger.warning(
            "BigTetris is compiling its kernels, which takes some seconds and is cached for later runs. "
            "`bigtetris compile` does it all ahead of time, and BIGTETRIS_QUIET=1 hides this line."
        )


class _Cancel(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        raise SystemExit

    def on_end(self, _: object) -> None:
        pass


@atexit.register
def _stop_compiling() -> None:
    """A process that exits under a working LLVM can crash, so the compile is ended at its next pass."""
    if calls_are_running():
        with event.install_listener("numba:run_pass", _Cancel()):
            wait_for_calls()
