"""Runs jobs in this process, in several processes or on a Ray cluster, behind one interface."""

import contextlib
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from typing import Self

from tetris_agents.workers.cluster import RayPool
from tetris_agents.workers.pool import Job, Pool, Result, ThisProcess, stop_event
from tetris_agents.workers.processes import ProcessPool
from tetris_env.support.checks import whole_number
from tetris_env.support.interrupts import deferred_interrupt

MAX_WORKERS = 1024
_JOBS_AHEAD = 16
"""Jobs handed out for each worker: enough that one long job does not leave the others idle."""
_SECONDS_TO_STOP = 3.0


def stop_requested() -> bool:
    """Whether `Workers.stop` was called. A long job asks now and then, and returns what it has."""
    return stop_event.get().is_set()


class Workers:
    """A context manager whose `map` spreads jobs over `count` processes, or the cluster at `ray_address`.

    One worker means this process. Other processes are started afresh, so a script that asks for several
    needs the usual `if __name__ == "__main__":` guard. They end with the block, or when this process dies.
    On Ray, a job whose worker or node dies is run again elsewhere.
    """

    def __init__(self, count: int = 1, ray_address: str | None = None) -> None:
        self._count = whole_number("workers", count, 1, MAX_WORKERS)
        if ray_address is not None and count > 1:
            raise ValueError(
                "Give either workers or a Ray address: on Ray, every CPU of the cluster is used."
            )
        self._ray_address = ray_address
        self._pool: Pool | None = None
        self._stop_time: float | None = None

    def __enter__(self) -> Self:
        if self._ray_address is not None:
            self._pool = RayPool(self._ray_address)
        else:
            self._pool = ProcessPool(self._count) if self._count > 1 else ThisProcess()
        return self

    def __exit__(self, *_: object) -> None:
        self._open_pool().close()
        self._pool = self._stop_time = None

    @property
    def count(self) -> int:
        """How many jobs run at once."""
        return self._count if self._pool is None else self._pool.size

    def map(self, function: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
        """Yield `function(job)` for each job, in order. Jobs are drawn as they are needed.

        Lambdas and closures will do, and a worker keeps its copy of the function from one job to the next.
        An exception in a job is raised here, with its own type.
        """
        pool = self._open_pool()
        running: deque[Future[Result]] = deque()
        for job in jobs:
            if self._stop_time is not None:
                break
            running.append(pool.submit(function, job))
            while running and (running[0].done() or len(running) >= _JOBS_AHEAD * pool.size):
                yield from self._outcome(running.popleft())
        while running:
            yield from self._outcome(running.popleft())

    def stop(self) -> None:
        """Start no more jobs, and ask the running ones to return. Meant for a Ctrl-C handler.

        `map` waits a few seconds more, and leaves out the jobs that have not returned by then.
        The request does not reach jobs on Ray.
        """
        self._stop_time = time.monotonic()
        self._open_pool().request_stop()

    @contextlib.contextmanager
    def stopping_after(self, seconds: float) -> Iterator[None]:
        """Call `stop` if the block lasts this long."""
        timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), self.stop)
        with contextlib.ExitStack() as stack:
            with deferred_interrupt():
                timer.start()
                stack.callback(timer.join)
                stack.callback(timer.cancel)
            yield

    def _outcome(self, future: Future[Result]) -> Iterator[Result]:
        while not future.done():
            if self._stop_time is not None and time.monotonic() > self._stop_time + _SECONDS_TO_STOP:
                return
            wait([future], timeout=0.1)
        yield self._open_pool().result(future)

    def _open_pool(self) -> Pool:
        if self._pool is None:
            raise RuntimeError("Workers is a context manager: use `with Workers(...) as workers:`.")
        return self._pool
