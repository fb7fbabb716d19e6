"""The rollout of `bigtetris train` by keys and frames, against `KeyPolicy` on the observations themselves."""

import copy

import numpy as np
import pytest
import torch
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import obs_as_tensor

from tetris_agents import KeyPolicy, make_sb3_vec_env
from tetris_agents.sb3.arranged_buffer import ArrangedBuffer
from tetris_agents.sb3.key_ppo import KeyPPO
from tetris_env import PRESETS
from tetris_env.tasks import ENV_IDS

STEPS = 60
# Holds, rising garbage and lost games all change the network's inputs.
RULES = PRESETS["guideline"].replace(height=8, hidden_rows=2, garbage_every=2)


def rollout(actions, obs_type, games=4, **keywords):
    """A model that has not been updated after its second rollout, and what each step saw and returned."""
    env = make_sb3_vec_env(ENV_IDS[actions], games, obs_type=obs_type, rules=RULES, **keywords)
    model = KeyPPO(
        KeyPolicy,
        env,
        n_steps=STEPS,
        batch_size=STEPS // 2,
        n_epochs=1,
        gamma=0.5,
        policy_kwargs={"rules": RULES},
        rollout_buffer_class=ArrangedBuffer,
        rollout_buffer_kwargs={"env": env, "key_cost": 0},
        seed=0,
        device="cpu",
    )
    model.set_logger(Logger(None, []))
    torch.nn.init.normal_(model.policy.scorer.layers[-1].weight, std=0.3)
    model.learn(1)
    model.train = lambda: None
    observations, results = [copy.deepcopy(model._last_obs)], []

    def record(step, _):
        observations.append(copy.deepcopy(model._last_obs))
        results.append(copy.deepcopy((step["rewards"], step["infos"])))
        return True

    return model.learn(1, record, reset_num_timesteps=False), observations, results


@pytest.mark.parametrize("obs_type", ["afterstates", "board", "pixels"])
@pytest.mark.parametrize(("actions", "games"), [("keys", 4), ("keys", 1), ("frames", 4)])
@torch.no_grad()
def test_each_step_is_stored_and_replayed_as_the_policy_sees_it(actions, games, obs_type):
    with torch.enable_grad():
        model, observations, _ = rollout(actions, obs_type, games)
    buffer, evaluate = model.rollout_buffer, model.policy.evaluate_actions
    for step in range(STEPS):
        values, logs, _ = evaluate(
            obs_as_tensor(observations[step], "cpu"), torch.tensor(buffer.actions[step])
        )
        np.testing.assert_allclose(values[:, 0], buffer.values[step], atol=1e-4)
        np.testing.assert_allclose(logs, buffer.log_probs[step], atol=1e-4)

    batches = list(buffer.get(7))
    for batch in batches:
        values, logs, _ = evaluate(batch.observations, batch.actions)
        np.testing.assert_allclose(values[:, 0], batch.old_values, atol=1e-4)
        np.testing.assert_allclose(logs, batch.old_log_prob, atol=1e-4)
    returns = torch.cat([batch.returns for batch in batches])
    assert sorted(returns.tolist()) == sorted(buffer.returns.astype(np.float32).ravel().tolist())
    if obs_type != "afterstates":
        assert len(next(buffer.get()).observations.drops.inputs) < STEPS * games / 2


@pytest.mark.parametrize("obs_type", ["board", "pixels"])
def test_a_truncated_game_is_paid_the_value_of_its_last_observation(obs_type):
    model, _, results = rollout("keys", obs_type, max_steps_per_piece=4)
    expected, truncations = np.array([rewards for rewards, _ in results]), 0
    for step, (_, infos) in enumerate(results):
        for game, info in enumerate(infos):
            if info.get("TimeLimit.truncated"):
                last = model.policy.obs_to_tensor(info["terminal_observation"])[0]
                expected[step, game] += 0.5 * model.policy.predict_values(last).item()
                truncations += 1
    assert truncations > 10
    np.testing.assert_allclose(model.rollout_buffer.rewards, expected, atol=1e-5)


def test_keys_are_drawn_by_their_probabilities():
    model, observations, _ = rollout("keys", "afterstates", games=64)
    policy, drawn = model.policy, np.bincount(model.rollout_buffer.actions.ravel().astype(int), minlength=8)
    distributions = (policy.get_distribution(obs_as_tensor(each, "cpu")) for each in observations[:-1])
    expected = sum(each.distribution.probs.detach().sum(0) for each in distributions).numpy()
    assert (np.abs(drawn - expected) <= 4 * np.sqrt(expected)).all()
