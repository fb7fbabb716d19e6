"""A run's measurements: a row for each record, and their CSV file."""

import csv
import io
import math
import re
import reprlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from tetris_env.support.checks import finite_number
from tetris_env.support.files import read_text, write_atomically

Row = Mapping[str, float]
CLOCKS = ("steps", "seconds", "cpu_seconds")
PROGRESS_FILE = "progress.csv"
_LIMIT_BYTES = 32 << 20


def checked_rows(rows: object) -> list[Row]:
    """Rows that were read from a file, each known to hold the clocks and only numbers."""
    if not isinstance(rows, list) or not all(
        isinstance(row, dict) and set(CLOCKS) < set(row) for row in rows
    ):
        raise ValueError(f"its history must be a list of rows, each with {', '.join(CLOCKS)} and a measure")
    for row in rows:
        for name, value in row.items():
            finite_number(name, value)
    return rows


def write_csv(path: Path, rows: Sequence[Row]) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(text, [*CLOCKS, *measures_of(rows)], lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    write_atomically(path, text.getvalue().encode())


def read_csv(path: Path) -> list[Row]:
    """Undo `write_csv`, also after a spreadsheet has saved the file with semicolons or tabs."""
    lines = [line for line in read_text(path, _LIMIT_BYTES).splitlines() if line.strip(",; \t")]
    delimiter = max(",;\t", key=lines[0].count) if lines else ","
    rows = []
    try:
        header, *body = [*csv.reader(lines, delimiter=delimiter, skipinitialspace=True)] or [[]]
        names = [name.strip().lower() for name in header]
        if not set(CLOCKS) < set(names):
            raise ValueError(f"its first line must name {', '.join(CLOCKS)} and a measure")
        for number, cells in enumerate(body, 2):
            if len(cells) != len(names):
                raise ValueError(f"row {number} has {len(cells)} cells, and the first has {len(names)}")
            filled = ((name, cell.strip()) for name, cell in zip(names, cells, strict=True) if cell.strip())
            rows.append({name: _number(name, cell, decimal_comma=delimiter == ";") for name, cell in filled})
        return sorted(checked_rows(rows), key=lambda row: row["steps"])
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path} cannot be read: {error}") from None


def _number(name: str, cell: str, *, decimal_comma: bool) -> float:
    """Steps are whole, so a fraction there shows that the file groups its thousands."""
    try:
        number = float(cell.replace(",", ".") if decimal_comma else cell)
    except ValueError:
        number = math.nan
    if math.isnan(number) or (name == "steps" and re.fullmatch(r"\d{1,3}[.,]\d{3}", cell)):
        raise ValueError(
            f"{name} must be a plain number, with no thousands separators; got {reprlib.repr(cell)}"
        )
    return number


def curve_of(rows: Sequence[Row], measure: str) -> tuple[list[float], list[float]]:
    """The steps at which it was recorded, and its values."""
    recorded = [row for row in rows if measure in row]
    return [row["steps"] for row in recorded], [row[measure] for row in recorded]


def measures_of(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row if name not in CLOCKS))
