"""A process for an agent. In a thread, its compiling would hold the interpreter and stall the window."""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

from tetris_agents.workers.pool import Pool
from tetris_agents.workers.processes import ProcessPool

Job = TypeVar("Job")
Answer = TypeVar("Answer")

SLOW_SECONDS = 0.25


class AgentError(Exception):
    """The agent has raised an exception, or its process has died."""


def start_process() -> Pool:
    return ProcessPool(1)


class Question(Generic[Answer]):
    def __init__(self, future: Future[Answer]) -> None:
        self._future = future
        self._asked_at = time.monotonic()

    @property
    def is_slow(self) -> bool:
        """Whether the player should be told of the wait."""
        return not self.is_done and time.monotonic() > self._asked_at + SLOW_SECONDS

    @property
    def is_done(self) -> bool:
        return self._future.done()

    @property
    def failed(self) -> bool:
        return self._future.done() and self._future.exception() is not None

    def is_answered(self) -> bool:
        """It never waits. Raises `AgentError` if no answer will come."""
        is_done = self.is_done  # Read first, since another thread can end it at any moment.
        if is_done and self.failed:
            raise AgentError(self._future.exception())
        return is_done

    @property
    def answer(self) -> Answer:
        return self._future.result(0)


class AgentProcess:
    """It starts with the first question, and again with the first after `close`."""

    def __init__(self) -> None:
        self._pool: Pool | None = None

    def ask(self, function: Callable[[Job], Answer], job: Job) -> Question[Answer]:
        try:
            self._pool = self._pool or start_process()
            return Question(self._pool.submit(function, job))
        except OSError as error:  # It cannot start, or has died. That shows where the answer is needed.
            failure: Future[Answer] = Future()
            failure.set_exception(error)
            return Question(failure)

    def close(self) -> None:
        pool, self._pool = self._pool, None
        if pool is not None:
            pool.close()
