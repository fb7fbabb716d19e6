"""Which key leads from a falling piece towards each orientation and column, on an empty board."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_agents.networks.scorer_inputs import INVALID_SCORE, PRESS_COST, Floats, routes
from tetris_env import Action, Rules
from tetris_env.engine.api import key_distances


class Keys(NamedTuple):
    """Each is (games, drops), a drop being `orientation * width + column`."""

    offsets: Floats
    first_keys: NDArray[np.int64]


class KeyTable:
    """Knows which drops exist, as the placement mask does, and how many keys away each one is."""

    def __init__(self, rules: Rules) -> None:
        self._width = rules.width
        exists, turns, away = key_distances(rules)
        self._invalid = np.where(exists, 0, INVALID_SCORE).astype(np.float32)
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
        typical_presses = 2 + self._width / 4
        offsets = np.where(allowed, self._invalid[swapped], INVALID_SCORE) - PRESS_COST * typical_presses
        return Keys(
            np.hstack([keys.offsets, offsets]),
            np.hstack([keys.first_keys, np.full_like(keys.first_keys, Action.HOLD)]),
        )
