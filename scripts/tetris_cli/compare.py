"""`bigtetris compare`: training runs side by side, across their seeds."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tetris_cli.charts import check_chart_path, save_chart
from tetris_cli.options import JsonOutput
from tetris_cli.tables import Labels, fitted, wrapped
from tetris_env.support.text import printable

if TYPE_CHECKING:
    from tetris_agents.training.comparison import RunGroup

FORMAT_VERSION = 1
_JSON_FIELDS = ("label", "folders", "seeds", "measure", "steps", "values", "mean", "ci95")


def command(
    runs: Annotated[
        list[Path], typer.Argument(metavar="RUN...", help="Folders that `bigtetris train` wrote.")
    ],
    measure: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The column of progress.csv to compare. Default: the first measure."
        ),
    ] = None,
    plot: Annotated[
        Path, typer.Option(metavar="FILE", help="Draw the curves to this .png, .svg or .pdf file.")
    ] = Path("compare.png"),
    as_json: JsonOutput = False,
) -> None:
    """Compare training runs across their seeds.

    Runs that differ only in the seed form a group. This prints each group's mean with a 95% interval, and
    draws the learning curves.
    """
    from tetris_agents.training import compare_runs, plot_runs

    check_chart_path(plot)
    groups = compare_runs(runs, measure)
    if as_json:
        described = [{name: getattr(group, name) for name in _JSON_FIELDS} for group in groups]
        report = {"format": "bigtetris-comparison", "version": FORMAT_VERSION, "groups": described}
        print(json.dumps(report, default=str, allow_nan=False))
    else:
        print(_as_text(groups))
    save_chart(plot_runs(groups), plot)
    print(f"The curves are in {printable(plot)}.", file=sys.stderr)


def _as_text(groups: Sequence["RunGroup"]) -> str:
    """A table for each measure."""
    labels = Labels(group.label for group in groups)
    parts = ["At each group's last shared step. ± is the 95% interval across its runs."]
    for measure in dict.fromkeys(group.measure for group in groups):
        rows = [
            [
                labels[group.label],
                f"{len(group.folders):,}",
                f"{group.steps:,}",
                _mean(group.mean, group.ci95),
            ]
            for group in groups
            if group.measure == measure
        ]
        parts.append(fitted([["group", "runs", "steps", measure.replace("_", " ")], *rows]))
    legend = "\n".join(wrapped(line, indent="    ") for line in labels.legend)
    return "\n\n".join(filter(None, [*parts, legend]))


def _mean(mean: float, half_width: float | None) -> str:
    return f"{mean:,.3f}" if half_width is None else f"{mean:,.3f} ± {half_width:,.3f}"
