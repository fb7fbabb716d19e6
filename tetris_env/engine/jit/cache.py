"""The kernels' cache on disk. It only saves time, so whatever goes wrong with it counts as a miss."""

import functools
import hashlib
import inspect
import logging
import pickle
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching, serialize
from numba.core.compiler import CompileResult

_SKIPPED_FOLDERS = ("__pycache__", "render")

_logger = logging.getLogger("tetris_env")


@dataclass
class CacheReport:
    """What the cache has done in this process."""

    folders: set[Path] = field(default_factory=set)
    """The folders that kernels were loaded from or saved to."""
    failure: str | None = None
    """Why a kernel could not be saved."""


CACHE_REPORT = CacheReport()


def enable_cache(dispatcher: Any) -> None:
    dispatcher._cache = _KernelCache(dispatcher.py_func)


class _KernelCache(caching.NullCache):  # type: ignore[misc]
    """Numba's own cache notices changes only in the kernel's file, and reads only where it can write."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._package = sys.modules[function.__module__].__package__ or __package__
        checks = "-checked" if numba.config.BOUNDSCHECK else ""
        module = function.__module__.rpartition(".")[2]
        self._name = f"{module}.{function.__qualname__}{checks}.{sys.implementation.cache_tag}"

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        """Numba would first load all its implementations, which only a compile needs."""
        try:
            for folder in self._folders():
                if stored := self._files(folder).load(self._key(signature, target_context.codegen())):
                    compiled = CompileResult._rebuild(target_context, *stored)
                    CACHE_REPORT.folders.add(folder)
                    return compiled
        except Exception as error:
            _logger.debug("The cached %s cannot be used: %r", self._name, error)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:
            raise TypeError(f"{self._name} holds an address of this process, so it cannot be cached.")
        try:
            folder = self._folders()[-1]
            folder.mkdir(parents=True, exist_ok=True)
            self._files(folder).save(self._key(signature, compiled.codegen), compiled._reduce())
            CACHE_REPORT.folders.add(folder)
        except Exception as error:
            reason = str(getattr(error, "strerror", None) or error)
            if CACHE_REPORT.failure is None:
                _logger.warning(
                    "BigTetris cannot cache its compiled code (%s), so the next start will be slow too. "
                    "NUMBA_CACHE_DIR chooses another folder.",
                    reason,
                )
            CACHE_REPORT.failure = reason

    def _folders(self) -> list[Path]:
        """NUMBA_CACHE_DIR or else `__pycache__`, followed by the user's cache if that is read-only."""
        subfolder = f"bigtetris-{_digest(self._package)[:12]}"
        if numba.config.CACHE_DIR:
            first = Path(numba.config.CACHE_DIR, subfolder)
        else:
            first = Path(inspect.getfile(self._function)).with_name("__pycache__")
        try:
            first.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=first).close()
        except OSError:
            return [first, platformdirs.user_cache_path("bigtetris", appauthor=False) / subfolder]
        return [first]

    def _files(self, folder: Path) -> "_CheckedFiles":
        return _CheckedFiles(folder, self._name, _digest(self._package))

    def _key(self, signature: Any, codegen: Any) -> tuple[object, ...]:
        """The second part names the processor."""
        return signature, codegen.magic_tuple(), numba.__version__, _digest(self._package)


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
def _digest(package: str) -> str:
    """A hash of all the source that a kernel can depend on: `tetris_env`, and the kernel's own package."""
    packages = {"tetris_env"} if package.startswith("tetris_env.") else {"tetris_env", package}
    sources = [source.read_bytes() for name in sorted(packages) for source in _sources(resources.files(name))]
    if not sources:
        raise FileNotFoundError("its source files are missing")
    return hashlib.sha256(b"".join(sources)).hexdigest()


def _sources(folder: Traversable) -> Iterator[Traversable]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.name.endswith(".py") and entry.is_file():
            yield entry
        elif entry.name not in _SKIPPED_FOLDERS and entry.is_dir():
            yield from _sources(entry)
