"""Evaluations as text or JSON."""

import dataclasses
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from rich.cells import cell_len, set_cell_size

from tetris_agents.evaluation import Comparison, Evaluation, compare
from tetris_cli.tables import COLUMNS, Labels, fitted, wrapped
from tetris_env.support.text import printable
from tetris_env.tasks import TASKS

FORMAT_VERSION = 1
_LONGEST_BAR = 50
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
    first = evaluations[0]
    labels = Labels([*(each.agent for each in evaluations), first.opponent or ""])
    parts = [
        _heading(evaluations, labels),
        "\n".join(labels.legend),
        _results_table(evaluations, labels),
        _survival_table(evaluations, labels),
    ]
    if len(evaluations) > 1:
        parts += [_comparison_table(evaluations, labels), _bars(evaluations, labels)]
    parts += [_budgets(evaluations, labels), *(_forfeits(each, labels) for each in evaluations)]
    return "\n\n".join(filter(None, parts))


def _comparisons(evaluations: Sequence[Evaluation]) -> list[Comparison]:
    return [compare(evaluation, evaluations[0]) for evaluation in evaluations[1:]]


def _heading(evaluations: Sequence[Evaluation], labels: Labels) -> str:
    first, shared = evaluations[0], _shared_columns(evaluations)
    lines = [wrapped(f"Task {first.task}, {_cap(first)}, seed {first.seed}.")]
    if first.is_match:
        played = f"{shared.get('games', 'All')} matches against {labels[first.opponent or '']}"
    else:
        played = f"{shared['games']} game{'s' * (first.games != 1)}" if "games" in shared else ""
    if "by" in shared:
        played = f"{played}, by {shared['by']}" if played else f"By {shared['by']}"
    note = "A draw counts half." if first.is_match else "± is the 95% interval of the mean."
    separator = " " if cell_len(f"{played}. {note}") <= COLUMNS else "\n"
    lines.append(f"{played}.{separator}{note}" if played else note)
    if first.partial and first.is_match:
        lines.append("PARTIAL: interrupted. Unfinished matches are left out of the win rate.")
    elif first.partial:
        lines.append("PARTIAL: interrupted. Unfinished games count with what they had reached.")
    return "\n".join(lines)


def _cap(evaluation: Evaluation) -> str:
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
    return cap


def _budgets(evaluations: Sequence[Evaluation], labels: Labels) -> str:
    first = evaluations[0]
    budgets = [(each.agent, each.budget) for each in evaluations]
    if first.opponent is not None:
        budgets.append((first.opponent, first.opponent_budget))
    lines = [f"  {labels[name]}: {_as_flags(budget)}" for name, budget in budgets if budget]
    return "\n".join(["Budget for each move:", *dict.fromkeys(lines)]) if lines else ""


def _as_flags(budget: Mapping[str, float]) -> str:
    return " ".join(f"--{key.replace('_', '-')} {value:.10g}" for key, value in budget.items())


def _setting_columns(evaluation: Evaluation) -> dict[str, str]:
    return {"by": evaluation.actions, "games": f"{evaluation.games:,}"}


def _shared_columns(evaluations: Sequence[Evaluation]) -> dict[str, str]:
    """What is the same for every agent stands in the heading, which leaves the table more room."""
    first, *others = map(_setting_columns, evaluations)
    return {title: cell for title, cell in first.items() if all(other[title] == cell for other in others)}


def _results_table(evaluations: Sequence[Evaluation], labels: Labels) -> str:
    first, shared = evaluations[0], _shared_columns(evaluations)
    columns = {"attack": _attack_columns, "win_rate": _match_columns}.get(first.measure, _game_columns)
    rows = []
    for each in evaluations:
        setting = {title: cell for title, cell in _setting_columns(each).items() if title not in shared}
        row = {"agent": labels[each.agent], **setting, **columns(each)}
        if first.partial:
            row["unfinished"] = f"{each.unfinished:,}"
        if not first.is_match:
            row["decisions/s"] = f"{each.decisions_per_second:,.0f}"
        rows.append(row)
    return fitted([list(rows[0]), *(list(row.values()) for row in rows)])


def _game_columns(evaluation: Evaluation) -> dict[str, str]:
    row = {
        evaluation.measure: _with_interval(evaluation.mean, evaluation.ci95),
        "median": _number(getattr(evaluation, f"{evaluation.measure}_median")),
    }
    if evaluation.measure != "lines":
        row["lines"] = _number(evaluation.lines_mean)
    return row | {"game overs": f"{evaluation.game_overs:,}", "capped": f"{evaluation.capped:,}"}


def _attack_columns(evaluation: Evaluation) -> dict[str, str]:
    return {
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


def _survival_table(evaluations: Sequence[Evaluation], labels: Labels) -> str:
    """Only where games were cut short: otherwise its figure is the mean."""
    if evaluations[0].measure != "lines" or all(each.game_overs == each.games for each in evaluations):
        return ""
    rows = []
    for each in evaluations:
        low, high = each.lines_per_game_over_low, each.lines_per_game_over_high
        ends = "-" if low is None else f"above {low:,.0f}" if high is None else f"{low:,.0f} to {high:,.0f}"
        rows.append([labels[each.agent], _number(each.lines_per_game_over, ",.0f"), ends])
    table = fitted([["agent", "lines per game over", "95% interval"], *rows])
    return f"{table}\n\nThat estimates games without a cap, if the risk of losing is constant."


def _forfeits(evaluation: Evaluation, labels: Labels) -> str:
    """A line for each reason."""
    games = defaultdict(list)
    for forfeit in evaluation.forfeits:
        games[forfeit["player"], forfeit["reason"]].append(forfeit["game"])
    agent, lines = labels[evaluation.agent], []
    for (player, reason), (first, *others) in games.items():
        who = agent if player == "agent" else f"{labels[evaluation.opponent or '']}, against {agent},"
        more = f" and {len(others):,} more" if others else ""
        lines.append(f"{who} forfeited game {first}{more}: {printable(reason)}")
    if len(lines) > _MOST_REASONS:
        lines[_MOST_REASONS:] = [f"There are {len(lines) - _MOST_REASONS:,} more reasons; --json lists all."]
    return "\n".join(lines)


def _comparison_table(evaluations: Sequence[Evaluation], labels: Labels) -> str:
    first = evaluations[0]
    counts = ("better", "same", "worse") if first.is_match else ("wins", "ties", "losses")
    rows = [
        [
            labels[pair.agent],
            _with_interval(pair.difference_mean, pair.difference_ci95, _style(first)),
            *(f"{count:,}" for count in (pair.wins, pair.ties, pair.losses)),
        ]
        for pair in _comparisons(evaluations)
    ]
    table = fitted([["agent", f"difference in {first.measure.replace('_', ' ')}", *counts], *rows])
    return f"Compared with {labels[first.agent]}, game by game:\n\n{table}"


def _bars(evaluations: Sequence[Evaluation], labels: Labels) -> str:
    """A plot that needs no library: `#` up to the interval, `-` across it, and `o` at the mean."""
    ends = [each.interval or (each.mean or 0,) * 2 for each in evaluations]
    means = [_number(each.mean, _style(each)) for each in evaluations]
    name_width = max(cell_len(labels[each.agent]) for each in evaluations)
    room = COLUMNS - name_width - len("  o ") - max(map(len, means))
    scale = min(room, _LONGEST_BAR) / (max(end for _, end in ends) or 1)
    lines = []
    for each, (start, end), mean in zip(evaluations, ends, means, strict=True):
        low, middle, high = (round(max(0, mark) * scale) for mark in (start, each.mean or 0, end))
        bar = "#" * low + "-" * (middle - low) + "o" + "-" * (high - middle)
        lines.append(f"{set_cell_size(labels[each.agent], name_width)}  {bar} {mean}")
    return "\n".join(lines)


def _style(evaluation: Evaluation) -> str:
    return _PERCENT if evaluation.is_match else _TENTHS


def _with_interval(mean: float | None, half_width: float | None, style: str = _TENTHS) -> str:
    return _number(mean, style) + ("" if half_width is None else f" ± {half_width:{style}}")


def _number(value: float | None, style: str = _TENTHS) -> str:
    return "-" if value is None else format(value, style)
