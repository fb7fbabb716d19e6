"""Reading files of limited size, and writing them so that a crash leaves the old file or the new."""

import contextlib
import io
import itertools
import json
import os
import uuid
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from tetris_env.support.checks import whole_number
from tetris_env.support.memory import require_memory

MEMORY_PER_BYTE = 6
"""Bytes of memory that reading or writing takes, for each byte of JSON."""


class NewerVersionError(ValueError):
    """A file was written by a later release, in a format that this one does not know."""


def read_text(path: str | os.PathLike[str], limit_bytes: int) -> str:
    """Return a UTF-8 or UTF-16 file's text, with plain line ends."""
    with open(path, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        _check_size(path, size, limit_bytes)
        require_memory(f"Reading {path}", MEMORY_PER_BYTE * size, "Open it on a larger machine.")
        data = file.read(-1 if os.path.isfile(path) else limit_bytes + 1)  # A pipe has no size.
    _check_size(path, len(data), limit_bytes)
    try:
        return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8 or UTF-16 text (at byte {error.start}).") from None


def _check_size(path: str | os.PathLike[str], size: int, limit_bytes: int) -> None:
    if size > limit_bytes:
        raise ValueError(f"{path} is larger than the limit of {limit_bytes:,} bytes for this kind of file.")


def read_document(
    path: str | os.PathLike[str], kind: str, newest_version: int, limit_bytes: int
) -> dict[str, Any]:
    """Return the JSON object that `write_document` wrote, having checked its format and version."""
    text = read_text(path, limit_bytes)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not valid JSON: {error}.") from None
    if not isinstance(document, dict) or str(document.get("format")).strip().lower() != f"bigtetris-{kind}":
        raise ValueError(f'{path} is not a BigTetris {kind} file: it lacks "format": "bigtetris-{kind}".')
    version = whole_number(f"The version of {path}", document.get("version"), 1)
    if version > newest_version:
        raise NewerVersionError(
            f"{path} is a version {version} {kind} file, and this release reads up to version "
            f"{newest_version}. Upgrade BigTetris to open it."
        )
    return document


def write_document(
    path: str | os.PathLike[str],
    kind: str,
    version: int,
    body: Mapping[str, Any],
    limit_bytes: int | None = None,
) -> None:
    """Write a JSON object marked with its format and version, one top-level key a line.

    With the reader's limit, it refuses to replace the file by one that could not be read.
    """
    document = {"format": f"bigtetris-{kind}", "version": version, **body}
    lines = (f" {json.dumps(key)}: {json.dumps(value, allow_nan=False)}" for key, value in document.items())
    data = ("{\n" + ",\n".join(lines) + "\n}\n").encode()
    _check_size(path, len(data), limit_bytes or len(data))
    write_atomically(path, data)


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Replace the file in one step, once all of `data` is on the disk."""
    target = Path(path)
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with open(draft, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from None  # The draft's name would confuse.
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def free_name(path: Path) -> Path:
    """The first of NAME-2, NAME-3 and so on that does not exist."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(each for each in numbered if not each.exists())


def write_here_or_beside(path: Path, write: Callable[[Path], object]) -> Path:
    """Keep the result of long work, though Windows cannot replace a file that another program has open."""
    try:
        write(path)
    except PermissionError as error:
        other = free_name(path)
        try:
            write(other)
        except PermissionError:
            raise error from None
        warnings.warn(
            f"{path} cannot be replaced ({error.strerror}), so the new one is {other}.", stacklevel=1
        )
        return other
    return path
