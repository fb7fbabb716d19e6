"""Attack: the garbage rows that a lock would send to an opponent, as a table."""

from dataclasses import dataclass

LONGEST_COMBO = 11
"""A longer combo adds as much as this one."""


@dataclass(frozen=True)
class AttackTable:
    """The defaults are the figures of Cold Clear, a Tetris bot. In each row, the last entry repeats."""

    plain: tuple[int, ...] = (0, 0, 1, 2, 4)
    """By rows removed at once, from 0; so are the next two."""
    mini_spin: tuple[int, ...] = (0, 0, 1)
    spin: tuple[int, ...] = (0, 2, 4, 6)
    back_to_back: int = 1
    combo: tuple[int, ...] = (0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4, 5)
    """Added, by the number of clears in a row just before this one."""
    perfect_clear: int = 10
    """In place of all the rest."""
    garbage_cap: int = 8
    """The most pending rows that rise in one turn."""
    gap_change: float = 0.3
    """The chance that the gap is drawn again for each further row that rises in a turn."""
