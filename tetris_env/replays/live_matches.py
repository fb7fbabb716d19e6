"""The replay of a match in real time: a person's game, with the opponent's locks among its moves."""

from __future__ import annotations

from dataclasses import dataclass

from tetris_env.game import Outcome
from tetris_env.live import LiveGame, LiveMatch
from tetris_env.replays.format import Opponent, Replay
from tetris_env.replays.words import OPPONENT_LOCK, apply_move, read_lock


@dataclass(frozen=True)
class LiveMatchReplay:
    replay: Replay
    """It has the moves of both seats, and the result of the first."""
    opponent: Opponent

    def new_match(self) -> LiveMatch:
        opening, opponent = self.replay.opening, self.opponent
        return LiveMatch(
            LiveGame(opening.rules, opening.seed, opening.state),
            LiveGame(opening.rules, opponent.seed, opponent.state),
        )


def seat_of(word: str) -> int:
    return int(word.startswith(OPPONENT_LOCK))


def apply_match_move(match: LiveMatch, word: str) -> Outcome:
    """Raises `ValueError` for a lock that the opponent's board does not allow."""
    if seat_of(word):
        return match.step(1, lambda game: game.lock(read_lock(word)))
    return match.step(0, lambda game: apply_move(game, word))
