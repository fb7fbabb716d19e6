"""What the command says about itself: exit statuses, errors, warnings, and commands to paste."""

import re
import shlex
import sys
from collections.abc import Iterable

import mslex

from tetris_env.support.text import printable

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
"""The exit statuses."""

_PLAIN = re.compile(r"[\w@+=:,./-]+")
_SPECIAL_IN_DOUBLE_QUOTES = re.compile(r'["$`%!]|\\\\|\\$')


def print_error(message: object) -> None:
    print(f"bigtetris: error: {printable(message)}", file=sys.stderr)


def print_warning(message: object, *_: object) -> None:
    """It also serves as `warnings.showwarning`."""
    print(f"bigtetris: warning: {printable(message)}", file=sys.stderr)


def shell_command(words: Iterable[str]) -> str:
    """Quoted so that both sh and cmd.exe take it, where possible, and else for this system's shell."""
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    if _PLAIN.fullmatch(word):
        return word
    if not _SPECIAL_IN_DOUBLE_QUOTES.search(word):
        return f'"{word}"'
    return mslex.quote(word) if sys.platform == "win32" else shlex.quote(word)
