"""Records a person's games. A recording that fails is given up with a warning, and the game goes on."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator

from tetris_cli.arcade.pictures import AnyPicture
from tetris_cli.arcade.recording import ROOM_FOR_HEADER_BYTES, Recorder
from tetris_cli.play.attempt import Attempt
from tetris_cli.play.notices import Notices
from tetris_env.replays.format import LIMIT_BYTES, Opening, Replay, Totals
from tetris_env.replays.words import Move, MoveWriter


class GameRecorder:
    """It feeds `--record`, and in any case keeps the moves of the game that it follows."""

    def __init__(self, recorder: Recorder, notices: Notices) -> None:
        self._recorder = recorder
        self._notices = notices
        self._attempt: Attempt | None = None
        self._opening: Opening | None = None
        self._moves = MoveWriter()

    def follow(self, attempt: Attempt) -> None:
        if attempt is not self._attempt:
            self._attempt, self._opening, self._moves = attempt, attempt.opening(), MoveWriter()
            with self._giving_up_on_errors():
                self._recorder.begin(self._opening)

    def add_move(self, move: Move, totals: Totals) -> None:
        if len(self._moves) < LIMIT_BYTES - ROOM_FOR_HEADER_BYTES:
            self._moves.add(move)
        else:
            self._opening = None
        with self._giving_up_on_errors():
            self._recorder.add_move(move, totals)

    def add_picture(self, picture: Callable[[], AnyPicture], ms: float) -> None:
        if self._recorder.wants_pictures:
            with self._giving_up_on_errors():
                self._recorder.add_picture(picture(), ms)

    def replay(self) -> Replay | None:
        """From where the game was begun or opened; `None` if it is too long for a file."""
        if self._attempt is None or self._opening is None:
            return None
        return Replay(self._opening, self._moves.text(), Totals.of(self._attempt.scene))

    def close(self) -> None:
        with self._giving_up_on_errors():
            self._recorder.close()

    @contextlib.contextmanager
    def _giving_up_on_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._recorder = Recorder()
            self._notices.warn("Recording stopped: see the terminal", f"recording stopped: {error}")
