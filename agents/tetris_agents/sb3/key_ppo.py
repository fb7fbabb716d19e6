"""SB3's PPO, with a rollout that repeats none of `KeyPolicy`'s work."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecEnv
from torch import Tensor

from tetris_agents.networks.pixel_view import IMAGE
from tetris_agents.networks.scorer_inputs import Floats, Observations, Routes
from tetris_agents.sb3.arranged_buffer import ArrangedBuffer
from tetris_agents.sb3.scorer import Scorer


class KeyPPO(PPO):
    """For `KeyPolicy`, with an `ArrangedBuffer`. The update is SB3's own.

    An observation is arranged once, and not again in each epoch. Where the scores do not depend on the place
    of the falling piece, the network runs only when the stack or the piece has changed.
    """

    @torch.no_grad()
    def collect_rollouts(
        self, env: VecEnv, callback: BaseCallback, rollout_buffer: Any, n_rollout_steps: int
    ) -> bool:
        policy: Any = self.policy
        policy.set_training_mode(False)
        rollout_buffer.reset()
        callback.on_rollout_start()
        sampler = _KeySampler(policy.scorer, rollout_buffer)
        for _ in range(n_rollout_steps):
            actions, log_probs = sampler.sample(self._last_obs)
            self._last_obs, rewards, dones, infos = env.step(actions)  # type: ignore[assignment]
            self.num_timesteps += env.num_envs
            callback.update_locals(locals())
            if not callback.on_step():
                return False
            for game in np.flatnonzero(dones):
                self._update_info_buffer([infos[game]])
                if infos[game]["TimeLimit.truncated"]:
                    rewards[game] += self.gamma * self._values(infos[game]["terminal_observation"]).item()
            rollout_buffer.add_step(actions, rewards, self._last_episode_starts, log_probs)
            self._last_episode_starts = dones
        rollout_buffer.set_values(policy.scorer)
        rollout_buffer.compute_returns_and_advantage(self._values(self._last_obs), dones)
        callback.on_rollout_end()
        return True

    def _values(self, observations: Any) -> Tensor:
        return self.policy.predict_values(self.policy.obs_to_tensor(observations)[0])


class _KeySampler:
    """Draws the keys of one rollout, and stores what they were drawn from."""

    def __init__(self, scorer: Scorer, buffer: ArrangedBuffer) -> None:
        self._scorer, self._buffer = scorer, buffer
        self._games = np.arange(buffer.n_envs)
        self._basis: tuple[NDArray[Any], ...] = ()
        self._scores = torch.empty(0)

    def sample(self, observations: Any) -> tuple[NDArray[np.int64], Floats]:
        """The keys, and their log probabilities."""
        routes = self._update_scores(
            observations if isinstance(observations, dict) else {IMAGE: observations}
        )
        self._buffer.add_routes(routes)
        scores = self._scores + torch.as_tensor(routes.offsets, device=self._scores.device)
        probabilities = self._scorer.key_probabilities(scores.softmax(1), routes.first_keys).cpu().numpy()
        sums = probabilities.cumsum(axis=1)
        keys = (sums < np.random.random((len(sums), 1)) * sums[:, -1:]).sum(axis=1)
        return keys, np.log(probabilities[self._games, keys])

    def _update_scores(self, observations: Observations) -> Routes:
        """Run the network for the games whose inputs have changed. Return the routes of all games."""
        view, changed = self._scorer.view, self._games
        routes = view.routes(observations)
        if routes is not None:
            if self._basis:
                pairs = zip(routes.basis, self._basis, strict=True)
                differs = [(new != old).reshape(len(new), -1).any(axis=1) for new, old in pairs]
                changed = np.flatnonzero(np.any(differs, axis=0))
                observations = {name: part[changed] for name, part in observations.items()}
            self._basis = routes.basis
            if not len(changed):
                return routes
        drops = view.drops(observations)
        scores = self._scorer.scores(self._buffer.add_inputs(changed, drops, view.summary(drops)))
        if len(changed) == len(self._games):
            self._scores = scores
        else:
            self._scores.index_copy_(0, torch.as_tensor(changed, device=scores.device), scores)
        assert drops.offsets is not None and drops.first_keys is not None
        return routes or Routes(drops.offsets, drops.first_keys, ())
