"""Runs a show at a chosen speed, and feeds the recorder."""

from __future__ import annotations

import math
import time
from pathlib import PurePath
from typing import TYPE_CHECKING

from tetris_cli.arcade.commentary import Commentary
from tetris_cli.arcade.flash import Flash
from tetris_cli.arcade.pictures import Picture
from tetris_cli.arcade.recording import Recorder
from tetris_cli.watch.shows import Show
from tetris_env import Action
from tetris_env.render.view import Marks, View
from tetris_env.replays.format import KEY_WORDS, Totals
from tetris_env.scene import Scene

if TYPE_CHECKING:
    from tetris_agents.agent import Suggestion

SPEEDS = (0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, math.inf)


class Playback:
    def __init__(self, show: Show, recorder: Recorder, speed: float, overlay: bool) -> None:
        self.show = show
        self.recorder = recorder
        self.speed = speed
        self.overlay = overlay
        self.paused = False
        self._scene: Scene | None = None
        self._suggestions: tuple[Suggestion, ...] | None = None
        self._begin()

    def again(self) -> None:
        self.show.again()
        self._begin()

    def change_speed(self, faster: bool) -> None:
        if faster:
            self.speed = next((speed for speed in SPEEDS if speed > self.speed), self.speed)
        else:
            self.speed = next((speed for speed in reversed(SPEEDS) if speed < self.speed), self.speed)
        self._owed_ms = 0.0

    def step(self) -> None:
        if self.show.finished or (move := self.show.step()) is None:
            return
        self.recorder.add_move(move, Totals.of(self.show.game))
        self.flash.start(move.outcome.cleared_rows)
        self._last_move, self._scene = move.word, None
        if move.outcome.locked or (move.outcome.moved and move.word == KEY_WORDS[Action.HOLD]):
            self._suggestions = None

    def advance(self, ms: float, seconds_to_spend: float = math.inf) -> None:
        """Let ``ms`` pass. Moves that there is no real time for are made later, not in a rush."""
        if self.recorder.wants_pictures and not self.paused:
            self.recorder.add_picture(self.picture(), ms)
        self.flash.advance(ms)
        if self.paused or not ms:
            return
        deadline = time.perf_counter() + seconds_to_spend
        self._owed_ms += ms * self.speed
        while not self.show.finished and self._owed_ms >= self.show.wait_ms:
            self._owed_ms -= self.show.wait_ms
            self.step()
            if time.perf_counter() > deadline:
                self._owed_ms = 0.0
                break

    def close(self) -> None:
        """Finish the recording, on a picture with no flash left in it."""
        if self.recorder.wants_pictures:
            self.flash = Flash()
            self.recorder.add_picture(self.picture(), 0)
        self.recorder.close()

    def picture(self) -> Picture:
        # Both are made only when looked at, so that unthrottled play does not pay for them.
        scene = self._scene = self._scene or self.show.game.scene()
        if self.overlay and self._suggestions is None:
            self._suggestions = self.show.suggestions()
        suggestions = (self.overlay and self._suggestions) or ()
        marks = Marks(tuple(best.cells for best in suggestions), self.flash.rows, self.flash.strength)
        opening, name = self.show.opening, PurePath(self.show.player).name or self.show.player
        commentary = Commentary(name, opening.seed, self._last_move, suggestions)
        return Picture(scene, View.of(opening.theme), marks, commentary)

    def _begin(self) -> None:
        self.flash = Flash()
        self._owed_ms = 0.0
        self._last_move = ""
        self._scene = self._suggestions = None
        self.recorder.begin(self.show.opening)
