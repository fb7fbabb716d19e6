"""Reads a `--config` file: TOML whose top-level keys are the flags' names.

One file serves every subcommand. A key that belongs to another subcommand is passed over, and one that
belongs to none is refused.
"""

import re
import reprlib
import tomllib
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperOption

from tetris_agents.support.importing import names_an_attribute
from tetris_agents.tbp import names_a_bot
from tetris_env.support.checks import nearest_hint
from tetris_env.support.files import read_text

LIMIT_BYTES = 1 << 20
RULE_TABLES = ("piece_set", "timing")
TABLES = ("colors", "keys", *RULE_TABLES)
MOST_KEY_PARTS = 16
_RUNS_CODE = ("trust_pickle", "wrapper")
_BACKSLASH_ADVICE = "In double quotes a backslash begins an escape, so put a Windows path in single quotes"

_STRING_OR_COMMENT = re.compile(
    r'"""(?:[^"\\]|\\.|"(?!""))*+"{0,5}|"(?:[^"\\\n]|\\.)*+"?'
    r"|'''(?:[^']|'(?!''))*+'{0,5}|'[^'\n]*+'?|#[^\n]*",
    re.DOTALL,
)
_LONG_KEY = re.compile(rf"(?:\.[ \t]*+[\w-]++[ \t]*+){{{MOST_KEY_PARTS}}}")


@dataclass(frozen=True)
class Config:
    """What a config file says to one subcommand."""

    flags: dict[str, Any] = field(default_factory=dict)
    """Checked values, by the name of the subcommand's parameter."""
    tables: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The `TABLES` that the file has. Whoever uses one checks its entries."""


def flags_by_key(parameters: Iterable[object]) -> dict[str, TyperOption]:
    """Each flag under the keys that a file may give it: `--teleport` and `--no-teleport` are two."""
    return {
        _plain(spelling): parameter
        for parameter in parameters
        if isinstance(parameter, TyperOption) and not parameter.is_eager
        for spelling in (*parameter.opts, *parameter.secondary_opts)
        if spelling.startswith("--")
    }


def read_config(path: Path, context: typer.Context, every_key: Callable[[], Collection[str]]) -> Config:
    """Read and check the file for the subcommand that `context` is running."""
    text = read_text(path, LIMIT_BYTES)
    if _LONG_KEY.search(_STRING_OR_COMMENT.sub("text", text)):  # tomllib's cost grows with its square.
        raise ValueError(f"{path} has a key with more than the limit of {MOST_KEY_PARTS} dotted parts")
    try:
        return _sort_entries(tomllib.loads(text), context, every_key)
    except tomllib.TOMLDecodeError as error:
        advice = _BACKSLASH_ADVICE if "\\" in text else 'Lines look like width = 12 or rules = "big"'
        raise ValueError(f"{path} is not TOML: {error}. {advice}") from None
    except RecursionError:
        raise ValueError(f"{path} is nested too deeply to be a config file") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _sort_entries(
    entries: Mapping[str, Any], context: typer.Context, every_key: Callable[[], Collection[str]]
) -> Config:
    flags = flags_by_key(context.command.params)
    config = Config()
    spellings: dict[str, str] = {}
    for spelling, value in entries.items():
        key = _plain(spelling)
        if key in _RUNS_CODE:
            flag = f"--{key.replace('_', '-')}"
            raise ValueError(
                f"{flag} runs code, so it is never read from a file; give it on the command line"
            )
        if key == "opponent" and names_an_attribute(str(value).strip()):
            raise ValueError(
                f"the opponent {_short(value)} runs code, so it is never read from a file; "
                "give it on the command line"
            )
        if isinstance(value, str) and re.search(r"[\b\t\n\f\r]", value.strip()) and key not in TABLES:
            warnings.warn(f"{spelling} is read as {_short(value)}. {_BACKSLASH_ADVICE}.", stacklevel=1)
        setting = flags[key].name if key in flags else key
        if spellings.setdefault(setting, spelling) != spelling:
            raise ValueError(f"{spellings[setting]!r} and {spelling!r} set the same thing; keep one")
        if key in TABLES and isinstance(value, dict):
            config.tables[key] = value
        elif key in flags:
            config.flags[setting] = _flag_value(flags[key], key, value, context)
        elif key not in (known := {*every_key(), *TABLES}):
            raise ValueError(f"unknown key {_short(spelling)}.{nearest_hint(key, sorted(known))}")
        elif key in TABLES and key not in every_key():
            raise ValueError(f"{spelling!r} must be a table: a line [{key}], then one line for each entry")
    return config


def _flag_value(flag: TyperOption, key: str, value: object, context: typer.Context) -> Any:
    items = value if flag.multiple and isinstance(value, list) else [value]
    if not all(isinstance(item, str | int | float) for item in items):
        raise ValueError(f"{key} takes a number, true, false or quoted text, not {_short(value)}")
    if any(map(names_a_bot, items)):
        raise ValueError(f"{key} names a program to run, which a file may not; give it on the command line")
    # As text, a value meets the very checks that it would meet on the command line.
    words = [str(item).strip() for item in items]
    try:
        checked = flag.process_value(context, words if flag.multiple else words[0])
    except typer.BadParameter as error:
        raise ValueError(f"{key} cannot be {_short(value)}: {error.message}") from None
    if isinstance(checked, Path):
        return checked.expanduser()  # no shell has seen it
    return not checked if key in map(_plain, flag.secondary_opts) else checked


def _short(value: object) -> str:
    shortener = reprlib.Repr()
    shortener.maxstring = 80
    return shortener.repr(value)


def _plain(name: str) -> str:
    return name.strip().lstrip("-").lower().replace("-", "_").replace(" ", "_")
