"""An agent's game under the user's wrappers, which may turn one of its actions into several, or none."""

import dataclasses
from collections import deque
from collections.abc import Sequence
from typing import Any

import gymnasium as gym

from tetris_agents.agent import Agent, Suggestion, game_of
from tetris_agents.playing.wrapped_play import Env, WrappedPlay, Wrapper
from tetris_cli.watch.shows import AgentShow
from tetris_env import Game
from tetris_env.render import Theme
from tetris_env.replays.words import Move, action_word, apply_move


class _ActionLog(gym.Wrapper[Any, Any, Any, Any]):
    def __init__(self, env: Env) -> None:
        super().__init__(env)
        self.actions: deque[int] = deque()

    def step(self, action: Any) -> Any:
        result = self.env.step(action)
        self.actions.append(int(action))
        return result


class WrappedShow(AgentShow):
    """It shows a second game, which repeats the actions that got through the wrappers, one at a time."""

    def __init__(
        self, agent: Agent, env: Env, theme: Theme, seed: int, cap: int | None, wrappers: Sequence[Wrapper]
    ) -> None:
        self._log = _ActionLog(env)
        self._wrapped = WrappedPlay(agent, self._log, wrappers)
        super().__init__(agent, env, theme, seed, cap)

    @property
    def finished(self) -> bool:
        return super().finished or (self._wrapped.done and not self._log.actions)

    def step(self) -> Move | None:
        pending = self._log.actions
        if not pending:
            self._take_turn()
        move = self._play(pending.popleft()) if pending else None
        if not pending and self.game.scene() != game_of(self._env).scene():
            raise ValueError("A wrapper has changed the game other than by steps, so it cannot be shown.")
        return move

    def suggestions(self) -> tuple[Suggestion, ...]:
        return () if self._log.actions else super().suggestions()

    def close(self) -> None:
        self._wrapped.env.close()

    def _take_turn(self) -> None:
        with self._noting_forfeit():
            try:
                action = self._wrapped.choose()
            finally:
                self._log.actions.clear()  # An agent that searches may have taken steps, and taken them back.
            self._wrapped.step(action)

    def _warm_up(self) -> None:
        """The first turn is kept, so that the wrappers see each episode only once."""
        scratch = self.opening.new_game()
        apply_move(scratch, action_word(scratch, self._actions, 0))
        self.suggestions()
        if not self._wrapped.done and self.forfeit is None:
            self._take_turn()

    def _reset(self, seed: int) -> None:
        with self._noting_forfeit():
            self._wrapped.reset(seed)
        self._log.actions.clear()
        self.game = Game(self.game.rules, seed, tap_frames=self.opening.tap_frames)
        if (state := game_of(self._env).clone_state()) != self.game.clone_state():
            self.game.restore_state(state)  # A wrapper, or `starts`, began with another position.
            self.opening = dataclasses.replace(self.opening, state=state)
