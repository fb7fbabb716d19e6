"""The protocol's framing: one JSON object on each line, with a `type`."""

import json
import reprlib
from collections.abc import Collection
from typing import IO, Any

MAX_LINE_BYTES = 1 << 20

Message = dict[str, Any]


def encode(kind: str, **fields: object) -> bytes:
    return json.dumps({"type": kind, **fields}, separators=(",", ":")).encode() + b"\n"


def read_line(stream: IO[bytes]) -> bytes:
    """Empty at the end of the stream. An endless line is cut short, for `decode` to refuse."""
    return stream.readline(MAX_LINE_BYTES + 1)


def decode(line: bytes) -> Message | None:
    """Return the message, or `None` for a blank line."""
    if len(line) > MAX_LINE_BYTES:
        raise ValueError(f"a line is longer than the limit of {MAX_LINE_BYTES:,} bytes")
    if not line.strip():
        return None
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        raise ValueError(f"{excerpt(line.strip().decode(errors='replace'))} is not JSON") from None
    if not isinstance(message, dict) or not isinstance(message.get("type"), str):
        raise ValueError(f'{excerpt(message)} is not a JSON object with a "type"')
    return message


def one_of(name: str, value: object, allowed: Collection[str]) -> str:
    """The protocol's words have one spelling."""
    if not isinstance(value, str) or value not in allowed:
        raise ValueError(f"{name} must be one of {', '.join(allowed)}; got {excerpt(value)}")
    return value


def excerpt(value: object) -> str:
    """A short line of what the other end sent, with any control codes spelled out."""
    shortener = reprlib.Repr()
    shortener.maxstring, shortener.maxlevel = 80, 2
    return shortener.repr(value)[:200]
