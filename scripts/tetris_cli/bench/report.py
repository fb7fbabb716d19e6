"""The benchmark's rows as text for a terminal, as Markdown or as JSON."""

import dataclasses
import itertools
import json
import os
import platform
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any, NamedTuple

from llvmlite.binding import get_host_cpu_name

from tetris_cli.bench.rows import Row
from tetris_cli.bench.timing import Bench
from tetris_cli.tables import markdown_table, wrapped

FORMAT_VERSION = 1
_NAME_COLUMNS, _FIGURE_COLUMNS = 68, 10


class _Cells(NamedTuple):
    name: str
    baseline: str
    result: str
    theirs: str
    ratio: str
    target: str


def as_json(rows: Sequence[Row], bench: Bench) -> str:
    return json.dumps(
        {
            "format": "bigtetris-benchmark",
            "version": FORMAT_VERSION,
            "machine": _machine(),
            "rules": bench.rules.to_dict(),
            "effort": bench.effort,
            "rows": [{**dataclasses.asdict(row), "met": row.met} for row in rows],
        }
    )


def as_text(rows: Sequence[Row]) -> str:
    """A row is too wide for a terminal, so its baseline and its target go on lines of their own."""
    parts = [f"{name}\n{'-' * len(name)}\n" + "\n".join(map(_lines, own)) for name, own in _sections(rows)]
    return "\n\n".join([*parts, wrapped(_measured_on())])


def as_markdown(rows: Sequence[Row]) -> str:
    parts = [f"### {name}\n\n{_table(own)}" for name, own in _sections(rows)]
    return "\n\n".join([*parts, _measured_on()])


def short(number: float) -> str:
    """Three significant digits, with k, M or G from a thousand on."""
    rounded = float(f"{number:.3g}")
    for prefix, scale in (("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if abs(rounded) >= scale:
            return f"{rounded / scale:g} {prefix}"
    return f"{rounded:g}"


def _sections(rows: Sequence[Row]) -> list[tuple[str, list[_Cells]]]:
    groups = itertools.groupby(rows, lambda row: row.section)
    return [(section, [_cells(row) for row in own]) for section, own in groups]


def _lines(cells: _Cells) -> str:
    def figure(name: str, value: str) -> str:
        return f"{name:<{_NAME_COLUMNS}}{value:>{_FIGURE_COLUMNS}}"

    lines = [figure(cells.name, cells.result)]
    if cells.baseline:
        lines.append(figure(f"    beside {cells.baseline}", cells.theirs))
    verdicts = [f"{word} {text}" for word, text in (("ratio", cells.ratio), ("target", cells.target)) if text]
    if verdicts:
        lines.append(f"    {'; '.join(verdicts)}")
    return "\n".join(lines)


def _table(rows: Sequence[_Cells]) -> str:
    """Without the columns that are empty."""
    header = ["Measured", "Beside", "Result", "Theirs", "Ratio (range)", "Target"]
    columns = [column for column in zip(header, *rows, strict=True) if any(column[1:])]
    table = list(zip(*columns, strict=True))
    return markdown_table(table, text_columns=2 if "Beside" in table[0] else 1)


def _cells(row: Row) -> _Cells:
    ratio = "" if row.ratio is None else short(row.ratio)
    if row.ratio_range and row.ratio_range[0] != row.ratio_range[1]:
        ratio += f" ({short(row.ratio_range[0])} to {short(row.ratio_range[1])})"
    target = ""
    for words, bound in (("at least", row.at_least), ("at most", row.at_most)):
        if bound is not None:
            shown = short(bound) if row.baseline else _with_unit(bound, row.unit)
            target = f"{words} {shown}: {'met' if row.met else 'MISSED'}"
    theirs = "" if row.baseline_value is None else _with_unit(row.baseline_value, row.unit)
    return _Cells(row.name, row.baseline or "", _with_unit(row.value, row.unit), theirs, ratio, target)


def _with_unit(number: float, unit: str) -> str:
    digits, _, prefix = short(number).partition(" ")
    return f"{short(number)}/s" if unit == "steps/s" else f"{digits} {prefix}{unit}"


def _measured_on() -> str:
    return f"Measured on: {', '.join(f'{name} {value}' for name, value in _machine().items())}."


def _machine() -> dict[str, Any]:
    return {
        "system": f"{platform.system()} {platform.machine()}",
        "processor": get_host_cpu_name(),
        "cores": len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count(),
        **({"load": round(os.getloadavg()[0], 1)} if hasattr(os, "getloadavg") else {}),
        "python": platform.python_version(),
        **{name: version(name) for name in ("bigtetris", "gymnasium", "numpy", "numba")},
    }
