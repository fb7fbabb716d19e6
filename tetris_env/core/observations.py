"""The observation types: their spaces, and how each is made of what the step kernel writes."""

import dataclasses
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from tetris_env.actions import SPINS, TIMERS
from tetris_env.core.action_kinds import ActionKind, afterstate_kind
from tetris_env.engine import results
from tetris_env.engine.game.state import MAX_RESTARTS
from tetris_env.engine.observe import afterstates, board, features, moves, pixels, slots, timers
from tetris_env.engine.observe.key_afterstates import drop_memo_length, key_afterstates_observer
from tetris_env.engine.observe.memo import Observe, ObserveWithMemo, without_memo
from tetris_env.engine.results import Finals, Results
from tetris_env.features import AFTERSTATE_FEATURES, COLUMNS_ATTRIBUTE
from tetris_env.rewards import RewardWeights
from tetris_env.rules import Rules
from tetris_env.rules.attack import MAX_ATTACK
from tetris_env.rules.piece_sets import MAX_SIDE

_LARGEST_REWARD = 1e30  # The score grows with the level, but Gymnasium warns of an infinite bound.


class Writer(NamedTuple):
    """The routine that fills a game's row."""

    routine: ObserveWithMemo
    memo_length: int = 0
    """How many 64-bit words it keeps for each game between steps."""


class Observation:
    """An observation that is one array: the game's row of `Results.observations`, in its own shape."""

    slot_count = 0
    """How many afterstates it has room for."""

    def __init__(self, write: Observe | Writer, box: spaces.Box, updater: Writer | None = None) -> None:
        self.writer = write if isinstance(write, Writer) else Writer(without_memo(write))
        self.updater = updater or self.writer
        """The writer for `copy=False`, where a row is still as the last step left it."""
        self.space: spaces.Space[Any] = box
        self.shape = box.shape
        self._batch_shape = (-1, *box.shape)
        self.dtype = np.dtype(box.dtype)
        self.length = int(np.prod(box.shape))

    def of_batch(self, batch: Results) -> Any:
        """Return the observations of many games. They may be views, and must be if the batch is read-only."""
        return batch.observations.reshape(self._batch_shape)

    def view_of(self, rows: NDArray[Any], index: int) -> Any:
        """Return a view of one game's row, as `of_one` takes it."""
        return rows[index].reshape(self.shape)

    def of_one(self, view: Any, scalars: NDArray[np.int64]) -> Any:
        """Return one game's observation, sharing no memory with the arguments."""
        return view.copy()

    def of_game(self, batch: Results | Finals, index: int) -> Any:
        """Return the observation of one game of a batch, sharing no memory with it."""
        return self.of_one(self.view_of(batch.observations, index), batch.scalars[index])


class _Board(Observation):
    def __init__(self, rules: Rules, kind: ActionKind) -> None:
        write = board.observe_with_piece if kind.steers else board.observe_locked
        highest = board.FALLING if kind.steers else board.LOCKED
        update = board.update_with_piece if kind.steers else board.update_locked
        is_large = rules.rows * rules.width >= board.FEWEST_CELLS_UPDATED
        updater = Writer(update, board.memo_length(rules)) if is_large else None
        super().__init__(write, spaces.Box(0, highest, (rules.rows, rules.width), np.uint8), updater)
        parts = _board_parts(rules, kind)
        self.space = spaces.Dict({"board": self.space} | {name: space for name, (space, _) in parts.items()})
        self._columns = [(name, columns) for name, (_, columns) in parts.items()]
        self._batch_columns = [(name, np.s_[:, columns]) for name, columns in self._columns]

    def of_batch(self, batch: Results) -> Any:
        observation = {"board": batch.observations.reshape(self._batch_shape)}
        for name, columns in self._batch_columns:
            observation[name] = batch.scalars[columns]
        return observation

    def of_one(self, view: Any, scalars: NDArray[np.int64]) -> Any:
        observation, scalars = {"board": view.copy()}, scalars.copy()
        for name, columns in self._columns:
            observation[name] = scalars[columns]
        return observation


def _board_parts(rules: Rules, kind: ActionKind) -> dict[str, tuple[spaces.Space[Any], int | slice]]:
    """The keys beside "board" that these rules use, each with its columns of the kernel's `scalars`."""
    pieces = len(rules.piece_names)
    parts: dict[str, tuple[spaces.Space[Any], int | slice]] = {
        "piece": (spaces.Discrete(pieces), results.PIECE)
    }
    if rules.preview:
        parts["queue"] = (
            spaces.MultiDiscrete([pieces] * rules.preview),
            slice(results.QUEUE, results.QUEUE + rules.preview),
        )
    if rules.hold:
        parts["hold"] = spaces.Discrete(pieces + 1), results.HELD
    if not kind.steers:
        return parts
    parts["orientation"] = spaces.Discrete(4), results.ORIENTATION
    parts["position"] = (
        spaces.MultiDiscrete([rules.rows, rules.width]),
        slice(results.ROW, results.COLUMN + 1),
    )
    if rules.hold:
        parts["can_hold"] = spaces.Discrete(2), results.CAN_HOLD
    if kind.by_frames:
        return parts
    limits = [rules.gravity_steps] if rules.gravity_steps else []
    limits += [rules.lock_delay_steps, MAX_RESTARTS] if rules.lock_delay_steps else []
    if limits:
        first = results.GRAVITY if rules.gravity_steps else results.REST
        parts["timers"] = spaces.Box(0, np.array(limits), dtype=np.int64), slice(first, first + len(limits))
    return parts


class _Afterstates(Observation):
    def __init__(self, rules: Rules, kind: ActionKind, names: Sequence[str] = AFTERSTATE_FEATURES) -> None:
        count = slots.slot_count(rules) if kind.steers else afterstate_kind(kind).count(rules)
        low, high = np.tile(_feature_limits(rules, names), count)
        named = names != AFTERSTATE_FEATURES
        write: Observe | Writer
        if kind.steers:
            write = Writer(key_afterstates_observer(named=named), drop_memo_length(rules, len(names)))
        elif kind.lists_moves:
            write = moves.move_afterstates_observer(named=named)
        else:
            write = afterstates.placement_afterstates_observer(named=named)
        self._box = spaces.Box(low, high, dtype=np.float32)
        super().__init__(write, self._box)
        self.space = spaces.Dict({"features": self._box, "valid": spaces.MultiBinary(count)})
        first_flag = 4 * afterstates.flags_start(count, len(names))
        self._features, self._flags = slice(self.length), slice(first_flag, first_flag + count)
        self.slot_count, self.length = count, afterstates.row_length(count, len(names))

    def of_batch(self, batch: Results) -> Any:
        rows = batch.observations
        valid = rows.view(np.int8)[:, self._flags]
        return {"features": rows[:, self._features], "valid": valid.copy() if rows.flags.writeable else valid}

    def view_of(self, rows: NDArray[Any], index: int) -> Any:
        return rows[index, self._features], rows[index].view(np.int8)[self._flags]

    def of_one(self, view: Any, scalars: NDArray[np.int64]) -> Any:
        return {"features": view[0].copy(), "valid": view[1].copy()}


class NamedAfterstates(_Afterstates):
    def __init__(
        self, rules: Rules, kind: ActionKind, names: Sequence[str], reward: str | RewardWeights
    ) -> None:
        super().__init__(rules, kind, names)
        keywords: dict[str, Any] = {"afterstate_features": list(names)}
        if "reward" in names:
            keywords["reward"] = reward if isinstance(reward, str) else dataclasses.asdict(reward)
        setattr(self._box, COLUMNS_ATTRIBUTE, keywords)


class _Extended(Observation):
    """Another observation, with parts added from `scalars`."""

    def __init__(self, inner: Observation, first_column: int) -> None:
        self.writer, self.updater, self.slot_count = inner.writer, inner.updater, inner.slot_count
        self.shape, self.dtype, self.length = inner.shape, inner.dtype, inner.length
        self._inner, self._first_column = inner, first_column

    def view_of(self, rows: NDArray[Any], index: int) -> Any:
        return self._inner.view_of(rows, index)


class WithMoves(_Extended):
    """A dict observation with "moves" added. The step packs those rows into the last columns of `scalars`."""

    def __init__(self, inner: Observation, rules: Rules, count: int, first_column: int) -> None:
        assert isinstance(inner.space, spaces.Dict)
        super().__init__(inner, first_column)
        highest = np.tile([1, 3, rules.rows - 1, rules.width - 1, len(SPINS) - 1], (count, 1))
        self.space = spaces.Dict(
            inner.space.spaces | {"moves": spaces.Box(moves.NO_MOVE, highest, dtype=np.int16)}
        )
        self._values = highest.size
        self.column_count = math.ceil(highest.size / 4)

    def _rows(self, scalars: NDArray[np.int64]) -> NDArray[np.int16]:
        values = scalars.view(np.int16)[..., 4 * self._first_column :][..., : self._values]
        return values.reshape(*scalars.shape[:-1], -1, moves.MOVE_FIELDS)

    def of_batch(self, batch: Results) -> Any:
        return self._inner.of_batch(batch) | {"moves": self._rows(batch.scalars)}

    def of_one(self, view: Any, scalars: NDArray[np.int64]) -> Any:
        return self._inner.of_one(view, scalars[: self._first_column]) | {"moves": self._rows(scalars).copy()}


class WithTimers(_Extended):
    """A dict observation with "buttons" and "timers" added, from the last columns of `scalars`."""

    column_count = 1 + math.ceil(len(TIMERS) / 2)

    def __init__(self, inner: Observation, rules: Rules, count: int, first_column: int) -> None:
        assert isinstance(inner.space, spaces.Dict)
        super().__init__(inner, first_column)
        added = {
            "buttons": spaces.Discrete(count),
            "timers": spaces.Box(0, timers.timer_limits(rules), dtype=np.float32),
        }
        self.space = spaces.Dict(inner.space.spaces | added)
        self._timers = slice(2 * (first_column + 1), 2 * (first_column + 1) + len(TIMERS))

    def of_batch(self, batch: Results) -> Any:
        observation = self._inner.of_batch(batch)
        observation["buttons"] = batch.scalars[:, self._first_column]
        observation["timers"] = batch.scalars.view(np.float32)[:, self._timers]
        return observation

    def of_one(self, view: Any, scalars: NDArray[np.int64]) -> Any:
        observation = self._inner.of_one(view, scalars)
        observation["buttons"] = scalars[self._first_column]
        observation["timers"] = scalars.view(np.float32)[self._timers].copy()
        return observation


def _feature_limits(rules: Rules, names: Sequence[str]) -> NDArray[np.float32]:
    """Return a row with each feature's lowest value, and a row with its highest."""
    cells = (rules.rows + 1) * (rules.width + 1)
    limits: dict[str, float] = dict.fromkeys(("wells", "well_runs"), cells * rules.rows // 2)
    limits |= dict.fromkeys(("landing_height", "rows_with_holes"), rules.rows + MAX_SIDE)
    limits |= {"eroded_cells": MAX_SIDE**3, "diversity": 5, "lines": MAX_SIDE, "max_height": rules.rows}
    limits |= {"game_over": 1, "reward": _LARGEST_REWARD, "attack": 3 * MAX_ATTACK}
    low = [-_LARGEST_REWARD if name == "reward" else 0 for name in names]
    return np.array([low, [limits.get(name, cells) for name in names]], np.float32)


def _features(rules: Rules, kind: ActionKind) -> Observation:
    write = features.observe_for_keys if kind.steers else features.observe_for_placements
    length = features.features_length(rules, kind.steers, afterstate_kind(kind).count(rules))
    if kind.by_frames:
        write, length = features.observe_for_frames, length + timers.SCALED_LENGTH
    box = spaces.Box(-1, 1, (length,), np.float32)
    return Observation(moves.observe_move_features if kind.lists_moves else write, box)


def _pixels(rules: Rules, kind: ActionKind) -> Observation:
    rows, columns, scale = pixels.layout(rules.width, rules.rows, rules.preview + rules.hold)
    box = spaces.Box(0, 255, (rows * scale, columns * scale, 3), np.uint8)
    return Observation(pixels.observe_pixels, box, Writer(pixels.update_pixels, pixels.memo_length(rules)))


OBSERVATIONS: Mapping[str, Callable[[Rules, ActionKind], Observation]] = {
    "board": _Board,
    "features": _features,
    "afterstates": _Afterstates,
    "pixels": _pixels,
}
"""By `obs_type`."""
