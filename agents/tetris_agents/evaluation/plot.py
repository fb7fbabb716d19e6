"""Draws evaluations of one task side by side."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from tetris_agents.evaluation.results import Evaluation
from tetris_env.support.extras import require
from tetris_env.support.text import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot_evaluations(evaluations: Sequence[Evaluation]) -> Figure:
    """Each agent's mean with its 95% interval, beside the share of its games that reach each total."""
    figure: Figure = require("matplotlib.figure", "train").Figure(figsize=(10, 4), layout="constrained")
    means, reached = figure.subplots(1, 2)
    first = evaluations[0]
    for row, evaluation in enumerate(evaluations):
        color = f"C{row}"
        means.barh(row, evaluation.mean or 0, xerr=evaluation.ci95, color=color, capsize=4, height=0.6)
        totals = np.sort([getattr(result, evaluation.measure) for result in evaluation.results])
        shares = np.linspace(100, 0, len(totals) + 1)
        reached.step([0, *totals], shares, where="post", color=color)
    names = [printable(evaluation.agent) for evaluation in evaluations]
    means.set_yticks(range(len(evaluations)), names, parse_math=False)
    means.invert_yaxis()
    means.set_xlabel(f"mean {first.measure}, with 95% interval")
    reached.set(xlabel=first.measure, ylabel="games that got this far, %", xlim=(0, None), ylim=(0, 102))
    # The legend would leave out a name that begins with an underscore.
    legend = reached.legend(reached.lines, ["agent"] * len(names), frameon=False)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, parse_math=False)
    for axes in (means, reached):
        axes.spines[["top", "right"]].set_visible(False)
    partial = " (partial)" if first.partial else ""
    figure.suptitle(
        printable(f"{first.task}: {first.games:,} games of seed {first.seed}{partial}"), parse_math=False
    )
    return figure
