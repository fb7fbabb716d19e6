"""`bigtetris play`: the keyboard game.

launch -> app (events) -> session (states) -> attempt (the engine's frames on a clock) -> controller, opponent
             |               |-> lobby -> choice, modes, pace
             v               |-> coach, feedback, game_recorder
          screens/           '-> storage -> saves, profile -> results, settings
"""

from pathlib import Path
from typing import Annotated

import typer

from tetris_cli.arcade.flags import RecordFile, ThemeFlags, ThemeName
from tetris_cli.options import RuleFlags, Seed, config_tables, if_given
from tetris_cli.play.rates import LONGEST_REPEAT_DELAY, USUAL_REPEAT_DELAY, USUAL_REPEAT_RATE, checked_rate

NO_DISPLAY_ADVICE = (
    "Playing needs one. `bigtetris watch --headless --max-pieces 100 --record game.gif`, "
    "`bigtetris train` and `bigtetris evaluate` work without."
)


def command(
    context: typer.Context,
    mode: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="marathon, sprint, score-attack, dig, or match (against an agent)."
        ),
    ] = None,
    opponent_pace: Annotated[
        float | None, typer.Option(metavar="N", help="In a match, the agent's pieces a second: 0.25 to 10.")
    ] = None,
    opponent_strength: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="In a match, how well the agent plays: light, medium or full."),
    ] = None,
    seed: Seed = None,
    theme: ThemeName = None,
    difficulty: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="How fast pieces fall: easy, normal or hard."),
    ] = None,
    new: Annotated[bool, typer.Option("--new", help="Start a new game in place of the saved one.")] = False,
    save_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the game in this file, not in your data folder.")
    ] = None,
    save: Annotated[
        bool, typer.Option(help="Keep the game, your best results and your settings. On by default.")
    ] = True,
    sound: Annotated[bool, typer.Option("--sound/--mute", help="Music and effects.")] = True,
    record: RecordFile = None,
    ghost: Annotated[
        bool, typer.Option(help="Show where the piece would land. Default: as the theme has it.")
    ] = True,
    guide_line: Annotated[
        bool | None, typer.Option(help="Draw a line down from the piece. Default: as the theme has it.")
    ] = None,
    show_hidden: Annotated[
        bool, typer.Option("--show-hidden/--no-show-hidden", help="Show up to four of the hidden rows.")
    ] = False,
    countdown: Annotated[
        bool | None, typer.Option(help="Count down before the game starts or continues.")
    ] = None,
    fullscreen: Annotated[bool | None, typer.Option(help="Fill the screen, as F11 does.")] = None,
    repeat_delay: Annotated[
        int,
        typer.Option(
            metavar="MS",
            min=0,
            max=LONGEST_REPEAT_DELAY,
            help="The milliseconds before a held key repeats (DAS). "
            f"Default: {USUAL_REPEAT_DELAY}, or that of the rules' timing.",
            show_default=False,
        ),
    ] = USUAL_REPEAT_DELAY,
    repeat_rate: Annotated[
        str,
        typer.Option(
            metavar="N|instant",
            help="How many times a second it then repeats (ARR). "
            f"Default: {USUAL_REPEAT_RATE}, or that of the rules' timing.",
            show_default=False,
        ),
    ] = USUAL_REPEAT_RATE,  # type: ignore[assignment]  # Typer turns it into text.
    soft_drop_rate: Annotated[
        str | None,
        typer.Option(
            metavar="N|instant", help="Soft drops a second. Default: that of the theme or the rules' timing."
        ),
    ] = None,
) -> None:
    """Play with the keyboard, in a window.

    The game is saved as you go, and the next `bigtetris play` resumes it. Your settings are remembered too;
    a flag overrides one for this time only.
    """
    from tetris_cli.arcade.loop import require_display, run_window
    from tetris_cli.arcade.recording import recorder_for
    from tetris_cli.play.launch import PlayFlags, build_app, checked_choice

    rule_flags, tables = RuleFlags.of(context), config_tables(context)
    if save_file is not None and record is not None and save_file.resolve() == record.resolve():
        raise ValueError(f"--save-file and --record need a file each; both are {record}.")
    settings = {
        "sound": if_given(context, "sound", sound),
        "countdown": countdown,
        "ghost": if_given(context, "ghost", ghost),
        "guide_line": guide_line,
        "show_hidden": if_given(context, "show_hidden", show_hidden),
        "fullscreen": fullscreen,
        "repeat_delay": if_given(context, "repeat_delay", repeat_delay),
        "repeat_rate": if_given(context, "repeat_rate", checked_rate("--repeat-rate", repeat_rate)),
        "soft_drop_rate": None
        if soft_drop_rate is None
        else checked_rate("--soft-drop-rate", soft_drop_rate),
        "keys": tables.get("keys"),
    }
    flags = PlayFlags(
        rules=rule_flags,
        theme=ThemeFlags(theme, tables.get("colors", {})),
        seed=seed,
        save=save,
        save_file=save_file.resolve() if save and save_file else None,
        new=new,
        choice=checked_choice(mode, difficulty, opponent_pace, opponent_strength),
        settings={name: value for name, value in settings.items() if value is not None},
    )
    flags.check()
    recorder = recorder_for(record)
    require_display(NO_DISPLAY_ADVICE)
    app = build_app(flags, recorder)
    try:
        run_window(app, "BigTetris")
    finally:
        app.close()
    recorder.report()
