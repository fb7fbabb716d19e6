"""One game in real time: the engine, with a clock in place of its step counts."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

from tetris_env import Action, Rules
from tetris_env.render import Theme
from tetris_env.replays.format import FALL, KEY_WORDS, Move, Opening, apply_move
from tetris_env.rules import MAX_COUNT
from tetris_env.scene import Scene
from tetris_env.snapshot import Snapshot

DIFFICULTIES = {"easy": 1.5, "normal": 1.0, "hard": 0.5}  # times the theme's time a row
LOCK_DELAY_STEP_MS = 100
LOCK_RESTARTS = 15


def real_time_rules(rules: Rules) -> Rules:
    """The same rules, except that no number of key presses makes a piece fall or lock."""
    return rules.replace(gravity_steps=0, lock_delay_steps=MAX_COUNT if rules.lock_delay_steps else 0)


@dataclass
class Timers:
    """The clock's view of the falling piece."""

    fall_ms: float = 0.0  # since it last fell
    rest_ms: float = 0.0  # of its lock delay
    restarts: int = 0  # of its lock delay
    lowest_row: int = 0
    rushing: bool = False


class Match:
    """A game that moves when keys are pressed and when time passes."""

    def __init__(
        self, rules: Rules, theme: Theme, difficulty: str, seed: int, state: Snapshot | None = None
    ) -> None:
        self.rules = rules
        self.theme = theme
        self.difficulty = difficulty
        self.seed = seed
        self.game = Opening(real_time_rules(rules), theme, seed, state).new_game()
        self.scene = self.game.scene()
        self.timers = Timers(lowest_row=self._lowest_row())
        self.begun = state is not None
        self.assisted = False  # the agent has played in it
        self.on_move: Callable[[Move, Scene], None] = lambda move, before: None
        self._since_move_ms = 0.0

    def opening(self) -> Opening:
        """Where a replay that starts now starts from."""
        return Opening(
            self.game.rules, self.theme, self.seed, self.game.clone_state() if self.begun else None
        )

    @property
    def row_ms(self) -> float:
        """How long the piece takes to fall one row."""
        usual = self.theme.row_ms(self.scene.lines, self.scene.level) * DIFFICULTIES[self.difficulty]
        if not self.rules.gravity_steps:
            usual = math.inf
        return min(usual, self.theme.rush_ms) if self.timers.rushing and self.theme.rush_ms else usual

    def against_wall(self, action: Action) -> bool:
        """Whether the piece touches the wall that `LEFT` or `RIGHT` pushes it towards."""
        wall = 0 if action == Action.LEFT else self.rules.width - 1
        return any(column == wall for _, column in self.scene.falling)

    def wait(self, ms: float) -> None:
        """Let time pass with the clock stopped."""
        self._since_move_ms += ms

    def press(self, action: Action) -> None:
        if action != Action.HOLD or self.rules.hold:
            self._move(KEY_WORDS[action])

    def press_down(self) -> None:
        """The Down key: a soft drop, or where the theme has one, a rush that lasts until the lock."""
        if self.theme.rush_ms is None:
            self.press(Action.SOFT_DROP)
        elif not self.timers.rushing:
            self.timers.rushing, self.timers.fall_ms = True, 0.0

    def advance(self, ms: float) -> None:
        """Let time pass, but not beyond a lock: the player gets to see every piece appear."""
        timers = self.timers
        while timers is self.timers and not self.scene.over:
            delaying = self.rules.lock_delay_steps > 0 and self.game.resting
            if delaying:
                wait = max(0.0, self.rules.lock_delay_steps * LOCK_DELAY_STEP_MS - timers.rest_ms)
                timers.rest_ms += min(ms, wait)
            else:
                wait = 0.0 if self._out_of_sight() else max(0.0, self.row_ms - timers.fall_ms)
                timers.fall_ms += min(ms, wait)
            self.wait(min(ms, wait))
            if ms < wait:
                return
            ms -= wait
            # A hard drop of no rows locks without scoring, and keeps a T-spin.
            self._move(KEY_WORDS[Action.HARD_DROP] if delaying else FALL)

    def _move(self, word: str) -> None:
        outcome = apply_move(self.game, word)
        before, self.scene = self.scene, self.game.scene()
        self.begun = True
        timers, lowest_row = self.timers, self._lowest_row()
        if outcome.locked or (outcome.moved and word == KEY_WORDS[Action.HOLD]):
            self.timers = Timers(lowest_row=lowest_row)
        elif outcome.moved:
            if word in (FALL, KEY_WORDS[Action.SOFT_DROP]):
                timers.fall_ms = 0.0
            elif timers.rest_ms > 0 and timers.restarts < LOCK_RESTARTS:
                timers.rest_ms, timers.restarts = 0.0, timers.restarts + 1
            if lowest_row > timers.lowest_row:
                timers.rest_ms, timers.restarts, timers.lowest_row = 0.0, 0, lowest_row
        wait_ms, self._since_move_ms = self._since_move_ms, 0.0
        self.on_move(Move(word, wait_ms, outcome), before)

    def _out_of_sight(self) -> bool:
        """A new piece in the hidden rows falls into view at once, or a player would wait for it blind."""
        hidden = self.timers.lowest_row < self.rules.hidden_rows
        return hidden and self.rules.gravity_steps > 0 and not self.game.resting

    def _lowest_row(self) -> int:
        return max((row for row, _ in self.scene.falling), default=0)
