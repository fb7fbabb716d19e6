"""Splitting a caller's seed and reset options between the two seats."""

import reprlib
from collections.abc import Mapping, Sequence

import numpy as np

from tetris_env.support.checks import choose
from tetris_env.support.seeds import generator_for, key_for, take_key

PLAYERS = ("player_0", "player_1")
"""The names of the seats."""

Seed = int | Sequence[int] | None
"""One for the match, or one for each seat."""


def take_keys(generator: np.random.Generator) -> tuple[int, int]:
    return take_key(generator), take_key(generator)


def keys_for_seats(seed: Seed) -> tuple[int, int]:
    """A seat's own seed gives it the pieces of that seed's solo game. So does a match's, for the first."""
    if not isinstance(seed, list | tuple):
        return take_keys(generator_for(seed))  # type: ignore[arg-type]
    if len(seed) != len(PLAYERS):
        raise ValueError(
            f"seed must be one number, or one for each of the two seats; got {reprlib.repr(seed)}."
        )
    return key_for(seed[0]), key_for(seed[1])


def options_for_seats(options: object) -> tuple[object, object]:
    """Each seat's reset options, from a dict by the names of the players."""
    if not isinstance(options, Mapping | None):
        raise ValueError(
            f"options must be a dict with any of {', '.join(PLAYERS)}; got {reprlib.repr(options)}."
        )
    given = {choose("A key of a match's options", key, PLAYERS): own for key, own in (options or {}).items()}
    return given.get(PLAYERS[0]), given.get(PLAYERS[1])


def names_players(options: object) -> bool:
    """An environment for one seat also takes the usual options, for that seat."""
    return isinstance(options, Mapping) and any(name in options for name in PLAYERS)
