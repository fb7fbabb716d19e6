"""`bigtetris evaluate`: measure agents on seeded games."""

import contextlib
import sys
from pathlib import Path
from typing import Annotated

import typer

from tetris_cli.charts import check_chart_path, save_chart
from tetris_cli.options import (
    AGENT_OR_BOT_HELP,
    JsonOutput,
    Nodes,
    ObsType,
    Opponent,
    RayAddress,
    RuleFlags,
    ThinkMs,
    TrustPickle,
    WorkerCount,
    Wrappers,
)
from tetris_env.tasks import TASKS


def command(
    context: typer.Context,
    agents: Annotated[list[str], typer.Argument(metavar="AGENT...", help=AGENT_OR_BOT_HELP)],
    task: Annotated[str, typer.Option(metavar="NAME", help=f"The game: {', '.join(TASKS)}.")] = "big",
    opponent: Opponent = None,
    actions: Annotated[
        str | None,
        typer.Option(
            metavar="KIND", help="What one step is: keys, placements, moves or frames. Default: the task's."
        ),
    ] = None,
    games: Annotated[
        int, typer.Option(metavar="N", help="Games for each agent. Matches are rounded up to an even number.")
    ] = 20,
    seed: Annotated[
        int, typer.Option(metavar="N", help="Chooses the games. Every agent plays the same ones.")
    ] = 0,
    max_pieces: Annotated[
        int | None, typer.Option(metavar="N", help="End each game after this many. Default: the task's cap.")
    ] = None,
    obs_type: ObsType = None,
    wrappers: Wrappers = None,
    trust_pickle: TrustPickle = False,
    nodes: Nodes = None,
    think_ms: ThinkMs = None,
    workers: WorkerCount = 1,
    ray: RayAddress = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the results to a .png, .svg or .pdf file.")
    ] = None,
    as_json: JsonOutput = False,
) -> None:
    """Measure agents on seeded games.

    With several agents, each is also compared with the first, game by game. Ctrl-C prints the results so far,
    marked as partial.

        bigtetris evaluate runs/first bcts --games 100
    """
    from tetris_agents.evaluation import EvaluationInterrupted, evaluate_all, plot_evaluations
    from tetris_cli.evaluate import report

    rule_flags = RuleFlags.of(context)
    chosen = rule_flags.task(task)
    if plot is not None:
        check_chart_path(plot)
    if chosen.max_pieces is None and chosen.max_lines is None and max_pieces is None:
        print("This task has no cap. Ctrl-C prints the results so far.", file=sys.stderr)
    try:
        with contextlib.redirect_stdout(sys.stderr):  # What a policy prints is no part of the results.
            evaluations = evaluate_all(
                agents,
                chosen,
                games,
                seed,
                opponent=opponent,
                actions=actions,
                max_pieces=max_pieces,
                env_kwargs={} if obs_type is None else {"obs_type": obs_type},
                wrappers=wrappers,
                trust_pickle=trust_pickle,
                nodes=nodes,
                think_ms=think_ms,
                workers=workers,
                ray_address=ray,
                progress=True,
            )
    except EvaluationInterrupted as interruption:
        evaluations = interruption.evaluations
    print(report.as_json(evaluations) if as_json else report.as_text(evaluations))
    if plot is not None:
        save_chart(plot_evaluations(evaluations), plot)
    if evaluations[0].partial:
        raise KeyboardInterrupt  # For the exit status that Ctrl-C gives everywhere else.
