"""A program that runs a bot and ends it with all its descendants: `python supervisor.py COMMAND...`.

The calling process can be killed, or leave through `os._exit` as workers do, and a bot must not outlive it.
So this one stands between them. It passes its input on to the bot until an empty line or the end, and never
blocks the writer. The bot writes straight to standard output. Standard error gets one JSON object at the end.

It imports only the standard library, to start in a few milliseconds.
"""

import contextlib
import ctypes
import json
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO

QUIT = b'{"type":"quit"}\n'
QUIT_SECONDS = 0.5
FLOOD_BYTES, FLOOD_SECONDS = 16_000_000, 10
"""So much on standard error within so long is a flood."""

_KEPT_BYTES = 300
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


class _Supervisor:
    def __init__(self, command: Sequence[str]) -> None:
        self._ending = threading.Event()
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._last_words, self._flooded = b"", False
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: self._ending.set())
        if sys.platform == "linux":  # Orphans then become our children, even those that left the group.
            _prctl(_PR_SET_CHILD_SUBREAPER, 1)
        self._bot = subprocess.Popen(
            command,
            bufsize=0,
            stdin=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            preexec_fn=_die_with_parent if sys.platform == "linux" else None,
        )

    def run(self) -> dict[str, object]:
        _in_thread(self._read_input)
        _in_thread(self._feed_bot, self._bot.stdin)
        listener = _in_thread(self._read_errors, self._bot.stderr)
        waiter = _in_thread(self._wait_for_bot)
        self._ending.wait()
        self._lines.put(QUIT)  # Cold Clear 2 panics if its input closes first.
        waiter.join(QUIT_SECONDS)
        status = self._bot.returncode
        _kill_with_descendants(self._bot.pid)
        listener.join(QUIT_SECONDS)
        last_words = " ".join(self._last_words.decode(errors="replace").split())
        return {"status": status, "flooded": self._flooded, "last_words": last_words}

    def _read_input(self) -> None:
        while (line := sys.stdin.buffer.readline()).strip():
            self._lines.put(line)
        self._ending.set()

    def _feed_bot(self, stream: IO[bytes]) -> None:
        with contextlib.suppress(OSError), stream:
            for line in iter(self._lines.get, QUIT):
                stream.write(line)
            stream.write(QUIT)

    def _read_errors(self, stream: IO[bytes]) -> None:
        since, count = time.monotonic(), 0
        while chunk := stream.read(1 << 16):
            self._last_words = (self._last_words + chunk)[-_KEPT_BYTES:]
            if time.monotonic() > since + FLOOD_SECONDS:
                since, count = time.monotonic(), 0
            count += len(chunk)
            if count > FLOOD_BYTES:
                self._flooded = True
                self._ending.set()
                return

    def _wait_for_bot(self) -> None:
        self._bot.wait()
        self._ending.set()


def _in_thread(function: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


def _prctl(option: int, value: int) -> None:
    ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def _die_with_parent() -> None:
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _kill_with_descendants(leader: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(leader)], capture_output=True)
        return
    with contextlib.suppress(OSError):
        os.killpg(leader, signal.SIGKILL)
    # Each one that dies hands its own children to us.
    while killed := [child for child in _children() if _kill(child)]:
        for child in killed:
            with contextlib.suppress(ChildProcessError):
                os.waitpid(child, 0)


def _kill(pid: int) -> bool:
    try:
        os.kill(pid, signal.SIGKILL)
    except PermissionError:
        return False
    except ProcessLookupError:
        pass
    return True


def _children() -> list[int]:
    """None are found on a system without /proc."""
    children = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError, IndexError):  # It has just ended.
            if int((process / "stat").read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                children.append(int(process.name))
    return children


def main(command: Sequence[str]) -> None:
    try:
        supervisor = _Supervisor(command)
    except OSError as error:
        report: dict[str, object] = {"not_started": error.strerror}
    else:
        report = supervisor.run()
    with contextlib.suppress(OSError):  # Nobody may be left to read it.
        os.write(2, json.dumps(report).encode())
    os._exit(0)  # An ordinary exit would abort over the thread that is reading the input.


if __name__ == "__main__":
    main(sys.argv[1:])
