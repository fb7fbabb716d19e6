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
    """Play a recorded game back exactly, or turn it into a movie with `--record`."""
    from tetris_cli.watch.present import Stage
    from tetris_cli.watch.shows import ReplayShow
    from tetris_env.replays.format import read_replay

    tables = config_tables(context)
    if record is not None and record.resolve() == file.resolve():
        raise ValueError(f"--record would overwrite the replay {file}; give it another name.")
    replay = read_replay(file)
    opening = replay.opening
    look = ThemeFlags(theme, tables.get("colors", {})).resolve(opening.theme, opening.rules.piece_names)
    stage = Stage.prepare(record, headless, parse_speed(speed))
    stage.check_length(wait_ms for wait_ms, _ in replay.timed_moves())
    show = ReplayShow(replace(replay, opening=replace(opening, theme=look)))
    stage.present(show, overlay=False, leave_at_end=record is not None)
    if show.finished:
        replay.check_result(file, show.game)
