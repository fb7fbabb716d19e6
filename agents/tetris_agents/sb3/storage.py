"""An SB3 policy as plain arrays: to play without torch, and to resume without a pickle."""

from typing import TYPE_CHECKING, Any

import torch
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.torch_layers import NatureCNN
from torch import Tensor

from tetris_agents.networks.network import Network, PixelParts
from tetris_agents.networks.torch_layers import array_of, layers_of
from tetris_agents.sb3.scorer import PixelScorer
from tetris_agents.weights import Weights

if TYPE_CHECKING:
    from tetris_agents.sb3.vec_env import BigTetrisVecEnv

_MOMENTS = ("step", "exp_avg", "exp_avg_sq")  # what Adam keeps for each parameter


def export_weights(policy: BasePolicy, env: "BigTetrisVecEnv") -> Weights:
    """The actor of a `KeyPolicy`, a `PlacementPolicy`, or a stock `MlpPolicy` or `CnnPolicy`."""
    parts: Any = policy
    pixel_parts = None
    if hasattr(policy, "scorer"):
        modules = list(parts.scorer.layers)
        if isinstance(scorer := parts.scorer, PixelScorer):
            pixel_parts = PixelParts(array_of(scorer.shape_weight), array_of(scorer.route_logits))
    elif env.vector_env.obs_type in ("features", "pixels"):
        extractor = parts.pi_features_extractor
        modules = [*extractor.cnn, *extractor.linear] if isinstance(extractor, NatureCNN) else []
        modules += [*parts.mlp_extractor.policy_net, parts.action_net]
    else:
        raise ValueError(
            f"A {type(policy).__name__} on {env.vector_env.obs_type!r} observations cannot be exported."
        )
    batch = env.vector_env
    return Network(batch.actions, batch.obs_type, env.rules, layers_of(modules), pixel_parts).to_weights()


def save_state(policy: BasePolicy) -> Weights:
    """Every parameter, the critic's too, and the optimizer's memory of it."""
    arrays = {}
    for name, parameter in policy.named_parameters():
        arrays[name] = array_of(parameter)
        for moment, value in policy.optimizer.state.get(parameter, {}).items():
            arrays[f"{name}:{moment}"] = array_of(value)
    return Weights("ppo", arrays)


def restore_state(policy: BasePolicy, state: Weights) -> None:
    """The reverse of `save_state`. Arrays that do not fit the policy raise `ValueError`."""
    memory = {}
    for index, (name, parameter) in enumerate(policy.named_parameters()):
        with torch.no_grad():
            parameter.copy_(_tensor(state, name, parameter.shape))
        if f"{name}:step" in state.arrays:
            memory[index] = {
                moment: _tensor(state, f"{name}:{moment}", () if moment == "step" else parameter.shape)
                for moment in _MOMENTS
            }
            if memory[index]["step"] < 1 or memory[index]["exp_avg_sq"].min() < 0:
                raise ValueError(f"The optimizer's counts and squares for {name!r} must not be negative.")
    policy.optimizer.load_state_dict(policy.optimizer.state_dict() | {"state": memory})


def _tensor(state: Weights, name: str, shape: tuple[int, ...]) -> Tensor:
    return torch.tensor(state.array(name, tuple(shape))).reshape(shape)
