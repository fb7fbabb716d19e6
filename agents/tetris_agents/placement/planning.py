"""The base of `PlacementAgent` and `MoveAgent`: it turns a chosen lock into any kind of action."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, TypeVar

import gymnasium as gym

from tetris_agents.agent import Agent, Playable, Suggestion, game_of, single_env
from tetris_agents.placement.frame_routes import FrameRoutes
from tetris_agents.placement.path_finder import PathFinder
from tetris_env.game import Game

_Value = TypeVar("_Value")


class PlanningAgent(Agent):
    """It plays by placements, by moves and, through the path finders, by keys and by frames."""

    adapts_actions = True

    def act(self, env: Playable) -> int:
        game = game_of(env)
        if not game.has_piece:
            return 0
        if game.actions == "placements":
            return self._action_by_placements(game)
        if game.actions == "moves":
            return self._action_by_moves(game)
        if game.actions == "frames":
            return self._frame_routes.next_buttons(game, self._action_by_moves)
        if game.actions != "keys":
            raise ValueError(
                f"{self.name} plays by placements, by moves, by keys or by frames, not by {game.actions}."
            )
        return self._keys_to_press(game)[0]

    def suggest(self, env: Playable, count: int = 3) -> list[Suggestion]:
        game = game_of(env)
        if not game.has_piece:
            return []
        if game.actions != "frames":
            return self._suggestions(game, count)
        # The moves within reach change as the piece falls, and the plan does not.
        copy, has_held = self._frame_routes.position_chosen_in(game, self._action_by_moves)
        if not has_held:
            return self._suggestions(copy, count)
        every = self._suggestions(copy, copy.action_count("moves"))
        return [each._replace(hold=False) for each in every if each.hold][:count]

    def play_out(self, env: gym.Env[Any, Any], max_steps: int) -> int:
        core, steps = single_env(env), 0
        # A subclass's own `act` may leave the route, so it is asked for every step.
        if core.actions not in ("keys", "frames") or type(self).act is not PlanningAgent.act:
            return super().play_out(core, max_steps)
        game = game_of(core)
        while steps < max_steps and not core.ended:
            steps += core.play_actions(self._route(game)[: max_steps - steps])
        return steps

    def is_on_a_route_by_frames(self, game: Game) -> bool:
        return self._frame_routes.is_following(game)

    def _route(self, game: Game) -> list[int]:
        if not game.has_piece:
            return [0]
        if game.actions == "frames":
            return self._frame_routes.buttons_left(game, self._action_by_moves)
        return self._keys_to_press(game)

    @abstractmethod
    def _suggestions(self, game: Game, count: int) -> list[Suggestion]: ...

    @abstractmethod
    def _action_by_placements(self, game: Game) -> int: ...

    @abstractmethod
    def _action_by_moves(self, game: Game) -> int: ...

    @abstractmethod
    def _plan_keys(self, game: Game) -> list[int]: ...

    @property
    def _finder(self) -> PathFinder:
        return _attribute(self, "_path_finder", PathFinder)

    @property
    def _frame_routes(self) -> FrameRoutes:
        return _attribute(self, "_routes_by_frames", FrameRoutes)

    def _keys_to_press(self, game: Game) -> list[int]:
        return self._finder.keys_left(game) or self._plan_keys(game)


def _attribute(agent: Agent, name: str, make: Callable[[], _Value]) -> _Value:
    """Made on first use, since a subclass need not call `super().__init__()`."""
    value: _Value = vars(agent).get(name) or vars(agent).setdefault(name, make())
    return value
