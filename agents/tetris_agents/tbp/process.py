"""A bot's process: asking it questions within a time limit, and ending it."""

import contextlib
import json
import os
import queue
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Sequence
from typing import IO, Any, NoReturn

from tetris_agents.agent import Forfeit
from tetris_agents.tbp import supervisor
from tetris_agents.tbp.messages import Message, decode, encode, excerpt, read_line
from tetris_env.support.text import printable

MAX_UNASKED_LINES, MAX_UNASKED_BYTES = 10_000, 16_000_000
"""A bot that writes more than this during one wait forfeits."""

_BUFFERED_LINES = 16
_POLL_SECONDS = 0.05
_SECONDS_TO_END = 10.0


class BotProcess:
    """If the bot breaks the protocol, a call raises `Forfeit`.

    The bot ends at `close`, when this object is collected, or when this program ends.
    """

    def __init__(self, command: Sequence[str]) -> None:
        self._program = command[0]
        self._owner = os.getpid()
        self._lines: queue.Queue[bytes] = queue.Queue(_BUFFERED_LINES)
        # In a session of its own, so that Ctrl-C reaches only us, and the bot is told to quit.
        self._supervisor = subprocess.Popen(
            [sys.executable, "-I", "-S", supervisor.__file__, *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        closed = threading.Event()
        self._end = weakref.finalize(self, _end, self._supervisor, self._owner, closed)
        threading.Thread(
            target=_read, args=(self._supervisor.stdout, self._lines, closed), daemon=True
        ).start()

    @property
    def is_usable(self) -> bool:
        """Not once it is closed, nor in a forked child, whose parent is talking to it."""
        return self._end.alive and self._owner == os.getpid()

    def close(self) -> None:
        """Send `quit`, and return once the bot and its descendants are gone."""
        self._end()

    def send(self, kind: str, **fields: object) -> None:
        """It never blocks, since the supervisor takes every line."""
        assert self._supervisor.stdin is not None
        with contextlib.suppress(OSError, ValueError):  # It has ended, which the next read reports.
            self._supervisor.stdin.write(encode(kind, **fields))
            self._supervisor.stdin.flush()

    def wait(self, seconds: float) -> None:
        """Let the bot think, and skip what it writes: that cannot answer a question yet to be asked."""
        self._listen([], seconds)

    def receive(self, kinds: Sequence[str], seconds: float) -> Message:
        """Return the next message of one of these types, and skip the others."""
        if (message := self._listen(kinds, seconds)) is None:
            raise Forfeit(f"the bot hangs: it sent no {kinds[0]!r} within {seconds:g} s")
        return message

    def _listen(self, kinds: Sequence[str], seconds: float) -> Message | None:
        deadline, lines, size = time.monotonic() + seconds, 0, 0
        while (left := deadline - time.monotonic()) > 0 or not self._lines.empty():
            try:
                line = self._lines.get(timeout=min(max(left, 0), _POLL_SECONDS))
            except queue.Empty:
                continue
            message = self._decoded(line) or {"type": None}
            if message["type"] in kinds:
                return message
            if message["type"] == "error":
                raise Forfeit(f"the bot reported an error: {excerpt(message.get('reason'))}")
            lines, size = lines + 1, size + len(line)
            if lines > MAX_UNASKED_LINES or size > MAX_UNASKED_BYTES:
                raise Forfeit("the bot floods its output with lines that answer nothing")
        return None

    def _decoded(self, line: bytes) -> Message | None:
        if not line:
            self._report_the_end()
        try:
            return decode(line)
        except ValueError as error:
            raise Forfeit(f"the bot's output breaks the protocol: {error}") from None

    def _report_the_end(self) -> NoReturn:
        report = self._end() or {}
        if "not_started" in report:
            raise ValueError(f"The bot {self._program!r} cannot be started: {report['not_started']}.")
        if report.get("flooded"):
            limit = f"{supervisor.FLOOD_BYTES // 1_000_000} MB in {supervisor.FLOOD_SECONDS} s"
            raise Forfeit(f"the bot floods its standard error: over {limit}")
        reason = "the bot died"
        if (status := report.get("status")) is not None:
            reason += f" of signal {-status}" if status < 0 else f" with exit status {status}"
        if last_words := report.get("last_words"):
            reason += f", after writing: {printable(last_words)}"
        raise Forfeit(reason)


def _read(stream: IO[bytes], lines: queue.Queue[bytes], closed: threading.Event) -> None:
    """The last line is empty. A bot that writes faster than we take its lines has to wait."""
    with stream:
        line = None
        while line != b"" and not closed.is_set():
            line = read_line(stream)
            while not closed.is_set():
                with contextlib.suppress(queue.Full):
                    lines.put(line, timeout=_POLL_SECONDS)
                    break


def _end(process: subprocess.Popen[bytes], owner: int, closed: threading.Event) -> dict[str, Any]:
    """Return the supervisor's report."""
    if os.getpid() != owner:
        return {}
    assert process.stdin is not None and process.stderr is not None
    try:
        with contextlib.suppress(OSError), process.stdin:
            process.stdin.write(b"\n")  # Closing is not enough where a forked child shares the pipe.
        process.wait(_SECONDS_TO_END)
        with process.stderr:
            return dict(json.loads(process.stderr.read()))
    except subprocess.TimeoutExpired:
        process.kill()
        return {}
    except ValueError:  # It was killed.
        return {}
    finally:
        closed.set()
