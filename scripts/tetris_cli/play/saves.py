"""The save format: a game of any mode, exactly as it stood."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Any

from tetris_cli.play.attempt import Attempt
from tetris_cli.play.choice import Choice
from tetris_cli.play.opponent import LOCK_TIME
from tetris_cli.play.pace import Handling, paced_rules
from tetris_cli.play.progress import Progress
from tetris_env import Rules
from tetris_env.engine.api import TICKS
from tetris_env.replays.documents import FRAMES_ENVIRONMENT, header, naming, read_header, table
from tetris_env.replays.format import Opening, Opponent, Totals
from tetris_env.replays.words import FRAME_MS
from tetris_env.rules import MAX_COUNT, nearest_preset
from tetris_env.rules.timing import MAX_FRAMES
from tetris_env.snapshot import Snapshot
from tetris_env.support.checks import finite_number, flag, whole_number
from tetris_env.support.files import read_document, write_document

VERSION = 2
LIMIT_BYTES = 4 << 20


def write_save(path: Path, attempt: Attempt) -> None:
    body = {
        **header(attempt.choice.rules, attempt.theme, FRAMES_ENVIRONMENT),
        **Totals.of(attempt.scene)._asdict(),
        "seed": attempt.seed,
        **attempt.choice.to_fields(),
        "assisted": attempt.assisted,
        "progress": asdict(attempt.progress),
        "state": attempt.game.clone_state().to_dict(),
    }
    if seat := attempt.opponent:
        body["opponent"] = {"lock_timer": seat.lock_timer, "state": seat.game.clone_state().to_dict()}
    write_document(path, "save", VERSION, body)


def read_save(path: Path) -> Attempt:
    """Return the saved game, or raise `ValueError`. The engine sees the state only once it is checked."""
    document = read_document(path, "save", VERSION, LIMIT_BYTES)
    with naming(path):
        rules, theme = read_header(document)
        choice = Choice.from_fields(nearest_preset(rules), rules, document)
        seed = whole_number("seed", document.get("seed"), 0)
        state = Snapshot.from_dict(table(document, "state"))
        if document["version"] == 1:
            paced = paced_rules(rules, theme, choice.difficulty, Handling())
            state = _from_version_1(paced, state, table(document, "timers"))
        played = choice.mode.rules_for(rules).replace(timing=state.rules.timing)
        seat = table(document, "opponent") if choice.mode.has_opponent else None
        opponent = None if seat is None else _opponent(seat, choice, seed)
        progress = Progress.from_fields(table(document, "progress")) if "progress" in document else None
        attempt = Attempt(choice, Opening(played, theme, seed, state, opponent=opponent), progress)
        attempt.assisted = flag("assisted", document.get("assisted"))
        if attempt.opponent and seat:
            attempt.opponent.lock_timer = whole_number("lock_timer", seat.get("lock_timer"), 0, LOCK_TIME - 1)
        for name, value in Totals.of(attempt.scene)._asdict().items():
            if document.get(name) != value:
                raise ValueError(f"its {name} disagree with its state, which has {value}.")
        return attempt


def _opponent(seat: dict[str, Any], choice: Choice, seed: int) -> Opponent:
    state = table(seat, "state")
    if state.get("entry_wait"):
        raise ValueError("the opponent must have a piece, but it is in an entry delay.")
    return Opponent(choice.opponent_name, seed, Snapshot.from_dict(state))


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
