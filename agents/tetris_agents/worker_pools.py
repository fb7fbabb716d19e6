"""The three places where `Workers` can run a job."""

import atexit
import functools
import logging
import multiprocessing
import os
import pickle
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextvars import ContextVar
from dataclasses import dataclass
from importlib import metadata
from multiprocessing.connection import Connection
from multiprocessing.synchronize import Semaphore
from typing import Any, Generic, Protocol, TypeVar

import cloudpickle

from tetris_env.support.extras import require

Job = TypeVar("Job")
Result = TypeVar("Result")

_compile_logger = logging.getLogger("tetris_env.compile")
_worker_stop = threading.Event()
stop_event = ContextVar("stop_event", default=_worker_stop)
"""Its event is set once the running job is asked to return early."""

_SECONDS_TO_CLOSE = 5.0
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
        try:
            return self._executor.submit(_run_pickled, _pickled(function), _pickled(job))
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
        task = self._run.remote(_pickled(function), _pickled(job))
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
            wait(self._tasks, _SECONDS_TO_CLOSE)
        for task in self._tasks.values():
            self._ray.cancel(task, force=True)
        if self._owns_connection:
            self._ray.shutdown()


def _job_runner(release: str | None) -> Callable[[bytes, bytes], Any]:
    """A closure travels whole, so it also runs on a node that lacks this package, and can say so."""

    def run(function: bytes, job: bytes) -> Any:
        from tetris_agents.worker_pools import _close_functions, _release, _run_pickled

        if release and _release() not in (None, release):
            raise ImportError(f"it has BigTetris {_release()}, not {release}")
        try:
            return _run_pickled(function, job)
        finally:
            _close_functions()  # Ray ends its workers without notice, so any job may be the last.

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


def _pickled(value: object) -> bytes:
    try:
        return bytes(cloudpickle.dumps(value))
    except (pickle.PicklingError, TypeError) as error:
        raise ValueError(f"The job cannot be sent to another process ({error}). Use one worker.") from error


def _run_pickled(function: bytes, job: bytes) -> Any:
    unpickled = _unpickled_function(function)
    if isinstance(unpickled, Closing):
        _closers.add(unpickled.close)
    return unpickled(pickle.loads(job))


@functools.lru_cache(maxsize=1)
def _unpickled_function(function: bytes) -> Any:
    """A function that has set something up for one job still has it for the next."""
    return pickle.loads(function)


def _close_functions() -> None:
    with _closing:  # A second thread must not end the process while the first is at it.
        while _closers:
            _closers.pop()()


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
    _when_closed(stop_signal, _worker_stop.set)
    ending = threading.Event()
    _when_closed(lifeline, ending.set)
    signal.signal(signal.SIGTERM, lambda *_: ending.set())  # Once one worker is gone, the others are sent it.
    _exit_after(ending, _close_functions)  # Beside the job, which may hang.
    _exit_after(ending, lambda: time.sleep(_SECONDS_TO_CLOSE))  # So may closing.
    atexit.register(_close_functions)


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
