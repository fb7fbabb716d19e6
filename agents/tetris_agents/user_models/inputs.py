"""The one way from a game to the observation that a user's model is shown."""

import sys
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from tetris_agents.support.named_columns import has_slots, named_columns
from tetris_env.env import OBS_TYPES, TetrisEnv
from tetris_env.game import Game

_WRAPPER_ADVICE = (
    "Pass a function that changes the observation in the same way and returns model.predict's action, or "
    "give such a Gymnasium wrapper in wrappers=[...] or as --wrapper."
)


class ModelInputs:
    """Shows a model what it saw in training, or refuses: other observations would give a wrong score."""

    def __init__(self, model: Any) -> None:
        self._name = type(model).__name__
        self._space = getattr(model, "observation_space", None)
        self._transforms: list[Callable[[Any], Any]] = []
        self._refusal: str | None = None
        self._cautions: list[str] = []
        self._last_seen = None
        base = sys.modules.get("stable_baselines3.common.base_class")
        if base is not None and isinstance(model, base.BaseAlgorithm):
            from tetris_agents.training_wrappers import examine_wrappers, vec_normalize_of

            self._transforms, self._refusal, self._cautions = examine_wrappers(model)
            if vec_normalize_of(model) is None:
                # A saved model has lost its wrappers, but keeps the last observations that they gave it.
                self._last_seen = model._last_obs

    def transform(self, observation: Any) -> Any:
        for transform in self._transforms:
            observation = transform(observation)
        return observation

    def fits(self, space: spaces.Space[Any]) -> bool:
        return self._space is None or bool(_sizes(self._space) == _sizes(space))

    def check(self, game: Game, wrapped: gym.Env[Any, Any] | None) -> None:
        """Raise `ValueError` if the model was made for other observations than this game's.

        Wrappers that the user gives are taken to stand for those of the training.
        """
        if wrapped is None:
            if self._refusal:
                raise ValueError(f"{self._refusal} {_WRAPPER_ADVICE}")
            for caution in self._cautions:
                warnings.warn(caution, stacklevel=1)
        if self._space is None:
            return
        space = game.env_observation_space() if wrapped is None else wrapped.observation_space
        if (
            (needed := named_columns(self._space)) != named_columns(space)
            and has_slots(self._space)
            and has_slots(space)
        ):
            raise ValueError(
                f"{self._name} was made for other afterstate features than this environment's. "
                f"It needs {needed or 'the usual ten'}."
            )
        if not self.fits(space):
            cause = (
                self._likely_cause(game) if wrapped is None else f"It needs {self._space}; they give {space}."
            )
            raise ValueError(
                f"{self._name} was made for other observations than obs_type={game.obs_type!r} under these "
                f"rules{'' if wrapped is None else ' and wrappers'}. {cause}"
            )
        if self._last_seen is not None and (
            _is_narrower(self._space, space) or _is_outside(self._last_seen, space)
        ):
            raise ValueError(
                f"{self._name} was trained on rescaled observations, by VecNormalize or another wrapper that "
                "is not saved with a model. For VecNormalize, load the model with "
                f"env=VecNormalize.load(path, env). Otherwise: {_WRAPPER_ADVICE}"
            )

    def _likely_cause(self, game: Game) -> str:
        offered = {name: _space_of(game, name) for name in OBS_TYPES}
        sizes = _sizes(self._space)
        for name, space in offered.items():
            if _sizes(space) == sizes:
                return f"It fits obs_type={name!r}: give that in env_kwargs, or as --obs-type."
        for name, space in offered.items():
            if spaces.flatdim(space) == sizes:
                return f"It fits obs_type={name!r} under FlattenObservation. {_WRAPPER_ADVICE}"
        for name, space in offered.items():
            if _is_stack(sizes, _sizes(space)):
                return f"It fits a frame stack of obs_type={name!r}. {_WRAPPER_ADVICE}"
        return (
            "If it was trained on other rules, give them in env_kwargs. If it was trained under a wrapper "
            f"that changes observations: {_WRAPPER_ADVICE}"
        )


def _space_of(game: Game, obs_type: str) -> spaces.Space[Any]:
    max_moves = game.action_count("moves") if game.actions == "moves" else None
    return TetrisEnv(
        game.rules, actions=game.actions, obs_type=obs_type, max_moves=max_moves
    ).observation_space


def _sizes(space: Any) -> Any:
    """Sizes, not shapes, as SB3 moves an image's channels to the front."""
    if isinstance(space, Mapping):
        return {key: _sizes(part) for key, part in space.items()}
    return int(np.prod(space.shape or ()))


def _is_stack(stacked: Any, single: Any) -> bool:
    if isinstance(stacked, dict) and isinstance(single, dict) and stacked.keys() == single.keys():
        ratios = {stacked[key] / single[key] for key in single}
        return len(ratios) == 1 and ratios.pop().is_integer()
    return isinstance(stacked, int) and isinstance(single, int) and stacked % single == 0


def _is_narrower(trained: spaces.Space[Any], ours: spaces.Space[Any]) -> bool:
    """Our plain `Box` spaces, "features" and "pixels", have the same bounds under all rules."""
    if not (isinstance(trained, spaces.Box) and isinstance(ours, spaces.Box)):
        return False
    return bool(trained.low.min() > ours.low.min() or trained.high.max() < ours.high.max())


def _is_outside(observations: Any, space: spaces.Space[Any], any_height: bool = False) -> bool:
    """The upper bounds in a `Dict` grow with the board, and a model may play on another board."""
    if isinstance(space, spaces.Dict):
        return any(_is_outside(observations[key], part, any_height=True) for key, part in space.items())
    if not isinstance(space, spaces.Box):
        return False
    values = np.asarray(observations)
    return bool(
        values.min() < space.low.min()
        or (not any_height and values.max() > space.high.max())
        or (np.issubdtype(space.dtype, np.integer) and (values % 1).any())
    )
