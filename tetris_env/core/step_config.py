"""What an environment adds to the rules, checked once: actions, observation, reward and limits."""

import functools
from typing import Any

import numpy as np

from tetris_env.core.action_kinds import action_kind
from tetris_env.core.observations import OBSERVATIONS
from tetris_env.engine.game.state import bytes_per_game
from tetris_env.engine.jit.records import new_records
from tetris_env.engine.results import FLAGS, QUEUE, info_of
from tetris_env.engine.step import DISABLED, NO_LIMIT, StepParams
from tetris_env.rewards import Reward, resolve_reward, reward_terms
from tetris_env.rules import Rules
from tetris_env.support.checks import choose, whole_number


class StepConfig:
    def __init__(
        self,
        rules: Rules,
        actions: str,
        obs_type: str = "board",
        reward: Reward = "lines",
        *,
        max_pieces: int | None = None,
        max_steps_per_piece: int | None = None,
        max_episode_steps: int | None = None,
        autoreset: int = DISABLED,
    ) -> None:
        self.rules = rules
        self.kind = action_kind(actions)
        self.obs_type = choose("obs_type", obs_type, OBSERVATIONS)
        self.kind.check_rules(rules)
        self.action_count = self.kind.count(rules)
        self.observation = OBSERVATIONS[self.obs_type](rules, self.kind)
        self.scalar_count = QUEUE + rules.preview
        self.params = new_records(StepParams)
        params = self.params[0]
        for name, factor in reward_terms(reward, rules.width).items():
            params["reward"][name] = factor
        params.max_pieces = _limit("max_pieces", max_pieces)
        params.max_steps_per_piece = _limit("max_steps_per_piece", max_steps_per_piece)
        params.max_steps = _limit("max_episode_steps", max_episode_steps)
        params.autoreset = autoreset
        self._remake = functools.partial(
            StepConfig,
            rules,
            actions,
            obs_type,
            resolve_reward(reward),  # Not the caller's dict, which may change.
            max_pieces=max_pieces,
            max_steps_per_piece=max_steps_per_piece,
            max_episode_steps=max_episode_steps,
            autoreset=autoreset,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is built anew, as `params` and the observation's columns are laid out for this release."""
        return self._remake, ()

    def result_layouts(self, count: int) -> list[tuple[tuple[int, ...], np.dtype[Any]]]:
        """The shape and type of each array of `Results`, for so many games."""
        return [
            ((count, self.observation.length), self.observation.dtype),
            ((count, self.scalar_count), np.dtype(np.int64)),
            ((count,), np.dtype(np.float64)),
            ((FLAGS, count), np.dtype(np.bool_)),
        ]

    @property
    def info_names(self) -> list[str]:
        return list(info_of(range(QUEUE), range(FLAGS), self.kind.reports_illegal))

    @property
    def bytes_per_game(self) -> int:
        """The state, and three steps' results: the caller's, the next, and an episode's last."""
        results = self.observation.length * self.observation.dtype.itemsize + 8 * self.scalar_count
        return bytes_per_game(self.rules) + 3 * results


def _limit(name: str, value: int | None) -> int:
    return NO_LIMIT if value is None else whole_number(name, value, 1, NO_LIMIT)
