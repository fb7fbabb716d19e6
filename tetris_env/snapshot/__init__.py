"""A game at one instant."""

from __future__ import annotations

from typing import Any

from tetris_env.engine.game.state import State
from tetris_env.rules import Rules
from tetris_env.snapshot.format import read_state, write_state


class Snapshot:
    """What `clone_state` returns: everything that decides how a game goes on, random streams included.

    It never changes, and restores any number of times into any game with the same rules. Two snapshots
    of one state are equal.
    """

    __slots__ = ("_rules", "_state")

    def __init__(self, rules: Rules, state: State) -> None:
        """Use `clone_state` or `from_dict`: the state, of one game, is taken on trust."""
        self._rules = rules
        self._state = state

    @property
    def rules(self) -> Rules:
        return self._rules

    def to_dict(self) -> dict[str, Any]:
        """Return plain data, fit for JSON, that every later release can read."""
        return write_state(self._rules, self._state)

    @classmethod
    def from_dict(cls, data: object) -> Snapshot:
        """Undo `to_dict`. Anything that is not a possible game raises `ValueError`."""
        return cls(*read_state(data))

    def __eq__(self, other: object) -> bool:
        return self._values() == other._values() if isinstance(other, Snapshot) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._values())

    def _values(self) -> tuple[Rules, str]:
        """The stored form, since the arrays also hold padding and reports of the last step."""
        return self._rules, repr(self.to_dict())

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.to_dict(),)

    def __deepcopy__(self, memo: object) -> Snapshot:
        return self


def _unpickled(data: object) -> Snapshot:
    """Pickles name this function. cloudpickle would copy a class method's code, with all that it names."""
    return Snapshot.from_dict(data)


def state_of(snapshot: object, rules: Rules) -> State:
    """Return a snapshot's state, not to be written to, having checked that it belongs to these rules."""
    if not isinstance(snapshot, Snapshot):
        raise ValueError(f"Expected a Snapshot from clone_state(); got a {type(snapshot).__name__}.")
    if snapshot.rules is not rules and snapshot.rules != rules:
        raise ValueError(f"The snapshot is from other rules: its {rules.differences(snapshot.rules)}.")
    return snapshot._state
