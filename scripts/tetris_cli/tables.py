"""Tables and paragraphs for a terminal of 80 columns. No number and no name is ever split across lines."""

import textwrap
from collections.abc import Callable, Iterable, Sequence

from rich.cells import cell_len

from tetris_env.support.text import printable

COLUMNS = 80
LONGEST_LABEL = 36
"""A longer name would leave its row too little room for the figures."""

Rows = Sequence[Sequence[str]]
"""The first row is the header."""


def markdown_table(rows: Rows, text_columns: int = 1) -> str:
    """The first `text_columns` columns are aligned left, and the rest, which hold numbers, right."""
    header, *body = _padded([[cell.replace("|", r"\|") for cell in row] for row in rows], text_columns)
    rule = ["-" * (cell_len(title) - 1) + "-:"[place >= text_columns] for place, title in enumerate(header)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body))


def plain_table(rows: Rows) -> str:
    header, *body = _padded(rows, text_columns=len(rows[0]))
    rule = ["-" * cell_len(title) for title in header]
    return "\n".join("  ".join(row).rstrip() for row in (header, rule, *body))


def fitted(rows: Rows, draw: Callable[[Rows], str] = markdown_table) -> str:
    """One table if it fits. Else the further columns go to further tables, which repeat the first column."""

    def table_of(columns: Sequence[int]) -> str:
        return draw([[row[column] for column in (0, *columns)] for row in rows])

    tables = [[1]]
    for column in range(2, len(rows[0])):
        if max(map(cell_len, table_of([*tables[-1], column]).splitlines())) <= COLUMNS:
            tables[-1].append(column)
        else:
            tables.append([column])
    return "\n\n".join(map(table_of, tables))


class Labels:
    """Names for a table's rows. A long one becomes [1], [2] and so on, and `legend` spells it out."""

    def __init__(self, names: Iterable[str]) -> None:
        too_long = (name for name in dict.fromkeys(names) if cell_len(printable(name)) > LONGEST_LABEL)
        self._numbers = {name: f"[{number}]" for number, name in enumerate(too_long, 1)}

    def __getitem__(self, name: str) -> str:
        return self._numbers.get(name, printable(name))

    @property
    def legend(self) -> list[str]:
        return [f"{number} {printable(name)}" for name, number in self._numbers.items()]


def wrapped(text: str, first_indent: str = "", indent: str = "") -> str:
    """A paragraph, broken only at spaces."""
    return textwrap.fill(
        text,
        COLUMNS,
        initial_indent=first_indent,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _padded(rows: Rows, text_columns: int) -> list[list[str]]:
    columns = []
    for place, column in enumerate(zip(*rows, strict=True)):
        cells = [printable(cell) for cell in column]
        width = max(3, *map(cell_len, cells))
        gaps = [(cell, " " * (width - cell_len(cell))) for cell in cells]
        columns.append([cell + gap if place < text_columns else gap + cell for cell, gap in gaps])
    return [list(row) for row in zip(*columns, strict=True)]
