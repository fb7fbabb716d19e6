"""Pictures of learning curves: of one run, and of groups of runs."""

import io
import math
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tetris_agents.training.comparison import RunGroup, aligned_curves, shared_measures
from tetris_agents.training.history import Row, curve_of, measures_of
from tetris_env.support.extras import require
from tetris_env.support.files import write_atomically
from tetris_env.support.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_PANELS = 12
_LEGEND_LETTERS_PER_INCH = 11
_LEGEND_LINE_INCHES = 0.25
_OVER_THE_FRAME: Mapping[str, Any] = {"clip_on": False, "zorder": 3}  # The frame would hide a curve at 0.


def plot_run(rows: Sequence[Row], title: str) -> "Figure":
    """A panel for each measure, against steps."""
    figure, panels = _empty_panels(measures_of(rows))
    figure.suptitle(title)
    for name, axes in panels.items():
        axes.plot(*curve_of(rows, name), marker=".", **_OVER_THE_FRAME)
        _hide_unused_negatives(axes)
    return figure


def save_curve(path: Path, rows: Sequence[Row], title: str) -> None:
    picture = io.BytesIO()
    plot_run(rows, title).savefig(picture, format="png", dpi=100)
    write_atomically(path, picture.getvalue())


def plot_runs(groups: Sequence[RunGroup]) -> "Figure":
    """A panel for each measure, with each group's mean in a band from its lowest run to its highest."""
    shared = [shared_measures(group.histories) for group in groups]
    names = dict.fromkeys([*(group.measure for group in groups), *(name for each in shared for name in each)])
    figure, panels = _empty_panels(list(names)[:_MOST_PANELS])
    lines = {}
    for number, (group, measures) in enumerate(zip(groups, shared, strict=True)):
        color, linestyle = f"C{number}", ("-", "--", ":")[number // 10 % 3]  # There are ten colours.
        for name in measures & panels.keys():
            axes, (steps, curves) = panels[name], aligned_curves(group.histories, name)
            marker = "o" if len(steps) == 1 else ""
            (lines[group.label],) = axes.plot(
                steps, curves.mean(0), color=color, linestyle=linestyle, marker=marker, **_OVER_THE_FRAME
            )
            axes.fill_between(steps, curves.min(0), curves.max(0), color=color, alpha=0.2, lw=0)
    for axes in panels.values():
        _hide_unused_negatives(axes)
    figure.suptitle("Mean across seeds; the band spans the lowest run to the highest")
    _add_legend(figure, lines)
    return figure


def _empty_panels(measures: Sequence[str]) -> tuple["Figure", dict[str, "Axes"]]:
    columns = min(2, len(measures))
    rows = math.ceil(len(measures) / columns)
    # A bare Figure needs no display, and leaves pyplot's state to the caller.
    figure = require("matplotlib.figure", "train").Figure((5 * columns, 3 * rows), layout="constrained")
    panels = {}
    for index, name in enumerate(measures, 1):
        axes = panels[name] = figure.add_subplot(rows, columns, index, xlabel="steps")
        axes.set_title(printable(name.replace("_", " ")), parse_math=False)
        axes.xaxis.set_major_formatter(require("matplotlib.ticker", "train").EngFormatter())
        axes.locator_params("x", nbins=6)  # More labels would touch.
        axes.grid(alpha=0.3)
    return figure, panels


def _hide_unused_negatives(axes: "Axes") -> None:
    """Matplotlib's margins reach below 0, where no count can be. A curve that stays at 0 gets 0 to 1."""
    axes.set_xlim(left=0)
    bottom, top = axes.get_ylim()
    if bottom < 0 <= axes.dataLim.ymin:
        axes.set_ylim(0, top if axes.dataLim.ymax > 0 else 1)


def _add_legend(figure: "Figure", lines: Mapping[str, Any]) -> None:
    """Below the panels, in a figure that grows to hold it."""
    width = int(_LEGEND_LETTERS_PER_INCH * figure.get_figwidth())
    labels = [textwrap.fill(printable(label), width, break_on_hyphens=False) for label in lines]
    label_lines = sum(label.count("\n") + 1 for label in labels)
    figure.set_figheight(figure.get_figheight() + _LEGEND_LINE_INCHES * label_lines)
    # The legend would leave out a label that begins with an underscore, and read "$" as mathematics.
    legend = figure.legend(lines.values(), ["group"] * len(lines), loc="outside lower center", frameon=False)
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, parse_math=False)
