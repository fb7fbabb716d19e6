"""The flags that subcommands share, written once.

Every subcommand gets `--config`, and those that play a game get `--rules`, `--width` and the rest. They reach
a subcommand through its context: `RuleFlags.of(context)` and `config_tables(context)`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self, TypeVar

import typer
from typer.core import TyperCommand

from tetris_cli.config import RULE_TABLES, Config, read_config
from tetris_cli.help import subcommand_help
from tetris_env.rules import CHOICES, LIMITS, PRESETS, RULE_FIELDS, Rules, resolve_rules
from tetris_env.rules.timing import TIMING_FIELDS, TIMINGS
from tetris_env.support.checks import choose
from tetris_env.tasks import TASKS, Task

AGENT_HELP = (
    "A built-in agent, such as best, search, rival, bcts or random; the folder of a training run; a weights "
    "file; a Stable-Baselines3 .zip; or your own policy, as module:attribute."
)
AGENT_OR_BOT_HELP = f"{AGENT_HELP} tbp:COMMAND runs an outside bot."

Seed = Annotated[
    int | None,
    typer.Option(min=0, metavar="N", help="The same seed gives the same pieces. Default: a random one."),
]
WorkerCount = Annotated[
    int, typer.Option("--workers", min=1, metavar="N", help="Spread the games over this many processes.")
]
RayAddress = Annotated[
    str | None, typer.Option("--ray", metavar="ADDRESS", help="Spread the games over this Ray cluster.")
]
JsonOutput = Annotated[bool, typer.Option("--json", help="Print one JSON object in place of the tables.")]
ObsType = Annotated[
    str | None,
    typer.Option(
        metavar="TYPE",
        help="What your own policy observes: board, features, afterstates or pixels. Default: board.",
    ),
]
Wrappers = Annotated[
    list[str] | None,
    typer.Option(
        "--wrapper",
        metavar="MODULE:ATTRIBUTE",
        help="Wrap the environment as it was wrapped in training. May be repeated; the first is the "
        "innermost.",
    ),
]
TrustPickle = Annotated[
    bool,
    typer.Option(
        "--trust-pickle",
        help="Allow a Stable-Baselines3 .zip. Opening one can run any code, so trust only your own.",
    ),
]
Opponent = Annotated[
    str | None, typer.Option(metavar="AGENT", help="The other player in the task versus: any kind of agent.")
]
Nodes = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="How many positions the agent rival may search for each move."),
]
ThinkMs = Annotated[
    float | None,
    typer.Option(min=0, metavar="MS", help="The milliseconds that an outside bot gets for each move."),
]

EVERY_CONFIG_KEY = "tetris_cli.every_config_key"
"""In `context.meta`: a function that returns the keys of all the subcommands."""
_SHARED_VALUES = "tetris_cli.shared_values"
_Value = TypeVar("_Value")

_ALLOWED = {
    "rules": ", ".join(PRESETS),
    "timing": ", ".join(TIMINGS),
    **{name: ", ".join(choices) for name, choices in CHOICES.items()},
    **{name: f"{low} to {high:,}" for name, (low, high) in LIMITS.items()},
}
_SWITCHES = ("teleport", "hold")
_METAVARS = {"piece_set": "LETTERS"}


@dataclass(frozen=True)
class RuleFlags:
    """The rules that the flags and the config file ask for."""

    preset: str | None = None
    overrides: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, context: typer.Context) -> Self:
        values, config = context.meta[_SHARED_VALUES], context.ensure_object(Config)
        overrides = {name: values[name] for name in RULE_FIELDS if values.get(name) is not None}
        overrides = {name: config.tables[name] for name in RULE_TABLES if name in config.tables} | overrides
        if "rules" in config.flags and _is_typed("rules", context):
            # `--rules` beats the file's preset, and with it the lines that only spell that preset out.
            spelled_out = resolve_rules(config.flags["rules"]).to_dict()
            overrides = {
                name: value
                for name, value in overrides.items()
                if _is_typed(name, context) or value != spelled_out.get(name)
            }
        return cls(None if values["rules"] is None else choose("rules", values["rules"], PRESETS), overrides)

    @property
    def given(self) -> bool:
        """Whether any rule was asked for at all."""
        return self.preset is not None or bool(self.overrides)

    def resolve(self, default: str | Rules = "big") -> Rules:
        """The preset, or `default` where none was named, with the overrides.

        A `[timing]` table changes the timing that the rules would have without it.
        """
        overrides = dict(self.overrides)
        if not isinstance(overrides.get("timing"), Mapping):
            return resolve_rules(self.preset or default, **overrides)
        changes = _timing_changes(overrides.pop("timing"))
        rules = resolve_rules(self.preset or default, **overrides)
        return rules.replace(timing=rules.resolved_timing.replace(**changes))

    def task(self, name: str) -> Task:
        """The named task under these rules: it keeps its cap, and is called `custom` if they differ."""
        task = TASKS[choose("task", name, TASKS)]
        return task.with_rules(self.resolve(task.rules))


def _timing_changes(table: Mapping[str, Any]) -> dict[str, Any]:
    spellings: dict[str, str] = {}
    for spelling in table:
        first = spellings.setdefault(choose("A key in [timing]", spelling, TIMING_FIELDS), spelling)
        if first != spelling:
            raise ValueError(f"{first!r} and {spelling!r} in [timing] set the same thing; keep one.")
    return {name: table[spelling] for name, spelling in spellings.items()}


def config_tables(context: typer.Context) -> dict[str, dict[str, Any]]:
    return context.ensure_object(Config).tables


def if_given(context: typer.Context, name: str, value: _Value) -> _Value | None:
    """A flag's value if it was typed or is in the config file; `None` if it is only the default."""
    return value if _is_typed(name, context) or name in context.ensure_object(Config).flags else None


def _rule(name: str, meaning: str) -> Any:
    text = f"{meaning}: {_ALLOWED[name]}." if name in _ALLOWED else f"{meaning}."
    metavar = None if name in _SWITCHES else "N" if name in LIMITS else _METAVARS.get(name, "NAME")
    return typer.Option(None, help=text, metavar=metavar, rich_help_panel="Rules")


def _declare_rule_flags(
    rules: str | None = _rule("rules", "The preset, which the flags below change"),
    width: int | None = _rule("width", "Columns"),
    height: int | None = _rule(
        "height", "Visible rows (the 20×40 grid of big has 36 visible rows under 4 hidden ones)"
    ),
    hidden_rows: int | None = _rule("hidden_rows", "Rows above the visible ones, where pieces appear"),
    teleport: bool | None = _rule("teleport", "A piece pushed against one wall jumps to the other"),
    rotation: str | None = _rule("rotation", "How pieces turn"),
    spawn: str | None = _rule("spawn", "Where pieces appear"),
    randomizer: str | None = _rule("randomizer", "How pieces are drawn"),
    preview: int | None = _rule("preview", "Next pieces shown"),
    hold: bool | None = _rule("hold", "A piece can be put aside for later"),
    top_out: str | None = _rule("top_out", "What ends the game"),
    scoring: str | None = _rule("scoring", "What earns points"),
    soft_drop_rows: int | None = _rule("soft_drop_rows", "Rows that one soft drop falls"),
    gravity_steps: int | None = _rule(
        "gravity_steps", "Key presses between two falls by gravity (0 turns it off)"
    ),
    lock_delay_steps: int | None = _rule(
        "lock_delay_steps", "Key presses for which a piece may rest before it locks"
    ),
    piece_set: str | None = _rule(
        "piece_set",
        "The pieces, out of IOTSZJL. Shapes of your own go in the config's [piece_set] table",
    ),
    garbage_rows: int | None = _rule("garbage_rows", "Garbage rows on the board at the start"),
    garbage_every: int | None = _rule("garbage_every", "Pieces between two rising garbage rows (0 is never)"),
    start_level: int | None = _rule("start_level", "How many levels above the lowest the game starts"),
    timing: str | None = _rule(
        "timing", "The pace in real time (one of your own goes in the config's [timing] table)"
    ),
) -> None:
    """Typer reads the flags from these parameters."""


def _load_config(context: typer.Context, path: Path | None) -> Path | None:
    if path is not None:
        context.obj = read_config(path, context, context.meta[EVERY_CONFIG_KEY])
        context.default_map = context.obj.flags
    return path


def _declare_config_flag(
    config: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A TOML file whose keys are the flags' names. The command line overrides it.",
            callback=_load_config,
            is_eager=True,
        ),
    ] = None,
) -> None:
    """Typer reads the flag from this parameter."""


class Subcommand(TyperCommand):
    """Has the flags of `shared` beside those of its own function, which finds them in `context.meta`."""

    shared: ClassVar[tuple[Callable[..., None], ...]] = (_declare_config_flag,)

    def __init__(self, name: str | None, **settings: Any) -> None:
        super().__init__(name, **settings)
        self._shared_flags = [flag for declaration in self.shared for flag in _flags_of(declaration)]
        self.params = [*self.params, *self._shared_flags]

    def get_help(self, context: Any) -> str:
        return subcommand_help(self, context)

    def invoke(self, context: Any) -> Any:
        context.meta[_SHARED_VALUES] = {
            flag.name: context.params.pop(flag.name) for flag in self._shared_flags
        }
        return super().invoke(context)


class GameSubcommand(Subcommand):
    shared = (_declare_config_flag, _declare_rule_flags)


def _flags_of(declaration: Callable[..., None]) -> list[Any]:
    app = typer.Typer(add_completion=False)
    app.command()(declaration)
    return typer.main.get_command(app).params


def _is_typed(name: str, context: typer.Context) -> bool:
    source = context.get_parameter_source(name)
    return source is not None and source.name == "COMMANDLINE"
