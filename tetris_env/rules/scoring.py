"""Scorings, as tables of points."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

Points = tuple[int, ...]
"""By rows removed at once, from 0. More rows score as the last entry."""

LINES_PER_LEVEL = 10


@dataclass(frozen=True)
class Scoring:
    plain: Points
    mini_spin: Points | None = None
    """`None` where a T-spin is an ordinary lock."""
    spin: Points | None = None
    empty_board: Points = (0,)
    back_to_back_percent: int = 100
    combo: int = 0
    levels: bool = False
    """Whether the level multiplies the points above, the lowest level by 1."""
    lowest_level: int = 1
    first_rise: Callable[[int], int] = lambda start_level: LINES_PER_LEVEL * (start_level + 1)
    """The lines at which the level first rises. It then rises every `LINES_PER_LEVEL`."""
    level_after_clear: bool = False
    """Whether a clear is scored at the level that it brings."""
    soft_drop: int = 0
    hard_drop: int = 0


SCORINGS: Mapping[str, Scoring] = {
    "lines": Scoring(plain=(0, 1, 2, 3, 4, 5)),
    "squared": Scoring(plain=(0, 10, 40, 90, 160, 250)),
    "guideline": Scoring(
        plain=(0, 100, 300, 500, 800),
        mini_spin=(100, 200, 400),
        spin=(400, 800, 1200, 1600),
        empty_board=(0, 800, 1200, 1800, 2000),
        back_to_back_percent=150,
        combo=50,
        levels=True,
        soft_drop=1,
        hard_drop=2,
    ),
    "nes": Scoring(
        plain=(0, 40, 100, 300, 1200),
        levels=True,
        lowest_level=0,
        first_rise=lambda start_level: min(10 * start_level + 10, max(100, 10 * start_level - 50), 200),
        level_after_clear=True,
    ),
}
