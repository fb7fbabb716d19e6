"""Evaluations as text or JSON."""

import dataclasses
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from tetris_agents.evaluation import Comparison, Evaluation, compare
from tetris_cli.tables import markdown_table
from tetris_env.support.text import printable
from tetris_env.tasks import TASKS

FORMAT_VERSION = 1
_BAR_COLUMNS = 50
_MOST_REASONS = 10
_TENTHS, _PERCENT = ",.1f", ".1%"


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
    parts = [_heading(evaluations[0]), _results_table(evaluations), _survival_table(evaluations)]
    if len(evaluations) > 1:
        parts += [_comparison_table(evaluations), _bars(evaluations)]
    return "\n\n".join(filter(None, [*parts, _budgets(evaluations), *map(_forfeits, evaluations)]))


def _comparisons(evaluations: Sequence[Evaluation]) -> list[Comparison]:
    return [compare(evaluation, evaluations[0]) for evaluation in evaluations[1:]]


def _heading(evaluation: Evaluation) -> str:
    caps = {
        "turns" if evaluation.is_match else "pieces": evaluation.max_pieces,
        "lines": evaluation.max_lines,
    }
    ends = " or ".join(f"{count:,} {unit}" for unit, count in caps.items() if count is not None)
    cap = f"{'a draw' if evaluation.is_match else 'capped'} at {ends}" if ends else "no cap"
    if evaluation.task in TASKS and TASKS[evaluation.task].max_pieces != evaluation.max_pieces:
        cap += " (not the task's own cap)"
    if evaluation.tap_frames is not None:
        cap += f", tap_frames={evaluation.tap_frames}"
    heading = f"Task {evaluation.task}, {cap}, seed {evaluation.seed}."
    if evaluation.is_match:
        opponent = _with_budget(evaluation.opponent, evaluation.opponent_budget)
        heading += f"\n{evaluation.games:,} matches against {opponent}. A draw counts half."
        unfinished = "matches are left out of the win rate"
    else:
        heading += " ± is the 95% interval of the mean."
        unfinished = "games count with what they had reached"
    return f"{heading}\nPARTIAL: interrupted. Unfinished {unfinished}." if evaluation.partial else heading


def _with_budget(name: str | None, budget: Mapping[str, float] | None) -> str:
    flags = (f"--{key.replace('_', '-')} {value:.10g}" for key, value in (budget or {}).items())
    return printable(f"{name} ({' '.join(flags)})" if budget else name)


def _budgets(evaluations: Sequence[Evaluation]) -> str:
    agents = [_with_budget(each.agent, each.budget) for each in evaluations if each.budget]
    return f"Budget for each move: {', '.join(agents)}." if agents else ""


def _results_table(evaluations: Sequence[Evaluation]) -> str:
    first = evaluations[0]
    columns = {"attack": _attack_columns, "win_rate": _match_columns}.get(first.measure, _game_columns)
    # The tasks that are played by moves have no room for a column that says so.
    says_how = columns is _game_columns or any(each.actions != "moves" for each in evaluations)
    rows = []
    for each in evaluations:
        row = {"agent": each.agent, **({"by": each.actions} if says_how else {}), **columns(each)}
        if first.partial:
            row["unfinished"] = f"{each.unfinished:,}"
        if not first.is_match:
            row["decisions/s"] = f"{each.decisions_per_second:,.0f}"
        rows.append(row)
    return markdown_table(list(rows[0]), [list(row.values()) for row in rows], text_columns=1 + says_how)


def _game_columns(evaluation: Evaluation) -> dict[str, str]:
    row = {
        "games": f"{evaluation.games:,}",
        evaluation.measure: _with_interval(evaluation.mean, evaluation.ci95),
        "median": _number(getattr(evaluation, f"{evaluation.measure}_median")),
    }
    if evaluation.measure != "lines":
        row["lines"] = _number(evaluation.lines_mean)
    return row | {"game overs": f"{evaluation.game_overs:,}", "capped": f"{evaluation.capped:,}"}


def _attack_columns(evaluation: Evaluation) -> dict[str, str]:
    return {
        "games": f"{evaluation.games:,}",
        "attack": _with_interval(evaluation.mean, evaluation.ci95),
        "per piece": _number(evaluation.attack_per_piece, ".3f"),
        "game overs": f"{evaluation.game_overs:,}",
    }


def _match_columns(evaluation: Evaluation) -> dict[str, str]:
    ends = evaluation.interval
    return {
        "win rate": _number(evaluation.win_rate, _PERCENT),
        "95% interval": "-" if ends is None else f"{100 * ends[0]:.1f}-{ends[1]:.1%}",
        **{name: f"{getattr(evaluation, name):,}" for name in ("wins", "draws", "losses")},
        "attack/turn": _number(evaluation.attack_per_piece, ".3f"),
    }


def _survival_table(evaluations: Sequence[Evaluation]) -> str:
    """Only where games were cut short: otherwise its figure is the mean."""
    if evaluations[0].measure != "lines" or all(each.game_overs == each.games for each in evaluations):
        return ""
    rows = []
    for each in evaluations:
        low, high = each.lines_per_game_over_low, each.lines_per_game_over_high
        ends = "-" if low is None else f"above {low:,.0f}" if high is None else f"{low:,.0f} to {high:,.0f}"
        rows.append([each.agent, _number(each.lines_per_game_over, ",.0f"), ends])
    table = markdown_table(["agent", "lines per game over", "95% interval"], rows)
    return f"{table}\n\nThat estimates games without a cap, if the risk of losing is constant."


def _forfeits(evaluation: Evaluation) -> str:
    """A line for each reason."""
    games = defaultdict(list)
    for forfeit in evaluation.forfeits:
        games[forfeit["player"], forfeit["reason"]].append(forfeit["game"])
    lines = []
    for (player, reason), (first, *others) in games.items():
        who = evaluation.agent if player == "agent" else f"{evaluation.opponent}, against {evaluation.agent},"
        more = f" and {len(others):,} more" if others else ""
        lines.append(printable(f"{who} forfeited game {first}{more}: {reason}"))
    if len(lines) > _MOST_REASONS:
        lines[_MOST_REASONS:] = [f"There are {len(lines) - _MOST_REASONS:,} more reasons; --json lists all."]
    return "\n".join(lines)


def _comparison_table(evaluations: Sequence[Evaluation]) -> str:
    first = evaluations[0]
    header = ["paired by game", f"{first.measure} more than {first.agent}", "wins", "ties", "losses"]
    if first.is_match:
        header[1:] = [f"win rate more than {first.agent}", "better", "same", "worse"]
    rows = [
        [
            pair.agent,
            _with_interval(pair.difference_mean, pair.difference_ci95, _style(first)),
            *(f"{count:,}" for count in (pair.wins, pair.ties, pair.losses)),
        ]
        for pair in _comparisons(evaluations)
    ]
    return markdown_table(header, rows)


def _bars(evaluations: Sequence[Evaluation]) -> str:
    """A plot that needs no library: `#` up to the interval, `-` across it, and `o` at the mean."""
    ends = [evaluation.interval or (evaluation.mean or 0,) * 2 for evaluation in evaluations]
    longest = max(end for _, end in ends) or 1
    name_width = max(len(printable(evaluation.agent)) for evaluation in evaluations)
    lines = []
    for evaluation, (start, end) in zip(evaluations, ends, strict=True):
        marks = start, evaluation.mean or 0, end
        low, middle, high = (round(max(0, mark) / longest * _BAR_COLUMNS) for mark in marks)
        bar = "#" * low + "-" * (middle - low) + "o" + "-" * (high - middle)
        mean = _number(evaluation.mean, _style(evaluation))
        lines.append(f"{printable(evaluation.agent):<{name_width}}  {bar} {mean}")
    return "\n".join(lines)


def _style(evaluation: Evaluation) -> str:
    return _PERCENT if evaluation.is_match else _TENTHS


def _with_interval(mean: float | None, half_width: float | None, style: str = _TENTHS) -> str:
    return _number(mean, style) + ("" if half_width is None else f" ± {half_width:{style}}")


def _number(value: float | None, style: str = _TENTHS) -> str:
    return "-" if value is None else format(value, style)
