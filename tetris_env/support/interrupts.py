"""Ctrl-C: turning it into a request to stop, and obeying it during long calls into C."""

import contextlib
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from contextvars import ContextVar
from typing import Any, TypeVar

Result = TypeVar("Result")

_POLL_SECONDS = 0.05  # On Windows, Ctrl-C does not end a wait that has no timeout.
_THREAD_NAME = "bigtetris-background"

_running: set[futures.Future[Any]] = set()
_in_long_wait = ContextVar("in_long_wait", default=False)


class WaitInterrupted(KeyboardInterrupt):
    """A request to stop came during a `long_wait`."""


@contextlib.contextmanager
def stop_request(
    on_request: Callable[[], object] = lambda: None, signals: Sequence[int] = (signal.SIGINT,)
) -> Iterator[threading.Event]:
    """Within the block, the first signal sets an event, so that the work can stop in good order.

    A second one raises `KeyboardInterrupt`.
    """
    requested = threading.Event()

    def handle(*_: object) -> None:
        if requested.is_set():
            raise KeyboardInterrupt
        requested.set()
        on_request()
        if _in_long_wait.get():
            raise WaitInterrupted

    with _handling(signals, handle):
        yield requested


@contextlib.contextmanager
def deferred_interrupt() -> Iterator[None]:
    """Ctrl-C takes effect after the block. A thread whose start is interrupted cannot be joined."""
    received: list[int] = []
    try:
        with _handling([signal.SIGINT], lambda number, _: received.append(number)):
            yield
    finally:
        if received:
            signal.raise_signal(signal.SIGINT)


@contextlib.contextmanager
def _handling(signals: Sequence[int], handler: Callable[..., None]) -> Iterator[None]:
    """Only the main thread can handle signals. Those that are ignored, or handled in C, stay so."""
    with contextlib.ExitStack() as stack:
        for number in signals if threading.current_thread() is threading.main_thread() else ():
            if signal.getsignal(number) not in (signal.SIG_IGN, None):
                stack.callback(signal.signal, number, signal.signal(number, handler))
        yield


@contextlib.contextmanager
def long_wait() -> Iterator[None]:
    """Nothing in the block looks at the event of `stop_request`, so a request raises `WaitInterrupted`."""
    token = _in_long_wait.set(True)
    try:
        yield
    finally:
        _in_long_wait.reset(token)


def in_background(function: Callable[[], Result]) -> futures.Future[Result]:
    """Run a function in a thread of its own. Unlike an executor's, it does not keep the process alive."""
    future: futures.Future[Result] = futures.Future()

    def run() -> None:
        _running.add(future)
        try:
            result = function()
        except BaseException as error:
            _running.discard(future)
            future.set_exception(error)
        else:
            _running.discard(future)
            future.set_result(result)

    threading.Thread(target=run, name=_THREAD_NAME, daemon=True).start()
    return future


def call_interruptibly(function: Callable[[], Result], while_waiting: Callable[[float], object]) -> Result:
    """Run a function in another thread, since Python handles a signal only between two calls into C.

    `while_waiting` is called often, with the seconds since its last call. After Ctrl-C the function runs on
    to its end, so it leaves nothing half done.
    """
    with long_wait():
        future, last = in_background(function), time.monotonic()
        while not futures.wait([future], _POLL_SECONDS).done:
            before, last = last, time.monotonic()
            while_waiting(last - before)
    return future.result()


def calls_are_running() -> bool:
    """Whether a function of `in_background` has yet to end."""
    return bool(_running)


def wait_for_calls() -> None:
    if threading.current_thread().name != _THREAD_NAME:  # It would wait for itself.
        futures.wait(_running.copy())


if hasattr(os, "register_at_fork"):  # A child would inherit the locks of a thread that it does not have.
    os.register_at_fork(before=wait_for_calls)
