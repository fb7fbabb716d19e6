"""The benchmark's rates as a bar chart."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tetris_cli.bench.report import short
from tetris_cli.bench.rows import Row
from tetris_env.support.extras import require

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CHARTED_SECTIONS = ("keys", "placements")
_OURS, _THEIRS = "#1E90FF", "#9AA0A6"


def draw_chart(rows: Sequence[Row]) -> Figure:
    """One panel for each board in the sections that have peers, fastest first."""
    panels: dict[str, dict[str, tuple[float, str]]] = {}
    for row in (row for row in rows if row.section in CHARTED_SECTIONS):
        name, _, board = row.name.rpartition(", ")
        bars = panels.setdefault(f"{row.section.capitalize()}, {board}", {})
        bars[f"BigTetris, {name}"] = (row.value, _OURS)
        if row.baseline and row.baseline_value:
            bars[row.baseline.removesuffix(f", {board}")] = (row.baseline_value, _THEIRS)

    heights = [len(bars) for bars in panels.values()]
    size = (10, 0.27 * sum(heights) + 0.5 * len(panels) + 0.5)
    figure: Figure = require("matplotlib.figure", "train").Figure(figsize=size, layout="constrained")
    column = figure.subplots(len(panels), sharex=True, height_ratios=heights, squeeze=False)[:, 0]
    for axes, (title, bars) in zip(column, panels.items(), strict=True):
        names = sorted(bars, key=bars.__getitem__)
        rates, colors = zip(*map(bars.__getitem__, names), strict=True)
        axes.bar_label(axes.barh(names, rates, color=colors, log=True), [*map(short, rates)], padding=3)
        axes.set_title(title, loc="left")
        axes.spines[["top", "right"]].set_visible(False)
    fastest = max(rate for bars in panels.values() for rate, _ in bars.values())
    column[-1].set(xlabel="steps a second (logarithmic)", xlim=(1, 5 * fastest))
    return figure
