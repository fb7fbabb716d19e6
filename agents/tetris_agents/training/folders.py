"""A run folder: who may write to it, and the files that are read back."""

import contextlib
import platform
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from tetris_agents.training.history import CLOCKS, Row, checked_rows
from tetris_agents.training.settings import Settings
from tetris_agents.weights import LATEST_FILE, Weights, load_weights, save_weights
from tetris_env.support.checks import finite_number, whole_number
from tetris_env.support.extras import require
from tetris_env.support.files import read_document, write_document

VERSION = 1
SETTINGS_FILE = "settings.json"
CHECKPOINT_FILE = "checkpoint.json"
LOG_FOLDER = "tensorboard"
_LOCK_FILE = ".lock"
_LIMIT_BYTES = 1_000_000
_PACKAGES = ("bigtetris", "gymnasium", "numpy", "numba", "torch", "stable-baselines3", "sb3-contrib", "cma")


@dataclass(frozen=True)
class Checkpoint:
    """All that resuming needs, in one file, so that a kill cannot leave its parts out of step."""

    state: Weights
    """The algorithm's own."""
    history: Sequence[Row]
    best_metric: float
    clocks: Row
    """When the state was saved: at the last row of the history, or later."""


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other trainings out. The system lifts the lock when its process ends, however it ends."""
    filelock = require("filelock", "train")
    try:
        lock = filelock.FileLock(folder / _LOCK_FILE).acquire(blocking=False)
    except filelock.Timeout:
        raise ValueError(
            f"Another training is using {folder}. Wait until it ends, or choose another --out."
        ) from None
    with lock:
        yield


def is_unused(folder: Path) -> bool:
    """Whether it is missing, empty, or holds only what a run leaves that stops before its first record."""
    if not folder.is_dir():
        return not folder.exists()
    names = {path.name for path in folder.iterdir() if not path.match(".*.json.*.tmp")} - {_LOCK_FILE}
    if not names <= {SETTINGS_FILE, LOG_FOLDER}:
        return False
    if SETTINGS_FILE not in names:
        return not names or ((folder / LOG_FOLDER).is_dir() and not any((folder / LOG_FOLDER).iterdir()))
    try:
        read_settings(folder)
    except ValueError:  # It may be the user's own file.
        return False
    return True


def write_settings(folder: Path, settings: Settings, command: str) -> None:
    body = {"command": command, "settings": settings.to_dict(), "versions": _versions()}
    write_document(folder / SETTINGS_FILE, "run", VERSION, body, _LIMIT_BYTES)


def read_settings(folder: Path) -> tuple[Settings, str]:
    """A run's settings, and the command that started it."""
    path = folder / SETTINGS_FILE
    if not path.is_file():
        raise ValueError(f"{folder} is not a training run: it has no {SETTINGS_FILE}.")
    document = read_document(path, "run", VERSION, _LIMIT_BYTES)
    try:
        return Settings.from_dict(document.get("settings")), str(document.get("command", ""))
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None


def write_checkpoint(path: Path, checkpoint: Checkpoint, command: str) -> None:
    state = checkpoint.state
    settings = {
        "kind": state.kind,
        "state": dict(state.settings),
        "best_merit": checkpoint.best_metric,
        "history": checkpoint.history,
        "clocks": checkpoint.clocks,
    }
    save_weights(path, Weights("checkpoint", state.arrays, settings, command))


def read_checkpoint(folder: Path) -> Checkpoint | None:
    """`None` for a run that was stopped before its first."""
    path = folder / CHECKPOINT_FILE
    if not path.exists():
        if (folder / LATEST_FILE).exists():
            raise ValueError(f"{folder} has weights but no {CHECKPOINT_FILE}, so it cannot be resumed.")
        return None
    stored = load_weights(path)
    try:
        history = checked_rows(stored.settings.get("history"))
        kind, state = stored.settings.get("kind"), stored.settings.get("state")
        if not (history and isinstance(kind, str) and isinstance(state, dict)):
            raise ValueError("it lacks its history, kind or state")
        given = stored.settings.get("clocks", history[-1])
        if not isinstance(given, dict):
            raise ValueError("its clocks must be an object")
        clocks = {name: finite_number(name, given.get(name)) for name in CLOCKS}
        clocks["steps"] = whole_number(
            "steps", given["steps"], whole_number("steps", history[-1]["steps"], 0), 2**62
        )
        best_metric = finite_number("best_merit", stored.settings.get("best_merit"))
    except ValueError as error:
        raise ValueError(f"{path} is damaged: {error}") from None
    return Checkpoint(Weights(kind, stored.arrays, state, stored.command), history, best_metric, clocks)


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for package in _PACKAGES:
        found = next(iter(metadata.distributions(name=package)), None)
        if found is not None:
            versions[package] = found.version
    return versions
