"""Randomizers: how the next piece is drawn."""

from collections.abc import Mapping
from dataclasses import dataclass

from tetris_env.rules.piece_sets import PieceSet


@dataclass(frozen=True)
class Randomizer:
    """With neither field, every piece is equally likely."""

    bag: bool = False
    """Whether each piece comes once before any comes again."""
    weights: Mapping[str, Mapping[str, int]] | None = None
    """By the last standard piece, and by the next."""


def _table(letters: str, *rows: tuple[int, ...]) -> dict[str, dict[str, int]]:
    return {last: dict(zip(letters, row, strict=True)) for last, row in zip(letters, rows, strict=True)}


RANDOMIZERS: Mapping[str, Randomizer] = {
    "uniform": Randomizer(),
    "bag": Randomizer(bag=True),
    "nes": Randomizer(
        weights=_table(
            "TJZOSLI",
            (1, 5, 6, 5, 5, 5, 5),
            (6, 1, 5, 5, 5, 5, 5),
            (5, 6, 1, 5, 5, 5, 5),
            (5, 5, 5, 2, 5, 5, 5),
            (5, 5, 5, 5, 2, 5, 5),
            (6, 5, 5, 5, 5, 1, 5),
            (5, 5, 5, 5, 6, 5, 1),
        )
    ),
}

_CUSTOM_REPEAT, _CUSTOM_OTHER = 1, 5


def piece_weights(randomizer: str, piece_set: PieceSet) -> list[list[int]] | None:
    """By the last piece and by the next, in the piece set's order; `None` if the last does not matter."""
    table = RANDOMIZERS[randomizer].weights
    if table is None:
        return None
    if isinstance(piece_set, str):
        return [[table[last][piece] for piece in piece_set] for last in piece_set]
    return [[_CUSTOM_REPEAT if piece == last else _CUSTOM_OTHER for piece in piece_set] for last in piece_set]
