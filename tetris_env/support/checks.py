"""Checks on arguments, with errors that name the argument, what is allowed and the nearest spelling."""

import contextlib
import difflib
import numbers
import reprlib
from collections.abc import Iterable, Sequence

import numpy as np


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
    if isinstance(value, str):
        for name in names:
            if _folded(name) == _folded(value):
                return name
    raise ValueError(
        f"{what} must be one of {', '.join(names)}; got {reprlib.repr(value)}.{nearest_hint(value, names)}"
    )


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
