"""What there is to watch: what every show has, and an agent's game."""

from __future__ import annotations

import contextlib
import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

import gymnasium as gym

from tetris_agents.agent import Agent, Forfeit, Suggestion
from tetris_cli.arcade.commentary import SUGGESTIONS
from tetris_cli.watch.fallbacks import compile_fallbacks
from tetris_env import Game
from tetris_env.render import Theme
from tetris_env.replays.format import Opening, Totals
from tetris_env.replays.words import FRAME_MS, Move, action_word, apply_move
from tetris_env.support.checks import whole_number
from tetris_env.support.text import printable
from tetris_env.tasks import MAX_STEPS_PER_PIECE

STEP_MS = {"keys": 80, "placements": 320, "moves": 320, "frames": FRAME_MS}


class Show(ABC):
    """A game or a match that makes its own moves."""

    player: str
    is_live = False
    """Whether agents play it, so that there are suggestions and further games."""

    @property
    @abstractmethod
    def finished(self) -> bool: ...

    @property
    @abstractmethod
    def wait_ms(self) -> float:
        """The time between the last move and the next, at the usual pace."""

    @property
    @abstractmethod
    def progress(self) -> str:
        """The totals so far."""

    @property
    @abstractmethod
    def summary(self) -> str:
        """How it went, for the terminal."""

    def again(self) -> None:  # noqa: B027
        """If it is live, begin the next game."""

    def suggestions(self) -> tuple[Suggestion, ...]:
        """The player's best placements for the falling piece, if the player can say."""
        return ()

    def close(self) -> None:  # noqa: B027
        """Release what the show has opened."""


class GameShow(Show):
    opening: Opening
    game: Game
    forfeit: str | None = None
    """The reason, once the player has given up."""
    counts_attack = False
    last_word = ""
    """Of the last move."""

    @property
    def progress(self) -> str:
        return f"attack {self.game.attack:,}, " * self.counts_attack + str(Totals.of(self.game))

    @property
    def summary(self) -> str:
        is_lost = self.game.over or self.forfeit is not None
        ending = "game over" if is_lost else "finished" if self.finished else "stopped"
        line = f"{self.player}, seed {self.opening.seed}, {ending}: {self.progress}"
        return line if self.forfeit is None else f"{line}\n{self.player} forfeited: {printable(self.forfeit)}"

    @abstractmethod
    def step(self) -> Move | None:
        """Make the next move; `None` if the player's turn has passed without one."""


class AgentShow(GameShow):
    """The agent sees a real environment, as it does when it is evaluated."""

    is_live = True

    def __init__(
        self, agent: Agent, env: gym.Env[Any, Any], theme: Theme, seed: int, cap: int | None
    ) -> None:
        core: Any = env.unwrapped
        self.player = printable(agent.name)
        self.game = core.game
        self._agent, self._env, self._actions, self._cap = agent, env, core.actions, cap
        self._last_action = int(core.action_space.n) - 1
        self._piece_steps = 0
        tap_frames = self.game.tap_frames if core.actions == "moves" else None
        self._begin(Opening(self.game.rules, theme, seed, tap_frames=tap_frames))
        self._warm_up()
        compile_fallbacks(agent, core.game)

    @property
    def finished(self) -> bool:
        capped = self._cap is not None and self.game.pieces >= self._cap
        capped |= self.game.max_lines is not None and self.game.lines >= self.game.max_lines
        is_lost = self.game.over or self.forfeit is not None
        return is_lost or capped or self._piece_steps >= MAX_STEPS_PER_PIECE

    @property
    def wait_ms(self) -> float:
        return STEP_MS[self._actions]

    def step(self) -> Move | None:
        with self._noting_forfeit():
            return self._play(self._agent.act(self._env))
        return None

    @contextlib.contextmanager
    def _noting_forfeit(self) -> Iterator[None]:
        try:
            yield
        except Forfeit as forfeit:
            self.forfeit = str(forfeit)

    def _warm_up(self) -> None:
        """One step, so that compiling happens, or a refusal comes, before the show begins."""
        self.suggestions()
        if not self.finished and self.step():
            self._begin(self.opening)

    def _play(self, answer: object) -> Move:
        action = whole_number(f"The action of {self.player}", answer, 0, self._last_action)
        word = self.last_word = action_word(self.game, self._actions, action)
        outcome = apply_move(self.game, word)
        self._piece_steps = 0 if outcome.locked else self._piece_steps + 1
        return Move(word, self.wait_ms, outcome)

    def again(self) -> None:
        self._begin(dataclasses.replace(self.opening, seed=self.opening.seed + 1, state=None))

    def suggestions(self) -> tuple[Suggestion, ...]:
        if not self.game.over and self.forfeit is None:
            with self._noting_forfeit():
                return tuple(self._agent.suggest(self._env, SUGGESTIONS))
        return ()

    def _begin(self, opening: Opening) -> None:
        self.opening = opening
        self._piece_steps, self.forfeit, self.last_word = 0, None, ""
        with self._noting_forfeit():
            self._reset(opening.seed)

    def _reset(self, seed: int) -> None:
        self._env.reset(seed=seed)
        self._agent.reset(seed)
