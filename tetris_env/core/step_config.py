"""What an environment adds to the rules, checked once: actions, observation, reward, limits and `info`."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from tetris_env.actions import FRAMES_ATTRIBUTE, MOVES_ATTRIBUTE
from tetris_env.core.action_kinds import ActionKind, action_kind
from tetris_env.core.extra_info import ExtraInfo
from tetris_env.core.observations import OBSERVATIONS, NamedAfterstates, WithMoves, WithTimers
from tetris_env.engine.game.move_list import MAX_MOVES
from tetris_env.engine.game.state import bytes_per_game
from tetris_env.engine.game.tables import SpecOptions
from tetris_env.engine.jit.records import new_records
from tetris_env.engine.params import DISABLED, NO_LIMIT, StepParams
from tetris_env.engine.results import FLAGS, QUEUE, info_of
from tetris_env.features import AFTERSTATE_FEATURES, FEATURE_NAMES, checked_features
from tetris_env.rewards import Reward, resolve_reward, reward_terms
from tetris_env.rules import Rules
from tetris_env.rules.timing import MAX_FRAMES
from tetris_env.support.checks import choose, whole_number


class StepConfig:
    def __init__(
        self,
        rules: Rules,
        actions: str,
        obs_type: str = "board",
        reward: Reward = "shaped",
        *,
        afterstate_features: Sequence[str] | None = None,
        extra_info: Sequence[str] | None = None,
        max_pieces: int | None = None,
        max_lines: int | None = None,
        max_steps_per_piece: int | None = None,
        max_episode_steps: int | None = None,
        max_moves: int | None = None,
        tap_frames: int | None = None,
        agent_tap_frames: int | None = None,
        autoreset: int = DISABLED,
    ) -> None:
        self.rules = rules
        self.max_moves = _checked_max_moves(max_moves, action_kind(actions))
        self.kind = action_kind(actions).with_max_moves(self.max_moves)
        _refuse_misplaced_taps(tap_frames, agent_tap_frames, self.kind)
        self.tap_frames = checked_tap_frames(tap_frames, rules) or checked_tap_frames(
            agent_tap_frames, rules, "agent_tap_frames"
        )
        self.obs_type = choose("obs_type", obs_type, OBSERVATIONS)
        self.reward = resolve_reward(reward)  # Not the caller's dict, which may change.
        self.kind.check_rules(rules)
        self.action_count = self.kind.count(rules)
        features = checked_features(afterstate_features)
        if afterstate_features is not None and self.obs_type != "afterstates":
            raise ValueError(
                'afterstate_features names the columns of obs_type="afterstates", '
                f"and obs_type is {self.obs_type!r}."
            )
        self.observation = (
            OBSERVATIONS[self.obs_type](rules, self.kind)
            if features == AFTERSTATE_FEATURES
            else NamedAfterstates(rules, self.kind, features, self.reward)
        )
        self.extra_info = ExtraInfo(extra_info, QUEUE + rules.preview, self.action_count)
        self.scalar_count = QUEUE + rules.preview + self.extra_info.column_count
        self._kind_column = self.scalar_count
        if self.kind.lists_moves:
            self.scalar_count += 1
            if isinstance(self.observation.space, spaces.Dict):
                self.observation = WithMoves(self.observation, rules, self.action_count, self.scalar_count)
                self.scalar_count += self.observation.column_count
        elif self.kind.by_frames and isinstance(self.observation.space, spaces.Dict):
            self.observation = WithTimers(self.observation, rules, self.action_count, self.scalar_count)
            self.scalar_count += self.observation.column_count

        self.params = new_records(StepParams)
        params = self.params[0]
        params.kind_column, params.by_frames = self._kind_column, self.kind.by_frames
        for name, factor in reward_terms(self.reward, rules.width).items():
            params["reward"][name] = factor
        params.max_pieces = _limit("max_pieces", max_pieces)
        params.max_lines = _limit("max_lines", max_lines)
        self.max_lines = None if max_lines is None else int(params.max_lines)
        params.max_steps_per_piece = _limit("max_steps_per_piece", max_steps_per_piece)
        params.max_steps = _limit("max_episode_steps", max_episode_steps)
        params.autoreset = autoreset
        params.reports_facts, params.reports_mask = self.extra_info.has_facts, self.extra_info.has_mask
        columns = [FEATURE_NAMES.index(name) for name in features]
        params.feature_count, params.wanted_features = len(columns), sum(1 << column for column in columns)
        params.slot_count = self.observation.slot_count
        params.feature_columns[: len(columns)] = columns

        self.remake = functools.partial(
            StepConfig,
            rules,
            actions,
            obs_type,
            self.reward,
            afterstate_features=None if afterstate_features is None else features,
            extra_info=self.extra_info.names,
            max_pieces=max_pieces,
            max_lines=max_lines,
            max_steps_per_piece=max_steps_per_piece,
            max_episode_steps=max_episode_steps,
            max_moves=max_moves,
            tap_frames=tap_frames,
            agent_tap_frames=agent_tap_frames,
            autoreset=autoreset,
        )
        """Makes another like it, with any keywords changed."""

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is built anew, as `params` and the observation's columns are laid out for this release."""
        return self.remake, ()

    def new_action_space(self) -> "spaces.Discrete[np.int64]":
        space: spaces.Discrete[np.int64] = spaces.Discrete(self.action_count)
        if self.kind.lists_moves:
            keywords = {"max_moves": self.max_moves, "tap_frames": self.tap_frames}
            setattr(space, MOVES_ATTRIBUTE, {name: value for name, value in keywords.items() if value})
        if self.kind.by_frames:
            setattr(space, FRAMES_ATTRIBUTE, True)
        return space

    @property
    def spec_options(self) -> SpecOptions:
        return SpecOptions(max_moves=self.max_moves, tap_frames=self.tap_frames)

    def result_layouts(self, count: int) -> list[tuple[tuple[int, ...], np.dtype[Any]]]:
        """The shape and type of each array of `Results`, for so many games."""
        return [
            ((count, self.observation.length), self.observation.dtype),
            ((count, self.scalar_count), np.dtype(np.int64)),
            ((count,), np.dtype(np.float64)),
            ((FLAGS, count), np.dtype(np.bool_)),
        ]

    def info_of_one(self, scalars: NDArray[np.int64], flags: Sequence[bool]) -> dict[str, Any]:
        if self.kind.lists_moves:
            info = info_of(scalars[:QUEUE].tolist(), flags, self.kind.reports_illegal)
            info["moves_cut"] = scalars.item(self._kind_column) != 0
        else:
            info = info_of(scalars.tolist(), flags, self.kind.reports_illegal)
        return info | self.extra_info.of_one(scalars) if self.extra_info.names else info

    def info_of_batch(self, scalars: NDArray[np.int64], flags: NDArray[np.bool_]) -> dict[str, Any]:
        info = info_of(scalars.T, flags, self.kind.reports_illegal)
        if self.kind.lists_moves:
            info["moves_cut"] = scalars[:, self._kind_column] != 0
        return info | self.extra_info.of_batch(scalars) if self.extra_info.names else info

    def empty_info(self) -> dict[str, Any]:
        """One game's `info`, with 0 or false for each key."""
        return self.info_of_one(np.zeros(self.scalar_count, np.int64), [False] * FLAGS)

    @property
    def bytes_per_game(self) -> int:
        """The state, the memo, and three steps' results: the caller's, the next, and an episode's last."""
        results = self.observation.length * self.observation.dtype.itemsize + 8 * self.scalar_count
        return bytes_per_game(self.rules) + 8 * self.observation.writer.memo_length + 3 * results


def _limit(name: str, value: int | None) -> int:
    return NO_LIMIT if value is None else whole_number(name, value, 1, NO_LIMIT)


def _checked_max_moves(value: int | None, kind: ActionKind) -> int | None:
    if value is not None and not kind.lists_moves:
        raise ValueError(
            f"max_moves is the number of actions by moves, and this game is played by {kind.name}."
        )
    return None if value is None else whole_number("max_moves", value, 1, MAX_MOVES)


def _refuse_misplaced_taps(tap_frames: int | None, agent_tap_frames: int | None, kind: ActionKind) -> None:
    if tap_frames is not None and not kind.lists_moves:
        advice = " It does not limit buttons; agent_tap_frames limits the agents that choose moves."
        raise ValueError(
            f"tap_frames limits the list of moves, and this game is played by {kind.name}."
            + advice * kind.by_frames
        )
    if agent_tap_frames is not None and not kind.by_frames:
        raise ValueError(f"agent_tap_frames is for frames, and this game is played by {kind.name}.")


def checked_tap_frames(value: int | None, rules: Rules, name: str = "tap_frames") -> int | None:
    if value is None:
        return None
    timing = rules.resolved_timing
    if not (timing.gravity or timing.hard_drop) and timing.soft_drop == "exclusive":
        raise ValueError(
            "Presses of one frame cannot lock a piece under this timing: it has no gravity and no hard_drop, "
            'and its "exclusive" soft_drop needs down to be held.'
        )
    return whole_number(name, value, 1, MAX_FRAMES)
