"""What the wrappers around an SB3 model's training environment did to its observations."""

import copy
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from stable_baselines3.common import vec_env
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm

from tetris_agents.support.named_columns import named_columns
from tetris_env.actions import MOVES_ATTRIBUTE
from tetris_env.env import TetrisEnv
from tetris_env.tasks import ENV_IDS
from tetris_env.vector import TetrisVectorEnv

_TRIAL_STEPS = 50
_HARMLESS = (
    *(gym.wrappers.TimeLimit, gym.wrappers.OrderEnforcing, gym.wrappers.PassiveEnvChecker, Monitor),
    *(gym.wrappers.RecordEpisodeStatistics, gym.wrappers.RecordVideo, gym.wrappers.HumanRendering),
    *(vec_env.VecMonitor, vec_env.VecCheckNan, vec_env.VecVideoRecorder),
)


class TrainingWrappers(NamedTuple):
    transforms: list[Callable[[Any], Any]]
    """What to apply to an observation, in order."""
    refusal: str | None
    """Names a wrapper that changes observations, and cannot be applied."""
    cautions: list[str]


def examine_wrappers(model: BaseAlgorithm) -> TrainingWrappers:
    transforms: list[Callable[[Any], Any]] = []
    changers, doubtful = [], []
    layers = list(_inside_out(model.env))
    keywords = next(filter(None, map(_keywords_of, layers)), None)
    for layer in layers:
        name = type(layer).__name__
        if isinstance(layer, vec_env.VecNormalize):
            transforms.append(layer.normalize_obs)  # It reads the statistics, and does not update them.
        elif isinstance(layer, vec_env.VecTransposeImage):
            transforms.append(layer.transpose_observations)
        elif isinstance(layer, gym.Wrapper | vec_env.VecEnvWrapper) and type(layer) not in _HARMLESS:
            if isinstance(layer, gym.ActionWrapper):
                doubtful.append(f"{name}, which may change its actions")
            try:
                changers += [name] if _changes_observations(layer, keywords) else []
            except Exception as error:  # The wrapper is the user's, and may not be fit to copy.
                doubtful.append(f"{name}, which could not be tried ({error})")
        elif _hides_observation_wrapper(layer):
            doubtful.append("an ObservationWrapper in another process")
    trained = f"{type(model).__name__} was trained under"
    effect = "It is not applied here, so the model may play worse than it can."
    if _has_lost_vec_normalize(model):
        advice = "load it with env=VecNormalize.load(path, env)"
        warnings.warn(f"{trained} VecNormalize, which it no longer has; {advice}. {effect}", stacklevel=1)
    refusals = [
        f"{trained} {name}, which changes its observations and is not applied here." for name in changers
    ]
    cautions = [f"{trained} {wrapper}. {effect}" for wrapper in doubtful]
    return TrainingWrappers(transforms, refusals[0] if refusals else None, cautions)


def vec_normalize_of(model: BaseAlgorithm) -> vec_env.VecNormalize | None:
    """The one that normalizes its observations, if any does."""
    found = (layer for layer in _inside_out(model.env) if isinstance(layer, vec_env.VecNormalize))
    return next((layer for layer in found if layer.norm_obs), None)


def _inside_out(env: Any) -> Iterator[Any]:
    """Of a `DummyVecEnv`'s environments, the first stands for all."""
    if isinstance(env, vec_env.VecEnvWrapper):
        yield from _inside_out(env.venv)
    elif isinstance(env, vec_env.DummyVecEnv):
        yield from _inside_out(env.envs[0])
    elif isinstance(env, gym.Wrapper):
        yield from _inside_out(env.env)
    yield env


def _keywords_of(env: Any) -> dict[str, Any] | None:
    """What `gym.make` needs for another such game, if this is one of ours or a batch of them."""
    if isinstance(env, vec_env.SubprocVecEnv):
        if env.closed or not env.has_attr("obs_type"):
            return None
        actions, rules, obs_type = (env.get_attr(name, 0)[0] for name in ("actions", "rules", "obs_type"))
    elif isinstance(ours := getattr(env, "vector_env", env), TetrisEnv | TetrisVectorEnv):
        actions, rules, obs_type = ours.actions, ours.rules, ours.obs_type
    else:
        return None
    sizes = named_columns(env.observation_space) | getattr(env.action_space, MOVES_ATTRIBUTE, {})
    return {"id": ENV_IDS[actions], "rules": rules, "obs_type": obs_type, **sizes}


def _hides_observation_wrapper(env: Any) -> bool:
    is_open = isinstance(env, vec_env.SubprocVecEnv) and not env.closed
    return is_open and any(env.env_is_wrapped(gym.ObservationWrapper))


def _has_lost_vec_normalize(model: BaseAlgorithm) -> bool:
    """SB3 keeps original observations only under `VecNormalize`. With `_last_obs`, there is a better test."""
    return (
        isinstance(model, OnPolicyAlgorithm)
        and model._last_original_obs is not None
        and model._last_obs is None
        and model.get_vec_normalize_env() is None
    )


def _changes_observations(wrapper: Any, keywords: dict[str, Any] | None) -> bool:
    if keywords is None:
        raise ValueError("its environment is not BigTetris")
    trial = _try_single if isinstance(wrapper, gym.Wrapper) else _try_vector
    return not all(_same(*pair) for pair in trial(wrapper, keywords))


def _try_single(wrapper: Any, keywords: dict[str, Any]) -> Iterator[tuple[Any, Any]]:
    """What a copy of the wrapper shows of a new game, beside what the game itself shows."""
    inner: Any = gym.make(**keywords)
    game = inner.unwrapped.game
    copied = copy.deepcopy(wrapper, {id(wrapper.env): inner, id(wrapper.unwrapped): inner.unwrapped})
    copied.action_space.seed(0)
    observation, _ = copied.reset(seed=0)
    for _ in range(_TRIAL_STEPS):
        yield observation, game.env_observation()
        observation, _, terminated, truncated, _ = copied.step(copied.action_space.sample())
        if terminated or truncated:
            observation, _ = copied.reset()


def _try_vector(wrapper: Any, keywords: dict[str, Any]) -> Iterator[tuple[Any, Any]]:
    inner = vec_env.DummyVecEnv([lambda: gym.make(**keywords)] * wrapper.num_envs)
    inner.seed(0)
    copied = object.__new__(type(wrapper))  # `copy` would recurse for ever in the wrapper's `__getattr__`.
    members = wrapper.class_attributes
    vars(copied).update(copy.deepcopy(vars(wrapper), {id(wrapper.venv): inner, id(members): members}))
    copied.action_space.seed(0)
    observations = copied.reset()
    for _ in range(_TRIAL_STEPS):
        yield observations, inner._obs_from_buf()
        observations, *_ = copied.step(
            np.array([copied.action_space.sample() for _ in range(copied.num_envs)])
        )


def _same(shown: Any, true: Any) -> bool:
    if isinstance(true, Mapping):
        return (
            isinstance(shown, Mapping)
            and shown.keys() == true.keys()
            and all(_same(shown[key], true[key]) for key in true)
        )
    return bool(np.array_equal(shown, true))
