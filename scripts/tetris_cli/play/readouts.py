"""A game's figures as text: beside the well, and in its summary."""

from __future__ import annotations

from tetris_cli.arcade.clock import clock_text, pace_text
from tetris_cli.play.attempt import Attempt
from tetris_cli.play.modes import Mode
from tetris_cli.play.results import Result
from tetris_env.render.view import Readouts
from tetris_env.scene import Scene


def result_text(mode: Mode, result: Result) -> str:
    return f"{result.score:,}" if mode.measure == "score" else clock_text(result.frames)


def figures(attempt: Attempt, decimals: int) -> dict[str, str]:
    """By label. The clock has so many decimals."""
    mode, scene, progress = attempt.choice.mode, attempt.scene, attempt.progress
    counts = {
        "Score": scene.score,
        "Lines": scene.lines,
        "Level": scene.level,
        "Pieces": scene.pieces,
        "Attack": scene.attack,
        "Lines left": max((mode.lines or 0) - scene.lines, 0),
        "Garbage left": attempt.garbage_left if mode.garbage_rows else 0,
        "Tetrises": progress.tetrises,
        "T-spins": progress.spins,
        "Best combo": progress.longest_combo,
    }
    return {label: f"{count:,}" for label, count in counts.items()} | {
        "Time": clock_text(progress.frames, decimals),
        "Time left": clock_text(max((mode.frames or 0) - progress.frames, 0), decimals),
        "Pieces/s": pace_text(progress.pieces, progress.frames, is_running=not attempt.ended),
    }


def opponent_readouts(attempt: Attempt, scene: Scene) -> Readouts:
    pace = f"{attempt.choice.opponent_pace:.2f}"
    return ("Attack", f"{scene.attack:,}"), ("Lines", f"{scene.lines:,}"), ("Pieces/s", pace)
