"""An agent playing through the user's Gymnasium wrappers."""

import contextlib
import reprlib
from collections.abc import Callable, Sequence
from typing import Any

import gymnasium as gym

from tetris_agents.agent import Agent, ModelAgent, PolicyAgent, as_action, single_env
from tetris_agents.placement.planning import PlanningAgent
from tetris_agents.support.importing import import_attribute
from tetris_env.env import OBS_TYPES
from tetris_env.support.subclasses import is_users_subclass
from tetris_env.tasks import MAX_STEPS_PER_PIECE

Env = gym.Env[Any, Any]
Wrapper = Callable[[Env], Env]


def checked_wrappers(wrappers: object) -> list[Wrapper]:
    """Each may be given as `module:attribute`."""
    if wrappers is not None and not isinstance(wrappers, list | tuple):
        raise ValueError(f"wrappers must be a list; got {reprlib.repr(wrappers)}.")
    found: list[Any] = [
        import_attribute("wrapper", each) if isinstance(each, str) else each for each in wrappers or ()
    ]
    for wrapper in found:
        if not callable(wrapper):
            raise ValueError(
                f"A wrapper must be a class or a function of the environment; got {reprlib.repr(wrapper)}."
            )
    return found


def wrap(env: Env, wrappers: Sequence[Wrapper]) -> Env:
    """The first is the innermost."""
    core = env.unwrapped
    for wrapper in wrappers:
        env = wrapper(env)
        if not isinstance(env, gym.Env) or env.unwrapped is not core:
            name = getattr(wrapper, "__name__", type(wrapper).__name__)
            raise ValueError(
                f"The wrapper {name} must return the Gymnasium environment that it is given, wrapped; "
                f"got {reprlib.repr(env)}."
            )
    return env


def inferred_obs_type(
    agent: Agent, make_env: Callable[..., Env], wrappers: Sequence[Wrapper]
) -> dict[str, str]:
    """For a saved model, the keyword for the type that these wrappers turn into its own observations."""
    if wrappers and isinstance(agent, ModelAgent) and "obs_type" in agent.env_kwargs:
        for keywords in (agent.env_kwargs, *({"obs_type": name} for name in OBS_TYPES)):
            # A wrapper may refuse a type. If it refuses all, the real attempt shows why.
            with contextlib.suppress(Exception), wrap(make_env(**keywords), wrappers) as env:
                if agent.player.inputs.fits(env.observation_space):
                    return {"obs_type": keywords["obs_type"]}
    return {}


def plays_the_bare_game(agent: Agent) -> bool:
    """Whether it is known to choose among the game's own actions, whatever wrappers offer."""
    is_ours = not (isinstance(agent, PolicyAgent) or is_users_subclass(agent))
    return is_ours or type(agent).act is PlanningAgent.act


class WrappedPlay:
    """A function or a model sees the wrappers' observations. An `Agent` is handed the wrapped environment."""

    def __init__(self, agent: Agent, env: Env, wrappers: Sequence[Wrapper]) -> None:
        self.env = wrap(env, wrappers)
        self.done = False
        """Whether the game or a wrapper has ended the episode."""
        self._agent = agent
        self._core = single_env(env)
        self._observation: Any = None
        self._steps_since_lock = 0
        if plays_the_bare_game(agent) and self.env.action_space != env.action_space:
            raise ValueError(
                f"{agent.name} chooses among the game's own actions, {env.action_space}, and the wrappers "
                f"take {type(self.env.action_space).__name__} actions of their own. Play it without them."
            )

    def reset(self, seed: int) -> None:
        self._observation, _ = self.env.reset(seed=seed)
        self._agent.reset(seed)
        self.done, self._steps_since_lock = self._core.ended, 0

    def choose(self) -> Any:
        agent = self._agent
        if not isinstance(agent, PolicyAgent):
            return agent.act(self.env)
        answer = agent.choose(self._observation, self._core.game, self.env)
        return (
            as_action(agent.name, answer)
            if isinstance(self.env.action_space, gym.spaces.Discrete)
            else answer
        )

    def step(self, action: Any) -> None:
        pieces = self._core.game.pieces
        self._observation, _, terminated, truncated, _ = self.env.step(action)
        if self._core.game.pieces < pieces:
            raise ValueError("A wrapper has reset the game within a step, so the game's totals are lost.")
        # The game's own limit would never come under a wrapper that holds steps back.
        self._steps_since_lock = 0 if self._core.game.pieces > pieces else self._steps_since_lock + 1
        stalled = self._steps_since_lock >= MAX_STEPS_PER_PIECE
        self.done = bool(terminated or truncated or self._core.ended or stalled)
