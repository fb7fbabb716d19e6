"""Sharing a batch's step among threads. The kernels release the GIL."""

import contextlib
import os
import threading
import time
import weakref
from collections.abc import Callable

import numpy as np

from tetris_env.engine.jit.records import Records, aligned_zeros
from tetris_env.engine.jit.spin_wait import spin_until
from tetris_env.engine.scratch import Scratch, new_scratch
from tetris_env.support.interrupts import deferred_interrupt

Work = Callable[[Records[Scratch], int, int], int]
"""Takes the thread's scratch memory and the games from `start` to `stop`, and returns a count."""

_MOST_SLEEPS = 200
# In seconds.
_FIRST_ALLOWANCE = 0.003
_MOST_ALLOWANCE = 0.05
_LONGEST_PAUSE = 5.0  # A process that was suspended seems to have lost hours.
_PAUSE_PER_LOSS = 25
"""So failed trials add at most a twenty-fifth to the time."""


class _Signal:
    """A semaphore whose waiter spins for a short while before it sleeps."""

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
        elif spin_until(self._counter, self._received + 1):
            self._back_off //= 2
        else:  # The cores are taken, or the caller is slow: spinning would only keep others waiting.
            self._sleeps_left = self._back_off = min(4 * self._back_off + 1, _MOST_SLEEPS)
        self._lock.acquire()
        self._received += 1


class _Worker(threading.Thread):
    def __init__(self) -> None:
        super().__init__(name="bigtetris-step", daemon=True)
        self.begun, self.done = _Signal(), _Signal()
        self.job: tuple[Work, int, int] | None = None
        self.outcome: int | Exception = 0
        self.stopping = False
        self.start()

    def run(self) -> None:
        scratch = new_scratch()
        while not self.stopping:
            self.begun.wait()
            if self.job is not None:
                try:
                    self.outcome = self.job[0](scratch, *self.job[1:])
                except Exception as error:
                    self.outcome = error
                self.job = None
                self.done.send()


def _stop_workers(workers: list[_Worker]) -> None:
    for worker in workers:
        worker.stopping = True
        with contextlib.suppress(RuntimeError):  # It has a signal that it has not yet taken.
            worker.begun.send()
    for worker in workers:
        if worker is not threading.current_thread():
            worker.join()
    workers.clear()


class SharingPolicy:
    """Decides whether to share a step, by what sharing has lately saved.

    Where other programs have the cores, or the batch is small, waiting for a thread takes longer than doing
    its work. Sharing may lose some time, its allowance, which grows by the time that it saves. Once that is
    used up, sharing pauses for many times the loss.
    """

    def __init__(self) -> None:
        self._allowance = _FIRST_ALLOWANCE
        self._pause = 0.0

    @property
    def shares(self) -> bool:
        return self._pause <= 0

    def record_shared(self, seconds_saved: float) -> None:
        self._allowance = min(self._allowance + seconds_saved, _MOST_ALLOWANCE)
        if self._allowance < 0:
            self._pause = min(_PAUSE_PER_LOSS * (_FIRST_ALLOWANCE - self._allowance), _LONGEST_PAUSE)
            self._allowance = _FIRST_ALLOWANCE

    def record_alone(self, seconds: float) -> None:
        self._pause -= seconds


class StepThreads:
    """Each thread always takes the same games, which then stay in its core's cache."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._scratch = new_scratch()
        self._workers: list[_Worker] = []
        self._process = os.getpid()
        self._policy = SharingPolicy()
        weakref.finalize(self, _stop_workers, self._workers)

    def share(self, work: Work, count: int) -> int:
        """Return the sum of the work's counts over all the games."""
        policy = self._policy
        if not policy.shares:
            began = time.perf_counter()
            total = work(self._scratch, 0, count)
            policy.record_alone(time.perf_counter() - began)
            return total
        size, workers = self._size, self._workers
        if not workers or self._process != os.getpid():  # A fork leaves the threads behind.
            spin_until(np.zeros(1, np.int64), 0)  # Compile it before the workers need it.
            with deferred_interrupt():
                workers[:], self._process = [_Worker() for _ in range(size - 1)], os.getpid()
        began = time.perf_counter()
        try:
            for number, worker in enumerate(workers, 1):
                worker.job = work, count * number // size, count * (number + 1) // size
                worker.begun.send()
            before = time.thread_time()  # Elapsed time would count waits for the GIL as work.
            total = work(self._scratch, 0, count // size)
            own_share = time.thread_time() - before
            for worker in workers:
                worker.done.wait()
                if isinstance(worker.outcome, Exception):
                    raise worker.outcome
                total += worker.outcome
        except BaseException:  # After Ctrl-C, no thread may go on stepping.
            self.stop()
            raise
        policy.record_shared(size * own_share - (time.perf_counter() - began))
        return total

    def stop(self) -> None:
        _stop_workers(self._workers)
