"""`bigtetris replay`: plays a recorded game back, move for move."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from tetris_cli.arcade.flags import Headless, RecordFile, Speed, ThemeFlags, ThemeName, parse_speed
from tetris_cli.options import config_tables


def command(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A .json file that `--record` wrote.")],
    speed: Speed = "1",
    theme: ThemeName = None,
    record: RecordFile = None,
    headless: Headless = False,
) -> None:
    """Play a recorded game or match back exactly, or turn it into a movie with `--record`."""
    from tetris_cli.watch.match_shows import USUAL_TURN_MS, MatchReplayShow
    from tetris_cli.watch.present import Stage
    from tetris_cli.watch.shows import ReplayShow
    from tetris_env.replays.format import Replay
    from tetris_env.replays.matches import MatchReplay, read_any_replay

    tables = config_tables(context)
    if record is not None and record.resolve() == file.resolve():
        raise ValueError(f"--record would overwrite the replay {file}; give it another name.")
    replay, flags = read_any_replay(file), ThemeFlags(theme, tables.get("colors", {}))
    stage = Stage.prepare(record, headless, parse_speed(speed))
    if isinstance(replay, MatchReplay):
        stage.check_length([replay.turns * USUAL_TURN_MS])
        match = MatchReplayShow(replace(replay, theme=flags.resolve(replay.theme, replay.rules.piece_names)))
        stage.present(match, overlay=False, leave_at_end=record is not None)
        if match.finished:
            match.check_result(file)
        return
    assert isinstance(replay, Replay)
    opening = replay.opening
    look = flags.resolve(opening.theme, opening.rules.piece_names)
    stage.check_length(wait_ms for wait_ms, _ in replay.timed_moves())
    show = ReplayShow(replace(replay, opening=replace(opening, theme=look)))
    stage.present(show, overlay=False, leave_at_end=record is not None)
    if show.finished:
        replay.check_result(file, show.game)
