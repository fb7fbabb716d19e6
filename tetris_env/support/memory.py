"""Refusing work that cannot fit in memory, before the system kills the process for it."""

import contextlib
import os
from pathlib import Path

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_UNKNOWN = 2**42  # Windows does not tell, but it refuses an allocation that it cannot back.


def usable_bytes() -> int:
    """The machine's memory, or the container's if that is less."""
    limits = [_UNKNOWN]
    with contextlib.suppress(AttributeError, ValueError, OSError):
        limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for path in _CONTAINER_LIMITS:
        with contextlib.suppress(ValueError, OSError):
            limits.append(int(Path(path).read_text()))
    return min(limits)


def require_memory(what: str, needed_bytes: int, advice: str = "Use fewer games or a smaller board.") -> None:
    if needed_bytes > 2**24 and needed_bytes > (usable := usable_bytes()):
        raise ValueError(
            f"{what} needs {needed_bytes / 2**30:,.1f} GiB of memory, and this machine has "
            f"{usable / 2**30:,.1f} GiB. {advice}"
        )
