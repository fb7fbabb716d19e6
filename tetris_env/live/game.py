"""One game, stepped by the engine's routines in Python's interpreter."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from tetris_env.actions import Action, button_sums
from tetris_env.core.batch_state import BatchState
from tetris_env.engine.game.board import fits
from tetris_env.engine.game.dealing import NO_PIECE, end_entry_delay, piece_after_hold, restart
from tetris_env.engine.game.frames import apply_frame
from tetris_env.engine.game.keys import apply_key
from tetris_env.engine.game.locking import NOTHING_CLEARED, LockFacts, lock_piece
from tetris_env.engine.game.move_list import Move
from tetris_env.engine.game.moves import take_move
from tetris_env.engine.game.state import board_of, has_piece
from tetris_env.engine.game.versus import settle_against
from tetris_env.engine.step import begin_step
from tetris_env.game import Game, Outcome
from tetris_env.rules import Rules
from tetris_env.snapshot import Snapshot
from tetris_env.support.checks import whole_number
from tetris_env.support.seeds import key_for

__all__ = ["LiveGame", "Lock", "LockFacts"]


class Lock(NamedTuple):
    """A move by its place, so that playing it needs no search for the list of moves."""

    hold: int
    orientation: int
    column: int
    height: int
    """Of the piece's lowest cell, from 0 at the floor."""
    spin: int

    @classmethod
    def of(cls, game: Game, action: int) -> Lock:
        """The move that this action of `BigTetris-Moves-v0` stands for."""
        holds, form, x, y, spin = game.listed_moves()[action].tolist()
        return cls(holds, form % 4, x, y, spin)


class LiveGame(Game):
    """The same game as `Game`, at thousands of frames a second. `frame` and `press` compile nothing.

    Each lock settles the pending rows, as in a turn of a match in which the opponent sends nothing.
    """

    facts = NOTHING_CLEARED
    """Of the last step's lock."""
    sent = 0
    """What was left of that lock's attack after cancelling."""

    def __init__(self, rules: Rules, seed: int, state: Snapshot | None = None) -> None:
        batch = BatchState(rules, 1)
        self._attach(batch)
        self._spec, self._drops = batch.specs[0], batch.scratch[0].drops
        self._game = batch.arrays.games[0]
        if state is None:
            self._game.rng_key, self._game.episode = key_for(seed), -1
            restart(self._spec, self._game, board_of(batch.arrays, 0))
            batch.started = True
        else:
            self.restore_state(state)

    @property
    def buttons(self) -> int:
        """Those that the last frame held."""
        return int(self._game.buttons)

    def frame(self, buttons: int = 0) -> Outcome:
        buttons = whole_number("buttons", buttons, 0, button_sums(self.rules) - 1)
        board = board_of(self._batch.arrays, 0)
        return self._step(lambda: apply_frame(self._spec, self._game, board, self._drops, buttons).locks)

    def press(self, action: int) -> Outcome:
        action = whole_number("action", action, 0, Action.HOLD if self.rules.hold else Action.HARD_DROP)
        spec, game, board = self._spec, self._game, board_of(self._batch.arrays, 0)

        def apply() -> bool:
            if game.entry_wait:
                end_entry_delay(spec, game, board)
                return False
            return apply_key(spec, game, board, self._drops, action).locks

        return self._step(apply)

    def lock(self, lock: Lock) -> Outcome:
        """Lock the piece at once. It must rest there; whether keys could reach it is not checked."""
        spec, game, board = self._spec, self._game, board_of(self._batch.arrays, 0)
        piece = piece_after_hold(spec, game) if lock.hold else int(game.form) // 4
        form = 4 * piece + whole_number("A lock's orientation", lock.orientation, 0, 3)
        if (
            not has_piece(game)
            or piece == NO_PIECE
            or not fits(spec, game, board, form, lock.column, lock.height)
            or fits(spec, game, board, form, lock.column, lock.height - 1)
        ):
            raise ValueError(f"No piece can lock in column {lock.column} at height {lock.height}.")

        def apply() -> bool:
            take_move(spec, game, board, Move(lock.hold, form, lock.column, lock.height, lock.spin))
            return True

        return self._step(apply)

    def receive(self, rows: int) -> None:
        """Add an opponent's attack to the pending rows."""
        self._game.pending += rows

    def _step(self, apply: Callable[[], bool]) -> Outcome:
        """`apply` moves the piece, and returns whether it locks."""
        spec, game = self._spec, self._game
        begin_step(game)
        self.facts, self.sent = NOTHING_CLEARED, 0
        if not game.over and apply():
            board = board_of(self._batch.arrays, 0)
            facts = lock_piece(spec, game, board)
            self.sent = int(settle_against(spec, game, board, facts, 0))
            rows, spin, combo, back_to_back, perfect_clear = map(int, facts)
            self.facts = LockFacts(rows, spin, combo, bool(back_to_back), bool(perfect_clear))
        game.ended = game.over
        return self._outcome()
