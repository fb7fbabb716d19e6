"""The save format: a match, exactly as it stood."""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import Any

from tetris_cli.play.match import DIFFICULTIES, LOCK_RESTARTS, Match, Timers
from tetris_env import Rules
from tetris_env.replays.documents import ENVIRONMENT, header, naming, read_header, table
from tetris_env.replays.format import Totals
from tetris_env.snapshot import Snapshot
from tetris_env.support.checks import choose, finite_number, flag, whole_number
from tetris_env.support.files import read_document, write_document

VERSION = 1
LIMIT_BYTES = 4 << 20


def write_save(path: Path, match: Match) -> None:
    body = {
        **header(match.rules, match.theme, ENVIRONMENT),
        **Totals.of(match.scene)._asdict(),
        "seed": match.seed,
        "difficulty": match.difficulty,
        "assisted": match.assisted,
        "timers": dataclasses.asdict(match.timers),
        "state": match.game.clone_state().to_dict(),
    }
    write_document(path, "save", VERSION, body)


def read_save(path: Path) -> Match:
    """Return the saved match, or raise `ValueError`. The engine sees the state only once it is checked."""
    document = read_document(path, "save", VERSION, LIMIT_BYTES)
    with naming(path):
        rules, theme = read_header(document)
        difficulty = choose("difficulty", document.get("difficulty"), DIFFICULTIES)
        seed = whole_number("seed", document.get("seed"), 0)
        match = Match(rules, theme, difficulty, seed, Snapshot.from_dict(table(document, "state")))
        match.assisted = flag("assisted", document.get("assisted"))
        match.timers = _read_timers(table(document, "timers"), rules)
        for name, value in Totals.of(match.scene)._asdict().items():
            if document.get(name) != value:
                raise ValueError(f"its {name} disagree with its state, which has {value}.")
        return match


def _read_timers(timers: dict[str, Any], rules: Rules) -> Timers:
    fall_ms, rest_ms = (finite_number(name, timers.get(name)) for name in ("fall_ms", "rest_ms"))
    if min(fall_ms, rest_ms) < 0:
        raise ValueError("fall_ms and rest_ms cannot be negative.")
    return Timers(
        fall_ms,
        rest_ms,
        whole_number("restarts", timers.get("restarts"), 0, LOCK_RESTARTS),
        whole_number("lowest_row", timers.get("lowest_row"), 0, rules.rows - 1),
        flag("rushing", timers.get("rushing")),
    )
