"""Draws evaluations of one task side by side."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from tetris_agents.evaluation.results import Evaluation
from tetris_env.support.extras import require
from tetris_env.support.text import printable, shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LONGEST_NAME = 40  # A bot is named by its command, which would leave no room for the plot.
_OUTCOME_COLORS = {"wins": "#0072B2", "draws": "#B8BEC8", "losses": "#D55E00"}


def plot_evaluations(evaluations: Sequence[Evaluation]) -> Figure:
    """Each agent's mean with its 95% interval, beside the share of its games that reach each total.

    For matches, the win rate is beside the wins, draws and losses.
    """
    figure: Figure = require("matplotlib.figure", "train").Figure(figsize=(10, 4), layout="constrained")
    means, games = figure.subplots(1, 2)
    first = evaluations[0]
    names = [shortened(evaluation.agent, _LONGEST_NAME) for evaluation in evaluations]
    _draw_means(means, evaluations, names)
    if first.is_match:
        _draw_outcomes(games, evaluations)
    else:
        _draw_totals(games, evaluations, names)
    for axes in (means, games):
        axes.spines[["top", "right"]].set_visible(False)
    played = f"matches against {shortened(first.opponent, _LONGEST_NAME)}," if first.is_match else "games"
    partial = " (partial)" if first.partial else ""
    grid = f"{first.rules['width']} columns"
    cap = "" if first.max_pieces is None else f", at most {first.max_pieces:,} pieces"
    title = f"{first.task}: {first.games:,} {played} of seed {first.seed}{partial}"
    figure.suptitle(f"{printable(title)}\n{grid}{cap}", parse_math=False)
    return figure


def _draw_means(axes: Axes, evaluations: Sequence[Evaluation], names: list[str]) -> None:
    for row, evaluation in enumerate(evaluations):
        mean, ends = evaluation.mean or 0, evaluation.interval
        errors = None if ends is None else [[abs(end - mean)] for end in ends]
        axes.barh(row, mean, xerr=errors, color=f"C{row}", capsize=4, height=0.6)
    axes.set_yticks(range(len(evaluations)), names, parse_math=False)
    axes.invert_yaxis()
    if evaluations[0].is_match:
        axes.axvline(0.5, color="gray", linestyle=":")
        axes.set(xlabel="win rate, with 95% interval", xlim=(0, 1.02))
    else:
        axes.set_xlabel(f"mean {evaluations[0].measure}, with 95% interval")
        _count_from_zero(axes)


def _draw_totals(axes: Axes, evaluations: Sequence[Evaluation], names: list[str]) -> None:
    for row, evaluation in enumerate(evaluations):
        totals = sorted(evaluation.totals())
        shares = np.linspace(100, 0, len(totals) + 1)
        # Over the frame, which would hide an agent whose totals are all 0.
        axes.step([0, *totals], shares, where="post", color=f"C{row}", clip_on=False, zorder=3)
    axes.set(xlabel=evaluations[0].measure, ylabel="games that got this far, %", ylim=(0, 102))
    axes.locator_params("x", integer=True)
    _count_from_zero(axes)
    # The legend would leave out a name that begins with an underscore.
    legend = axes.legend(axes.lines, ["agent"] * len(names), frameon=False)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, parse_math=False)


def _count_from_zero(axes: Axes) -> None:
    """No total is negative, though an interval from a few games, or Matplotlib's margin, may be."""
    axes.set_xlim(0, max(axes.get_xlim()[1], 1))


def _draw_outcomes(axes: Axes, evaluations: Sequence[Evaluation]) -> None:
    rows, left = range(len(evaluations)), np.zeros(len(evaluations))
    for outcome, color in _OUTCOME_COLORS.items():
        counts = [getattr(evaluation, outcome) for evaluation in evaluations]
        axes.barh(rows, counts, left=left, color=color, height=0.6, label=outcome)
        left = left + counts
    axes.set(xlabel="matches", yticks=[])
    axes.locator_params("x", integer=True)
    axes.invert_yaxis()
    axes.legend(ncols=len(_OUTCOME_COLORS), loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False)
