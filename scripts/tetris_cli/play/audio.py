"""Plays the music and the effects. Without an audio device it plays nothing, and says nothing."""

from __future__ import annotations

from typing import Literal

import numpy as np

from tetris_cli.play import music
from tetris_env.game import Outcome
from tetris_env.render.backend import pygame, quiet_drivers
from tetris_env.rules.shapes import Shape
from tetris_env.scene import Scene

MusicState = Literal["stopped", "playing", "paused"]


def effect_of(outcome: Outcome, before: Scene, after: Scene) -> str | None:
    if outcome.over:
        return "game_over"
    if outcome.cleared_rows:
        return "big_clear" if len(outcome.cleared_rows) >= 4 else "clear"
    if outcome.locked:
        return "lock"
    if not outcome.moved:
        return None
    if before.can_hold != after.can_hold:
        return "hold"
    (old_left, old_shape), (left, shape) = _left_and_shape(before.falling), _left_and_shape(after.falling)
    if shape != old_shape or after.falling == before.falling:  # An O turns onto its own cells.
        return "turn"
    return "move" if left != old_left else None


def _left_and_shape(cells: Shape) -> tuple[int, set[tuple[int, int]]]:
    top, left = map(min, zip(*cells, strict=True))
    return left, {(row - top, column - left) for row, column in cells}


class Audio:
    def __init__(self, on: bool) -> None:
        self.on = False
        self.music: MusicState = "stopped"
        self._sounds: dict[str, pygame.mixer.Sound] = {}
        if on:
            self.toggle()

    def toggle(self) -> None:
        self.on = not self.on
        if self.on and not self._sounds:
            self._open_device()
        self.set_music(self.music)

    def set_music(self, state: MusicState) -> None:
        """Music that was stopped starts from its beginning; music that was paused carries on."""
        self.music = state
        if not self._sounds:
            return
        channel = pygame.mixer.Channel(0)
        if state == "stopped":
            channel.stop()
        elif state == "paused" or not self.on:
            channel.pause()
        elif channel.get_busy():
            channel.unpause()
        else:
            channel.play(self._sounds["tune"], loops=-1)

    def play(self, effect: str | None) -> None:
        if self.on and self._sounds and effect is not None:
            self._sounds[effect].play()

    def close(self) -> None:
        if self._sounds:
            self._sounds.clear()
            pygame.mixer.quit()

    def _open_device(self) -> None:
        try:
            with quiet_drivers():
                pygame.mixer.init(music.SAMPLE_RATE, -16, channels=1, buffer=512, allowedchanges=0)
        except (pygame.error, NotImplementedError):  # no device, or a pygame built without its mixer
            return
        pygame.mixer.set_reserved(1)  # so that no effect takes the music's channel
        samples = {"tune": music.tune()} | {name: music.effect(name) for name in music.EFFECTS}
        self._sounds = {
            name: pygame.mixer.Sound(buffer=(wave * 32767).astype(np.int16).tobytes())
            for name, wave in samples.items()
        }
