"""The four observation types: their spaces, and how each is cut from what the step kernel writes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from tetris_env.engine import results
from tetris_env.engine import step as stepping
from tetris_env.engine.game.state import MAX_RESTARTS
from tetris_env.engine.observe import afterstates as observe_afterstates
from tetris_env.engine.observe import board as observe_board
from tetris_env.engine.observe import features as observe_features
from tetris_env.engine.observe import pixels as observe_pixels
from tetris_env.features import AFTERSTATE_FEATURES
from tetris_env.rules import Rules
from tetris_env.rules.piece_sets import MAX_SIDE


class Observation:
    """An observation that is one array: the game's row of `images`, in its own shape."""

    def __init__(self, write: stepping.Observer, box: spaces.Box) -> None:
        self.write = write
        self.space: spaces.Space[Any] = box
        self.shape = box.shape
        self._batch_shape = (-1, *box.shape)
        self.dtype = np.dtype(box.dtype)
        self.length = int(np.prod(box.shape))

    def of_batch(self, images: NDArray[Any], numbers: NDArray[np.int64]) -> Any:
        """Return the observations of many games. They may be views of the arguments."""
        return images.reshape(self._batch_shape)

    def image_of(self, images: NDArray[Any], index: int) -> Any:
        """Return a view of one game's row, as `of_one` takes it."""
        return images[index].reshape(self.shape)

    def of_one(self, image: Any, numbers: NDArray[np.int64]) -> Any:
        """Return one game's observation, sharing no memory with the arguments."""
        return image.copy()


class _Board(Observation):
    def __init__(self, rules: Rules, by_keys: bool) -> None:
        write = observe_board.observe_with_piece if by_keys else observe_board.observe_locked
        highest = observe_board.FALLING if by_keys else observe_board.LOCKED
        super().__init__(write, spaces.Box(0, highest, (rules.rows, rules.width), np.uint8))
        parts = _board_parts(rules, by_keys)
        self.space = spaces.Dict({"board": self.space} | {name: space for name, (space, _) in parts.items()})
        self._columns = [(name, columns) for name, (_, columns) in parts.items()]
        self._batch_columns = [(name, np.s_[:, columns]) for name, columns in self._columns]

    def of_batch(self, images: NDArray[Any], numbers: NDArray[np.int64]) -> Any:
        observation = {"board": images.reshape(self._batch_shape)}
        for name, columns in self._batch_columns:
            observation[name] = numbers[columns]
        return observation

    def of_one(self, image: Any, numbers: NDArray[np.int64]) -> Any:
        observation, numbers = {"board": image.copy()}, numbers.copy()
        for name, columns in self._columns:
            observation[name] = numbers[columns]
        return observation


def _board_parts(rules: Rules, by_keys: bool) -> dict[str, tuple[spaces.Space[Any], int | slice]]:
    """The keys beside "board" that these rules use, each with its columns of the kernel's `numbers`."""
    pieces = len(rules.piece_names)
    parts: dict[str, tuple[spaces.Space[Any], int | slice]] = {
        "piece": (spaces.Discrete(pieces), results.PIECE)
    }
    if rules.preview:
        parts["queue"] = spaces.MultiDiscrete([pieces] * rules.preview), slice(results.QUEUE, None)
    if rules.hold:
        parts["hold"] = spaces.Discrete(pieces + 1), results.HELD
    if not by_keys:
        return parts
    parts["orientation"] = spaces.Discrete(4), results.ORIENTATION
    parts["position"] = (
        spaces.MultiDiscrete([rules.rows, rules.width]),
        slice(results.ROW, results.COLUMN + 1),
    )
    if rules.hold:
        parts["can_hold"] = spaces.Discrete(2), results.CAN_HOLD
    limits = [rules.gravity_steps] if rules.gravity_steps else []
    limits += [rules.lock_delay_steps, MAX_RESTARTS] if rules.lock_delay_steps else []
    if limits:
        first = results.GRAVITY if rules.gravity_steps else results.REST
        parts["timers"] = spaces.Box(0, np.array(limits), dtype=np.int64), slice(first, first + len(limits))
    return parts


class _Afterstates(Observation):
    def __init__(self, rules: Rules, by_keys: bool) -> None:
        columns = (
            2 * observe_afterstates.reach_of(rules.width, rules.teleport) + 1 if by_keys else rules.width
        )
        slots = (8 if rules.hold else 4) * columns
        limits = np.tile(_feature_limits(rules), slots)
        write = observe_afterstates.observe_nearby if by_keys else observe_afterstates.observe_placements
        super().__init__(write, spaces.Box(0, limits, dtype=np.float32))
        self.space = spaces.Dict({"features": self.space, "valid": spaces.MultiBinary(slots)})
        self._split = self.length
        self.length += slots

    def of_batch(self, images: NDArray[Any], numbers: NDArray[np.int64]) -> Any:
        return {"features": images[:, : self._split], "valid": images[:, self._split :].astype(np.int8)}

    def image_of(self, images: NDArray[Any], index: int) -> Any:
        return images[index, : self._split], images[index, self._split :]

    def of_one(self, image: Any, numbers: NDArray[np.int64]) -> Any:
        return {"features": image[0].copy(), "valid": image[1].astype(np.int8)}


def _feature_limits(rules: Rules) -> NDArray[np.float32]:
    cells = (rules.rows + 1) * (rules.width + 1)
    limits = dict.fromkeys(AFTERSTATE_FEATURES, cells)
    limits |= dict.fromkeys(("wells", "well_runs"), cells * rules.rows // 2)
    limits |= dict.fromkeys(("landing_height", "rows_with_holes"), rules.rows + MAX_SIDE)
    limits |= {"eroded_cells": MAX_SIDE**3, "diversity": 5}
    return np.array(list(limits.values()), np.float32)


def _features(rules: Rules, by_keys: bool) -> Observation:
    write = observe_features.observe_for_keys if by_keys else observe_features.observe_for_placements
    return Observation(
        write, spaces.Box(-1, 1, (observe_features.features_length(rules, by_keys),), np.float32)
    )


def _pixels(rules: Rules, by_keys: bool) -> Observation:
    rows, columns, scale = observe_pixels.layout(rules.width, rules.rows, rules.preview + rules.hold)
    box = spaces.Box(0, 255, (rows * scale, columns * scale, 3), np.uint8)
    return Observation(observe_pixels.observe_pixels, box)


OBSERVATIONS: Mapping[str, Any] = {
    "board": _Board,
    "features": _features,
    "afterstates": _Afterstates,
    "pixels": _pixels,
}
"""By `obs_type`: takes the rules and whether the actions are keys, and returns the `Observation`."""
