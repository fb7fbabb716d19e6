"""Music and effects, on SDL's silent audio device."""

import numpy as np
import pytest

from tetris_cli.play import music
from tetris_cli.play.bindings import Command
from tetris_env.render.backend import pygame


@pytest.fixture
def music_calls(monkeypatch):
    """What the real music channel is told."""
    calls, real = [], pygame.mixer.Channel

    class Channel:
        def __init__(self, number):
            self.channel = real(number)

        def __getattr__(self, name):
            if name != "get_busy":
                calls.append(name)
            return getattr(self.channel, name)

    monkeypatch.setattr(pygame.mixer, "Channel", Channel)
    return calls


def test_the_music_follows_the_game(play, music_calls):
    player = play(sound=True)
    assert "play" not in music_calls
    for keys, calls in [
        ("enter", ["play"]),
        ("p", ["pause"]),
        ("p", ["unpause"]),
        ("m", ["pause"]),
        ("m", ["unpause"]),
        ("space", []),
        ("n y", ["pause", "stop", "play"]),
    ]:
        music_calls.clear()
        player.tap(keys)
        assert music_calls == calls
    music_calls.clear()
    player.lose()
    assert music_calls == ["stop"]


def test_effects_sound_only_while_the_sound_is_on(play):
    player = play()
    player.tap("enter space")
    assert pygame.mixer.get_init() is None
    player.click(Command.SOUND)
    heard = []
    player.session.audio.play = heard.append
    player.tap("left up space")
    player.lose()
    assert (heard[:3], heard[-1]) == (["move", "turn", "lock"], "game_over")
    del player.session.audio.play
    player.session.audio.play("game_over")
    assert pygame.mixer.get_busy()
    pygame.mixer.stop()
    player.tap("m")
    player.session.audio.play("game_over")
    assert not pygame.mixer.get_busy()


def test_each_key_has_its_effect_and_a_fall_has_none(play):
    player = play("--rules", "guideline")
    player.set_up(board=["########.."], queue="OT")
    heard = []
    player.session.audio.play = heard.append
    player.wait(1500)
    player.tap("up c down z left space c" + " right" * 6 + " space")
    assert list(filter(None, heard)) == [
        "turn",
        "hold",
        "turn",
        "move",
        "lock",
        "hold",
        *["move"] * 4,
        "clear",
    ]


def test_no_audio_device_means_silence(play, monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "no-such-device")
    player = play(sound=True)
    player.tap("enter space m m space")
    assert (player.scene.pieces, player.told, pygame.mixer.get_init()) == (2, "", None)
    player.quit()


def test_the_tune_opens_on_its_written_note_and_never_clips():
    tune = music.tune()
    first = tune[: round(2 * music.EIGHTH_SECONDS * music.SAMPLE_RATE)]
    hertz = np.fft.rfftfreq(len(first), 1 / music.SAMPLE_RATE)
    assert hertz[(np.abs(np.fft.rfft(first)) * (hertz > 300)).argmax()] == pytest.approx(587.3, abs=3)  # D5
    loudest_effect = max(np.abs(music.effect(name)).max() for name in music.EFFECTS)
    assert 0.3 < np.abs(tune).max() + loudest_effect < 1
