"""Plays evaluation games: the part that runs inside a worker."""

import contextlib
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

import gymnasium as gym

from tetris_agents.agent import Agent, Forfeit, single_env
from tetris_agents.evaluation.reseeding import warn_of_reseeding
from tetris_agents.playing.wrapped_play import WrappedPlay, Wrapper, plays_the_bare_game
from tetris_agents.workers import stop_requested
from tetris_env.tasks import Task

MAX_SEED = 2**32 - 1
MAX_GAMES = 10_000_000

_FIRST_SLICE_STEPS = 16
_SLICE_SECONDS = 0.05

Ending = Literal["game_over", "capped", "unfinished"]


def game_seed(seed: int, game: int) -> int:
    """The seed that `reset` gets for one evaluation game. It is above 2**64, where no training seed is."""
    return 2**64 + (seed << 32) + game


class GameResult(NamedTuple):
    """One game's totals, never shaped."""

    game: int
    lines: int
    score: int
    pieces: int
    decisions: int
    """Steps of the environment, as the agent sees it: keys, placements, moves or frames."""
    ending: Ending


@dataclass(frozen=True)
class GameDetails:
    """What else there is to say of a game. The seat, the outcome and the opponent are those of a match."""

    attack: int
    forfeit: str | None = None
    """The reason, if the agent gave the game up."""
    seat: int | None = None
    outcome: Literal["win", "draw", "loss"] | None = None
    """`None` if the match is unfinished."""
    opponent_attack: int | None = None
    opponent_forfeit: str | None = None


class Job(NamedTuple):
    player_index: int
    """Which of the players is to play."""
    seed: int
    games: range
    """With no games, the job only gets the player ready."""


class Played(NamedTuple):
    player_index: int
    games: list[tuple[GameResult, GameDetails]]
    seconds: float


class Player(Protocol):
    agent: Agent
    task: Task
    env_kwargs: Mapping[str, Any]

    def get_ready(self) -> object: ...
    def play(self, seed: int, game: int) -> tuple[GameResult, GameDetails]: ...
    def close(self) -> None: ...


class SoloPlayer:
    """An agent, and the environment that it is measured in."""

    def __init__(
        self, agent: Agent, task: Task, env_kwargs: Mapping[str, Any], wrappers: Sequence[Wrapper] = ()
    ) -> None:
        self.agent = agent
        self.task = task
        self.env_kwargs = env_kwargs
        self._wrappers = wrappers
        self._env: gym.Env[Any, Any] | None = None
        self._wrapped: WrappedPlay | None = None
        self._slice_steps = _FIRST_SLICE_STEPS

    def get_ready(self) -> gym.Env[Any, Any]:
        """The first call takes one step: it loads the compiled code, or finds that the agent cannot play.

        The user's wrappers see none of that.
        """
        if self._env is None:
            env = self.task.make(**self.env_kwargs)
            env.reset(seed=game_seed(0, 0))
            if not self._wrappers or plays_the_bare_game(self.agent):
                with contextlib.suppress(Forfeit):  # It counts only in a real game.
                    self.agent.reset(game_seed(0, 0))
                    self.agent.play_out(env, 1)
            self._wrapped = WrappedPlay(self.agent, env, self._wrappers) if self._wrappers else None
            self._env = env
        return self._env

    def play(self, seed: int, game: int) -> tuple[GameResult, GameDetails]:
        env, seed = self.get_ready(), game_seed(seed, game)
        decisions, is_done, forfeit = (
            self._play_wrapped(self._wrapped, seed) if self._wrapped else self._play(env, seed)
        )
        totals = single_env(env).game
        is_lost = totals.over or forfeit is not None
        ending: Ending = "game_over" if is_lost else "capped" if is_done else "unfinished"
        result = GameResult(game, totals.lines, totals.score, totals.pieces, decisions, ending)
        return result, GameDetails(totals.attack, forfeit)

    def close(self) -> None:
        if self._env is not None:
            (self._wrapped.env if self._wrapped else self._env).close()

    def _play(self, env: gym.Env[Any, Any], seed: int) -> tuple[int, bool, str | None]:
        """Return the decisions, whether the game has ended, and the reason for a forfeit."""
        core, decisions = single_env(env), 0
        env.reset(seed=seed)
        try:
            self.agent.reset(seed)
            with warn_of_reseeding(self.agent, core.game):
                while not (core.ended or (decisions and stop_requested())):
                    decisions += self._play_slice(env)
        except Forfeit as forfeit:
            return core.game.step_counts()[0], True, str(forfeit)
        return decisions, core.ended, None

    def _play_wrapped(self, wrapped: WrappedPlay, seed: int) -> tuple[int, bool, str | None]:
        decisions = 0
        try:
            wrapped.reset(seed)
            while not (wrapped.done or (decisions and stop_requested())):
                wrapped.step(wrapped.choose())
                decisions += 1
        except Forfeit as forfeit:
            return decisions, True, str(forfeit)
        return decisions, wrapped.done, None

    def _play_slice(self, env: gym.Env[Any, Any]) -> int:
        """Play for a moment only, since compiled code cannot be interrupted and a game can take hours."""
        start = time.perf_counter()
        steps = self.agent.play_out(env, self._slice_steps)
        if steps == self._slice_steps and time.perf_counter() - start < _SLICE_SECONDS:
            self._slice_steps *= 4
        return steps


def play_games(players: Sequence[Player], job: Job) -> Played:
    """Play the job's games, or as much of them as there is time for once the workers are stopped."""
    player = players[job.player_index]
    player.get_ready()
    start = time.perf_counter()
    games = [player.play(job.seed, game) for game in job.games if not stop_requested()]
    return Played(job.player_index, games, time.perf_counter() - start)
