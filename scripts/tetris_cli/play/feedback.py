"""What the player sees and hears of each move: the flash, the callout and the sound."""

from __future__ import annotations

from tetris_cli.arcade.flash import Flash
from tetris_cli.play.attempt import Attempt
from tetris_cli.play.audio import Audio, effect_of
from tetris_cli.play.callouts import Callout
from tetris_env.replays.live_matches import seat_of
from tetris_env.replays.words import Move
from tetris_env.scene import Scene


class Feedback:
    def __init__(self, audio: Audio) -> None:
        self.flashes = Flash(), Flash()
        """The player's, and the opponent's."""
        self.callout: Callout | None = None
        self._audio = audio

    @property
    def is_fading(self) -> bool:
        return self.callout is not None or any(flash.rows for flash in self.flashes)

    def advance(self, ms: float) -> None:
        for flash in self.flashes:
            flash.advance(ms)
        self.callout = self.callout and self.callout.aged(ms)

    def add_move(self, attempt: Attempt, move: Move, before: Scene) -> None:
        outcome, scene = move.outcome, attempt.scene
        if attempt.opponent and seat_of(move.word):
            self.flashes[1].start(outcome.cleared_rows, attempt.opponent.scene)
            effect = "attacked" if scene.pending > before.pending else None
        else:
            if outcome.locked:
                self.flashes[0].start(outcome.cleared_rows, scene)
                self.callout = Callout.of(attempt.game.facts, before, scene) or self.callout
            effect = effect_of(outcome, before, scene)
        self._audio.play("goal" if attempt.reached_goal else effect)
