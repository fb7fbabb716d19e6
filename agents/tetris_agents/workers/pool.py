"""What `Workers` needs of a place that runs jobs, and the simplest such place: this process."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import ContextVar
from typing import Protocol, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

worker_stop = threading.Event()
stop_event = ContextVar("stop_event", default=worker_stop)
"""Its event is set once the running job is asked to return early."""


class Pool(Protocol):
    size: int

    def submit(self, function: Callable[[Job], Result], job: Job) -> Future[Result]: ...
    def result(self, future: Future[Result]) -> Result: ...
    def request_stop(self) -> None: ...
    def close(self) -> None: ...


class ThisProcess:
    size = 1

    def __init__(self) -> None:
        self._stop = threading.Event()  # Its own, since other threads may have pools too.

    def submit(self, function: Callable[[Job], Result], job: Job) -> Future[Result]:
        future: Future[Result] = Future()
        token = stop_event.set(self._stop)
        try:
            future.set_result(function(job))
        finally:
            stop_event.reset(token)
        return future

    def result(self, future: Future[Result]) -> Result:
        return future.result()

    def request_stop(self) -> None:
        self._stop.set()

    def close(self) -> None:
        """It holds nothing."""
