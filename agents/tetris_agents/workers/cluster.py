"""A pool on a Ray cluster."""

import functools
import socket
from collections.abc import Callable
from concurrent.futures import Future, wait
from importlib import metadata
from typing import Any

from tetris_agents.workers.jobs import SECONDS_TO_CLOSE, Closing, pickled
from tetris_agents.workers.pool import Job, Result
from tetris_env.support.extras import require


class RayPool:
    def __init__(self, address: str) -> None:
        self._ray = require("ray", "ray")
        # A program that has joined a cluster itself keeps its connection and its settings.
        self._owns_connection = not self._ray.is_initialized()
        if self._owns_connection:
            _check_reachable(address)
            try:
                # What workers print would end up on standard output, among the results.
                self._ray.init(address=address, log_to_driver=False, logging_level="ERROR")
            except Exception as error:  # Such as the RuntimeError for another version of Ray or Python.
                self._ray.shutdown()
                raise ConnectionError(
                    f"The Ray cluster at {address} cannot be joined: {_one_line(error)}"
                ) from error
        self.size = max(1, int(self._ray.cluster_resources().get("CPU", 0)))
        self._run = self._ray.remote(num_cpus=1, max_retries=5)(_job_runner(_release()))
        self._tasks: dict[Future[Any], Any] = {}
        self._jobs_need_closing = False

    def submit(self, function: Callable[[Job], Result], job: Job) -> Future[Result]:
        self._jobs_need_closing |= isinstance(function, Closing)
        task = self._run.remote(pickled(function), pickled(job))
        future: Future[Result] = task.future()
        self._tasks[future] = task
        return future

    def result(self, future: Future[Result]) -> Result:
        del self._tasks[future]
        try:
            return future.result()
        except self._ray.exceptions.RayTaskError as error:
            if isinstance(error.cause, ImportError):
                raise ConnectionError(
                    f"A node of the Ray cluster cannot run the job: {_one_line(error.cause)}. Install the "
                    "same release of BigTetris, and any module of your own, on every node."
                ) from error
            raise error.cause from error
        except self._ray.exceptions.RayError as error:
            raise ConnectionError(f"The Ray cluster could not finish a job: {_one_line(error)}") from error

    def request_stop(self) -> None:
        """Ray has no way to reach a running task but to cancel it, which `close` does."""

    def close(self) -> None:
        if self._jobs_need_closing:
            for task in self._tasks.values():
                self._ray.cancel(task)  # It raises KeyboardInterrupt in the job.
            wait(self._tasks, SECONDS_TO_CLOSE)
        for task in self._tasks.values():
            self._ray.cancel(task, force=True)
        if self._owns_connection:
            self._ray.shutdown()


def _job_runner(release: str | None) -> Callable[[bytes, bytes], Any]:
    """A closure travels whole, so it also runs on a node that lacks this package, and can say so."""

    def run(function: bytes, job: bytes) -> Any:
        from tetris_agents.workers.cluster import _release
        from tetris_agents.workers.jobs import close_functions, run_pickled

        if release and _release() not in (None, release):
            raise ImportError(f"it has BigTetris {_release()}, not {release}")
        try:
            return run_pickled(function, job)
        finally:
            close_functions()  # Ray ends its workers without notice, so any job may be the last.

    return run


@functools.cache
def _release() -> str | None:
    """`None` where the code was copied and not installed, as by Ray's `working_dir`."""
    return next((each.version for each in metadata.distributions(name="bigtetris")), None)


def _one_line(error: BaseException) -> str:
    return " ".join(str(error).split())


def _check_reachable(address: str) -> None:
    """Ray itself would go on trying a wrong address for many minutes."""
    if address == "auto":
        return
    host, _, port = address.rpartition(":")
    if "/" in host or not (host and port.isdecimal() and int(port) < 2**16):
        raise ValueError(f"A Ray address is HOST:PORT or auto; got {address!r}.")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
    except OSError as error:
        raise ConnectionError(
            f"No Ray cluster answers at {address} ({error}). Start one with `ray start --head`."
        ) from None
