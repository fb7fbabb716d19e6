"""`bigtetris play`: the keyboard game.

launch -> app (events) -> session (states) -> match (the engine's frames on a clock) -> controller, pace
             |               |-> lobby, menu, coach, audio, game_recorder
             v               '-> storage -> saves, profile
          screen, dialogs
"""

from pathlib import Path
from typing import Annotated

import typer

from tetris_cli.arcade.flags import RecordFile, ThemeFlags, ThemeName
from tetris_cli.options import RuleFlags, Seed, config_tables, if_given
from tetris_env.support.checks import choose

NO_DISPLAY_ADVICE = (
    "Playing needs one. `bigtetris watch --headless --max-pieces 100 --record game.gif`, "
    "`bigtetris train` and `bigtetris evaluate` work without."
)


def command(
    context: typer.Context,
    seed: Seed = None,
    theme: ThemeName = None,
    difficulty: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="easy, normal or hard: 1.5, 1 or 0.5 times a row's time."),
    ] = None,
    new: Annotated[bool, typer.Option("--new", help="Start a new game in place of the saved one.")] = False,
    save_file: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Keep the game here, not in your data folder.")
    ] = None,
    save: Annotated[bool, typer.Option(help="Resume, autosave and keep best scores.")] = True,
    sound: Annotated[bool, typer.Option("--sound/--mute", help="Music and effects.")] = True,
    record: RecordFile = None,
    ghost: Annotated[
        bool, typer.Option(help="Show where the piece would land.", show_default="as the theme has it")
    ] = True,
    guide_line: Annotated[
        bool | None, typer.Option(help="Dashes down from the piece; by default as the theme has it.")
    ] = None,
    show_hidden: Annotated[
        bool, typer.Option("--show-hidden", help="Show up to four of the hidden rows.")
    ] = False,
    repeat_delay: Annotated[
        int,
        typer.Option(
            metavar="MS",
            min=0,
            max=5000,
            help="How long a held key waits before it repeats.",
            show_default="170, or the timing's",
        ),
    ] = 170,
    repeat_rate: Annotated[
        int,
        typer.Option(
            metavar="N",
            min=1,
            max=1000,
            help="How often a held key repeats in a second.",
            show_default="30, or the timing's",
        ),
    ] = 30,
) -> None:
    """Play in a window. The game is saved as you go, and the next `play` resumes it."""
    from tetris_cli.arcade.loop import require_display, run_window, starting
    from tetris_cli.arcade.recording import recorder_for
    from tetris_cli.play.launch import PlayFlags, build_app
    from tetris_cli.play.pace import DIFFICULTIES, Handling
    from tetris_cli.play.screen import window_size
    from tetris_cli.play.session import Switches

    rule_flags, tables = RuleFlags.of(context), config_tables(context)
    if save_file is not None and record is not None and save_file.resolve() == record.resolve():
        raise ValueError(f"--save-file and --record need a file each; both are {record}.")
    flags = PlayFlags(
        rules=rule_flags,
        theme=ThemeFlags(theme, tables.get("colors", {})),
        keys=tables.get("keys", {}),
        seed=seed,
        difficulty=None if difficulty is None else choose("difficulty", difficulty, DIFFICULTIES),
        save=save,
        save_file=save_file.resolve() if save and save_file else None,
        new=new,
        sound=sound,
        switches=Switches(if_given(context, "ghost", ghost), guide_line, show_hidden),
        handling=Handling(
            if_given(context, "repeat_delay", repeat_delay), if_given(context, "repeat_rate", repeat_rate)
        ),
    )
    flags.check()
    recorder = recorder_for(record)
    require_display(NO_DISPLAY_ADVICE)
    with starting():
        app = build_app(flags, recorder)
    try:
        run_window(app, window_size(app.session), "BigTetris")
    finally:
        app.session.close()
    recorder.report()
