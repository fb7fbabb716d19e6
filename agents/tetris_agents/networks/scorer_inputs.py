"""What a scoring network is shown of a batch of games, and which key begins each drop."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from tetris_env import Action

Floats = NDArray[np.float32]
Observations = Mapping[str, NDArray[Any]]

INVALID_SCORE = -1e9  # finite, so that a game with no valid drop still gives a distribution
PRESS_COST = 0.15  # nearer drops score more, so a piece does not swing between two good ones


def is_valid(scores: Floats) -> NDArray[np.bool_]:
    return scores > INVALID_SCORE / 2


def rescaled(key: str, expected: str) -> ValueError:
    return ValueError(
        f'KeyPolicy and PlacementPolicy read "{key}" as {expected}, and a wrapper has changed it. They scale '
        "their own inputs: with VecNormalize, give norm_obs=False."
    )


class ScorerInputs(NamedTuple):
    """The drops open to each game. One small network maps every site's inputs to its outputs.

    A site is what the network is applied to: a drop, with one output, or a column or a move, with one output
    for each piece and orientation.
    """

    inputs: Floats
    """(games, sites, inputs)"""
    outputs: NDArray[np.int64] | None
    """(games, orientations): which of a column's outputs scores its drop in each orientation."""
    offsets: Floats | None
    """(games, drops): added to the scores, for the keys needed or for being invalid."""
    first_keys: NDArray[np.int64] | None
    """(games or 1, drops): the key that begins each drop. From pixels, its kind of route instead."""
    own_outputs: NDArray[np.int64] | None = None
    """(games, sites): where a site is a move, the one output that scores it."""
    shapes: Floats | None = None
    """(games, orientations, cells): from pixels, the falling piece."""


class Routes(NamedTuple):
    """The part of `ScorerInputs` that changes with every key. It is far cheaper than the rest."""

    offsets: Floats
    first_keys: NDArray[np.int64]
    basis: tuple[NDArray[Any], ...]
    """Each is (games, ...). While a game's stay the same, so does the rest of its `ScorerInputs`."""


class View(Protocol):
    """Arranges one type of observation for a scoring network. It has nothing to learn."""

    input_size: int
    output_size: int
    summary_size: int

    def check(self, observations: Observations) -> None:
        """Raise `ValueError` for observations that a wrapper has rescaled."""

    def drops(self, observations: Observations) -> ScorerInputs:
        """Arrange a batch of observations."""

    def routes(self, observations: Observations) -> Routes | None:
        """`None` where the inputs change at every step."""

    def summary(self, drops: ScorerInputs) -> Floats:
        """One vector a game, whatever the board's size, from which to estimate its value."""


def routes(turns: NDArray[np.int64], away: NDArray[np.int64]) -> tuple[NDArray[np.int64], Floats]:
    """The first key and the number of keys for drops so many clockwise turns and columns away."""
    first_keys = np.select(
        [turns == 3, turns > 0, away < 0, away > 0],
        [Action.ROTATE_CCW, Action.ROTATE_CW, Action.LEFT, Action.RIGHT],
        Action.HARD_DROP,
    )
    presses = np.minimum(turns, 4 - turns) + np.abs(away)
    return first_keys.astype(np.int64), presses.astype(np.float32)


def slots_in_use(valid: NDArray[np.generic]) -> int:
    """How many of a batch's slots come before the end that no game uses; at least one."""
    return 1 + int(np.flatnonzero(valid.any(axis=0)).max(initial=0))
