"""The flags that `play`, `watch` and `replay` share. Importing them loads neither pygame nor Numba."""

import math
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import typer

from tetris_env.render import THEMES, Theme, find_theme

ThemeName = Annotated[
    str | None,
    typer.Option(
        "--theme", metavar="NAME", help=f"The colours: {', '.join(THEMES)}. Default: the preset's own."
    ),
]
RecordFile = Annotated[
    Path | None,
    typer.Option("--record", metavar="FILE", help="Record a movie (.gif or .mp4) or a replay (.json)."),
]
Headless = Annotated[
    bool, typer.Option("--headless", help="Open no window: only record and print the result.")
]
Speed = Annotated[
    str, typer.Option("--speed", metavar="N|max", help="N times the usual speed, or as fast as possible.")
]

SLOWEST = 0.01


def parse_speed(text: str) -> float:
    try:
        speed = math.inf if text.strip().lower() == "max" else float(text)
    except ValueError:
        speed = math.nan
    if not speed >= SLOWEST:
        raise ValueError(f"--speed must be a number of at least {SLOWEST}, or max; got {text!r}.")
    return speed


def seed_or_fresh(seed: int | None) -> int:
    """A game always has a seed, since its replay starts from one."""
    return secrets.randbits(32) if seed is None else seed


@dataclass(frozen=True)
class ThemeFlags:
    """What ``--theme`` and the config file's ``[colors]`` ask for."""

    name: str | None = None
    colors: Mapping[str, Any] = field(default_factory=dict)

    def resolve(self, default: Theme, piece_names: str) -> Theme:
        theme = default if self.name is None else find_theme(self.name)
        return theme.with_colors(self.colors, piece_names)
