"""Going to any moment of a replay: back to a checkpoint, and on from there by its moves."""

from __future__ import annotations

import bisect
import math
import time
from abc import abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Self

from tetris_cli.watch.shows import Show

FIRST_SPACING = 32  # moves between two checkpoints
MOST_CHECKPOINTS = 1_024  # At that many, every second one goes.
ROUNDING_MS = 0.01  # of a sum of sixtieths


class Rewindable(Show):
    """A show whose moves are all known."""

    length_ms: float
    moves_made: int

    @property
    @abstractmethod
    def ms(self) -> float:
        """The time of what it shows."""

    @property
    @abstractmethod
    def next_move_ms(self) -> float: ...

    @abstractmethod
    def skip(self) -> None:
        """Make the next move, unseen."""

    @abstractmethod
    def state(self) -> Any:
        """All that decides how it goes on after its last move."""

    @abstractmethod
    def restore(self, state: Any) -> None: ...

    @abstractmethod
    def twin(self) -> Self:
        """Another of the same replay, at its start."""

    @abstractmethod
    def check_result(self, path: Path) -> None:
        """Once it has finished: raise `ValueError` unless it ended as the file says."""


class _Checkpoint(NamedTuple):
    moves_made: int
    ms: float
    state: Any

    @classmethod
    def of(cls, show: Rewindable) -> _Checkpoint:
        return cls(show.moves_made, show.ms, show.state())


class Rewinder:
    """Made when the show is at its start, and told of each of its moves by `note`."""

    def __init__(self, show: Rewindable) -> None:
        self.show = show
        self.checkpoints = [_Checkpoint.of(show)]
        self._spacing = FIRST_SPACING
        self._furthest = self.checkpoints[0]
        self._scout: Rewindable | None = None

    def note(self) -> None:
        self._note(self.show)

    def approach(self, ms: float, seconds_to_spend: float) -> bool:
        """Move toward that time, and return whether the show is there."""
        show = self.show
        # Moves may take no time, at either end too.
        goal = math.inf if ms > 0 and ms >= show.length_ms else ms + ROUNDING_MS if ms > 0 else -1
        place = bisect.bisect_right(self.checkpoints, goal, lo=1, key=lambda each: each.ms)
        checkpoint = self.checkpoints[place - 1]
        if show.ms > goal or checkpoint.moves_made > show.moves_made:
            self._restore(checkpoint)
        return self._play_while(show, lambda: show.next_move_ms <= goal, seconds_to_spend)

    def go_back_to(self, moves_made: int) -> None:
        self._restore(self.checkpoints[moves_made // self._spacing])
        self._play_while(self.show, lambda: self.show.moves_made < moves_made, math.inf)

    def go_to_furthest(self) -> None:
        """To the latest moment that the show has been at."""
        if self._furthest.moves_made > self.show.moves_made:
            self._restore(self._furthest)

    def look_ahead(self, seconds_to_spend: float) -> None:
        """Lay checkpoints beyond what has been shown, so that going there is quick too."""
        scout = self._scout = self._scout or self.show.twin()
        if scout.moves_made < self.checkpoints[-1].moves_made:
            scout.restore(self.checkpoints[-1].state)
        self._play_while(scout, lambda: True, seconds_to_spend)

    def _restore(self, checkpoint: _Checkpoint) -> None:
        if self.show.moves_made > self._furthest.moves_made:
            self._furthest = _Checkpoint.of(self.show)
        self.show.restore(checkpoint.state)

    def _play_while(self, show: Rewindable, condition: Callable[[], bool], seconds: float) -> bool:
        deadline = time.perf_counter() + seconds
        while condition() and not show.finished:
            if time.perf_counter() > deadline:
                return False
            show.skip()
            self._note(show)
        return True

    def _note(self, show: Rewindable) -> None:
        if show.moves_made == len(self.checkpoints) * self._spacing:
            self.checkpoints.append(_Checkpoint.of(show))
            if len(self.checkpoints) == MOST_CHECKPOINTS:
                del self.checkpoints[1::2]
                self._spacing *= 2
