"""The agent's seat in a match: it locks a piece at a steady pace."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tetris_cli.play.agent_jobs import choose_lock
from tetris_cli.play.agent_process import AgentProcess, Question
from tetris_env import Rules
from tetris_env.live import LiveGame, Lock
from tetris_env.replays.format import Opponent
from tetris_env.replays.words import lock_word
from tetris_env.rules.timing import FRAMES_PER_SECOND

if TYPE_CHECKING:
    from tetris_cli.play.choice import Choice

LOCK_TIME = 1_000 * FRAMES_PER_SECOND


class OpponentSeat:
    """It chooses from the position in which its piece appeared, so the machine's speed changes nothing."""

    def __init__(self, choice: Choice, rules: Rules, opponent: Opponent) -> None:
        self.name = choice.opponent_name
        self.game = LiveGame(rules, opponent.seed, opponent.state)
        self.scene = self.game.scene()
        self.lock_timer = 0
        """It rises with each frame, and the piece locks at `LOCK_TIME`."""
        self._seed, self._nodes = opponent.seed, choice.opponent_nodes
        self._rise = round(1_000 * choice.opponent_pace)
        self._process: AgentProcess | None = None
        self._question: Question[Lock] | None = None

    def opening(self, begun: bool) -> Opponent:
        return Opponent(self.name, self._seed, self.game.clone_state() if begun else None)

    def think_in(self, process: AgentProcess) -> None:
        """Let it choose its next move there, unless it has been asked already."""
        self._process = process
        if self._question is None or self._question.failed:
            self.ask()

    def ask(self) -> None:
        assert self._process is not None
        if not self.game.over:
            self._question = self._process.ask(choose_lock, (self.game.clone_state(), self._nodes))

    @property
    def has_answer(self) -> bool:
        """A move, or an error."""
        return self._question is not None and self._question.is_done

    @property
    def has_chosen(self) -> bool:
        return self._question is not None and self._question.is_answered()

    def is_late(self) -> bool:
        """Whether the next frame needs a move that it has yet to choose."""
        return self.lock_timer + self._rise >= LOCK_TIME and not self.has_chosen

    def next_frame(self) -> str | None:
        """Let a frame pass, and return the word of its lock if one is due."""
        is_due, self.lock_timer = divmod(self.lock_timer + self._rise, LOCK_TIME)
        return lock_word(self._question.answer) if is_due and self._question else None
