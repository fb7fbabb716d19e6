"""Plays a show to its end, in a window or without one, and prints how it went."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.console import Console

from tetris_cli.arcade.loop import STOP_SIGNALS, require_display, run_window
from tetris_cli.arcade.movies import FRAME_MS
from tetris_cli.arcade.pictures import picture_size
from tetris_cli.arcade.recording import Recorder, recorder_for
from tetris_cli.watch.app import WatchApp
from tetris_cli.watch.match_playback import MatchPlayback
from tetris_cli.watch.match_shows import MatchShow
from tetris_cli.watch.playback import GamePlayback, Playback
from tetris_cli.watch.shows import GameShow
from tetris_env.support.interrupts import stop_request

NO_DISPLAY_ADVICE = "Add --headless, with --record game.gif (or .mp4, or .json) to see the game later."
SECONDS_BETWEEN_LOOKS = 0.1  # at the progress line and at Ctrl-C
LONGEST_MOVIE_HOURS = 6


@dataclass(frozen=True)
class Stage:
    """Where a show goes."""

    recorder: Recorder
    headless: bool
    speed: float

    @classmethod
    def prepare(cls, record: Path | None, headless: bool, speed: float) -> Stage:
        """Refuse what cannot work now, before an agent is loaded and compiled."""
        recorder = recorder_for(record)
        if not headless:
            require_display(NO_DISPLAY_ADVICE)
        elif recorder.wants_pictures and speed == math.inf:
            raise ValueError("Without a window, a movie needs a number for --speed, such as 16; got max.")
        return cls(recorder, headless, speed)

    def check_length(self, waits_ms: Iterable[float]) -> None:
        """A few kilobytes of waits can stand for weeks, and with no window nobody sees the movie grow."""
        if self.headless and self.recorder.wants_pictures:
            limit_ms = LONGEST_MOVIE_HOURS * 3_600_000 * self.speed
            if any(total > limit_ms for total in itertools.accumulate(waits_ms)):
                raise ValueError(
                    f"The movie would be longer than the limit of {LONGEST_MOVIE_HOURS} hours. "
                    "Give a higher --speed."
                )

    def present(self, show: GameShow | MatchShow, *, overlay: bool, leave_at_end: bool) -> None:
        setting = self.recorder, self.speed, overlay
        playback = (
            MatchPlayback(show, *setting) if isinstance(show, MatchShow) else GamePlayback(show, *setting)
        )
        try:
            if self.headless:
                _run_headless(playback)
            else:
                size = picture_size(playback.picture())
                run_window(WatchApp(playback, leave_at_end), size, f"BigTetris: {show.player}")
        finally:
            playback.close()
        print(show.summary)
        self.recorder.report()


def _run_headless(playback: Playback[Any]) -> None:
    records_movie = playback.recorder.wants_pictures
    if not records_movie:
        playback.speed = math.inf
    with stop_request(signals=STOP_SIGNALS) as stop, Console(stderr=True).status("Playing") as status:
        while not (playback.show.finished or stop.is_set()):
            # A movie's frames must not depend on how fast this machine is.
            playback.advance(FRAME_MS, math.inf if records_movie else SECONDS_BETWEEN_LOOKS)
            status.update(f"{playback.show.progress} (Ctrl-C stops here and keeps any recording)")
