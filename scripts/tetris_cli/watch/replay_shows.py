"""The replays whose moves are words: a game, and a person's match in real time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from tetris_cli.watch.rewinder import Rewindable
from tetris_cli.watch.shows import GameShow
from tetris_env.game import Game, Outcome
from tetris_env.render.view import verdicts
from tetris_env.replays.format import Replay, Totals
from tetris_env.replays.live_matches import LiveMatchReplay, apply_match_move, seat_of
from tetris_env.replays.reading import Cursor, length_ms
from tetris_env.replays.words import FALL, FRAME, Move, apply_move
from tetris_env.support.text import printable

_A_MOVE_OF_EACH_KIND = ("N", "P0", "M0", "B0")


class ReplayShow(GameShow, Rewindable):
    player = "Replay"

    def __init__(self, replay: Replay, known_length_ms: float | None = None) -> None:
        self.opening = replay.opening
        self.length_ms = length_ms(replay.moves) if known_length_ms is None else known_length_ms
        self.is_timed = replay.mode is not None or FRAME in replay.moves or FALL in replay.moves
        """Whether it was played against the clock, and not at a pace that is only for the eye."""
        self.moves_made, self._ms = 0, 0.0
        self._replay, self._next = replay, Cursor().following(replay.moves)
        self.first_pieces = [game.pieces for game in self._set_up()]
        """Of each seat. A resumed game has some already."""

    @property
    def finished(self) -> bool:
        return not self._next.word or self.game.over

    @property
    def ms(self) -> float:
        return self._ms

    @property
    def wait_ms(self) -> float:
        return self._next.wait_ms

    @property
    def next_move_ms(self) -> float:
        return self.ms + self._next.wait_ms

    def step(self) -> Move:
        word, wait_ms = self._next.word, self._next.wait_ms
        self._next = self._next.following(self._replay.moves)
        self.moves_made, self._ms = self.moves_made + 1, self._ms + wait_ms
        return Move(word, wait_ms, self._apply(word))

    def skip(self) -> None:
        self.step()

    def state(self) -> Any:
        return self.game.clone_state(), self.moves_made, self.ms, self.last_word, self._next

    def restore(self, state: Any) -> None:
        snapshot, self.moves_made, self._ms, self.last_word, self._next = state
        self.game.restore_state(snapshot)

    def twin(self) -> Self:
        return type(self)(self._replay, self.length_ms)

    def replay(self) -> Replay:
        """The game so far."""
        return replace(
            self._replay, moves=self._next.preceding(self._replay.moves), result=Totals.of(self.game)
        )

    def check_result(self, path: Path) -> None:
        self._replay.check_result(path, self.game)

    def _set_up(self) -> Sequence[Game]:
        self.game = self.opening.new_game()
        start = self.game.clone_state()
        for word in _A_MOVE_OF_EACH_KIND:  # They compile now, and not in the midst of the show.
            if word == "N" or word[0] in self._replay.moves:
                apply_move(self.game, word)
                self.game.restore_state(start)
        return [self.game]

    def _apply(self, word: str) -> Outcome:
        self.last_word = word
        return apply_move(self.game, word)


class LiveMatchReplayShow(ReplayShow):
    """`game` is the person's. It ends at a move that cannot be played, which only a damaged file has."""

    _refusal: str | None = None

    @property
    def finished(self) -> bool:
        return not self._next.word or self.match.over or self._refusal is not None

    @property
    def verdicts(self) -> tuple[str, str]:
        return verdicts(self.match.scenes())

    @property
    def summary(self) -> str:
        own, other = self.match.games
        ending = {(True, False): "lost", (False, True): "won", (True, True): "a draw"}.get(
            (own.over, other.over), "finished" if self.finished else "stopped"
        )
        heading = f"Replay against {printable(self.opponent_name)}, seed {self.opening.seed}, {ending}"
        return f"{heading}: {self.progress}, attack {own.attack:,} to {other.attack:,}"

    def state(self) -> Any:
        return super().state(), self.match.games[1].clone_state(), self._refusal

    def restore(self, state: Any) -> None:
        own, snapshot, self._refusal = state
        super().restore(own)
        self.match.games[1].restore_state(snapshot)

    def check_result(self, path: Path) -> None:
        if self._refusal is not None:
            raise ValueError(f"{path} was changed or damaged: {self._refusal}")
        super().check_result(path)

    def _set_up(self) -> Sequence[Game]:
        opponent = self.opening.opponent
        assert opponent is not None
        self.opponent_name = opponent.name
        self.match = LiveMatchReplay(self._replay, opponent).new_match()
        self.game = self.match.games[0]
        return self.match.games

    def _apply(self, word: str) -> Outcome:
        if not seat_of(word):
            self.last_word = word
        try:
            return apply_match_move(self.match, word)
        except ValueError as error:
            self._refusal = f"its move {word} cannot be played. {error}"
            return Outcome(False, False, (), False)
