"""Joins the subcommands into one program, and gives every way out of it an exit status and a message."""

import faulthandler
import functools
import importlib
import io
import os
import sys
import traceback
import warnings
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from typing import Annotated, NoReturn

import typer
from typer.core import TyperGroup

from tetris_cli.config import flags_by_key
from tetris_cli.help import Program
from tetris_cli.messages import BAD_INPUT, FAILED, INTERRUPTED, print_error, print_warning
from tetris_cli.options import EVERY_CONFIG_KEY, GameSubcommand, Subcommand
from tetris_env.support.extras import MissingExtraError
from tetris_env.support.interrupts import calls_are_running
from tetris_env.support.text import printable

COMMANDS = ("play", "watch", "train", "evaluate", "compare", "replay", "rules", "bench", "compile", "tbp")
_WITHOUT_RULE_FLAGS = ("compare", "replay", "compile", "tbp")


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run `bigtetris` with these arguments, by default the program's own, and exit."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every code page has × and ±.
    if sys.__stderr__ is not None:
        faulthandler.enable(sys.__stderr__)  # A crash in compiled code then says where it was.
    status = run(sys.argv[1:] if arguments is None else arguments)
    try:
        print(end="", flush=True)
    except OSError:  # `run` has reported a failure. Python would fail on the same output as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if calls_are_running():  # An ordinary exit would wait for the compiler, for some seconds.
        os._exit(status)
    sys.exit(status)


def launch(command: str) -> NoReturn:
    """Run one subcommand with the program's arguments, as the files in scripts/ do."""
    main([command, *sys.argv[1:]])


def run(arguments: Sequence[str]) -> int:
    """Run `bigtetris` and return its exit status."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = print_warning  # type: ignore[assignment]
            return _invoke(list(arguments) or ["--help"])
    except KeyboardInterrupt:
        print("bigtetris: stopped by Ctrl-C.", file=sys.stderr)
        return INTERRUPTED
    except typer.TyperException as error:
        print_error(error.format_message())
        return BAD_INPUT
    except (OSError, ValueError, MemoryError, MissingExtraError) as error:
        print_error(_cause(error))
        return BAD_INPUT
    except BaseException as error:  # Also `sys.exit` in a user's agent, which leaves the work undone.
        for line in traceback.format_exc().splitlines():
            print(printable(line), file=sys.stderr)
        print_error(f"stopped by {error!r}; the lines above show where.")
        return FAILED


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error).strip() or repr(error)


def _invoke(arguments: list[str]) -> int:
    """Not through Typer's own `main`, which exits in silence on `EOFError`, Ctrl-C and a closed pipe."""
    # Importing only the subcommand that was asked for keeps the start quick.
    program = _program_with((arguments[0],) if arguments[0] in COMMANDS else COMMANDS)
    status = 0
    try:
        with program.make_context("bigtetris", arguments) as context:
            program.invoke(context)
    except typer.Exit as ending:
        status = ending.exit_code
        if status not in (0, INTERRUPTED):
            raise
    print(end="", flush=True)  # A full disk or a closed pipe may show only now.
    return status


@functools.cache
def _program_with(commands: tuple[str, ...]) -> TyperGroup:
    return typer.main.get_group(_build_app(commands))


def _build_app(names: Iterable[str]) -> typer.Typer:
    app = typer.Typer(
        cls=Program,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={
            "help_option_names": ["-h", "--help"],
            "token_normalize_func": lambda token: token.lower().replace("_", "-"),
        },
    )
    app.callback()(_start)
    for name in names:
        module = importlib.import_module(f"tetris_cli.{name}")
        app.command(name, cls=Subcommand if name in _WITHOUT_RULE_FLAGS else GameSubcommand)(module.command)
    return app


def _every_config_key() -> set[str]:
    commands = _program_with(COMMANDS).commands.values()
    return {key for command in commands for key in flags_by_key(command.params)}


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"bigtetris {version('bigtetris')}")
        raise typer.Exit


def _start(
    context: typer.Context,
    show_version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Tetris on a 20×40 grid, or any other: play it, train agents on it, and measure them."""
    context.meta[EVERY_CONFIG_KEY] = _every_config_key
