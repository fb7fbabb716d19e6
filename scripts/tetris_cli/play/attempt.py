"""One game of a mode in real time: a clock that steps the engine's frames, and the opponent's locks."""

from __future__ import annotations

import contextlib
import datetime
from collections.abc import Callable
from typing import Protocol

from tetris_cli.play.agent_process import AgentError
from tetris_cli.play.choice import Choice
from tetris_cli.play.controller import Controller
from tetris_cli.play.opponent import OpponentSeat
from tetris_cli.play.pace import Handling, moved_to, paced_rules
from tetris_cli.play.progress import Progress
from tetris_cli.play.results import Result, table_name
from tetris_env import Action, Button, Rules
from tetris_env.live import LiveGame, LiveMatch
from tetris_env.render import Theme
from tetris_env.replays.format import Opening, Opponent
from tetris_env.replays.live_matches import apply_match_move, seat_of
from tetris_env.replays.words import FRAME_MS, KEY_WORDS, Move, action_word, apply_move
from tetris_env.scene import GARBAGE, Scene

FRAMES_PER_KEY = 5
"""When the agent plays."""


class Driver(Protocol):
    """The agent, when it plays in the person's place."""

    def has_key(self, game: LiveGame) -> bool: ...

    def take_key(self) -> Action: ...


class Attempt:
    """The choice has the player's rules, which name the save. The opening's add the mode and the pace."""

    def __init__(self, choice: Choice, opening: Opening, progress: Progress | None = None) -> None:
        self.choice, self.theme, self.seed = choice, opening.theme, opening.seed
        self.table = table_name(choice, self.theme)
        self.progress = progress or Progress(self.table)
        self.game = LiveGame(opening.rules, opening.seed, opening.state)
        self.scene = self.game.scene()
        self.opponent = opening.opponent and OpponentSeat(choice, opening.rules, opening.opponent)
        self.controller = Controller(self.game.buttons)
        self.begun = opening.state is not None
        self.assisted = False  # the agent has played in it
        self.on_move: Callable[[Move, Scene], None] = lambda move, before: None
        """It is also given the player's scene before the move."""
        self._match = self.opponent and LiveMatch(self.game, self.opponent.game)
        self._owed_ms = 0.0

    @classmethod
    def new(cls, choice: Choice, theme: Theme, handling: Handling, seed: int) -> Attempt:
        rules = _played_rules(choice, theme, handling)
        # Both seats get the same pieces, as is usual between people.
        opponent = Opponent(choice.opponent_name, seed) if choice.mode.has_opponent else None
        return cls(choice, Opening(rules, theme, seed, opponent=opponent))

    def opening(self) -> Opening:
        """Where a replay that starts now starts from."""
        state = self.game.clone_state() if self.begun else None
        opponent = self.opponent.opening(self.begun) if self.opponent else None
        return Opening(self.game.rules, self.theme, self.seed, state, None, self.choice.mode.name, opponent)

    def changed(self, choice: Choice, theme: Theme, handling: Handling) -> Attempt:
        """This game, going on with these. At another pace it is a new attempt, as a replay has only one."""
        rules = _played_rules(choice, theme, handling)
        if (table_name(choice, theme), rules) == (self.table, self.game.rules):
            self.choice, self.theme = choice, theme
            return self
        if not self.begun:
            return Attempt.new(choice, theme, handling, self.seed)
        opponent = None
        if self.opponent:
            opponent = Opponent(
                choice.opponent_name, self.seed, moved_to(rules, self.opponent.game.clone_state())
            )
        state = moved_to(rules, self.game.clone_state())
        attempt = Attempt(choice, Opening(rules, theme, self.seed, state, opponent=opponent), self.progress)
        attempt.assisted = self.assisted
        if attempt.opponent and self.opponent:
            attempt.opponent.lock_timer = self.opponent.lock_timer
        return attempt

    @property
    def garbage_left(self) -> int:
        return int((self.scene.cells == GARBAGE).any(axis=1).sum())

    @property
    def reached_goal(self) -> bool:
        mode = self.choice.mode
        return bool(
            (mode.lines and self.scene.lines >= mode.lines)
            or (mode.frames and self.progress.frames >= mode.frames)
            or (mode.garbage_rows and not self.garbage_left)
            or (self.opponent and self.opponent.scene.over)
        )

    @property
    def ended(self) -> bool:
        return self.scene.over or self.reached_goal

    @property
    def counts(self) -> bool:
        """Whether its result may enter its table."""
        return self.progress.table == self.table and not self.assisted

    def result(self) -> Result | None:
        """What it has for its table by now. Only a marathon has something before its end."""
        mode, scene, progress = self.choice.mode, self.scene, self.progress
        if mode.measure == "time":
            has_result = self.reached_goal
        else:
            has_result = scene.score > 0 and (self.ended or not mode.has_goal)
        if not (has_result and self.counts):
            return None
        today = datetime.date.today().isoformat()
        return Result(progress.game_id, today, scene.score, scene.lines, progress.pieces, progress.frames)

    def has_button(self, button: Button) -> bool:
        rules = self.game.rules
        return {Button.HOLD: rules.hold, Button.DROP: rules.resolved_timing.hard_drop}.get(button, True)

    def advance(self, ms: float, driver: Driver | None = None) -> None:
        """Play the frames that are due, but none beyond a new piece: the player sees every piece appear."""
        self._owed_ms += ms
        # The first may come half a frame early, so that a display with a slight jitter still gets one each.
        due_ms = FRAME_MS / 2
        while self._owed_ms >= due_ms and not self.ended:
            self._owed_ms, due_ms = self._owed_ms - FRAME_MS, FRAME_MS
            before = self.scene
            if not self._tick(driver):
                self._owed_ms = 0.0
            if self.scene.piece is not None and (before.piece is None or before.pieces != self.scene.pieces):
                self._owed_ms = min(self._owed_ms, 0.0)

    def finish_presses(self) -> None:
        """The clock is about to stop: play the frames that the waiting presses need."""
        with contextlib.suppress(
            AgentError
        ):  # The game must still be saved. Going on asks the opponent again.
            while self.controller.has_presses and not self.ended and self._tick(None):
                pass

    def _tick(self, driver: Driver | None) -> bool:
        """Play a frame, unless it needs an agent's answer that is late. Then nothing at all happens."""
        is_key_due = (self.progress.frames + 1) % FRAMES_PER_KEY == 0
        if driver and not driver.has_key(self.game) and (is_key_due or not self.assisted):
            return False
        if self.opponent and self.opponent.is_late():
            return False
        self.begun = True
        self.progress.frames += 1
        if self.progress.table != self.table:
            self.progress.table = ""
        if driver is None:
            self._move(action_word(self.game, "frames", self.controller.next_frame()), FRAME_MS)
        else:
            self.assisted = True
            if is_key_due:
                self._move(KEY_WORDS[driver.take_key()], FRAMES_PER_KEY * FRAME_MS)
        if self.opponent and not self.ended and (word := self.opponent.next_frame()):
            self._move(word, 0)
            self.opponent.ask()
        return True

    def _move(self, word: str, wait_ms: float) -> None:
        outcome = apply_match_move(self._match, word) if self._match else apply_move(self.game, word)
        before, self.scene = self.scene, self.game.scene()
        if outcome.locked and not seat_of(word):
            self.progress.count_lock(self.game.facts)
        if self.opponent and outcome.locked:
            self.opponent.scene = self.opponent.game.scene()
        self.on_move(Move(word, wait_ms, outcome), before)


def _played_rules(choice: Choice, theme: Theme, handling: Handling) -> Rules:
    return paced_rules(choice.mode.rules_for(choice.rules), theme, choice.difficulty, handling)
