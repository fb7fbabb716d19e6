"""`bigtetris replay`: plays a recorded game back, move for move."""

from pathlib import Path
from typing import Annotated

import typer

from tetris_cli.arcade.flags import Headless, RecordFile, Speed, ThemeFlags, ThemeName, parse_speed
from tetris_cli.options import config_tables


def command(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A .json replay, as --record writes it.")],
    speed: Speed = "1",
    theme: ThemeName = None,
    record: RecordFile = None,
    headless: Headless = False,
) -> None:
    """Play back a recorded game or match, or turn it into a movie.

    In the window you can pause, step and rewind. To make a movie without a window:

        bigtetris replay game.json --headless --record game.gif
    """
    from tetris_cli.watch.opening import open_replay
    from tetris_cli.watch.preparing import preparing
    from tetris_cli.watch.present import Stage
    from tetris_env.replays.matches import read_any_replay

    tables = config_tables(context)
    if record is not None and record.resolve() == file.resolve():
        raise ValueError(f"--record would overwrite the replay {file}; give it another name.")
    replay, flags = read_any_replay(file), ThemeFlags(theme, tables.get("colors", {}))
    stage = Stage.prepare(record, headless, parse_speed(speed))
    with preparing() as preparation:
        playback = open_replay(replay, flags, file.name, stage, preparation)
    stage.present(playback, preparation.window, leave_at_end=record is not None)
    if playback.show.finished:
        playback.show.check_result(file)
