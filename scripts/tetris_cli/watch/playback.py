"""Runs a show at a chosen speed, and feeds the recorder."""

from __future__ import annotations

import math
import time
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import TYPE_CHECKING, Generic, TypeVar

from tetris_cli.arcade.commentary import Commentary, short_name
from tetris_cli.arcade.flash import Flash
from tetris_cli.arcade.pictures import AnyPicture, Picture
from tetris_cli.arcade.recording import Recorder
from tetris_cli.watch.shows import GameShow, Show
from tetris_env import Action
from tetris_env.render.view import Marks, View
from tetris_env.replays.format import Totals, keys_in
from tetris_env.scene import Scene

if TYPE_CHECKING:
    from tetris_agents.agent import Suggestion

SPEEDS = (0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, math.inf)

Shown = TypeVar("Shown", bound=Show)


class Playback(ABC, Generic[Shown]):
    flashes: list[Flash]
    """One for each board."""

    def __init__(self, show: Shown, recorder: Recorder, speed: float, overlay: bool) -> None:
        self.show = show
        self.recorder = recorder
        self.speed = speed
        self.overlay = overlay
        self.paused = False
        self._suggestions: tuple[Suggestion, ...] | None = None
        self._begin()

    def again(self) -> None:
        self._end()
        self.show.again()
        self._begin()

    def change_speed(self, faster: bool) -> None:
        if faster:
            self.speed = next((speed for speed in SPEEDS if speed > self.speed), self.speed)
        else:
            self.speed = next((speed for speed in reversed(SPEEDS) if speed < self.speed), self.speed)
        self._owed_ms = 0.0

    def advance(self, ms: float, seconds_to_spend: float = math.inf) -> None:
        """Let ``ms`` pass. Moves that there is no real time for are made later, not in a rush."""
        if self.recorder.wants_pictures and not self.paused:
            self.recorder.add_picture(self.picture(), ms)
        for flash in self.flashes:
            flash.advance(ms)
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
            self.flashes = [Flash() for _ in self.flashes]
            self.recorder.add_picture(self.picture(), 0)
        self._end()
        self.recorder.close()

    @abstractmethod
    def step(self) -> None: ...

    @abstractmethod
    def picture(self) -> AnyPicture: ...

    def _shown_suggestions(self) -> tuple[Suggestion, ...]:
        """They are made only when looked at, so that unthrottled play does not pay for them."""
        if self.overlay and self._suggestions is None:
            self._suggestions = self.show.suggestions()
        return (self.overlay and self._suggestions) or ()

    def _begin(self) -> None:
        self.flashes = [Flash()]
        self._owed_ms = 0.0
        self._suggestions = None

    def _end(self) -> None:
        """The show is about to begin anew, or to close."""


class GamePlayback(Playback[GameShow]):
    _scene: Scene | None

    def step(self) -> None:
        had_piece = self.show.game.has_piece
        if self.show.finished or (move := self.show.step()) is None:
            return
        self.recorder.add_move(move, Totals.of(self.show.game))
        self.flashes[0].start(move.outcome.cleared_rows)
        self._last_move, self._scene = move.word, None
        holds = move.outcome.moved and Action.HOLD in keys_in(move.word)
        if move.outcome.locked or holds or not had_piece:
            self._suggestions = None

    def picture(self) -> Picture:
        show, [flash], suggestions = self.show, self.flashes, self._shown_suggestions()
        scene = self._scene = self._scene or show.game.scene()
        marks = Marks(tuple(best.cells for best in suggestions), flash.rows, flash.strength)
        notes = () if show.forfeit is None else (f"Forfeited: {show.forfeit}",)
        commentary = Commentary(
            short_name(show.player), show.opening.seed, self._last_move, suggestions, notes
        )
        view = View.of(show.opening.theme)
        if show.counts_attack:
            view = replace(view, totals=("attack", "lines", "score", "pieces"))
        return Picture(scene, view, marks, commentary, "FORFEIT" if notes else "")

    def _begin(self) -> None:
        super()._begin()
        self._last_move = ""
        self._scene = None
        self.recorder.begin(self.show.opening)
