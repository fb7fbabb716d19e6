"""Sharing a batch's step among threads. The kernels release the GIL."""

import contextlib
import os
import threading
import weakref
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.drops import new_drops
from tetris_env.engine.jit.lanes import aligned_zeros
from tetris_env.engine.jit.spin_wait import linger

Work = Callable[[NDArray[np.record], int, int], int]
"""Takes a work sheet and the games from `start` to `stop`, and returns a count."""

_MOST_SLEEPS = 200


class _Signal:
    """A semaphore whose waiter keeps its core for a short while before it sleeps."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._lock.acquire()
        self._counter = aligned_zeros((1,), np.int64)
        self._sent = self._received = 0
        self._sleeps_left = self._back_off = 0

    def send(self) -> None:
        self._lock.release()
        self._sent += 1
        self._counter[0] = self._sent

    def wait(self) -> None:
        if self._sleeps_left:
            self._sleeps_left -= 1
        elif linger(self._counter, self._received + 1):
            self._back_off //= 2
        else:  # The cores are taken, or the caller is slow: lingering would only keep others waiting.
            self._sleeps_left = self._back_off = min(4 * self._back_off + 1, _MOST_SLEEPS)
        self._lock.acquire()
        self._received += 1


class _Helper(threading.Thread):
    def __init__(self) -> None:
        super().__init__(name="bigtetris-step", daemon=True)
        self.begun, self.done = _Signal(), _Signal()
        self.job: tuple[Work, int, int] | None = None
        self.outcome: int | Exception = 0
        self.dismissed = False
        self.start()

    def run(self) -> None:
        sheets = new_drops()
        while not self.dismissed:
            self.begun.wait()
            if self.job is not None:
                try:
                    self.outcome = self.job[0](sheets, *self.job[1:])
                except Exception as error:
                    self.outcome = error
                self.job = None
                self.done.send()


def _dismiss(helpers: list[_Helper]) -> None:
    for helper in helpers:
        helper.dismissed = True
        with contextlib.suppress(RuntimeError):  # It has a signal that it has not yet taken.
            helper.begun.send()
    for helper in helpers:
        if helper is not threading.current_thread():
            helper.join()
    helpers.clear()


class Crew:
    """Each thread always takes the same games, which then stay in its core's cache."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._sheets = new_drops()
        self._helpers: list[_Helper] = []
        self._process = os.getpid()
        weakref.finalize(self, _dismiss, self._helpers)

    def share(self, work: Work, count: int) -> int:
        """Return the sum of the work's counts over all the games."""
        size, helpers = self._size, self._helpers
        if not helpers or self._process != os.getpid():  # A fork leaves the threads behind.
            linger(np.zeros(1, np.int64), 0)  # Compiles, before threads race to.
            helpers[:], self._process = [_Helper() for _ in range(size - 1)], os.getpid()
        try:
            for number, helper in enumerate(helpers, 1):
                helper.job = work, count * number // size, count * (number + 1) // size
                helper.begun.send()
            total = work(self._sheets, 0, count // size)
            for helper in helpers:
                helper.done.wait()
                if isinstance(helper.outcome, Exception):
                    raise helper.outcome
                total += helper.outcome
        except BaseException:  # After Ctrl-C, no thread may go on stepping behind the caller's back.
            self.dismiss()
            raise
        return total

    def dismiss(self) -> None:
        _dismiss(self._helpers)
