"""The kernels' cache on disk. It only saves time, so whatever goes wrong with it counts as a miss."""

import functools
import hashlib
import logging
import pickle
import sys
from collections.abc import Callable, Iterator
from importlib import resources
from importlib.resources.abc import Traversable
from typing import Any

import numba
from numba.core import caching, serialize

_logger = logging.getLogger("tetris_env")


def enable_cache(dispatcher: Any) -> None:
    """Keep a kernel's machine code on disk, if there is a place for it.

    Numba notices changes only in the function's own file. The cache's files are named after the
    function, so a digest in its name makes a change to anything that it calls miss the cache too.
    """
    function = dispatcher.py_func
    try:
        function.__qualname__ += "_" + _digest(sys.modules[function.__module__].__package__ or __package__)
        dispatcher._cache = _KernelCache(function)
    except Exception as error:  # No folder is writable, or the sources cannot be read.
        _logger.debug("%s is not cached: %r", function.__qualname__, error)


class _KernelCache(caching.FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(signature, target_context)
        except Exception as error:
            _logger.debug("The cached %s cannot be used: %r", self._name, error)
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception as error:
            _warn_once(str(getattr(error, "strerror", None) or error))


class _CheckedFiles(caching.IndexDataCacheFile):  # type: ignore[misc]
    """Numba's files with a checksum, since damaged machine code would crash or give wrong results."""

    def save(self, key: Any, data: Any) -> None:
        payload = serialize.dumps((key, data))
        entry = hashlib.sha256(payload).digest(), payload
        try:
            super().save(key, entry)
        except Exception:  # The index may be damaged: begin a new one.
            self.flush()
            super().save(key, entry)

    def load(self, key: Any) -> Any:
        entry = super().load(key)
        if entry is None or entry[0] != hashlib.sha256(entry[1]).digest():
            return None
        # Two processes that save at once can leave the index pointing at the other's code.
        stored_key, data = pickle.loads(entry[1])
        return data if stored_key == key else None


@functools.cache
def _warn_once(reason: str) -> None:
    _logger.warning(
        "BigTetris cannot cache its compiled code (%s), so the next start will be slow too. "
        "NUMBA_CACHE_DIR chooses another folder.",
        reason,
    )


@functools.cache
def _digest(package: str) -> str:
    """Of the environment's package, and of the kernel's own."""
    sources: list[Traversable] = []
    for name in sorted({"tetris_env", package}):
        sources += _sources(resources.files(name))
    digest = hashlib.sha256(b"checked" if getattr(numba.config, "BOUNDSCHECK", False) else b"")
    for source in sources:
        digest.update(source.read_bytes())
    return digest.hexdigest()[:12]


def _sources(folder: Traversable) -> Iterator[Traversable]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.name.endswith(".py") and entry.is_file():
            yield entry
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _sources(entry)
