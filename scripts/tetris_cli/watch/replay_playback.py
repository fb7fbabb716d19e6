"""Runs a replay, which can also go back and skip ahead."""

from __future__ import annotations

import math
from typing import TypeVar

from tetris_cli.watch.playback import Playback
from tetris_cli.watch.rewinder import Rewindable, Rewinder

SEEKING_SECONDS = 0.04  # of each frame, until a far place is reached

Replayed = TypeVar("Replayed", bound=Rewindable)


class ReplayPlayback(Playback[Replayed]):
    """It closes at the furthest moment that was reached, so its recording and its result are of that."""

    rewinder: Rewinder
    is_held = False
    """While the timeline is dragged, no time passes."""
    _goal_ms: float | None = None

    @property
    def is_seeking(self) -> bool:
        return self._goal_ms is not None

    @property
    def is_running(self) -> bool:
        return self.is_seeking or super().is_running

    @property
    def position_ms(self) -> float:
        """Where it is, or is going."""
        show = self.show
        if self._goal_ms is not None:
            return min(self._goal_ms, show.length_ms)
        return show.ms if show.finished else min(show.ms + self._owed_ms, show.next_move_ms)

    def seek(self, ms: float) -> None:
        """Go to that time, in the next calls of `advance`."""
        self._goal_ms = max(0.0, ms)

    def advance(self, ms: float, seconds_to_spend: float = math.inf) -> None:
        if self._goal_ms is None:
            super().advance(0 if self.is_held else ms, seconds_to_spend)
            return
        has_arrived = self.rewinder.approach(self._goal_ms, SEEKING_SECONDS)
        self._cut()
        if has_arrived:
            self._owed_ms, self._goal_ms = max(0.0, self.position_ms - self.show.ms), None

    def step(self) -> None:
        self._goal_ms = None
        super().step()

    def step_back(self) -> None:
        """Pause, and undo one step."""
        self.paused, self._goal_ms = True, None
        self._step_back()
        self._cut()

    def _step_back(self) -> None:
        self.rewinder.go_back_to(max(0, self.show.moves_made - 1))

    def _take_step(self) -> None:
        super()._take_step()
        self.rewinder.note()

    def _begin(self) -> None:
        self.rewinder = Rewinder(self.show)

    def _end(self) -> None:
        self.rewinder.go_to_furthest()
        super()._end()
