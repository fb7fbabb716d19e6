"""Lets the main thread tend a window in the midst of other work.

SDL wants its events read on the main thread. So does many a user's agent, if it sets a signal handler as it
is imported, say. Python runs a signal's handler on that thread, between two bytecodes or within a wait.
"""

import _thread
import contextlib
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator

from tetris_env.support.interrupts import deferred_interrupt

if sys.platform == "win32":
    _SIGNAL = signal.SIGBREAK

    def _wake(thread: int) -> None:
        _thread.interrupt_main(_SIGNAL)  # It does not end a sleep.

else:
    _SIGNAL = signal.SIGURG  # It is ignored by default, and next to nothing uses it.

    def _wake(thread: int) -> None:
        signal.pthread_kill(thread, _SIGNAL)


@contextlib.contextmanager
def heartbeat(
    beat: Callable[[], None], seconds: float, when: Callable[[], bool] = lambda: True
) -> Iterator[None]:
    """Within the block, call `beat` about that often. What it raises comes out of the work, like Ctrl-C.

    Another thread asks `when` before each beat.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    ended, main_thread = threading.Event(), threading.get_ident()
    due = float("inf")  # A beat may raise, so none comes until the clearing up is in place.

    def handle(*_: object) -> None:
        nonlocal due
        if time.monotonic() >= due and not ended.is_set():
            due = float("inf")  # Handlers nest.
            try:
                beat()
            finally:
                due = time.monotonic() + seconds / 2  # However slow the beat is, the work gets its turn.

    def tick() -> None:
        while not ended.wait(seconds):
            if when():
                _wake(main_thread)

    ticker = threading.Thread(target=tick, daemon=True)
    with contextlib.ExitStack() as stack:
        with deferred_interrupt():
            previous = signal.signal(_SIGNAL, handle)
            stack.callback(signal.signal, _SIGNAL, signal.SIG_DFL if previous is None else previous)
            ticker.start()
            stack.callback(ticker.join)
            stack.callback(ended.set)
        due = 0.0
        yield
