"""`bigtetris rules`: the presets as a table, or one set of rules as TOML."""

from dataclasses import replace
from typing import Annotated

import tomli_w
import typer

from tetris_cli.options import RuleFlags
from tetris_cli.tables import fitted, plain_table
from tetris_env.rules import PRESETS, RULE_FIELDS
from tetris_env.support.checks import choose


def command(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="The preset to print.")] = None,
) -> None:
    """List the presets, or print one as a file for --config.

    The flags for rules change what is printed:

        bigtetris rules guideline --width 30 > wide.toml
    """
    rule_flags = RuleFlags.of(context)
    if name is not None:
        rule_flags = replace(rule_flags, preset=choose("preset", name, PRESETS))
    if rule_flags.given:
        print(_as_toml(rule_flags), end="")
    else:
        _print_presets()


def _as_toml(rule_flags: RuleFlags) -> str:
    # The preset's name stays in the file because it also picks the theme.
    return tomli_w.dumps({"rules": rule_flags.preset or "big", **rule_flags.resolve().to_dict()})


def _print_presets() -> None:
    rows = [[field, *(str(getattr(rules, field)) for rules in PRESETS.values())] for field in RULE_FIELDS]
    print(fitted([["preset", *PRESETS], *rows], plain_table))
    print("\nheight counts the visible rows: big's 20x40 grid has 36, under 4 hidden ones.")
    print("A timing of None is the pace of the preset's own theme.")
    print("`bigtetris rules NAME` prints a preset as a file for --config.")
