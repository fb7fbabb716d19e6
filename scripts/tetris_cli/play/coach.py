"""The built-in agent's two jobs in the keyboard game: hinting, and taking over."""

from __future__ import annotations

from collections import deque
from typing import TYPE_CHECKING

from tetris_cli.play import agent_jobs
from tetris_cli.play.agent_process import AgentProcess, Question
from tetris_env import Action
from tetris_env.live import LiveGame

if TYPE_CHECKING:
    from tetris_agents.agent import Suggestion


class Coach:
    """Nothing here waits. The game goes on without a late hint, and stands still for a late key."""

    def __init__(self) -> None:
        self.driving = False
        self.hint: Suggestion | None = None
        self._process = AgentProcess()
        self._hint_question: Question[Suggestion | None] | None = None
        self._needs_hint = True  # for the present piece
        self._keys_question: Question[list[Action]] | None = None
        self._keys: deque[Action] = deque()

    @property
    def is_preparing(self) -> bool:
        return any(each is not None and each.is_slow for each in (self._hint_question, self._keys_question))

    def set_driving(self, on: bool) -> None:
        self.driving, self._keys_question = on, None
        self._keys.clear()

    def reconsider(self) -> None:
        """Drop the hint, since the piece has changed."""
        self.hint, self._needs_hint = None, True

    def update_hint(self, game: LiveGame, wanted: bool) -> None:
        """One question at a time, so that none pile up while the agent compiles."""
        if not wanted:
            self.reconsider()
        if self._hint_question is None and wanted and self._needs_hint and game.has_piece:
            self._hint_question = self._process.ask(agent_jobs.suggest, game.clone_state())
            self._needs_hint = False
        if self._hint_question is not None and self._hint_question.is_answered():
            self.hint = None if self._needs_hint else self._hint_question.answer
            self._hint_question = None

    def has_key(self, game: LiveGame) -> bool:
        if not self._keys and self._keys_question is None:
            self._keys_question = self._process.ask(agent_jobs.choose_keys, game.clone_state())
        if self._keys_question is not None and self._keys_question.is_answered():
            self._keys.extend(self._keys_question.answer)
            self._keys_question = None
        return bool(self._keys)

    def take_key(self) -> Action:
        return self._keys.popleft()

    def close(self) -> None:
        """End its process. A later question starts another."""
        self.set_driving(False)
        self.reconsider()
        self._hint_question = None
        self._process.close()
