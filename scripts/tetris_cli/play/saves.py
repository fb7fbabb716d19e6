"""The save format: a match, exactly as it stood."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from tetris_cli.play.match import Match
from tetris_cli.play.pace import DIFFICULTIES, Handling, paced_rules
from tetris_env import Rules
from tetris_env.engine.api import TICKS
from tetris_env.replays.documents import FRAMES_ENVIRONMENT, header, naming, read_header, table
from tetris_env.replays.format import FRAME_MS, Opening, Totals
from tetris_env.rules import MAX_COUNT
from tetris_env.rules.timing import MAX_FRAMES
from tetris_env.snapshot import Snapshot
from tetris_env.support.checks import choose, finite_number, flag, whole_number
from tetris_env.support.files import read_document, write_document

VERSION = 2
LIMIT_BYTES = 4 << 20


def write_save(path: Path, match: Match) -> None:
    body = {
        **header(match.rules, match.theme, FRAMES_ENVIRONMENT),
        **Totals.of(match.scene)._asdict(),
        "seed": match.seed,
        "difficulty": match.difficulty,
        "assisted": match.assisted,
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
        state = Snapshot.from_dict(table(document, "state"))
        if document["version"] == 1:
            paced = paced_rules(rules, theme, difficulty, Handling())
            state = _from_version_1(paced, state, table(document, "timers"))
        match = Match(
            rules, difficulty, Opening(rules.replace(timing=state.rules.timing), theme, seed, state)
        )
        match.assisted = flag("assisted", document.get("assisted"))
        for name, value in Totals.of(match.scene)._asdict().items():
            if document.get(name) != value:
                raise ValueError(f"its {name} disagree with its state, which has {value}.")
        return match


def _from_version_1(rules: Rules, state: Snapshot, timers: dict[str, Any]) -> Snapshot:
    """Its timers were the window's own, in milliseconds, and its rules had the step counts switched off."""
    stored = rules.replace(
        gravity_steps=0, lock_delay_steps=MAX_COUNT if rules.lock_delay_steps else 0, timing=None
    )
    if state.rules != stored:
        raise ValueError(f"its state is from other rules: its {stored.differences(state.rules)}.")
    fall_ms, rest_ms = (finite_number(name, timers.get(name)) for name in ("fall_ms", "rest_ms"))
    if min(fall_ms, rest_ms) < 0:
        raise ValueError("fall_ms and rest_ms cannot be negative.")
    changes = {
        "rules": rules.to_dict(),
        "fall_ticks": round(TICKS * min(fall_ms / FRAME_MS, MAX_FRAMES)),
        "rest": 0,
        "rest_frames": round(min(rest_ms / FRAME_MS, rules.resolved_timing.lock_delay)),
        "restarts": timers.get("restarts"),
        "lowest": rules.rows - 1 - whole_number("lowest_row", timers.get("lowest_row"), 0, rules.rows - 1),
        "dropping": int(flag("rushing", timers.get("rushing"))),
    }
    return Snapshot.from_dict(state.to_dict() | changes)
