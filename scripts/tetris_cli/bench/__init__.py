"""`bigtetris bench`: speed and memory, each measured beside a baseline in the same run."""

import contextlib
import sys
from pathlib import Path
from typing import Annotated

import typer

from tetris_cli.charts import check_chart_path, save_chart
from tetris_cli.options import JsonOutput, RuleFlags
from tetris_env.support.checks import choose, finite_number

SECTIONS = (
    "keys",
    "placements",
    "moves",
    "frames",
    "versus",
    "observations",
    "unused-rules",
    "agent",
    "own-algorithm",
    "parallel",
    "startup",
    "growth",
    "memory",
)


def command(
    context: typer.Context,
    sections: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SECTION...]", help=f"Some of {', '.join(SECTIONS)}. Default: all."),
    ] = None,
    effort: Annotated[
        float,
        typer.Option(min=0.001, max=100, metavar="N", help="Measure each figure N times as long as usual."),
    ] = 1.0,
    seed: Annotated[
        int, typer.Option(min=0, metavar="N", help="Seeds the games and the random actions.")
    ] = 0,
    peers: Annotated[
        bool,
        typer.Option(
            "--peers",
            help="Also time tetris-gymnasium and Jumanji. The first time, pip installs them (about 1 GB) "
            "in a virtual environment of their own.",
        ),
    ] = False,
    peers_venv: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="That environment's folder. Default: one in your cache folder."),
    ] = None,
    chart: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the rates to a .png, .svg or .pdf file.")
    ] = None,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Print wide Markdown tables, to paste into a document.")
    ] = False,
    as_json: JsonOutput = False,
) -> None:
    """Measure speed and memory.

    Each figure is measured beside a baseline in the same run. All sections together take a few minutes. The
    flags for rules change the game in the sections keys, placements, observations and parallel; their targets
    are then left out.
    """
    from tetris_cli.bench import report
    from tetris_cli.bench.chart import CHARTED_SECTIONS, draw_chart
    from tetris_cli.bench.peers import Peers
    from tetris_cli.bench.sections import run_section
    from tetris_cli.bench.timing import Bench

    rule_flags = RuleFlags.of(context)
    names = list(dict.fromkeys(choose("SECTION", name, SECTIONS) for name in sections or SECTIONS))
    rules, effort = rule_flags.resolve(), finite_number("--effort", effort)
    if chart is not None:
        check_chart_path(chart)
        if not set(names) & set(CHARTED_SECTIONS):
            raise ValueError(f"--chart draws the sections {' and '.join(CHARTED_SECTIONS)}; name one.")
    rows = []
    with Peers(peers_venv) if peers or peers_venv else contextlib.nullcontext() as started_peers:
        bench = Bench(rules, seed, effort, started_peers)
        for name in names:
            print(f"Measuring {name}...", file=sys.stderr, flush=True)
            rows += run_section(name, bench)
    if as_json:
        print(report.as_json(rows, bench))
    else:
        print(report.as_markdown(rows) if markdown else report.as_text(rows))
    if chart is not None:
        save_chart(draw_chart(rows), chart)
