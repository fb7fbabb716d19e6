"""Plays evaluation matches, inside a worker."""

from collections.abc import Mapping
from typing import Any, Literal

from tetris_agents.agent import Agent
from tetris_agents.evaluation.games import Ending, GameDetails, GameResult, game_seed
from tetris_agents.evaluation.reseeding import warn_of_reseeding
from tetris_agents.playing.match_play import MatchPlay
from tetris_agents.workers import stop_requested
from tetris_env.tasks import Task


class MatchPlayer:
    """An agent, and the opponent that it is measured against.

    Matches 0 and 1 are played on the same two seeds, with the agent in seat 0 and then in seat 1; and so on.
    """

    def __init__(self, agent: Agent, opponent: Agent, task: Task, env_kwargs: Mapping[str, Any]) -> None:
        self.agent = agent
        self.task = task
        self.env_kwargs = env_kwargs
        self._opponent = opponent
        self._play: MatchPlay | None = None

    def get_ready(self) -> MatchPlay:
        """The first call plays one turn: it loads the compiled code, or finds that an agent cannot play."""
        if self._play is None:
            play = MatchPlay(self.task, (self.agent, self._opponent), self.env_kwargs)
            play.reset((game_seed(0, 0), game_seed(0, 1)))
            play.play_turn()
            self._play = play
        return self._play

    def play(self, seed: int, game: int) -> tuple[GameResult, GameDetails]:
        play, seat = self.get_ready(), game % 2
        match = play.match
        play.reset((game_seed(seed, game - seat), game_seed(seed, game - seat + 1)), swapped=bool(seat))
        own, other = match.games[seat], match.games[1 - seat]
        with warn_of_reseeding(self.agent, own), warn_of_reseeding(self._opponent, other):
            while not (match.ended or (match.turns and stop_requested())):
                play.play_turn()
        ending: Ending = "game_over" if match.over else "capped" if match.ended else "unfinished"
        outcome: Literal["win", "draw", "loss"] = (
            "draw" if match.winner is None else "win" if match.winner == seat else "loss"
        )
        return GameResult(game, own.lines, own.score, own.pieces, match.turns, ending), GameDetails(
            attack=own.attack,
            forfeit=play.forfeits[seat],
            seat=seat,
            outcome=outcome if match.ended else None,
            opponent_attack=other.attack,
            opponent_forfeit=play.forfeits[1 - seat],
        )

    def close(self) -> None:
        """A match holds nothing."""
