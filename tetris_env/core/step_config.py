"""What an environment adds to the rules, checked once: actions, observation, reward and limits."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tetris_env.core.batch_state import action_count
from tetris_env.core.observations import OBSERVATIONS, Observation
from tetris_env.engine import step as stepping
from tetris_env.engine.game.state import bytes_per_game
from tetris_env.engine.results import QUEUE
from tetris_env.rewards import Reward, resolve_reward, reward_terms
from tetris_env.rules import RULE_FIELDS, Rules
from tetris_env.support.checks import choose, unknown_keyword, whole_number


class Setting:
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
        autoreset: int = stepping.DISABLED,
    ) -> None:
        self.rules = rules
        self.actions = choose("actions", actions, stepping.ACTION_KINDS)
        self.obs_type = choose("obs_type", obs_type, OBSERVATIONS)
        if self.actions == "placements":
            refuse_blind_hold(rules)
        self.action_count = action_count(rules, self.actions)
        self.observation: Observation = OBSERVATIONS[self.obs_type](rules, self.actions == "keys")
        self.number_count = QUEUE + rules.preview  # in a game's row of the kernel's `numbers`
        self.terms = np.zeros(1, stepping.TERMS)
        for name, factor in reward_terms(reward, rules.width).items():
            self.terms[name] = factor
        self.terms["max_pieces"] = _limit("max_pieces", max_pieces)
        self.terms["max_steps_per_piece"] = _limit("max_steps_per_piece", max_steps_per_piece)
        self.terms["max_steps"] = _limit("max_episode_steps", max_episode_steps)
        self.terms["autoreset"] = autoreset
        self._remake = functools.partial(
            Setting,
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
        """A copy is built anew, as `terms` and the observation's columns are laid out for this release."""
        return self._remake, ()

    @property
    def bytes_per_game(self) -> int:
        """The state, and three steps' results: the caller's, the next, and an episode's last."""
        results = self.observation.length * self.observation.dtype.itemsize + 8 * self.number_count
        return bytes_per_game(self.rules) + 3 * results


def _limit(name: str, value: int | None) -> int:
    return stepping.NO_LIMIT if value is None else whole_number(name, value, 1, stepping.NO_LIMIT)


def refuse_blind_hold(rules: Rules) -> None:
    if rules.hold and not rules.preview:
        raise ValueError(
            "hold with preview=0 cannot be played by placements, as the mask would reveal the unseen "
            "piece. Set preview to 1 or more, or hold to false."
        )


def refuse_unknown_keywords(constructor: Callable[..., Any], keywords: Mapping[str, Any]) -> None:
    """`keywords` are those that the constructor has no parameter for, and must be fields of the rules."""
    for name in keywords.keys() - RULE_FIELDS:
        parameters = list(inspect.signature(constructor).parameters.values())[1:]
        allowed = [*(each.name for each in parameters if each.kind != each.VAR_KEYWORD), *RULE_FIELDS]
        raise unknown_keyword(constructor.__qualname__, name, allowed)
