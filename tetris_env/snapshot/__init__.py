"""A game at one instant."""

from __future__ import annotations

from typing import Any

import numpy as np

from tetris_env.engine.game.state import State, packed_game, state_in
from tetris_env.engine.positions import grid_of
from tetris_env.rules import Rules
from tetris_env.snapshot.format import read_state, write_state


class Snapshot:
    """What `clone_state` returns: everything that decides how a game goes on, random streams included.

    It never changes, and restores any number of times into any game with the same rules. Two snapshots
    of one state are equal.
    """

    __slots__ = ("_packed", "_rules", "_script")

    def __init__(self, rules: Rules, packed: bytes, script: bytes) -> None:
        """Use `clone_state` or `from_dict`: the packed game is taken on trust."""
        self._rules = rules
        self._packed = packed
        self._script = script

    @property
    def rules(self) -> Rules:
        return self._rules

    def to_dict(self) -> dict[str, Any]:
        """Return plain data, fit for JSON, that every later release can read."""
        return write_state(self._rules, state_of(self))

    @classmethod
    def from_dict(cls, data: object) -> Snapshot:
        """Undo `to_dict`. Anything that is not a possible game raises `ValueError`."""
        return cls(*read_state(data))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Snapshot):
            return NotImplemented
        # Different bytes can be one state, since they also hold padding and reports of the last step.
        same_bytes = (self._packed, self._script) == (other._packed, other._script)
        return self._rules == other._rules and (same_bytes or self.to_dict() == other.to_dict())

    def __hash__(self) -> int:
        state = state_of(self)
        fields = [state.games[name].tobytes() for name in ("form", "x", "y", "held", "streams")]
        return hash((grid_of(state, 0, self._rules).tobytes(), *fields))

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.to_dict(),)

    def __deepcopy__(self, memo: object) -> Snapshot:
        return self


def _unpickled(data: object) -> Snapshot:
    """Pickles name this function. cloudpickle would copy a class method's code, with all that it names."""
    return Snapshot.from_dict(data)


def state_of(snapshot: Snapshot) -> State:
    """Return a read-only batch of its one game."""
    state = state_in(np.frombuffer(snapshot._packed, np.uint8), snapshot._rules, 1)
    return state._replace(script=np.frombuffer(snapshot._script, np.uint8)[None])


def contents_of(snapshot: object, rules: Rules) -> tuple[bytes, bytes]:
    """Return a snapshot's packed game and script, having checked that it belongs to these rules."""
    if not isinstance(snapshot, Snapshot):
        raise ValueError(f"Expected a Snapshot from clone_state(); got a {type(snapshot).__name__}.")
    if snapshot._rules is not rules and snapshot._rules != rules:
        raise ValueError(f"The snapshot is from other rules: its {rules.differences(snapshot._rules)}.")
    return snapshot._packed, snapshot._script


def snapshot_of(rules: Rules, state: State) -> Snapshot:
    """Return the snapshot of a batch of one game."""
    return Snapshot(rules, *packed_game(state))
