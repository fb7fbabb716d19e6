"""Which key leads from a falling piece towards each orientation and column, on an empty board."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_agents.networks.drops import INVALID_SCORE, PRESS_COST, Floats, routes
from tetris_env import Action, Rules
from tetris_env.rules.pieces import turnings
from tetris_env.rules.rotation import CLOCKWISE, COUNTER_CLOCKWISE, Turning


class Keys(NamedTuple):
    """Each is (games, drops), a drop being `orientation * width + column`."""

    offsets: Floats
    first_keys: NDArray[np.int64]


class KeyTable:
    """Knows the width of each orientation and which are twins, as the placement mask does."""

    def __init__(self, rules: Rules) -> None:
        self._width = width = rules.width
        shapes = [turning.shapes for turning in turnings(rules)]
        twins = np.array([[turned.index(shape) for shape in turned] for turned in shapes])
        spans = np.array([[1 + max(column for _, column in shape) for shape in turned] for turned in shapes])
        orientation, column = np.divmod(np.arange(4 * width), width)
        stops = (width + 1 - spans)[:, orientation]  # [piece, drop]: columns at which its shape can stand
        valid = (twins[:, orientation] == orientation) & (column < stops)
        self._invalid = np.where(valid, 0, INVALID_SCORE).astype(np.float32)

        turns = np.zeros((len(shapes), 4, 1, 4 * width), np.int16)  # [piece, orientation now, 1, drop]
        drift = np.zeros_like(turns)
        for count in (2, 3, 1, 0):  # The fewest presses win.
            reached = np.roll(twins, -count, axis=1)[:, :, None, None] == orientation
            turns[reached] = count
            drifts = np.array([[_drift(each, now, count) for now in range(4)] for each in turnings(rules)])
            np.copyto(drift, drifts[:, :, None, None], where=reached)
        # [piece, orientation now, column now, drop]
        away = (column - np.arange(width)[:, None]).astype(np.int16) - drift
        if rules.teleport:
            places = stops[:, None, None].astype(np.int16)
            away = (away + places // 2) % places - places // 2

        reach = int(np.abs(away).max())
        self._first_keys, presses = routes(np.arange(4)[:, None], np.arange(-reach, reach + 1)[None])
        self._costs = PRESS_COST * presses
        self._routes = turns * (2 * reach + 1) + away + reach  # indices into those two, flattened

    def look_up(
        self, pieces: NDArray[np.int64], orientations: NDArray[np.int64], columns: NDArray[np.int64]
    ) -> Keys:
        """The drops of each game's falling piece."""
        route = self._routes[pieces, orientations, columns].astype(np.intp)
        return Keys(self._invalid[pieces] - self._costs.take(route), self._first_keys.take(route))

    def with_hold(self, keys: Keys, swapped: NDArray[np.int64], allowed: NDArray[np.bool_]) -> Keys:
        """Add the drops of the piece that HOLD brings, each as far away as a drop typically is."""
        offsets = np.where(allowed, self._invalid[swapped], INVALID_SCORE) - PRESS_COST * (
            2 + self._width / 4
        )
        return Keys(
            np.hstack([keys.offsets, offsets]),
            np.hstack([keys.first_keys, np.full_like(keys.first_keys, Action.HOLD)]),
        )


def _drift(turning: Turning, orientation: int, turns: int) -> int:
    """How far right the leftmost cell moves in so many clockwise turns; three are one the other way."""
    if turns == 3:
        return turning.offsets[orientation, COUNTER_CLOCKWISE][0][1]
    return sum(turning.offsets[(orientation + turn) % 4, CLOCKWISE][0][1] for turn in range(turns))
