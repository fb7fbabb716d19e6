"""Ctrl-C while Numba compiles.

At most moments it does no harm. But while Numba loads its tables it leaves them broken for the rest of the
process, and in a callback from LLVM it is lost. So it waits until the compiler's next pass begins.
"""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any

from numba.core import event


class _HeldInterrupt(event.Listener):  # type: ignore[misc]
    def __init__(self, handler: Callable[..., Any]) -> None:
        self._handler = handler
        self._held: tuple[object, ...] = ()

    def hold(self, *arguments: object) -> None:
        self._held = arguments

    def release(self, _: object = None) -> None:
        if self._held and threading.current_thread() is threading.main_thread():
            arguments, self._held = self._held, ()
            self._handler(*arguments)

    on_start = release

    def on_end(self, _: object) -> None:
        pass


@contextlib.contextmanager
def interrupts_between_passes() -> Iterator[None]:
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return
    interrupt = _HeldInterrupt(handler)
    signal.signal(signal.SIGINT, interrupt.hold)
    try:
        with event.install_listener("numba:run_pass", interrupt):
            yield
    finally:
        if signal.getsignal(signal.SIGINT) == interrupt.hold:  # The handler may have put another in place.
            signal.signal(signal.SIGINT, handler)
        interrupt.release()
