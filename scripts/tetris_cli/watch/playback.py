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
from tetris_cli.watch.shows import AgentShow, GameShow, Show
from tetris_env import Action
from tetris_env.render.view import View
from tetris_env.replays.format import Totals
from tetris_env.replays.words import Move, keys_in
from tetris_env.scene import Scene

if TYPE_CHECKING:
    from tetris_agents.agent import Suggestion

SPEEDS = (0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, math.inf)

Shown = TypeVar("Shown", bound=Show)
ShownGame = TypeVar("ShownGame", bound=GameShow)


class Playback(ABC, Generic[Shown]):
    boards = 1
    flashes: list[Flash]
    """One for each board."""
    _suggestions: tuple[Suggestion, ...] | None

    def __init__(self, show: Shown, recorder: Recorder, speed: float, overlay: bool = False) -> None:
        self.show = show
        self.recorder = recorder
        self.speed = speed
        self.overlay = overlay
        self.paused = False
        self._cut()
        self._begin()

    @property
    def is_running(self) -> bool:
        """Whether time changes the show."""
        return not (self.paused or self.show.finished)

    def again(self) -> None:
        self._end()
        self.show.again()
        self._cut()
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
            self._take_step()
            if time.perf_counter() > deadline:
                self._owed_ms = 0.0
                break

    def step(self) -> None:
        """Pause, and take one step."""
        self.paused, self._owed_ms = True, 0.0
        if not self.show.finished:
            self._take_step()

    def close(self) -> None:
        """Finish the recording, on a picture with no flash left in it."""
        if self.recorder.wants_pictures:
            self.flashes = [Flash() for _ in self.flashes]
            self.recorder.add_picture(self.picture(), 0)
        self._end()
        self.recorder.close()

    @abstractmethod
    def picture(self) -> AnyPicture: ...

    @abstractmethod
    def _step(self) -> None: ...

    def _take_step(self) -> None:
        self._step()

    def _shown_suggestions(self) -> tuple[Suggestion, ...]:
        """They are made only when looked at, so that unthrottled play does not pay for them."""
        if self.overlay and self._suggestions is None:
            self._suggestions = self.show.suggestions()
        return (self.overlay and self._suggestions) or ()

    def _cut(self) -> None:
        """The show is at another moment: forget what belonged to the last."""
        self.flashes = [Flash() for _ in range(self.boards)]
        self._owed_ms = 0.0
        self._suggestions = None

    def _begin(self) -> None:
        """The show has begun, or begun anew."""

    def _end(self) -> None:
        """The show is about to begin anew, or to close."""


class GamePlayback(Playback[ShownGame]):
    _scene: Scene | None

    def picture(self) -> Picture:
        show, suggestions = self.show, self._shown_suggestions()
        marks = self.flashes[0].marks(tuple(best.cells for best in suggestions))
        notes = () if show.forfeit is None else (f"Forfeited: {show.forfeit}",)
        commentary = Commentary(
            short_name(show.player), show.opening.seed, show.last_word, suggestions, notes
        )
        view = View.of(show.opening.theme)
        if show.counts_attack:
            view = replace(view, totals=("attack", "lines", "score", "pieces"))
        return Picture(self._current_scene(), view, marks, commentary, "FORFEIT" if notes else "")

    def _current_scene(self) -> Scene:
        self._scene = self._scene or self.show.game.scene()
        return self._scene

    def _show_move(self, move: Move) -> None:
        self._scene = None
        if move.outcome.locked and (move.outcome.cleared_rows or self.flashes[0].rows):
            self.flashes[0].start(move.outcome.cleared_rows, self._current_scene())

    def _cut(self) -> None:
        super()._cut()
        self._scene = None


class AgentPlayback(GamePlayback[AgentShow]):
    def _step(self) -> None:
        had_piece = self.show.game.has_piece
        if (move := self.show.step()) is None:
            return
        self.recorder.add_move(move, Totals.of(self.show.game))
        self._show_move(move)
        holds = move.outcome.moved and Action.HOLD in keys_in(move.word)
        if move.outcome.locked or holds or not had_piece:
            self._suggestions = None

    def _begin(self) -> None:
        self.recorder.begin(self.show.opening)
