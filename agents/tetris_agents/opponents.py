"""An agent in the second seat of `BigTetris-Versus-v0`, which imports this when it is given an `opponent`."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_agents.agent import Agent, Forfeit, ModelAgent, as_agent
from tetris_agents.loading import load
from tetris_agents.playing.match_play import shown_to
from tetris_agents.playing.seats import Seat, seat_for
from tetris_agents.support.agent_state import PerGame
from tetris_agents.support.batches import single_envs
from tetris_agents.support.named_columns import named_columns
from tetris_env.support.checks import whole_number
from tetris_env.versus import Match
from tetris_env.versus.vector import BigTetrisVersusVectorEnv


class SeatedAgent:
    """Checks the agent's actions, and turns a `Forfeit` into its reason."""

    def __init__(self, opponent: object) -> None:
        self._agent = load(opponent) if isinstance(opponent, str | os.PathLike) else as_agent(opponent)
        self._seats: PerGame[Seat] = PerGame()
        self._early_forfeit: str | None = None
        """The reason for a forfeit in `reset`, which takes effect at the next turn."""
        self._example: Match | None = None
        """For a batch: one match with the same settings, to check the agent against."""

    def reset(self, seed: int) -> None:
        self._early_forfeit = None
        try:
            self._agent.reset(seed)
        except Forfeit as forfeit:
            self._early_forfeit = str(forfeit)

    def choose(self, match: Match, seat: int = 1) -> tuple[int, str | None]:
        """Return an action, or else the reason for a forfeit."""
        reason, self._early_forfeit = self._early_forfeit, None
        if reason is not None:
            return 0, reason
        try:
            action = self._seat_in(match).choose(match, seat)
        except Forfeit as forfeit:
            return 0, str(forfeit)
        return self._checked(action, match), None

    def choose_for_batch(
        self, seats: BigTetrisVersusVectorEnv, playing: NDArray[np.bool_]
    ) -> tuple[NDArray[np.int64], dict[int, str]]:
        """Return the actions, and the reasons for any forfeits by match. Only those `playing` count."""
        actions, asked = np.zeros(len(playing), np.int64), np.flatnonzero(playing).tolist()
        reason, self._early_forfeit = self._early_forfeit, None
        if reason is not None:
            return actions, dict.fromkeys(asked, reason)
        example = self._example = self._example or seats.new_single_env().match
        if (answers := self._answer_at_once(seats, example)) is not None:
            if answers.shape != playing.shape:
                raise ValueError(
                    f"{self._agent.name} must return {len(playing)} actions; got {answers.shape}."
                )
            for extreme in (answers.min(), answers.max()):
                self._checked(extreme, example)
            return answers.astype(np.int64), {}
        reasons: dict[int, str] = {}
        with single_envs(seats) as copies:
            for index in asked:
                actions[index], reason = self.choose(copies[index].match, 0)  # type: ignore[attr-defined]
                reasons |= {} if reason is None else {index: reason}
        return actions, reasons

    def _answer_at_once(self, seats: BigTetrisVersusVectorEnv, example: Match) -> NDArray[Any] | None:
        """`None` if the agent must be asked about each match."""
        agent = self._agent
        if type(self._seat_in(example)) is not Seat:
            return None
        if isinstance(agent, ModelAgent) and agent.player.predicts_batches:
            return np.asarray(agent.player.predict_batch(seats, example.games[0]))
        if type(agent).act_batch is Agent.act_batch:
            return None
        try:
            return np.asarray(agent.act_batch(seats))
        except Forfeit:  # It does not say in which match.
            return None

    def _seat_in(self, match: Match) -> Seat:
        game = match.games[0]
        if game not in self._seats:
            self._seats[game] = self._new_seat(match)
        return self._seats[game]

    def _new_seat(self, match: Match) -> Seat:
        """A model that was made for other observations or actions plays on a copy that has them."""
        agent, shown = self._agent, {}
        if isinstance(agent, ModelAgent):
            if agent.player.was_made_for(match.games[0]):
                return Seat(agent)
            if columns := named_columns(getattr(agent.player.model, "observation_space", None)):
                shown = {"obs_type": "afterstates", **columns}
        return seat_for(agent, match, shown_to(agent, match.rules, shown))

    def _checked(self, action: object, match: Match) -> int:
        last = match.games[0].action_count(match.actions) - 1
        return whole_number(f"The action of {self._agent.name}", action, 0, last)

    def close(self) -> None:
        self._agent.close()
