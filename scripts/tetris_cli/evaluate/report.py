"""Evaluations as text or JSON."""

import dataclasses
import json
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from tetris_agents.evaluation import Comparison, Evaluation, compare
from tetris_cli.tables import markdown_table
from tetris_env.support.text import printable
from tetris_env.tasks import TASKS

FORMAT_VERSION = 1
_BAR_COLUMNS = 50


def as_json(evaluations: Sequence[Evaluation]) -> str:
    """The first agent's figures are at the top level; with several, `agents` has those of each."""
    report: dict[str, Any] = {
        "format": "bigtetris-evaluation",
        "version": FORMAT_VERSION,
        "release": version("bigtetris"),
        **evaluations[0].to_dict(),
    }
    if len(evaluations) > 1:
        report["agents"] = [evaluation.to_dict() for evaluation in evaluations]
        report["comparisons"] = [dataclasses.asdict(pair) for pair in _comparisons(evaluations)]
    return json.dumps(report, allow_nan=False)


def as_text(evaluations: Sequence[Evaluation]) -> str:
    parts = [_heading(evaluations[0]), _results_table(evaluations)]
    if len(evaluations) > 1:
        parts += [_comparison_table(evaluations), _bars(evaluations)]
    return "\n\n".join(parts)


def _comparisons(evaluations: Sequence[Evaluation]) -> list[Comparison]:
    return [compare(evaluation, evaluations[0]) for evaluation in evaluations[1:]]


def _heading(evaluation: Evaluation) -> str:
    cap = "no cap" if evaluation.max_pieces is None else f"capped at {evaluation.max_pieces:,} pieces"
    if evaluation.task in TASKS and TASKS[evaluation.task].max_pieces != evaluation.max_pieces:
        cap += " (not the task's own cap)"
    heading = f"Task {evaluation.task}, {cap}, seed {evaluation.seed}. ± is the 95% interval of the mean."
    if evaluation.partial:
        heading += "\nPARTIAL: interrupted. Unfinished games count with what they had reached."
    return heading


def _results_table(evaluations: Sequence[Evaluation]) -> str:
    rows = [_results_row(evaluation) for evaluation in evaluations]
    return markdown_table(list(rows[0]), [list(row.values()) for row in rows], text_columns=2)


def _results_row(evaluation: Evaluation) -> dict[str, str]:
    by_score = evaluation.measure == "score"
    row = {
        "agent": evaluation.agent,
        "by": evaluation.actions,
        "games": f"{evaluation.games:,}",
        evaluation.measure: _with_interval(evaluation.mean, evaluation.ci95),
        "median": _number(evaluation.score_median if by_score else evaluation.lines_median),
    }
    if by_score:
        row["lines"] = _number(evaluation.lines_mean)
    row |= {"game overs": f"{evaluation.game_overs:,}", "capped": f"{evaluation.capped:,}"}
    if evaluation.partial:
        row["unfinished"] = f"{evaluation.unfinished:,}"
    return row | {"decisions/s": f"{evaluation.decisions_per_second:,.0f}"}


def _comparison_table(evaluations: Sequence[Evaluation]) -> str:
    first = evaluations[0]
    header = ["paired by game", f"{first.measure} more than {first.agent}", "wins", "ties", "losses"]
    rows = [
        [
            pair.agent,
            _with_interval(pair.difference_mean, pair.difference_ci95),
            *(f"{count:,}" for count in (pair.wins, pair.ties, pair.losses)),
        ]
        for pair in _comparisons(evaluations)
    ]
    return markdown_table(header, rows)


def _bars(evaluations: Sequence[Evaluation]) -> str:
    """A plot that needs no library: `#` up to the interval, `-` across it, and `o` at the mean."""
    longest = max((evaluation.mean or 0) + (evaluation.ci95 or 0) for evaluation in evaluations) or 1
    name_width = max(len(printable(evaluation.agent)) for evaluation in evaluations)
    lines = []
    for evaluation in evaluations:
        mean, half = evaluation.mean or 0, evaluation.ci95 or 0
        low, middle, high = (
            round(max(0, x) / longest * _BAR_COLUMNS) for x in (mean - half, mean, mean + half)
        )
        bar = "#" * low + "-" * (middle - low) + "o" + "-" * (high - middle)
        lines.append(f"{printable(evaluation.agent):<{name_width}}  {bar} {_number(evaluation.mean)}")
    return "\n".join(lines)


def _with_interval(mean: float | None, half_width: float | None) -> str:
    return _number(mean) if half_width is None else f"{_number(mean)} ± {_number(half_width)}"


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:,.1f}"
