"""Sending a job to another process, running it there, and closing what its function holds."""

import functools
import pickle
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic

import cloudpickle

from tetris_agents.workers.pool import Job, Result

SECONDS_TO_CLOSE = 5.0
_closers: set[Callable[[], None]] = set()
_closing = threading.Lock()


@dataclass(frozen=True)
class Closing(Generic[Job, Result]):
    """A job function that holds something, such as a process. Each copy in a worker is closed there.

    On Ray that happens after every job, so it must still work afterwards. Closing the original is up to
    whoever made it.
    """

    function: Callable[[Job], Result]
    close: Callable[[], None]

    def __call__(self, job: Job) -> Result:
        return self.function(job)


def pickled(value: object) -> bytes:
    try:
        return bytes(cloudpickle.dumps(value))
    except (pickle.PicklingError, TypeError) as error:
        raise ValueError(f"The job cannot be sent to another process ({error}). Use one worker.") from error


def run_pickled(function: bytes, job: bytes) -> Any:
    unpickled = _unpickled_function(function)
    if isinstance(unpickled, Closing):
        _closers.add(unpickled.close)
    return unpickled(pickle.loads(job))


@functools.lru_cache(maxsize=1)
def _unpickled_function(function: bytes) -> Any:
    """A function that has set something up for one job still has it for the next."""
    return pickle.loads(function)


def close_functions() -> None:
    with _closing:  # A second thread must not end the process while the first is at it.
        while _closers:
            _closers.pop()()
