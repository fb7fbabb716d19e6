"""Attack: the garbage rows that a lock would send to an opponent, as a table."""

import dataclasses
import reprlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tetris_env.rules.piece_sets import MAX_SIDE
from tetris_env.support.checks import choose, finite_number, whole_number

LONGEST_COMBO = 11
"""A longer combo adds as much as this one."""
MAX_ATTACK = 1_000
"""The highest entry, and the highest `garbage_cap`."""

_ROW_LENGTHS = dict.fromkeys(("plain", "mini_spin", "spin"), MAX_SIDE + 1) | {"combo": LONGEST_COMBO + 1}


@dataclass(frozen=True)
class AttackTable:
    """The defaults are the figures of Cold Clear, a Tetris bot. In each row, the last entry repeats."""

    plain: tuple[int, ...] = (0, 0, 1, 2, 4)
    """By the rows removed at once, from 0, as are `mini_spin` and `spin`."""
    mini_spin: tuple[int, ...] = (0, 0, 1)
    spin: tuple[int, ...] = (0, 2, 4, 6)
    back_to_back: int = 1
    combo: tuple[int, ...] = (0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4, 5)
    """Added, by the number of clears in a row just before this one."""
    perfect_clear: int = 10
    """The attack of a lock that empties the board, in place of all the above."""
    garbage_cap: int = 8
    """The most pending rows that rise in one turn."""
    gap_change: float = 0.3
    """The chance that the gap is drawn again for each further row that rises in a turn."""

    def __post_init__(self) -> None:
        checked: dict[str, object] = {name: _checked_row(name, getattr(self, name)) for name in _ROW_LENGTHS}
        for name in ("back_to_back", "perfect_clear", "garbage_cap"):
            checked[name] = whole_number(f"The attack table's {name}", getattr(self, name), 0, MAX_ATTACK)
        checked["gap_change"] = chance = finite_number("The attack table's gap_change", self.gap_change)
        if not 0 <= chance <= 1:
            raise ValueError(f"The attack table's gap_change is a chance, from 0 to 1; got {chance}.")
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    def to_dict(self) -> dict[str, Any]:
        """Return every field as plain data, fit for JSON or TOML."""
        fields = dataclasses.asdict(self)
        return fields | {name: list(fields[name]) for name in _ROW_LENGTHS}


def _checked_row(name: str, row: object) -> tuple[int, ...]:
    if not isinstance(row, list | tuple) or not 1 <= len(row) <= _ROW_LENGTHS[name]:
        raise ValueError(
            f"The attack table's {name} must be a list of 1 to {_ROW_LENGTHS[name]} whole numbers; "
            f"got {reprlib.repr(row)}."
        )
    return tuple(whole_number(f"Each of the attack table's {name}", entry, 0, MAX_ATTACK) for entry in row)


def resolve_attack_table(table: object) -> AttackTable:
    """Return the table that an `AttackTable`, a dict of some of its fields, or `None` stands for."""
    if isinstance(table, AttackTable):
        return table
    if not isinstance(table, Mapping | None):
        raise ValueError(f"attack_table must be an AttackTable or a dict; got {reprlib.repr(table)}.")
    names = [field.name for field in dataclasses.fields(AttackTable)]
    return AttackTable(**{choose("A field of attack_table", k, names): v for k, v in (table or {}).items()})
