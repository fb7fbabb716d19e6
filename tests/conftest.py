"""Fixtures for every suite."""

import os
import signal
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
