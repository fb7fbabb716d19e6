"""Checks on arguments, with errors that name the argument, what is allowed and the nearest spelling."""

import contextlib
import difflib
import numbers
import reprlib
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray


def _folded(name: str) -> str:
    return name.strip().lower().replace("-", "_")


def nearest_hint(word: object, allowed: Iterable[str]) -> str:
    """Return " Did you mean 'x'?" for the closest allowed word, or nothing if none is close."""
    spellings = {_folded(name): name for name in allowed}
    close = difflib.get_close_matches(_folded(str(word)[:100]), spellings, n=1, cutoff=0.5)
    return f" Did you mean {spellings[close[0]]!r}?" if close else ""


def unknown_keyword(function: str, name: str, allowed: Sequence[str]) -> TypeError:
    """The error begins with Python's own words, by which libraries such as TorchRL recognise it."""
    return TypeError(
        f"{function}() got an unexpected keyword argument {name!r}; the keywords are {', '.join(allowed)}."
        f"{nearest_hint(name, allowed)}"
    )


def choose(what: str, value: object, allowed: Iterable[str]) -> str:
    """Return the allowed name that `value` spells, ignoring letter case and `-` for `_`."""
    names = list(allowed)
    if type(value) is str and value in names:
        return value
    if isinstance(value, str):
        for name in names:
            if _folded(name) == _folded(value):
                return name
    raise ValueError(
        f"{what} must be one of {', '.join(names)}; got {reprlib.repr(value)}.{nearest_hint(value, names)}"
    )


def choose_several(what: str, values: object, allowed: Sequence[str]) -> tuple[str, ...]:
    """As `choose`, for a list of names with no repeats."""
    if not isinstance(values, list | tuple):
        raise ValueError(
            f"{what} must be a list of names, such as [{allowed[0]!r}]; got {reprlib.repr(values)}."
        )
    names: list[str] = []
    for value in values:
        if (name := choose(f"Each of {what}", value, allowed)) in names:
            raise ValueError(f"{what} has {name!r} twice.")
        names.append(name)
    return tuple(names)


def checked_indices(name: str, values: object, count: int, *, distinct: bool = False) -> NDArray[np.int64]:
    """Return a new array of indices below `count`. Booleans are refused: a mask would be read as 0 and 1."""
    try:
        given = np.asarray(values)
    except ValueError:
        given = np.empty(())
    if given.ndim != 1 or (given.size and given.dtype.kind not in "iu"):
        raise ValueError(
            f"{name} must be a list of whole numbers from 0 to {count - 1}; got {reprlib.repr(values)}."
        )
    indices = given.astype(np.int64)
    if (outside := indices.view(np.uint64) >= count).any():
        raise ValueError(f"{name} must be from 0 to {count - 1}; got {given[outside.argmax()]}.")
    if distinct and (uses := np.bincount(indices, minlength=1)).max() > 1:
        raise ValueError(f"{name} has {uses.argmax()} more than once.")
    return indices


def whole_number(name: str, value: object, low: int, high: int | None = None) -> int:
    """Return `value` as an `int` within the limits. Booleans and floats are refused."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        number = int(value)
        if number >= low and (high is None or number <= high):
            return number
    limits = f"of at least {low}" if high is None else f"from {low} to {high}"
    raise ValueError(f"{name} must be a whole number {limits}; got {reprlib.repr(value)}.")


def finite_number(name: str, value: object) -> float:
    """Return `value` as a `float`. Booleans, infinities and NaN are refused."""
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        with contextlib.suppress(OverflowError):
            if abs(float(value)) < 1e300:
                return float(value)
    raise ValueError(f"{name} must be a finite number; got {reprlib.repr(value)}.")


def flag(name: str, value: object) -> bool:
    """Return `value` as a `bool`. Anything else is refused, since the text "no" would count as true."""
    if isinstance(value, bool | np.bool_):
        return bool(value)
    raise ValueError(f"{name} must be true or false; got {reprlib.repr(value)}.")
