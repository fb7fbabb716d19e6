"""The flags that subcommands share, written once.

A subcommand asks for them through the annotations of its parameters:

    def command(rule_flags: RuleFlags, tables: ConfigTables, seed: Seed = None) -> None: ...

`RuleFlags` stands for `--rules`, `--width` and the rest, and `ConfigTables` for the config file's tables.
Every subcommand gets `--config`.
"""

import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, NewType, get_type_hints

import typer

from tetris_cli.config import Config, read_config
from tetris_env.rules import CHOICES, LIMITS, PRESETS, Rules, resolve_rules
from tetris_env.support.checks import choose
from tetris_env.tasks import TASKS, Task

Seed = Annotated[int | None, typer.Option(min=0, help="The same seed gives the same pieces.")]
TaskName = Annotated[str, typer.Option("--task", metavar="NAME", help=f"One of {', '.join(TASKS)}.")]
WorkerCount = Annotated[int, typer.Option("--workers", min=1, help="Processes to spread the games over.")]
RayAddress = Annotated[
    str | None, typer.Option("--ray", metavar="ADDRESS", help="Spread the games over this Ray cluster.")
]
JsonOutput = Annotated[bool, typer.Option("--json", help="Print one JSON object in place of the table.")]
ConfigTables = NewType("ConfigTables", dict[str, dict[str, Any]])

_RULE_FLAGS: dict[str, tuple[type, str]] = {
    "rules": (str, "The preset that the other rule flags change"),
    "width": (int, "Columns"),
    "height": (int, "Visible rows (the 20×40 grid of `big` is 36 visible rows under 4 hidden ones)"),
    "hidden_rows": (int, "Rows above the visible ones, where pieces appear"),
    "teleport": (bool, "A piece pushed against one wall jumps to the other"),
    "rotation": (str, "How pieces turn"),
    "spawn": (str, "Where pieces appear"),
    "randomizer": (str, "How pieces are drawn"),
    "preview": (int, "Next pieces shown"),
    "hold": (bool, "A piece can be put aside for later"),
    "top_out": (str, "What ends the game"),
    "scoring": (str, "What earns points"),
    "soft_drop_rows": (int, "Rows that one soft drop falls"),
    "gravity_steps": (int, "Key steps between two falls (0 turns gravity off)"),
    "lock_delay_steps": (int, "Key steps that a piece may rest before it locks"),
    "piece_set": (str, "Letters out of IOTSZJL. Shapes of your own go in the config's [piece_set] table"),
    "garbage_rows": (int, "Garbage rows on the board at the start"),
    "garbage_every": (int, "Pieces between two rising garbage rows (0 is never)"),
}
_ALLOWED = {
    "rules": ", ".join(PRESETS),
    **{name: ", ".join(choices) for name, choices in CHOICES.items()},
    **{name: f"{low} to {high:,}" for name, (low, high) in LIMITS.items()},
}


@dataclass(frozen=True)
class RuleFlags:
    """The rules that the flags and the config file ask for."""

    preset: str | None = None
    overrides: Mapping[str, Any] = field(default_factory=dict)

    @property
    def given(self) -> bool:
        """Whether any rule was asked for at all."""
        return self.preset is not None or bool(self.overrides)

    def resolve(self, default: str | Rules = "big") -> Rules:
        """The preset, or `default` where none was named, with the overrides."""
        return resolve_rules(self.preset or default, **self.overrides)

    def task(self, name: str) -> Task:
        """The named task under these rules: it keeps its cap, and is called `custom` if they differ."""
        task = TASKS[choose("task", name, TASKS)]
        return task.with_rules(self.resolve(task.rules))


def with_shared_options(
    command: Callable[..., None], every_key: Callable[[], Collection[str]]
) -> Callable[..., None]:
    """The function that typer reads: `command`, with its shared parameters spelled out as flags."""
    hints = get_type_hints(command, include_extras=True)
    rules_name = next((name for name, hint in hints.items() if hint is RuleFlags), None)
    tables_name = next((name for name, hint in hints.items() if hint is ConfigTables), None)

    def load_config(context: typer.Context, path: Path | None) -> Path | None:
        config = Config() if path is None else read_config(path, context, every_key)
        context.default_map = config.flags
        context.obj = config
        return path

    def call(typer_context: typer.Context, config: Path | None, **values: Any) -> None:
        if rules_name:
            rule_values = {name: values.pop(name) for name in _RULE_FLAGS}
            values[rules_name] = _rule_flags(rule_values, typer_context)
        if tables_name:
            values[tables_name] = typer_context.obj.tables
        command(**values)

    config_flag = typer.Option(
        metavar="FILE",
        help="A TOML file whose keys are the flags' names. Flags beat the file.",
        callback=load_config,
        is_eager=True,
    )
    parameters = [
        _keyword(name, hints[name], parameter.default)
        for name, parameter in inspect.signature(command).parameters.items()
        if name not in (rules_name, tables_name)
    ]
    parameters.append(_keyword("config", Annotated[Path | None, config_flag], None))
    parameters.append(_keyword("typer_context", typer.Context, inspect.Parameter.empty))
    if rules_name:
        parameters += [_rule_parameter(name, *description) for name, description in _RULE_FLAGS.items()]
    call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    call.__doc__ = command.__doc__
    return call


def _keyword(name: str, annotation: object, default: object) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _rule_parameter(name: str, kind: type, meaning: str) -> inspect.Parameter:
    help_text = f"{meaning}: {_ALLOWED[name]}." if name in _ALLOWED else f"{meaning}."
    flag = typer.Option(help=help_text, rich_help_panel="Rules", show_default=False)
    return _keyword(name, Annotated[kind | None, flag], None)


def _rule_flags(values: dict[str, Any], context: typer.Context) -> RuleFlags:
    config: Config = context.obj
    preset = values.pop("rules")
    if values["piece_set"] is None:
        values["piece_set"] = config.tables.get("piece_set")
    overrides = {name: value for name, value in values.items() if value is not None}
    if "rules" in config.flags and _is_typed("rules", context):
        # `--rules` beats the file's preset, and with it the lines that only spell that preset out.
        spelled_out = resolve_rules(config.flags["rules"]).to_dict()
        overrides = {
            name: value
            for name, value in overrides.items()
            if _is_typed(name, context) or value != spelled_out[name]
        }
    return RuleFlags(None if preset is None else choose("rules", preset, PRESETS), overrides)


def _is_typed(name: str, context: typer.Context) -> bool:
    source = context.get_parameter_source(name)
    return source is not None and source.name == "COMMANDLINE"
