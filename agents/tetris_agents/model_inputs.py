"""The one way from a game to the observation that a user's model is shown."""

import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from tetris_env.env import OBS_TYPES, TetrisEnv
from tetris_env.game import Game

_OWN_FUNCTION_ADVICE = (
    "Pass a function that changes the observation in the same way and returns model.predict's action."
)


class ModelInputs:
    """Shows a model what it saw in training, or refuses: other observations would give a wrong score."""

    def __init__(self, model: Any) -> None:
        self._name = type(model).__name__
        self._space = getattr(model, "observation_space", None)
        self._transforms: list[Callable[[Any], Any]] = []
        self._last_seen = None
        base = sys.modules.get("stable_baselines3.common.base_class")
        if base is not None and isinstance(model, base.BaseAlgorithm):
            from tetris_agents.training_wrappers import observation_transforms, vec_normalize_of

            try:
                self._transforms = observation_transforms(model)
            except ValueError as error:
                raise ValueError(f"{error} {_OWN_FUNCTION_ADVICE}") from None
            if vec_normalize_of(model) is None:
                # A saved model has lost its wrappers, but keeps the last observations that they gave it.
                self._last_seen = model._last_obs

    def observe(self, game: Game) -> Any:
        observation = game.observe(game.obs_type, game.actions)
        for transform in self._transforms:
            observation = transform(observation)
        return observation

    def check(self, game: Game) -> None:
        """Raise `ValueError` if the model was made for other observations than this game's."""
        if self._space is None:
            return
        space = _space_of(game, game.obs_type)
        if _sizes(self._space) != _sizes(space):
            raise ValueError(
                f"{self._name} was made for other observations than obs_type={game.obs_type!r} under these "
                f"rules. {self._likely_cause(game)}"
            )
        if self._last_seen is not None and (
            _is_narrower(self._space, space) or _is_outside(self._last_seen, space)
        ):
            raise ValueError(
                f"{self._name} was trained on rescaled observations, by VecNormalize or another wrapper that "
                "is not saved with a model. For VecNormalize, load the model with "
                f"env=VecNormalize.load(path, env). Otherwise: {_OWN_FUNCTION_ADVICE}"
            )

    def _likely_cause(self, game: Game) -> str:
        offered = {name: _space_of(game, name) for name in OBS_TYPES}
        sizes = _sizes(self._space)
        for name, space in offered.items():
            if _sizes(space) == sizes:
                return f"It fits obs_type={name!r}: give that in env_kwargs, or as --obs-type."
        for name, space in offered.items():
            if spaces.flatdim(space) == sizes:
                return f"It fits obs_type={name!r} under FlattenObservation. {_OWN_FUNCTION_ADVICE}"
        for name, space in offered.items():
            if _is_stack(sizes, _sizes(space)):
                return f"It fits a frame stack of obs_type={name!r}. {_OWN_FUNCTION_ADVICE}"
        return (
            "If it was trained on other rules, give them in env_kwargs. If it was trained under a wrapper "
            f"that changes observations: {_OWN_FUNCTION_ADVICE}"
        )


def _space_of(game: Game, obs_type: str) -> spaces.Space[Any]:
    return TetrisEnv(game.rules, actions=game.actions, obs_type=obs_type).observation_space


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
    """Only "features" and "pixels" are a plain `Box`, and their bounds are the same under all rules."""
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
