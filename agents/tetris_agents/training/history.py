"""A run's measurements: a row for each record, and their CSV file."""

import contextlib
import csv
import io
import math
import re
import reprlib
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from tetris_env.support.checks import finite_number
from tetris_env.support.files import read_text, write_atomically

Row = Mapping[str, float]
CLOCKS = ("steps", "seconds", "cpu_seconds")
PROGRESS_FILE = "progress.csv"
_LIMIT_BYTES = 32 << 20
_LOOKS_NUMERIC = re.compile(r"[-+]?(?:[\d.,][\d.,\se+-]*|nan|inf)", re.IGNORECASE)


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
    """Undo `write_csv`, also after a spreadsheet has saved the file in its own way."""
    lines = read_text(path, _LIMIT_BYTES).splitlines()
    try:
        cells = _without_text_columns(path, _cells_by_row(lines))
        # The file has decimal commas if some comma cannot be a thousands separator, or no number has a point.
        every_cell = [cell for row in cells.values() for cell in row.values()]
        decimal_comma = not any("." in cell for cell in every_cell) or any(
            re.search(r",(?!\d{3}\b)", cell) for cell in every_cell
        )
        rows = [
            {name: _number(number, name, cell, decimal_comma=decimal_comma) for name, cell in row.items()}
            for number, row in cells.items()
        ]
        return sorted(checked_rows(rows), key=lambda row: row["steps"])
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path} cannot be read: {error}") from None


def _cells_by_row(lines: Sequence[str]) -> dict[int, dict[str, str]]:
    """The filled cells below the header, by row number and column name. A title above it is passed over."""
    start = next((at for at, line in enumerate(lines) if re.search("cpu.seconds", line, re.IGNORECASE)), 0)
    delimiter = max(",;\t", key=lines[start].count) if lines else ","
    header, *body = [*csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)] or [[]]
    names = ["_".join(name.lower().split()) for name in header]
    if not set(CLOCKS) < set(names):
        raise ValueError(f"its first line must name {', '.join(CLOCKS)} and a measure")
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise ValueError(f"it has two columns named {reprlib.repr(repeated[0])}")
    rows = {}
    for number, cells in enumerate(body, start + 2):
        if not "".join(cells).strip():
            continue
        if len(cells) != len(names):
            raise ValueError(f"row {number} has {len(cells)} cells, and the header has {len(names)}")
        rows[number] = {name: cell.strip() for name, cell in zip(names, cells, strict=True) if cell.strip()}
        if missing := [name for name in CLOCKS if name not in rows[number]]:
            raise ValueError(f"row {number}: {missing[0]} is empty")
    return rows


def _without_text_columns(path: Path, rows: dict[int, dict[str, str]]) -> dict[int, dict[str, str]]:
    """Such as a user's notes."""
    cells = [cell for row in rows.values() for cell in row.items()]
    kept = {*CLOCKS, *(name for name, cell in cells if _LOOKS_NUMERIC.fullmatch(cell))}
    for name in sorted({name for name, _ in cells} - kept):
        warnings.warn(
            f"{path}: the column {reprlib.repr(name)} has no numbers, and is left out.", stacklevel=1
        )
    return {number: {name: row[name] for name in row if name in kept} for number, row in rows.items()}


def _number(row: int, name: str, cell: str, *, decimal_comma: bool) -> float:
    """The mark that is not the decimal one would be a thousands separator, and so would any in `steps`."""
    is_grouped = (decimal_comma and "." in cell) or (
        name == "steps" and re.fullmatch(r"\d{1,3}[.,]\d{3}", cell)
    )
    with contextlib.suppress(ValueError):
        number = float(cell.replace(",", ".") if decimal_comma else cell)
        if math.isfinite(number) and not is_grouped:
            return number
    raise ValueError(
        f"row {row}: {name} must be a plain number, with no thousands separators; got {reprlib.repr(cell)}"
    )


def curve_of(rows: Sequence[Row], measure: str) -> tuple[list[float], list[float]]:
    """The steps at which it was recorded, and its values."""
    recorded = [row for row in rows if measure in row]
    return [row["steps"] for row in recorded], [row[measure] for row in recorded]


def measures_of(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row if name not in CLOCKS))
