"""What a user meets while a kernel compiles: one notice, and a Ctrl-C that works."""

import atexit
import contextlib
import gc
import logging
import os
import threading
from collections.abc import Iterator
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
        def work() -> Any:
            with _garbage_collection_paused():
                return compile_here(signature)

        def count(seconds: float) -> None:
            if dispatcher.stats.cache_misses:  # Loading from the cache does not count.
                _count_compiling(seconds)

        return call_interruptibly(work, count)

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


@contextlib.contextmanager
def _garbage_collection_paused() -> Iterator[None]:
    """The compiler makes millions of objects, and each full collection would scan them all."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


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
