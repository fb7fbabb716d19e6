"""`bigtetris compare`: training runs side by side, across their seeds."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from tetris_cli.options import JsonOutput
from tetris_cli.pictures import check_picture_path, save_picture
from tetris_cli.tables import markdown_table
from tetris_env.support.text import printable

FORMAT_VERSION = 1
_JSON_FIELDS = ("label", "folders", "seeds", "measure", "steps", "values", "mean", "ci95")


def command(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Folders that `train` wrote.")],
    measure: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A column of progress.csv; by default the first measure."),
    ] = None,
    plot: Annotated[
        Path, typer.Option(metavar="FILE", help="Draw the curves to this .png, .svg or .pdf file.")
    ] = Path("compare.png"),
    as_json: JsonOutput = False,
) -> None:
    """Compare training runs. Those that differ only in the seed form a group.

    It prints each group's mean with an interval across its runs, and draws the learning curves.
    """
    from tetris_agents.training import compare_runs, plot_runs

    check_picture_path(plot)
    groups = compare_runs(runs, measure)
    if as_json:
        described = [{name: getattr(group, name) for name in _JSON_FIELDS} for group in groups]
        report = {"format": "bigtetris-comparison", "version": FORMAT_VERSION, "groups": described}
        print(json.dumps(report, default=str, allow_nan=False))
    else:
        print("At each group's last shared step. ± is the 95% interval across its runs.")
        for name in dict.fromkeys(group.measure for group in groups):
            rows = [
                [group.label, f"{len(group.folders):,}", f"{group.steps:,}", _mean(group.mean, group.ci95)]
                for group in groups
                if group.measure == name
            ]
            print("\n" + markdown_table(["group", "runs", "steps", name.replace("_", " ")], rows))
    save_picture(plot_runs(groups), plot)
    print(f"The curves are in {printable(plot)}.", file=sys.stderr)


def _mean(mean: float, half_width: float | None) -> str:
    return f"{mean:,.3f}" if half_width is None else f"{mean:,.3f} ± {half_width:,.3f}"
