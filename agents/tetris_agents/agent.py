"""What every agent is, and the agents that wrap a caller's own policy."""

import functools
import inspect
import reprlib
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from tetris_agents.support.agent_state import PerThread, agent_generator
from tetris_agents.support.batches import Batch, is_batch, single_envs
from tetris_agents.user_models.player import ModelPlayer, Wrapped, what_it_does
from tetris_env.actions import ACTION_KINDS
from tetris_env.env import TetrisEnv
from tetris_env.game import Game
from tetris_env.rules.shapes import Shape
from tetris_env.support.subclasses import is_users_subclass

Playable = gym.Env[Any, Any] | Game
"""One of the environments, wrapped or not, or a `Game`: an environment's, or else one played by keys."""


class Suggestion(NamedTuple):
    cells: Shape
    """The (row, column) of each cell where the piece would rest."""
    value: float
    """Higher is better. The scale is the agent's own."""
    hold: bool
    """Whether the cells are those of the piece that a hold brings."""


class Forfeit(Exception):
    """Raised by an agent's `act` or `reset` to give the game up. The message is the reason."""


def single_env(env: object) -> TetrisEnv:
    core = getattr(env, "unwrapped", env)
    if not isinstance(core, TetrisEnv):
        ids = ", ".join(each.env_id for each in ACTION_KINDS.values())
        raise ValueError(f"An agent plays one game of {ids}; got {type(core).__name__}.")
    return core


def game_of(env: Playable) -> Game:
    game = env if isinstance(env, Game) else single_env(env).game
    game.require_started()
    return game


def _taking_batches(act: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(act)
    def act_or_act_batch(self: "Agent", *args: Any, **kwargs: Any) -> Any:
        env: Any = args[0] if args else kwargs.get("env")
        return self.act_batch(env) if is_batch(env) else act(self, *args, **kwargs)

    vars(act_or_act_batch)["takes_batches"] = True
    return act_or_act_batch


class Agent(ABC):
    """Chooses actions. A subclass needs only `act`, written for one game."""

    name: str = "agent"
    actions: str | None = None
    """What it chooses among, "keys", "placements", "moves" or "frames"; `None` for any of them."""
    adapts_actions = False
    """Whether it can play by the other kinds as well."""
    env_kwargs: Mapping[str, Any] = {}
    """Keywords that its environment must be made with."""

    def __init_subclass__(cls, **keywords: Any) -> None:
        """Let every agent's `act` take a batch too."""
        super().__init_subclass__(**keywords)
        act = inspect.getattr_static(cls, "act")
        # A copy of the abstract `act` in a mixin would hide the real one of the next base class.
        if inspect.isfunction(act) and act is not Agent.act and not hasattr(act, "takes_batches"):
            cls.act = _taking_batches(act)  # type: ignore[method-assign]

    @abstractmethod
    def act(self, env: Any) -> Any:
        """Return the next action of an environment or a `Game`; or, given a batch, an array of actions.

        Raise `ValueError` if the agent cannot play it.
        """

    def act_batch(self, batch: Batch) -> NDArray[np.int64]:
        """What `act` returns for a batch. It asks `act` about each game; a subclass may do it faster."""
        with single_envs(batch) as envs:
            actions = [0 if game_of(env).over else as_action(self.name, self.act(env)) for env in envs]
        return np.array(actions, np.int64)

    def reset(self, seed: int | None = None) -> None:  # noqa: B027
        """Get ready for a new game. The seed fixes the choices of an agent that draws at random."""

    def close(self) -> None:  # noqa: B027
        """Free what it holds, such as a process. It can still play afterwards."""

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
    """Its actions may be valid numbers of the other kind, so nothing would fail. Our own agents refuse."""
    is_other = agent.actions not in (None, actions) and (actions != "keys" or agent.actions == "frames")
    if is_other and not agent.adapts_actions and is_users_subclass(agent):
        own = what_it_does(str(agent.actions))
        warnings.warn(f"{agent.name} {own}, but its actions are taken as {actions} here.", stacklevel=1)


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


class PolicyAgent(Agent):
    """A caller's own policy, which sees only observations."""

    @abstractmethod
    def choose(self, observation: Any, game: Game, wrapped: Wrapped) -> Any:
        """Return the policy's answer, unchecked."""

    def act(self, env: Playable) -> int:
        game = game_of(env)
        action = as_action(self.name, self.choose(game.env_observation(), game, None))
        if game.actions == "keys" and action >= game.action_count("keys"):
            raise ValueError(
                f"{self.name} chose the action {action}, but this game is played by keys, 0 to "
                f"{game.action_count('keys') - 1}. If it places whole pieces, give --actions placements, or "
                'actions="placements" in Python.'
            )
        return action


class _FunctionAgent(PolicyAgent):
    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.name = getattr(function, "__name__", type(function).__name__)
        self._function = function

    def choose(self, observation: Any, game: Game, wrapped: Wrapped) -> Any:
        return self._function(observation)


class ModelAgent(PolicyAgent):
    """Anything with SB3's `predict`."""

    def __init__(self, model: Any) -> None:
        self.name = type(model).__name__
        self.player = ModelPlayer(model)
        self.actions = self.player.actions
        self.env_kwargs = self.player.env_kwargs

    def reset(self, seed: int | None = None) -> None:
        self.player.reset(seed)

    def choose(self, observation: Any, game: Game, wrapped: Wrapped) -> Any:
        return self.player.predict(observation, game, wrapped)


def as_action(name: str, answer: Any) -> int:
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
        return ModelAgent(policy)
    if callable(policy):
        return _FunctionAgent(policy)
    raise ValueError(
        "A policy must be an Agent, a function of the observation, or an object with predict(); "
        f"got {reprlib.repr(policy)}."
    )
