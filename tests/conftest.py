"""Fixtures for every suite."""

import os
import signal
import threading
from dataclasses import dataclass

import pytest

# The tests already run in one process for each core.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# Which test meets an empty cache is chance, and some compare all of standard error.
os.environ["BIGTETRIS_QUIET"] = "1"
# A shell's background jobs, and their children, start out ignoring Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)


@dataclass(frozen=True)
class Finished:
    status: int
    out: str
    err: str


@pytest.fixture
def bigtetris(capsys):
    """Runs the command in this process: `bigtetris("rules", "mini").out`."""
    from tetris_cli.main import run

    def call(*arguments):
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        return Finished(status, *capsys.readouterr())

    return call


@pytest.fixture
def entry_point():
    """Python's arguments for `bigtetris`. With `-m`, it may die of a Ctrl-C that was caught in an `exec`."""
    return ["-c", "from tetris_cli.main import main; main()"]


@pytest.fixture(params=["before it runs", "once it runs"])
def interrupt_a_thread_start(request, monkeypatch):
    """Call it, and Ctrl-C comes within the next `Thread.start`. The list that it returns gets the thread."""
    start, threads = threading.Thread.start, []

    def interrupted_start(thread):
        threading.Thread.start = start
        threads.append(thread)
        if request.param == "before it runs":
            signal.raise_signal(signal.SIGINT)
            start(thread)
        else:
            start(thread)
            signal.raise_signal(signal.SIGINT)

    def arm():
        monkeypatch.setattr(threading.Thread, "start", interrupted_start)
        return threads

    return arm
