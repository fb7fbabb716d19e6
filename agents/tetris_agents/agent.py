"""What every agent is, and the agents that wrap a caller's own policy."""

import contextlib
import inspect
import reprlib
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from tetris_agents.agent_state import PerGame, PerThread, agent_generator
from tetris_agents.model_inputs import ModelInputs
from tetris_agents.torch_stream import TorchStream
from tetris_env.actions import ACTION_KINDS
from tetris_env.env import TetrisEnv
from tetris_env.game import Game, action_kind
from tetris_env.rules.shapes import Shape
from tetris_env.support.subclasses import is_users_subclass

Playable = gym.Env[Any, Any] | Game
"""One of the two environments, wrapped or not, or a `Game`: an environment's, or else one played by keys."""


class Suggestion(NamedTuple):
    cells: Shape
    """The (row, column) of each cell where the piece would rest."""
    value: float
    """Higher is better. The scale is the agent's own."""
    hold: bool
    """Whether the cells are those of the piece that a hold brings."""


def single_env(env: object) -> TetrisEnv:
    core = getattr(env, "unwrapped", env)
    if not isinstance(core, TetrisEnv):
        raise ValueError(
            f"An agent plays one BigTetris-v0 or BigTetris-Placement-v0; got {type(core).__name__}."
        )
    return core


def game_of(env: Playable) -> Game:
    game = env if isinstance(env, Game) else single_env(env).game
    game.require_started()
    return game


class Agent(ABC):
    """Chooses actions. A subclass needs only `act`."""

    name: str = "agent"
    actions: str | None = None
    """What it chooses among, "keys" or "placements"; `None` if that is up to the environment."""
    env_kwargs: Mapping[str, Any] = {}
    """Keywords that its environment must be made with."""

    @abstractmethod
    def act(self, env: Playable) -> int:
        """Return the next action. Raise `ValueError` if the agent cannot play this environment."""

    def reset(self, seed: int | None = None) -> None:  # noqa: B027
        """Get ready for a new game. The seed fixes the choices of an agent that draws at random."""

    def suggest(self, env: Playable, count: int = 3) -> list[Suggestion]:
        """Return the placements that it likes most, best first; none if it does not think in placements."""
        return []

    def play_out(self, env: gym.Env[Any, Any], max_steps: int) -> int:
        """Play until the episode ends or `max_steps` are taken, and return how many were.

        This is for speed: it may step the game directly, unseen by wrappers and not rendered.
        """
        core, steps = single_env(env), 0
        while steps < max_steps and not core.ended:
            steps += core.play_actions([self.act(core)])
        return steps


def warn_of_other_actions(agent: Agent, actions: str) -> None:
    """Every key is also the number of a placement, so nothing would fail. Our own agents refuse."""
    if (agent.actions, actions) == ("keys", "placements") and is_users_subclass(agent):
        warnings.warn(
            f"{agent.name} presses keys, but its actions are taken as placements here.", stacklevel=1
        )


class RandomAgent(Agent):
    """Takes any unmasked action."""

    name = "random"

    def __init__(self) -> None:
        self._generator = PerThread(agent_generator(None))

    def reset(self, seed: int | None = None) -> None:
        self._generator.set(agent_generator(seed))

    def act(self, env: Playable) -> int:
        game = game_of(env)
        allowed = np.flatnonzero(game.action_masks(game.actions))
        return int(allowed[self._generator.get().integers(len(allowed))])


class _FunctionAgent(Agent):
    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.name = getattr(function, "__name__", type(function).__name__)
        self._function = function

    def act(self, env: Playable) -> int:
        game = game_of(env)
        return _as_action(self.name, self._function(game.observe(game.obs_type, game.actions)))


class _ModelAgent(Agent):
    """Anything with SB3's `predict`. Keys are sampled: the likeliest tends to move back and forth."""

    def __init__(self, model: Any) -> None:
        self.name = type(model).__name__
        self._model = model
        self._inputs = ModelInputs(model)
        # The first parameter is the observation, whatever it is called.
        first, *others = inspect.signature(model.predict).parameters.values()
        self._parameters = {each.name for each in others}
        self._takes_any_keyword = any(each.kind == each.VAR_KEYWORD for each in (first, *others))
        self._choices = getattr(getattr(model, "action_space", None), "n", None)
        if self._choices is not None:
            self.actions = next(
                name for name in ACTION_KINDS if action_kind(name).can_have_count(self._choices)
            )
        self._checked: object = None
        self._stream: PerThread[TorchStream | None] = PerThread(None)
        self._recurrent_states: PerThread[PerGame[Any]] = PerThread(PerGame())

    def reset(self, seed: int | None = None) -> None:
        self._recurrent_states.set(PerGame())
        if seed is not None:
            self._stream.set(TorchStream(seed))

    def act(self, env: Playable) -> int:
        game = game_of(env)
        if self._checked != (situation := (game.rules, game.actions, game.obs_type)):
            if self._choices not in (None, count := action_kind(game.actions).count(game.rules)):
                raise ValueError(
                    f"{self.name} chooses among {self._choices} actions, and this game has {count}."
                )
            self._inputs.check(game)
            self._checked = situation
        observation, keywords, stream = self._inputs.observe(game), self._keywords(game), self._stream.get()
        with stream.in_use(self._model) if stream else contextlib.nullcontext():
            answer = self._model.predict(observation, **keywords)
        action, state, *_ = (*answer, None, None) if isinstance(answer, tuple) else (answer, None)
        self._recurrent_states.get()[game] = state
        return _as_action(self.name, action)

    def _keywords(self, game: Game) -> dict[str, Any]:
        states = self._recurrent_states.get()
        is_start = game not in states or game.step_counts()[0] == 0
        recurrent = {"state": None if is_start else states[game], "episode_start": np.array([is_start])}
        keywords = {name: value for name, value in recurrent.items() if name in self._parameters}
        if self._takes_any_keyword and recurrent["state"] is not None:
            keywords = recurrent
        if "deterministic" in self._parameters:
            keywords["deterministic"] = not action_kind(game.actions).steers or hasattr(
                self._model, "exploration_rate"
            )
        if "action_masks" in self._parameters:
            keywords["action_masks"] = game.action_masks(game.actions)
        return keywords


def _as_action(name: str, answer: Any) -> int:
    array = np.asarray(answer)
    if array.size != 1 or array.dtype.kind not in "iu":
        raise ValueError(f"{name} must return one action, a whole number; got {reprlib.repr(answer)}.")
    return int(array.item())


def as_agent(policy: object) -> Agent:
    """Return an agent for an `Agent`, anything with SB3's `predict`, or a function of the observation."""
    if isinstance(policy, type) and issubclass(policy, Agent):
        policy = policy()
    if isinstance(policy, Agent):
        return policy
    if hasattr(policy, "predict"):
        return _ModelAgent(policy)
    if callable(policy):
        return _FunctionAgent(policy)
    raise ValueError(
        "A policy must be an Agent, a function of the observation, or an object with predict(); "
        f"got {reprlib.repr(policy)}."
    )
