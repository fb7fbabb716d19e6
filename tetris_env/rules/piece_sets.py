"""The `piece_set` rule: standard letters, or custom shapes by name."""

import contextlib
import reprlib
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from tetris_env.rules import shapes
from tetris_env.rules.board_text import read_piece

STANDARD_LETTERS = "IOTSZJL"
MAX_PIECES = 32
MAX_SIDE = 5

PieceSet = str | Mapping[str, Sequence[str]]


class CustomPieces(dict[str, tuple[str, ...]]):
    """Pictures by name. Read-only and hashable, as `Rules` is; order counts, as it numbers the pieces."""

    __module__ = "tetris_env.piece_sets"  # The path that pickles name.

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self.items()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mapping) and list(self.items()) == [(k, tuple(v)) for k, v in other.items()]

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __reduce__(self) -> tuple[Any, ...]:
        return CustomPieces, (list(self.items()),)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("Rules cannot be changed; use rules.replace(piece_set=...).")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse


def checked_piece_set(value: object) -> str | CustomPieces:
    """Return the piece set in its one stored spelling: capital letters, trimmed pictures."""
    if not isinstance(value, str | Mapping):
        raise ValueError(
            f"piece_set must be letters of {STANDARD_LETTERS}, or a mapping from a letter to rows such as "
            f"{{'P': ['##', '##', '#.']}}; got {reprlib.repr(value)}."
        )
    if not 1 <= len(value) <= MAX_PIECES:
        raise ValueError(f"piece_set must have from 1 to {MAX_PIECES} pieces; got {len(value)}.")
    if isinstance(value, str):
        names = list(value.strip().upper() or value)
        if unknown := [name for name in names if name not in STANDARD_LETTERS]:
            raise ValueError(f"piece_set has {unknown[0]!r}; the standard letters are {STANDARD_LETTERS}.")
    else:
        names = [_checked_name(name) for name in value]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"piece_set names {repeated[0]!r} more than once.")
    if isinstance(value, str):
        return "".join(names)
    return CustomPieces(
        (name, _checked_picture(name, rows)) for name, rows in zip(names, value.values(), strict=True)
    )


def _checked_name(name: object) -> str:
    if not (isinstance(name, str) and len(name.upper()) == 1 and name.isalnum()):
        raise ValueError(f"piece_set names must be one letter or digit; got {reprlib.repr(name)}.")
    return name.upper()


def _checked_picture(name: str, rows: object) -> tuple[str, ...]:
    what = f"piece_set's piece {name!r}"
    *likelier, last = read_piece(what, rows, name)
    for reading in likelier:
        with contextlib.suppress(ValueError):
            return _checked_shape(what, reading)
    return _checked_shape(what, last)


def _checked_shape(what: str, rows: list[str]) -> tuple[str, ...]:
    shape = shapes.from_picture(rows)
    if not shape:
        raise ValueError(f"{what} is empty; mark its cells with '#'.")
    height, width = shapes.size(shape)
    if max(height, width) > MAX_SIDE:
        raise ValueError(f"{what} is oversized: {width}x{height}, where the limit is {MAX_SIDE}x{MAX_SIDE}.")
    if not shapes.is_connected(shape):
        raise ValueError(f"{what} is disconnected; its cells must join along their edges.")
    return shapes.to_picture(shape)
