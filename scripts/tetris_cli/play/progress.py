"""What the keyboard game knows of a game beyond the engine's state: its clock and its tallies."""

from __future__ import annotations

import reprlib
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from tetris_cli.play.results import HIGHEST_COUNT
from tetris_env.live import LockFacts
from tetris_env.support.checks import whole_number


@dataclass
class Progress:
    table: str
    """That of the results which the game counts for. Empty once it has been played under two."""
    game_id: str = field(default_factory=lambda: uuid.uuid4().hex[:12])
    frames: int = 0
    pieces: int = 0
    """Those locked in these frames. A game from release 1.0 has more, from before it had a clock."""
    tetrises: int = 0
    spins: int = 0
    """T-spins that cleared rows."""
    longest_combo: int = 0

    def count_lock(self, facts: LockFacts) -> None:
        self.pieces += 1
        self.tetrises += facts.rows >= 4
        self.spins += bool(facts.rows and facts.spin)
        self.longest_combo = max(self.longest_combo, facts.combo)

    @classmethod
    def from_fields(cls, stored: Mapping[str, Any]) -> Progress:
        names = [each.name for each in fields(cls)]
        for name in names[:2]:
            if not isinstance(stored.get(name), str):
                raise ValueError(f"progress's {name} must be text; got {reprlib.repr(stored.get(name))}.")
        counts = (whole_number(f"progress's {k}", stored.get(k), 0, HIGHEST_COUNT // 2) for k in names[2:])
        return cls(stored["table"], stored["game_id"], *counts)
