"""Boards and pieces as people type them: rows of `.` and `#`, or of 0 and 1, top first."""

import re
import reprlib
import textwrap
from collections.abc import Sequence

import numpy as np

_EMPTY = {".", "_"}
_MAX_CHARACTERS = 4_000_000  # The largest grid has 139,264 cells.
_BITS = re.compile(r"[01]++|[01](?:(?:\s*+[,;]\s*+|\s++)[01])*+")
_ADVICE = "use '#' or a letter for a filled cell and '.' or '_' for an empty one, or only 1 and 0."


def read_board(what: str, picture: object, piece_names: str) -> list[str]:
    """Return rows of `.` and `#` from a multi-line string, a list of rows or a 2-D array of 0 and 1.

    Blank lines, spaces around a row and a byte-order mark are dropped. A letter or a piece's name stands
    for `#`, and `_` for `.`.
    """
    text = _text_of(what, picture)
    return _read_array(what, picture) if text is None else _read_text(what, text, piece_names)


def read_piece(what: str, picture: object, name: str) -> list[list[str]]:
    """Return each way to read a piece's picture, the likelier first: spaces may be empty cells."""
    text = _text_of(what, picture)
    if text is None:
        return [_read_array(what, picture)]
    marks = {mark.upper() for mark in re.sub("[xX]", "#", text) if mark == "#" or mark.isalpha()}
    if len(marks) > 1:
        raise ValueError(
            f"{what} is ambiguous: it is drawn with {' and '.join(map(repr, sorted(marks)[:2]))}, and one "
            "may mean an empty cell. Use one mark for its cells and '.' for the others."
        )
    texts = [text]
    if not set(text) & {*_EMPTY, "0", ",", ";"}:
        lines = textwrap.dedent(re.sub(r"[^\S\t\n]", " ", text)).splitlines()
        if not any("\t" in line.rstrip() for line in lines):  # A tab has no certain width.
            spaced = "\n".join(line.rstrip().replace(" ", ".").replace("1", "#") for line in lines)
            texts.insert(0, spaced)
    readings, refusals = [], []
    for each in texts:
        try:
            readings.append(_read_text(what, each, name))
        except ValueError as refusal:
            refusals.append(refusal)
    if not readings:
        raise refusals[0]
    return readings


def _text_of(what: str, picture: object) -> str | None:
    lines = [picture] if isinstance(picture, str) else picture
    if not (isinstance(lines, Sequence) and all(isinstance(line, str) for line in lines)):
        return None
    if sum(map(len, lines)) > _MAX_CHARACTERS:
        raise ValueError(f"{what} is longer than the limit of {_MAX_CHARACTERS:,} characters.")
    return "\n".join("\n".join(lines).removeprefix("\ufeff").splitlines())


def _read_text(what: str, text: str, piece_names: str) -> list[str]:
    rows = [row.strip() for row in text.splitlines() if row.strip()]
    marks = {mark for mark in set(text) if not mark.isspace()}
    if marks & {"0", "1"} and ("," in marks or marks <= set("01;[]")):
        return _read_bits(what, rows)
    filled = {mark for mark in marks if mark == "#" or mark.isalpha() or mark in piece_names}
    for number, row in enumerate(rows):
        if strange := set(row) - filled - _EMPTY:
            mark = min(strange)
            fault = "is ambiguous: among other marks, it has" if mark in "01" else "has"
            raise ValueError(f"{what} {fault} {mark!r} in row {number}; {_ADVICE}")
    spelling = {ord(mark): "#" if mark in filled else "." for mark in marks}
    return [row.translate(spelling) for row in rows]


def _read_bits(what: str, lines: list[str]) -> list[str]:
    """As typed, saved by a spreadsheet, or printed from a list or an array."""
    rows = [row for line in lines if (row := line.lstrip("[ \t").rstrip("[],; \t"))]
    for number, row in enumerate(rows):
        if not _BITS.fullmatch(row):
            raise ValueError(
                f"{what} is ambiguous: row {number} is {reprlib.repr(row)}; give one 0 or 1 for each cell."
            )
    rows = [re.sub("[^01]", "", row).replace("0", ".").replace("1", "#") for row in rows]
    if len(set(map(len, rows))) > 1:
        raise ValueError(f"{what} has rows of different lengths.")
    return rows


def _read_array(what: str, picture: object) -> list[str]:
    try:
        array = np.asarray(picture)
    except ValueError:
        raise ValueError(f"{what} has rows of different lengths.") from None
    if array.ndim != 2 or array.dtype.kind not in "biuf" or array.size > _MAX_CHARACTERS:
        raise ValueError(
            f"{what} must be rows of '.' and '#', or a 2-D array of 0 and 1; got {reprlib.repr(picture)}."
        )
    if not np.isin(array, (0, 1)).all():
        raise ValueError(f"{what} must hold only 0 (empty) and 1 (filled) when it is an array.")
    return ["".join(row) for row in np.where(array, "#", ".")]
