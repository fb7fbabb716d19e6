"""Named settings on which agents are compared."""

from __future__ import annotations

import dataclasses
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import gymnasium as gym
from gymnasium.vector import VectorEnv

from tetris_env.actions import ACTION_KINDS, VERSUS
from tetris_env.rules import PRESETS, Rules
from tetris_env.support.checks import choose, whole_number

ENV_IDS: Mapping[str, str] = {actions: registration.env_id for actions, registration in ACTION_KINDS.items()}

MEASURES = ("lines", "score", "attack", "win_rate")

MAX_STEPS_PER_PIECE = 10_000
"""Ends a task's game as capped, so that an agent that never locks a piece cannot play for ever."""


@dataclass(frozen=True)
class Task:
    """Rules, caps that replace the environment's step limit, and what is measured."""

    name: str
    rules: Rules
    max_pieces: int | None
    measure: str = "lines"
    """One of `MEASURES`. With "win_rate" the task is a match, and the cap is in turns."""
    actions: str = "placements"
    """How the task is played unless the caller says otherwise: "keys", "placements", "moves" or "frames"."""
    max_lines: int | None = None
    tap_frames: int | None = None
    """The speed limit of its moves, as in `BigTetris-Moves-v0`."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "measure", choose("measure", self.measure, MEASURES))
        object.__setattr__(self, "actions", choose("actions", self.actions, ENV_IDS))
        for name, value in self.limits().items():
            object.__setattr__(self, name, whole_number(name, value, 1))

    def limits(self) -> dict[str, int]:
        """`max_lines` and `tap_frames` by name, where they are set."""
        limits = {"max_lines": self.max_lines, "tap_frames": self.tap_frames}
        return {name: value for name, value in limits.items() if value is not None}

    @property
    def is_match(self) -> bool:
        return self.measure == "win_rate"

    def env_id(self, actions: str | None = None) -> str:
        actions = choose("actions", self.actions if actions is None else actions, ENV_IDS)
        return VERSUS.env_id if self.is_match else ENV_IDS[actions]

    def env_kwargs(self, **overrides: Any) -> dict[str, Any]:
        """Return the keywords that turn an environment id into this task."""
        limits = self.limits()
        if self.actions == "frames" and "tap_frames" in limits:
            limits["agent_tap_frames"] = limits.pop("tap_frames")
        return {
            "rules": self.rules.to_dict(),
            "max_pieces": self.max_pieces,
            "max_steps_per_piece": MAX_STEPS_PER_PIECE,
            "max_episode_steps": -1,
            **limits,
            **({"actions": self.actions} if self.is_match else {}),
            **overrides,
        }

    def make(self, actions: str | None = None, **kwargs: Any) -> gym.Env[Any, Any]:
        return gym.make(self.env_id(actions), **self._keywords(actions, kwargs))

    def make_vec(self, num_envs: int, actions: str | None = None, **kwargs: Any) -> VectorEnv[Any, Any, Any]:
        return gym.make_vec(self.env_id(actions), num_envs, **self._keywords(actions, kwargs))

    def _keywords(self, actions: str | None, kwargs: dict[str, Any]) -> dict[str, Any]:
        task = dataclasses.replace(self, tap_frames=None) if "tap_frames" in kwargs else self
        return task.with_actions(actions or self.actions, chooses_moves=True).env_kwargs(**kwargs)

    def with_actions(self, actions: str, chooses_moves: bool = False) -> Task:
        """Return the task played another way. Only moves have a speed limit: without it, it is "custom".

        By frames, a player that `chooses_moves` keeps to the limit too.
        """
        task = dataclasses.replace(self, actions=actions)
        if task.tap_frames is None or task.actions == "moves" or (task.actions == "frames" and chooses_moves):
            return task
        warnings.warn(
            f"The task {self.name} has tap_frames={self.tap_frames}, which limits only moves. By "
            f"{task.actions} it is played without that limit, so its results are not the task's.",
            stacklevel=1,  # One place, so that it is shown once.
        )
        return dataclasses.replace(task, name="custom", tap_frames=None)

    def with_rules(self, rules: Rules) -> Task:
        """Return the task on other rules. It keeps its limits, and is then named "custom"."""
        return self if rules == self.rules else dataclasses.replace(self, name="custom", rules=rules)


_BIG, _RESEARCH, _GUIDELINE = PRESETS["big"], PRESETS["research"], PRESETS["guideline"]
_NES = PRESETS["nes"].replace(start_level=18)

TASKS: Mapping[str, Task] = MappingProxyType(
    {
        task.name: task
        for task in (
            Task("big", _BIG, 5_000, actions="keys"),
            Task("big-score", _BIG.replace(scoring="squared"), 5_000, measure="score"),
            Task("big-flood", _BIG.replace(garbage_every=10), 50_000),
            Task("big-storm", _BIG.replace(garbage_every=5, gravity_steps=1), 50_000, actions="keys"),
            Task("research-10x10", _RESEARCH.replace(height=10), None),
            Task("research-10x20", _RESEARCH, None),
            Task("sz", _RESEARCH.replace(piece_set="SZ"), None),
            Task("attack", _GUIDELINE, 500, measure="attack", actions="moves"),
            Task("versus", _GUIDELINE, 1_000, measure="win_rate", actions="moves"),
            Task("nes", _NES, None, measure="score", actions="moves", max_lines=230, tap_frames=2),
        )
    }
)
