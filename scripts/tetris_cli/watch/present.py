"""Plays a show to its end, in a window or without one, and prints how it went."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.console import Console

from tetris_cli.arcade.loop import STOP_SIGNALS, require_display, run_window
from tetris_cli.arcade.movies import FRAME_MS
from tetris_cli.arcade.recording import Recorder, recorder_for
from tetris_cli.arcade.widgets import SIDEBAR_WIDTH
from tetris_cli.arcade.window import Window
from tetris_cli.watch import timeline
from tetris_cli.watch.app import ReplayApp, WatchApp
from tetris_cli.watch.playback import Playback
from tetris_cli.watch.preparing import covering_late_compiles
from tetris_cli.watch.preparing_screen import Waiting
from tetris_cli.watch.replay_playback import ReplayPlayback
from tetris_env import Rules
from tetris_env.render import Theme
from tetris_env.render.layout import natural_size
from tetris_env.render.match import match_size
from tetris_env.render.view import View
from tetris_env.support.interrupts import calls_are_running, stop_request
from tetris_env.support.text import shortened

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
        """Refuse what cannot work now, before there is a window or anything is compiled."""
        recorder = recorder_for(record)
        if not headless:
            require_display(NO_DISPLAY_ADVICE)
        elif recorder.wants_pictures and speed == math.inf:
            raise ValueError("Without a window, a movie needs a number for --speed, such as 16; got max.")
        return cls(recorder, headless, speed)

    def check_length(self, length_ms: float) -> None:
        """A few kilobytes of waits can stand for weeks, and with no window nobody sees the movie grow."""
        is_too_long = length_ms > LONGEST_MOVIE_HOURS * 3_600_000 * self.speed
        if self.headless and self.recorder.wants_pictures and is_too_long:
            raise ValueError(
                f"The movie would be longer than the limit of {LONGEST_MOVIE_HOURS} hours. "
                "Give a higher --speed."
            )

    def present(self, playback: Playback[Any], window: Window | None, *, leave_at_end: bool) -> None:
        try:
            if window is None:
                _run_headless(playback)
            else:
                _run_in_window(playback, window, leave_at_end)
        finally:
            playback.close()
        print(playback.show.summary)
        self.recorder.report()


def window_size(rules: Rules, theme: Theme, *, is_match: bool, is_replay: bool = False) -> tuple[int, int]:
    width, height = (match_size if is_match else natural_size)(rules, View.of(theme), SIDEBAR_WIDTH)
    return width, height + is_replay * timeline.HEIGHT


def _run_in_window(playback: Playback[Any], window: Window, leave_at_end: bool) -> None:
    player = playback.show.player
    title = f"BigTetris: {player}"
    if isinstance(playback, ReplayPlayback):
        run_window(ReplayApp(playback, window, leave_at_end), title)
        return
    waiting = Waiting(playback.picture().view.theme, shortened(player, 60), "Compiling", compiles=True)
    with covering_late_compiles(waiting):
        run_window(WatchApp(playback, window, leave_at_end), title)
    if calls_are_running():  # A movie's last picture would wait for the overlay.
        playback.overlay = False


def _run_headless(playback: Playback[Any]) -> None:
    records_movie = playback.recorder.wants_pictures
    if not records_movie:
        playback.speed = math.inf
    with stop_request(signals=STOP_SIGNALS) as stop, Console(stderr=True).status("Playing") as status:
        while not (playback.show.finished or stop.is_set()):
            # A movie's frames must not depend on how fast this machine is.
            playback.advance(FRAME_MS, math.inf if records_movie else SECONDS_BETWEEN_LOOKS)
            status.update(f"{playback.show.progress} (Ctrl-C stops here and keeps any recording)")
