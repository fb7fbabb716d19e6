"""Discounting by the piece, for PPO on keys and frames."""

from typing import Any

import numpy as np
from stable_baselines3.common.buffers import DictRolloutBuffer, RolloutBuffer
from torch import Tensor


class PieceBuffer(RolloutBuffer):
    """Applies `gamma` and `gae_lambda` at each lock, and not at each key.

    Discounted by the key, a beginner, whose locks mostly cost, learns to put them off for as long as it
    can. By the piece, delay gains nothing, and every key of a piece gets the full credit for its lock.
    """

    def __init__(self, *args: Any, env: Any, key_cost: float, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._env = env
        self._key_cost = key_cost
        self._locked = np.zeros((self.buffer_size, self.n_envs), np.bool_)

    def add(self, *args: Any, **kwargs: Any) -> None:
        self._locked[self.pos] = self._env.locked
        super().add(*args, **kwargs)

    def compute_returns_and_advantage(self, last_values: Tensor, dones: np.ndarray) -> None:
        goes_on = 1 - np.vstack([self.episode_starts[1:], dones])
        discounts = np.where(self._locked, self.gamma, 1.0) * goes_on
        traces = np.where(self._locked, self.gae_lambda, 1.0) * discounts
        next_values = np.vstack([self.values[1:], last_values.cpu().numpy().ravel()])
        errors = self.rewards - self._key_cost + discounts * next_values - self.values
        advantage = 0.0
        for step in reversed(range(self.buffer_size)):
            self.advantages[step] = advantage = errors[step] + traces[step] * advantage
        self.returns = self.advantages + self.values


class DictPieceBuffer(PieceBuffer, DictRolloutBuffer):
    """The same for observations that are dicts."""
