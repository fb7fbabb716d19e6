"""The one file format for the weights of every agent: versioned JSON, with no pickles."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_env.support.checks import whole_number
from tetris_env.support.files import MEMORY_PER_BYTE, read_document, write_document
from tetris_env.support.memory import require_memory

VERSION = 1
AGENT_KINDS = ("linear", "value", "network", "afterstate", "rival", "nes", "dig")
BEST_FILE, LATEST_FILE = "best.json", "latest.json"
"""The weights in a training run's folder."""
_LIMIT_BYTES = 4_000_000_000
_BYTES_PER_VALUE = 17
_LARGEST = 3.4028235e38  # The largest float32, as it is written.


@dataclass(frozen=True, eq=False)
class Weights:
    kind: str
    """Which kind of agent reads the arrays."""
    arrays: Mapping[str, NDArray[np.float32]]
    settings: Mapping[str, Any] = field(default_factory=dict)
    command: str = ""
    """The command that made them."""

    def array(self, name: str, shape: tuple[int | None, ...]) -> NDArray[np.float32]:
        """Return an array, having checked its shape; `None` allows any length."""
        if name not in self.arrays:
            raise ValueError(f"Weights of kind {self.kind!r} need an array named {name!r}.")
        found = self.arrays[name].shape
        if len(found) != len(shape) or any(
            want not in (None, n) for want, n in zip(shape, found, strict=True)
        ):
            raise ValueError(f"The weights' array {name!r} must have the shape {shape}; it has {found}.")
        return np.ascontiguousarray(self.arrays[name], np.float32)


def require_storable(what: str, values: int) -> None:
    """Raise `ValueError` if a file of so many values could not be written and read again."""
    size, advice = values * _BYTES_PER_VALUE, "Use a smaller network."
    if size > _LIMIT_BYTES:
        raise ValueError(f"{what} would be larger than the limit of {_LIMIT_BYTES:,} bytes. {advice}")
    require_memory(what, size * MEMORY_PER_BYTE, advice)


def save_weights(path: str | os.PathLike[str], weights: Weights) -> None:
    """Write the file atomically. Values are stored as `float32`."""
    arrays = {
        # Going through str keeps the shortest digits that give the same float32 back.
        name: {
            "shape": np.shape(array),
            "values": [float(str(x)) for x in np.ravel(array).astype(np.float32)],
        }
        for name, array in weights.arrays.items()
    }
    body = {"kind": weights.kind, "command": weights.command, "settings": dict(weights.settings)}
    write_document(path, "weights", VERSION, body | {"arrays": arrays}, _LIMIT_BYTES)


def load_weights(path: str | os.PathLike[str]) -> Weights:
    """Read a weights file. Anything wrong with it raises `ValueError`."""
    document = read_document(path, "weights", VERSION, _LIMIT_BYTES)
    for key, kind, described in (
        ("kind", str, "text"),
        ("command", str, "text"),
        ("settings", dict, "an object"),
        ("arrays", dict, "an object"),
    ):
        if not isinstance(document.get(key), kind):
            raise ValueError(f"{path} is damaged: its {key!r} must be {described}.")
    arrays = {
        name: _read_array(f"{path}: array {name!r}", entry) for name, entry in document["arrays"].items()
    }
    kind_name = document["kind"].strip().lower()
    return Weights(
        kind_name if kind_name in AGENT_KINDS else document["kind"],
        arrays,
        document["settings"],
        document["command"],
    )


def _read_array(what: str, entry: object) -> NDArray[np.float32]:
    if not (isinstance(entry, dict) and all(isinstance(entry.get(key), list) for key in ("shape", "values"))):
        raise ValueError(f'{what} must have a "shape" and a list of "values".')
    shape = [whole_number(f"{what}: each length", length, 0, _LIMIT_BYTES) for length in entry["shape"][:32]]
    values = entry["values"]
    if len(values) != math.prod(shape):
        raise ValueError(f"{what} has {len(values)} values, which do not fill its shape {shape}.")
    if not all(type(value) in (int, float) and abs(value) <= _LARGEST for value in values):
        raise ValueError(f"{what} must hold only finite numbers.")
    return np.array(values, np.float32).reshape(shape)
