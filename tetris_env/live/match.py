"""A match without turns: each seat locks pieces at its own pace."""

from __future__ import annotations

from collections.abc import Callable

from tetris_env.game import Outcome
from tetris_env.live.game import LiveGame
from tetris_env.scene import MatchScene


class LiveMatch:
    """Attack, cancelling and garbage are those of `versus.Match`. What a lock sends is pending at once."""

    def __init__(self, first: LiveGame, second: LiveGame) -> None:
        self.games = first, second

    @property
    def over(self) -> bool:
        return self.games[0].over or self.games[1].over

    def step(self, seat: int, play: Callable[[LiveGame], Outcome]) -> Outcome:
        """Let one seat take a step, and deliver its attack."""
        game = self.games[seat]
        outcome = play(game)
        self.games[1 - seat].receive(game.sent)
        return outcome

    def scenes(self) -> MatchScene:
        return self.games[0].scene(), self.games[1].scene()
