"""The games of some matches: every first seat, and then every second seat. A player is an index into them."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from tetris_env.core.batch_state import BatchState
from tetris_env.engine.game.state import State
from tetris_env.engine.game.tables import SpecOptions
from tetris_env.rules import Rules
from tetris_env.snapshot import Snapshot

_Players = TypeVar("_Players", int, NDArray[np.int64])


class MatchState(BatchState):
    """`count` is the number of players."""

    seats: tuple["SeatState", ...] = ()

    def __init__(self, rules: Rules, count: int, beside: BatchState | None, options: SpecOptions) -> None:
        super().__init__(rules, count, beside, options)
        self.seats = SeatState(self, 0), SeatState(self, 1)

    def __reduce__(self) -> tuple[Any, ...]:
        return MatchState, *super().__reduce__()[1:]

    def __setattr__(self, name: str, value: Any) -> None:
        """Keep the seats in step. `arrays` is replaced when a longer script is given."""
        super().__setattr__(name, value)
        if name in ("started", "arrays"):
            for seat in self.seats:
                seat.follow()

    def opponent_of(self, players: _Players) -> _Players:
        return (players + self.count // 2) % self.count

    def in_either_seat(self, flag: str) -> NDArray[np.bool_]:
        """For each player, whether this field of `GameState` is set in their game or in the opponent's."""
        first, second = self.arrays.games[flag].reshape(2, -1)
        return np.concatenate([first | second] * 2)


class SeatState(BatchState):
    """One seat of every match, on the same memory."""

    def __init__(self, whole: MatchState, seat: int) -> None:
        self._whole, self._seat = whole, seat
        self.rules, self.options, self.specs = whole.rules, whole.options, whole.specs
        self.count, self.lock, self.scratch = whole.count // 2, whole.lock, whole.scratch
        self.follow()

    def __reduce__(self) -> tuple[Any, ...]:
        return _seat_of, (self._whole, self._seat)

    def follow(self) -> None:
        first = self._seat * self.count
        self.arrays = State._make(array[first : first + self.count] for array in self._whole.arrays)
        self.started = self._whole.started

    def make_room_for_script(self, length: int) -> None:
        self._whole.make_room_for_script(length)

    def snapshot_one(self) -> Snapshot:
        return self.snapshots([0])[0]

    def restore_one(self, snapshot: Snapshot, rng_key: int | None = None) -> None:
        self.restore([0], [snapshot], [rng_key])


def _seat_of(whole: MatchState, seat: int) -> SeatState:
    return whole.seats[seat]
