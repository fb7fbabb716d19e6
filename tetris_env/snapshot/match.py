"""A match at one instant."""

from __future__ import annotations

import reprlib
from dataclasses import dataclass
from typing import Any

from tetris_env.rules import Rules
from tetris_env.snapshot import Snapshot, state_of
from tetris_env.snapshot.format import check_version

VERSION = 1


@dataclass(frozen=True)
class MatchSnapshot:
    """What `clone_state` returns for a match: a `Snapshot` of each seat, pending rows included."""

    players: tuple[Snapshot, Snapshot]

    def __post_init__(self) -> None:
        players = self.players
        is_pair = isinstance(players, list | tuple) and len(players) == 2
        if not is_pair or not all(isinstance(each, Snapshot) for each in players):
            raise ValueError(f"players must be two Snapshots; got {reprlib.repr(players)}.")
        if difference := players[0].rules.differences(players[1].rules):
            raise ValueError(f"Both players must have the same rules, but the second's {difference}.")
        if any(state_of(each).games["entry_wait"].item() for each in players):
            raise ValueError("Each player of a match must have a piece, but one is in an entry delay.")
        object.__setattr__(self, "players", tuple(players))

    @property
    def rules(self) -> Rules:
        return self.players[0].rules

    def to_dict(self) -> dict[str, Any]:
        """Return plain data, fit for JSON, that every later release can read."""
        return {"version": VERSION, "players": [player.to_dict() for player in self.players]}

    @classmethod
    def from_dict(cls, data: object) -> MatchSnapshot:
        """Undo `to_dict`. Anything that is not two possible games raises `ValueError`."""
        players = check_version(data, VERSION).get("players")
        if not isinstance(players, list | tuple) or len(players) != 2:
            raise ValueError('The snapshot is not of a match: its "players" must be a list of two snapshots.')
        return cls((Snapshot.from_dict(players[0]), Snapshot.from_dict(players[1])))
