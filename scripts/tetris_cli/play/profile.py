"""The profile format: best scores, and what was last picked on the ready screen."""

from __future__ import annotations

import functools
import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

from tetris_cli.play.menu import Choice
from tetris_cli.play.pace import DIFFICULTIES
from tetris_env import PRESETS, Rules
from tetris_env.replays.documents import naming, table
from tetris_env.support.checks import choose, whole_number
from tetris_env.support.files import read_document, write_document

VERSION = 2
LIMIT_BYTES = 4 << 20
HIGHEST_SCORE = 2**63 - 1


@dataclass
class Profile:
    best_scores: dict[str, int] = field(default_factory=dict)  # by `rules_key`
    choice: Choice = field(default_factory=Choice)


@functools.lru_cache(maxsize=16)
def rules_key(rules: Rules) -> str:
    """A name for a set of rules, fit for a file, such as ``20x36-1f2e3d4c5b6a``.

    Only the fields that differ from the default count, so a field added later renames nobody's save.
    """
    default = Rules().to_dict()
    changes = sorted((name, value) for name, value in rules.to_dict().items() if value != default.get(name))
    digest = hashlib.sha256(json.dumps(changes).encode()).hexdigest()
    return f"{rules.width}x{rules.height}-{digest[:12]}"


def write_profile(path: Path, profile: Profile) -> None:
    body = {
        "best_scores": profile.best_scores,
        "preset": profile.choice.preset,
        "rules": profile.choice.rules.to_dict(),
        "difficulty": profile.choice.difficulty,
    }
    write_document(path, "profile", VERSION, body)


def read_profile(path: Path) -> Profile:
    document = read_document(path, "profile", VERSION, LIMIT_BYTES)
    with naming(path):
        scores = table(document, "best_scores")
        return Profile(
            {key: whole_number("A best score", score, 0, HIGHEST_SCORE) for key, score in scores.items()},
            Choice(
                choose("preset", document.get("preset"), PRESETS),
                Rules.from_dict(document.get("rules")),
                choose("difficulty", document.get("difficulty"), DIFFICULTIES),
            ),
        )
