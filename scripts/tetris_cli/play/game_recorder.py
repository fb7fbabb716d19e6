"""Records a human's games. A recording that fails is given up with a warning, and the game goes on."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from tetris_cli.arcade.pictures import Picture
from tetris_cli.arcade.recording import Recorder
from tetris_cli.play.match import Match
from tetris_cli.play.notices import Notices
from tetris_env.replays.format import Move, Totals


class GameRecorder:
    def __init__(self, recorder: Recorder, notices: Notices) -> None:
        self._recorder = recorder
        self._notices = notices
        self._match: Match | None = None

    def follow(self, match: Match) -> None:
        if match is not self._match:
            self._match = match
            with self._giving_up_on_errors():
                self._recorder.begin(match.opening())

    def add_move(self, move: Move, totals: Totals) -> None:
        with self._giving_up_on_errors():
            self._recorder.add_move(move, totals)

    def add_picture(self, picture: Picture, ms: float) -> None:
        with self._giving_up_on_errors():
            self._recorder.add_picture(picture, ms)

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
