"""A match with PettingZoo's parallel API. No other module needs PettingZoo."""

import copy
import reprlib
import warnings
from collections.abc import Mapping
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from tetris_env.actions import VERSUS
from tetris_env.core.reset_options import OPTIONS
from tetris_env.engine.turns import Outcomes
from tetris_env.env import StartList
from tetris_env.rules import Rules
from tetris_env.rules.read_only import ReadOnlySettings
from tetris_env.snapshot.match import MatchSnapshot
from tetris_env.support.checks import whole_number
from tetris_env.versus.env import BigTetrisVersusEnv
from tetris_env.versus.seats import PLAYERS, Seed

ByPlayer = dict[str, Any]


class BigTetrisParallelEnv(ReadOnlySettings, ParallelEnv):  # type: ignore[misc]
    """Both seats of `BigTetris-Versus-v0`, whose keywords it takes, but for `opponent`.

    `max_cycles` truncates a match after so many turns. Each `info` has the player's "action_mask".
    """

    _READ_ONLY = ("rules", "actions", "obs_type", "match", "max_moves")

    def __init__(
        self,
        rules: str | Rules | Mapping[str, Any] = "guideline",
        actions: str = "moves",
        *,
        max_cycles: int | None = VERSUS.max_episode_steps,
        **keywords: Any,
    ) -> None:
        if "opponent" in keywords:
            raise TypeError(f"parallel_env takes no opponent, as you play both seats; {VERSUS.env_id} does.")
        self._env = env = BigTetrisVersusEnv(rules, actions=actions, **keywords)
        env.metadata |= {"name": "bigtetris_versus_v0", "is_parallelizable": True}
        self.rules, self.actions, self.obs_type, self.match = env.rules, env.actions, env.obs_type, env.match
        self.metadata, self.max_cycles = env.metadata, max_cycles
        self.possible_agents = list(PLAYERS)
        self.agents: list[str] = []
        # Each player has spaces of their own, since a space holds the generator that samples it.
        self.observation_spaces = {name: copy.deepcopy(env.observation_space) for name in PLAYERS}
        self.action_spaces = {name: copy.deepcopy(env.action_space) for name in PLAYERS}
        self._built = True

    @property
    def max_cycles(self) -> int | None:
        return self._max_cycles

    @max_cycles.setter
    def max_cycles(self, turns: int | None) -> None:
        self._max_cycles = None if turns is None else whole_number("max_cycles", turns, 1)

    @property
    def render_mode(self) -> str | None:
        return self._env.render_mode

    @render_mode.setter
    def render_mode(self, mode: str | None) -> None:
        self._env.render_mode = mode

    def observation_space(self, agent: str) -> gym.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gym.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: Seed = None, options: Mapping[str, Any] | None = None) -> tuple[ByPlayer, ByPlayer]:
        """`seed` is one number, or one for each seat. `options` has the usual reset options by player."""
        if isinstance(options, Mapping):
            for key in options.keys() - PLAYERS:  # PettingZoo wants other keys passed over.
                if key in OPTIONS or "player" in str(key).lower():
                    warnings.warn(
                        f"The option {key!r} is ignored: options go by {' and '.join(PLAYERS)}.", stacklevel=2
                    )
            options = {name: options.get(name) for name in PLAYERS}
        with self.match.stepper.batch.lock:
            self.match.reset(seed, options)
            self.agents = list(PLAYERS)
            observations, *_, infos = self._report(None)
        return observations, infos

    def step(self, actions: Mapping[str, Any]) -> tuple[ByPlayer, ByPlayer, ByPlayer, ByPlayer, ByPlayer]:
        stepper = self.match.stepper
        if not self.agents:
            if actions:
                raise ResetNeeded("No match is being played: call reset() first.")
            return {}, {}, {}, {}, {}
        if not isinstance(actions, Mapping) or actions.keys() != set(PLAYERS):
            raise ValueError(
                f"actions must be a dict with {' and '.join(PLAYERS)}; got {reprlib.repr(actions)}."
            )
        checked = np.array([stepper.checked_action(actions[name]) for name in PLAYERS], np.int64)
        with stepper.batch.lock:
            observations, rewards, terminations, truncations, infos = self._report(stepper.play(checked))
            if self._is_out_of_turns():
                truncations = dict.fromkeys(PLAYERS, True)
            if terminations[PLAYERS[0]] or truncations[PLAYERS[0]]:
                self.agents = []
        return observations, rewards, terminations, truncations, infos

    def _is_out_of_turns(self) -> bool:
        """The turns are part of a snapshot, so a search that goes back does not use them up."""
        return self.max_cycles is not None and self.match.turns >= self.max_cycles

    def _report(self, outcomes: Outcomes | None) -> list[ByPlayer]:
        """Return the five parts of a transition, each as a dict by player."""
        report = self.match.stepper.report(range(len(PLAYERS)), outcomes)
        parts = zip(*map(report.transition_of, range(len(PLAYERS))), strict=True)
        by_player = [dict(zip(PLAYERS, part, strict=True)) for part in parts]
        for name, mask in self.action_masks().items():
            by_player[-1][name]["action_mask"] = mask.astype(np.int8)
        if self.render_mode == "human":
            self.render()
        return by_player

    def action_masks(self) -> dict[str, NDArray[np.bool_]]:
        stepper = self.match.stepper
        return dict(zip(PLAYERS, stepper.batch.masks(stepper.config.kind), strict=True))

    def set_starts(self, starts: StartList) -> None:
        self._env.set_starts(starts)

    def clone_state(self) -> MatchSnapshot:
        return self.match.clone_state()

    def restore_state(self, snapshot: MatchSnapshot, seed: Seed = None) -> None:
        """Go back to a snapshot. A seed redraws all that the players cannot see yet."""
        self.match.restore_state(snapshot, seed)
        self.agents = [] if self.match.ended or self._is_out_of_turns() else list(PLAYERS)

    def render(self) -> Any:
        return self._env.render()

    def close(self) -> None:
        self._env.close()
