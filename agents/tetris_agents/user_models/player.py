"""Asking a user's model for an action: anything with SB3's `predict`."""

import contextlib
import inspect
import warnings
from typing import Any

import gymnasium as gym
import numpy as np

from tetris_agents.support.agent_state import PerGame, PerThread
from tetris_agents.support.named_columns import named_columns
from tetris_agents.torch_stream import TorchStream
from tetris_agents.user_models.inputs import ModelInputs
from tetris_env.actions import ACTION_KINDS, FRAMES_ATTRIBUTE, MOVES_ATTRIBUTE
from tetris_env.game import Game, action_kind

Wrapped = gym.Env[Any, Any] | None
"""The environment under the user's `wrappers`, if any were given."""


def what_it_does(actions: str) -> str:
    """For messages about an agent of this kind of action."""
    return {"keys": "presses keys", "frames": "holds buttons by frames"}.get(actions, f"chooses {actions}")


def _kind_named_by(action_space: object, observation_space: object) -> str | None:
    """Moves and frames can have as many actions as placements, so their spaces say what they are."""
    parts = getattr(observation_space, "spaces", ())
    if hasattr(action_space, MOVES_ATTRIBUTE) or "moves" in parts:
        return "moves"
    return "frames" if hasattr(action_space, FRAMES_ATTRIBUTE) or "buttons" in parts else None


class ModelPlayer:
    """Keys and buttons are sampled, since the likeliest tends to move back and forth."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self.inputs = ModelInputs(model)
        # The first parameter is the observation, whatever it is called.
        first, *others = inspect.signature(model.predict).parameters.values()
        self._parameters = {each.name for each in others}
        self._takes_any_keyword = any(each.kind == each.VAR_KEYWORD for each in (first, *others))
        action_space = getattr(model, "action_space", None)
        self._choices = getattr(action_space, "n", None)
        self._named_kind = _kind_named_by(action_space, getattr(model, "observation_space", None))
        self.env_kwargs: dict[str, Any] = dict(getattr(action_space, MOVES_ATTRIBUTE, {}))
        """The keywords that sized its action space."""
        self._checked: PerGame[bool] = PerGame()
        """Whether each game was wrapped when it was checked."""
        self._stream: PerThread[TorchStream | None] = PerThread(None)
        self._recurrent_states: PerThread[PerGame[Any]] = PerThread(PerGame())

    @property
    def actions(self) -> str | None:
        """The kind that its spaces name, or else that its number of actions suggests."""
        if self._named_kind or self._choices is None:
            return self._named_kind
        return next(name for name in ACTION_KINDS if action_kind(name).can_have_count(self._choices))

    def reset(self, seed: int | None) -> None:
        self._recurrent_states.set(PerGame())
        if seed is not None:
            self._stream.set(TorchStream(seed))

    def predict(self, observation: Any, game: Game, wrapped: Wrapped) -> Any:
        if self._checked.get(game) != (wrapped is not None):
            self._check(game, wrapped)
            self._checked[game] = wrapped is not None
        keywords, stream = self._keywords(game, wrapped), self._stream.get()
        with stream.in_use(self.model) if stream else contextlib.nullcontext():
            answer = self.model.predict(self.inputs.transform(observation), **keywords)
        action, state, *_ = (*answer, None, None) if isinstance(answer, tuple) else (answer, None)
        self._recurrent_states.get()[game] = state
        return action

    def was_made_for(self, game: Game) -> bool:
        """Whether its spaces, as far as it has any, are those of the game's environment."""
        space, own = game.env_observation_space(), getattr(self.model, "observation_space", None)
        same_columns = own is None or named_columns(own) == named_columns(space)
        same_actions = self._choices in (None, game.action_count(game.actions))
        return same_actions and same_columns and self.inputs.fits(space)

    @property
    def predicts_batches(self) -> bool:
        """SB3's models and policies do, but a recurrent one has a state for each game to be kept."""
        is_sb3 = any(each.__module__.startswith("stable_baselines3.") for each in type(self.model).__mro__)
        return is_sb3 and not hasattr(getattr(self.model, "policy", self.model), "lstm_actor")

    def predict_batch(self, batch: Any, like: Game) -> Any:
        """The actions for a batch of matches. The model is checked against a game with the same settings."""
        if like not in self._checked:
            self._check(like, None)
            self._checked[like] = False
        keywords: dict[str, Any] = {"deterministic": True}
        if "action_masks" in self._parameters:
            keywords["action_masks"] = batch.action_masks()
        return self.model.predict(self.inputs.transform(batch.observe()), **keywords)[0]

    def _check(self, game: Game, wrapped: Wrapped) -> None:
        name = type(self.model).__name__
        if self._named_kind and self._named_kind != game.actions:
            raise ValueError(
                f"{name} {what_it_does(self._named_kind)}, and this game is played by {game.actions}."
            )
        count: int | None = game.action_count(game.actions)
        if wrapped is not None:
            count = getattr(wrapped.action_space, "n", self._choices)
        if self._choices not in (None, count):
            raise ValueError(
                f"{name} chooses among {self._choices} actions, and this game has {count}. Give the rules "
                'that it was trained on, such as --rules basic, or env_kwargs={"rules": "basic"} in Python.'
            )
        self.inputs.check(game, wrapped)
        # Only pixels look the same by frames as by placements.
        if (game.actions, game.obs_type, self.actions, wrapped) == ("frames", "pixels", "placements", None):
            warnings.warn(
                f"{name} seems to choose placements, but its actions are taken as frames here.", stacklevel=1
            )

    def _keywords(self, game: Game, wrapped: Wrapped) -> dict[str, Any]:
        states = self._recurrent_states.get()
        # A wrapped game is played only after `reset`, and its wrappers may take steps of their own.
        is_start = game not in states or (wrapped is None and game.step_counts()[0] == 0)
        recurrent = {"state": None if is_start else states[game], "episode_start": np.array([is_start])}
        keywords = {name: value for name, value in recurrent.items() if name in self._parameters}
        if self._takes_any_keyword and recurrent["state"] is not None:
            keywords = recurrent
        if "deterministic" in self._parameters:
            is_dqn = hasattr(self.model, "exploration_rate")
            keywords["deterministic"] = not action_kind(game.actions).steers or is_dqn
        if "action_masks" in self._parameters:
            keywords["action_masks"] = (
                game.action_masks(game.actions)
                if wrapped is None
                else wrapped.get_wrapper_attr("action_masks")()
            )
        return keywords
