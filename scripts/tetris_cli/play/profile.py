"""The profile format: best results, settings, and what was last picked on the first screen."""

from __future__ import annotations

import reprlib
from dataclasses import dataclass, field
from pathlib import Path

from tetris_cli.play.choice import Choice
from tetris_cli.play.results import HIGHEST_COUNT, Result, mode_of, ranked
from tetris_cli.play.settings import Settings, read_settings, settings_fields
from tetris_env import PRESETS, Rules
from tetris_env.replays.documents import naming, table
from tetris_env.support.checks import choose, whole_number
from tetris_env.support.files import read_document, write_document

VERSION = 2
LIMIT_BYTES = 4 << 20


@dataclass
class Profile:
    best_scores: dict[str, int] = field(default_factory=dict)
    """From release 1.0, by `rules_key`. They are of marathons at any difficulty."""
    choice: Choice = field(default_factory=Choice)
    results: dict[str, tuple[Result, ...]] = field(default_factory=dict)
    """By `table_name`."""
    settings: Settings = field(default_factory=Settings)

    def add_results(self, name: str, results: tuple[Result, ...]) -> None:
        self.results[name] = ranked(mode_of(name), (*self.results.get(name, ()), *results))


def write_profile(path: Path, profile: Profile) -> None:
    body = {
        "best_scores": profile.best_scores,
        "preset": profile.choice.preset,
        "rules": profile.choice.rules.to_dict(),
        **profile.choice.to_fields(),
        "settings": settings_fields(profile.settings),
        "results": {name: [each._asdict() for each in rows] for name, rows in profile.results.items()},
    }
    write_document(path, "profile", VERSION, body)


def read_profile(path: Path) -> Profile:
    document = read_document(path, "profile", VERSION, LIMIT_BYTES)
    for later_key in ("settings", "results"):
        document.setdefault(later_key, {})
    with naming(path):
        scores = table(document, "best_scores")
        preset, rules = (
            choose("preset", document.get("preset"), PRESETS),
            Rules.from_dict(document.get("rules")),
        )
        profile = Profile(
            {key: whole_number("A best score", score, 0, HIGHEST_COUNT) for key, score in scores.items()},
            Choice.from_fields(preset, rules, document),
            settings=read_settings(table(document, "settings")),
        )
        for name, rows in table(document, "results").items():
            if not isinstance(rows, list):
                raise ValueError(f"A table of results must be a list; got {reprlib.repr(rows)}.")
            profile.add_results(name, tuple(map(Result.from_fields, rows)))
        return profile
