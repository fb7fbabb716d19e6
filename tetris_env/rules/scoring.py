"""Scorings, as tables of points."""

from collections.abc import Mapping
from dataclasses import dataclass

Points = tuple[int, ...]
"""By rows removed at once, from 0. More rows score as the last entry."""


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
    """Whether the level multiplies the points above."""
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
}

LINES_PER_LEVEL = 10
