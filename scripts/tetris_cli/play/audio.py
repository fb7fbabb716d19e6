"""Plays the music and the effects. Without an audio device it plays nothing, and says nothing."""

from __future__ import annotations

from typing import Literal

import numpy as np

from tetris_cli.play import music
from tetris_env import Action
from tetris_env.render.backend import pygame, quiet_drivers
from tetris_env.replays.format import KEYS, Move

MusicState = Literal["stopped", "playing", "paused"]


_KEY_EFFECTS = {
    Action.LEFT: "move",
    Action.RIGHT: "move",
    Action.ROTATE_CW: "turn",
    Action.ROTATE_CCW: "turn",
    Action.HOLD: "hold",
}


def effect_of(move: Move) -> str | None:
    outcome = move.outcome
    if outcome.over:
        return "game_over"
    if outcome.cleared_rows:
        return "big_clear" if len(outcome.cleared_rows) >= 4 else "clear"
    if outcome.locked:
        return "lock"
    return _KEY_EFFECTS.get(KEYS.get(move.word, Action.NOOP)) if outcome.moved else None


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
