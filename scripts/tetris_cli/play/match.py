"""One game in real time: a clock that steps the engine's frames."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from tetris_cli.play.controller import Controller
from tetris_cli.play.pace import Handling, moved_to, paced_rules
from tetris_env import Action, Button, Rules
from tetris_env.render import Theme
from tetris_env.replays.format import FRAME_MS, Move, Opening, action_word, apply_move
from tetris_env.scene import Scene


class Match:
    """`rules` are the player's, which name the save and the best score. The opening's also have the pace."""

    def __init__(self, rules: Rules, difficulty: str, opening: Opening) -> None:
        self.rules = rules
        self.difficulty = difficulty
        self.theme, self.seed = opening.theme, opening.seed
        self.game = opening.new_game()
        self.scene = self.game.scene()
        self.controller = Controller(self.game.clone_state().to_dict().get("buttons", 0))
        self.begun = opening.state is not None
        self.assisted = False  # the agent has played in it
        self.on_move: Callable[[Move, Scene], None] = lambda move, before: None
        self._owed_ms = 0.0

    def opening(self) -> Opening:
        """Where a replay that starts now starts from."""
        return Opening(
            self.game.rules, self.theme, self.seed, self.game.clone_state() if self.begun else None
        )

    def paced(self, theme: Theme, difficulty: str, handling: Handling) -> Match:
        """This game, going on with these. At another pace it is a new match, as a replay has only one."""
        self.theme, self.difficulty = theme, difficulty
        rules = paced_rules(self.rules, theme, difficulty, handling)
        if rules == self.game.rules:
            return self
        opening = self.opening()
        state = None if opening.state is None else moved_to(rules, opening.state)
        match = Match(self.rules, difficulty, replace(opening, rules=rules, state=state))
        match.assisted = self.assisted
        return match

    def has_button(self, button: Button) -> bool:
        rules = self.game.rules
        return {Button.HOLD: rules.hold, Button.DROP: rules.resolved_timing.hard_drop}.get(button, True)

    def advance(self, ms: float) -> None:
        """Play the frames that are due, but none beyond a new piece: the player sees every piece appear."""
        self._owed_ms += ms
        # The first may come half a frame early, so that a display with a slight jitter still gets one each.
        due_ms = FRAME_MS / 2
        while self._owed_ms >= due_ms and not self.scene.over:
            self._owed_ms, due_ms = self._owed_ms - FRAME_MS, FRAME_MS
            before = self.scene
            self._frame()
            if self.scene.piece is not None and (before.piece is None or before.pieces != self.scene.pieces):
                self._owed_ms = min(self._owed_ms, 0.0)

    def finish_presses(self) -> None:
        """The clock is about to stop: play the frames that the waiting presses need."""
        while self.controller.has_presses and not self.scene.over:
            self._frame()

    def press_key(self, action: Action, wait_ms: float) -> None:
        """A step by keys, as the agent plays. No frame passes."""
        self._move("keys", action, wait_ms)

    def _frame(self) -> None:
        self._move("frames", self.controller.next_frame(), FRAME_MS)

    def _move(self, actions: str, action: int, wait_ms: float) -> None:
        word = action_word(self.game, actions, action)
        outcome = apply_move(self.game, word)
        before, self.scene = self.scene, self.game.scene()
        self.begun = True
        self.on_move(Move(word, wait_ms, outcome), before)
