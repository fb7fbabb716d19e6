"""Lets pickles of release 1.0 load. An SB3 model trained with `PieceBuffer` holds its environment."""

import importlib
import sys
from types import ModuleType
from typing import Any

_MOVED = {
    "tetris_env.batch": {"Batch": "tetris_env.core.stepper:Stepper"},
    "tetris_env.games": {"Games": "tetris_env.core.batch_state:BatchState"},
    "tetris_env.setting": {"Setting": "tetris_env.core.step_config:StepConfig"},
    "tetris_env.snapshot_format": {"read_state": "tetris_env.snapshot.format:read_state"},
}


class _MovedModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name not in _MOVED[self.__name__]:
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        module, _, attribute = _MOVED[self.__name__][name].partition(":")
        return getattr(importlib.import_module(module), attribute)


def register_moved_modules() -> None:
    sys.modules.update({name: _MovedModule(name) for name in _MOVED})


def renamed(attributes: dict[str, Any], **new_names: str) -> dict[str, Any]:
    """A pickled object's attributes, under the names that they now have.

    If it has the new names already, an old one is an attribute that a user gave it.
    """
    if attributes.keys() & new_names.values():
        return attributes
    return {new_names.get(name, name): value for name, value in attributes.items()}
