"""The tune and the effects, synthesised as floats from -1 to 1. The tune was written for this game."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

SAMPLE_RATE = 22_050
EIGHTH_SECONDS = 30 / 126  # 126 beats a minute

Samples = NDArray[np.float64]

# Sixteen bars in D minor, an eighth to a word: "-" holds the note before, and "." rests.
MELODY = """
    D5 -  A4 D5 F5 -  E5 D5    F5 -  -  D5 Bb4 - D5 F5    A5 -  G5 F5 C5 -  F5 A5    G5 -  -  E5 C5 -  .  .
    D5 -  A4 D5 F5 -  G5 A5    Bb5 - A5 G5 F5 -  D5 F5    G5 -  Bb4 D5 G5 - F5 E5    E5 -  -  C#5 A4 - .  .
    .  F5 F5 G5 F5 -  D5 -     .  G5 G5 A5 G5 -  E5 -     A5 -  C6 A5 E5 -  G5 E5    F5 -  -  E5 D5 -  .  .
    .  D5 G5 A5 Bb5 - G5 -     .  D5 F5 G5 A5 -  F5 -     G5 F5 E5 D5 C#5 - E5 A4    D5 -  -  -  .  .  .  .
"""
CHORDS = "Dm Bb F C  Dm Bb Gm A  Bb C Am Dm  Gm Dm A Dm"

# An effect is its notes, the seconds that each takes, and its loudness.
EFFECTS = {
    "move": ("A4", 0.03, 0.10),
    "turn": ("D5 A5", 0.025, 0.12),
    "hold": ("A5 F5 A5", 0.035, 0.14),
    "lock": ("A2 D2", 0.045, 0.40),
    "clear": ("D5 F5 A5 D6 -", 0.05, 0.28),
    "big_clear": ("D5 F5 A5 D6 A5 D6 F6 A6 - -", 0.05, 0.30),
    "count": ("D5 -", 0.04, 0.20),
    "attacked": ("A3 G#3 A3", 0.04, 0.25),
    "goal": ("D5 F#5 A5 D6 - A5 D6 - - -", 0.08, 0.32),
    "game_over": ("A4 F4 D4 C#4 - D3 - - -", 0.13, 0.35),
}

_SEMITONES = dict(zip("CDEFGAB", (0, 2, 4, 5, 7, 9, 11), strict=True))
_OVERTONES = {"reed": (1, 0.25, 0.3, 0.08, 0.1), "flute": (1, 0.12, 0.08)}


def tune() -> Samples:
    """One turn of the loop."""
    bass: list[int | str] = []
    arpeggio: list[int | str] = []
    for chord in CHORDS.split():
        root = _pitch(chord.removesuffix("m") + "2")
        third = root + (3 if chord.endswith("m") else 4)
        bass += [root, "-", root + 12, root, ".", root + 7, root + 12, root + 7]
        arpeggio += [note + 24 for note in (root, third, root + 7, third)] * 2
    lead = _voice(_notes(MELODY), EIGHTH_SECONDS, "reed")
    echo = np.roll(lead, 3 * round(EIGHTH_SECONDS * SAMPLE_RATE) // 2)
    return (
        0.17 * (lead + 0.22 * echo)
        + 0.20 * _voice(bass, EIGHTH_SECONDS, "reed")
        + 0.05 * _voice(arpeggio, EIGHTH_SECONDS, "flute")
        + 0.14 * np.resize(_drum_beat(), len(lead))
    )


def effect(name: str) -> Samples:
    notes, seconds, loudness = EFFECTS[name]
    return loudness * _voice(_notes(notes), seconds, "reed")


def _pitch(note: str) -> int:
    """The MIDI number of a note such as ``Bb4``."""
    return 12 * (int(note[-1]) + 1) + _SEMITONES[note[0]] + ("#" in note) - ("b" in note)


def _notes(text: str) -> list[int | str]:
    return [word if word in ("-", ".") else _pitch(word) for word in text.split()]


def _voice(notes: list[int | str], seconds: float, timbre: str) -> Samples:
    step = round(seconds * SAMPLE_RATE)
    samples = np.zeros(step * len(notes))
    for start, note in enumerate(notes):
        if isinstance(note, int):
            end = start + 1
            while end < len(notes) and notes[end] == "-":
                end += 1
            samples[start * step : end * step] = _tone(note, (end - start) * step, timbre)
    return samples


@lru_cache(maxsize=128)
def _tone(pitch: int, length: int, timbre: str) -> Samples:
    time = np.arange(length) / SAMPLE_RATE
    phase = 2 * np.pi * 440 * 2 ** ((pitch - 69) / 12) * time
    strengths = np.array(_OVERTONES[timbre])
    wave = strengths @ np.sin(np.arange(1, len(strengths) + 1)[:, None] * phase) / strengths.sum()
    # Ramps at both ends, or each note would click.
    envelope = np.minimum(1, np.minimum(time / 0.004, time[::-1] / 0.015)) * (0.45 + 0.55 * np.exp(-7 * time))
    return np.asarray(1.5 * wave * envelope)


def _drum_beat() -> Samples:
    """A thump, and a tick an eighth later."""
    time = np.arange(round(EIGHTH_SECONDS * SAMPLE_RATE)) / SAMPLE_RATE
    thump = np.sin(2 * np.pi * (50 * time + 2 * (1 - np.exp(-35 * time)))) * np.exp(-24 * time)
    tick = 0.12 * np.diff(np.random.default_rng(0).uniform(-1, 1, len(time) + 1)) * np.exp(-70 * time)
    return np.concatenate([thump, tick])
