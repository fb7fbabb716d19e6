"""A pool of processes on this machine, which end when their parent does."""

import atexit
import contextlib
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection
from multiprocessing.synchronize import Semaphore

from tetris_agents.workers.jobs import SECONDS_TO_CLOSE, close_functions, pickled, run_pickled
from tetris_agents.workers.pool import Job, Result, worker_stop
from tetris_env.support.interrupts import deferred_interrupt

_compile_logger = logging.getLogger("tetris_env.compile")


class ProcessPool:
    def __init__(self, size: int) -> None:
        self.size = size
        # Forking a process that has threads, as torch's has, can hang the child.
        context = multiprocessing.get_context("spawn")
        stop_signal, self._stop_switch = context.Pipe(duplex=False)
        lifeline, self._lifeline = context.Pipe(duplex=False)
        notices = context.Semaphore(int(_compile_logger.isEnabledFor(logging.WARNING)))
        self._executor = ProcessPoolExecutor(size, context, _start_worker, (stop_signal, lifeline, notices))

    def submit(self, function: Callable[[Job], Result], job: Job) -> Future[Result]:
        arguments = pickled(function), pickled(job)
        try:
            # The executor starts its thread and its processes on demand.
            with deferred_interrupt(), _interrupt_blocked():
                return self._executor.submit(run_pickled, *arguments)
        except BrokenProcessPool as error:
            raise _worker_died() from error

    def result(self, future: Future[Result]) -> Result:
        try:
            return future.result()
        except BrokenProcessPool as error:
            raise _worker_died() from error

    def request_stop(self) -> None:
        self._stop_switch.close()

    def close(self) -> None:
        self._lifeline.close()
        self._stop_switch.close()
        self._executor.shutdown()


@contextlib.contextmanager
def _interrupt_blocked() -> Iterator[None]:
    """A new worker inherits that, so Ctrl-C cannot end it with a traceback before `_start_worker` has run."""
    with contextlib.ExitStack() as stack:
        if sys.platform != "win32":
            previous = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, previous)
        yield


def _worker_died() -> ChildProcessError:
    return ChildProcessError(
        "A worker process died: it was killed or ran out of memory, or the script that started it "
        'lacks an `if __name__ == "__main__":` guard.'
    )


def _start_worker(stop_signal: Connection, lifeline: Connection, notices: Semaphore) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle.
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # The cores are already shared out among the workers.
    sys.stdout = sys.stderr  # What a job prints would end up among the parent's results.
    _compile_logger.addFilter(lambda _: notices.acquire(block=False))  # One notice for all the workers.
    _when_closed(stop_signal, worker_stop.set)
    ending = threading.Event()
    _when_closed(lifeline, ending.set)
    signal.signal(signal.SIGTERM, lambda *_: ending.set())  # Once one worker is gone, the others are sent it.
    _exit_after(ending, close_functions)  # Beside the job, which may hang.
    _exit_after(ending, lambda: time.sleep(SECONDS_TO_CLOSE))  # So may closing.
    atexit.register(close_functions)


def _exit_after(event: threading.Event, last_action: Callable[[], object]) -> None:
    def watch() -> None:
        event.wait()
        try:
            last_action()
        finally:
            os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def _when_closed(pipe: Connection, action: Callable[[], object]) -> None:
    """Closing a pipe reaches every worker at once, and happens by itself when the parent is killed."""

    def watch() -> None:
        try:
            pipe.recv_bytes()
        except (EOFError, OSError):
            action()

    threading.Thread(target=watch, daemon=True).start()
