"""What saves and replays have in common: the engine's version, the rules and the theme."""

from __future__ import annotations

import contextlib
import reprlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tetris_env.actions import ACTION_KINDS
from tetris_env.render import Theme, find_theme
from tetris_env.rules import Rules
from tetris_env.support.files import NewerVersionError
from tetris_env.tasks import ENV_IDS, TASKS

ENVIRONMENT = ENV_IDS["keys"]
"""An id's behaviour is frozen, so naming it says exactly what the stored moves and state mean."""
FRAMES_ENVIRONMENT = ACTION_KINDS["frames"].env_id
MATCH_ENVIRONMENT = TASKS["versus"].env_id()


def header(rules: Rules, theme: Theme, environment: str) -> dict[str, Any]:
    return {
        "environment": environment,
        "rules": rules.to_dict(),
        "theme": theme.name,
        "colors": {name: color for name, color in theme.color_table().items() if name in rules.piece_names},
    }


def read_header(
    document: Mapping[str, Any], environments: Sequence[str] = (ENVIRONMENT, FRAMES_ENVIRONMENT)
) -> tuple[Rules, Theme]:
    if document.get("environment") not in environments:
        found = reprlib.repr(document.get("environment"))
        raise ValueError(f"its environment is {found}, and this release plays {' and '.join(environments)}.")
    rules = Rules.from_dict(document.get("rules"))
    return rules, find_theme(document.get("theme")).with_colors(document.get("colors"), rules.piece_names)


def table(document: Mapping[str, Any], key: str) -> dict[str, Any]:
    value = document.get(key)
    if not isinstance(value, dict):
        raise ValueError(f"{key} must be an object; got {reprlib.repr(value)}.")
    return value


@contextlib.contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name into any complaint about its contents."""
    try:
        yield
    except NewerVersionError as error:
        raise NewerVersionError(f"{path} cannot be used: {error}") from None
    except ValueError as error:
        raise ValueError(f"{path} cannot be used: {error}") from None
