"""`bigtetris watch`: an agent's game or match, in a window or as a recording."""

import contextlib
from typing import Annotated

import typer

from tetris_cli.arcade.flags import (
    Headless,
    RecordFile,
    Speed,
    ThemeFlags,
    ThemeName,
    parse_speed,
    seed_or_fresh,
)
from tetris_cli.options import (
    AGENT_OR_BOT_HELP,
    Nodes,
    ObsType,
    Opponent,
    RuleFlags,
    Seed,
    ThinkMs,
    TrustPickle,
    Wrappers,
    config_tables,
)
from tetris_env.tasks import TASKS


def command(
    context: typer.Context,
    agent: Annotated[str, typer.Argument(metavar="[AGENT]", help=AGENT_OR_BOT_HELP)] = "best",
    task: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=f"The game: {', '.join(TASKS)}. Default: the one that a run was trained on, or else big.",
        ),
    ] = None,
    opponent: Opponent = None,
    actions: Annotated[
        str | None,
        typer.Option(
            metavar="KIND",
            help="What one step is: keys, placements, moves or frames. Default: keys if the agent can press "
            "them, or frames where the rules have a timing.",
        ),
    ] = None,
    obs_type: ObsType = None,
    wrappers: Wrappers = None,
    trust_pickle: TrustPickle = False,
    nodes: Nodes = None,
    think_ms: ThinkMs = None,
    seed: Seed = None,
    max_pieces: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="Stop after this many. Default: with --headless or in a match, the task's cap.",
        ),
    ] = None,
    speed: Speed = "1",
    overlay: Annotated[bool, typer.Option(help="Show the agent's best placements. On by default.")] = True,
    theme: ThemeName = None,
    record: RecordFile = None,
    headless: Headless = False,
) -> None:
    """Watch an agent play a game or a match.

    In the window you can pause it, step it, speed it up, and see how it rates its placements.

        bigtetris watch runs/first
        bigtetris watch rival --task versus --opponent best
    """
    from tetris_agents.playing.entrants import Entrants
    from tetris_cli.watch.preparing import preparing
    from tetris_cli.watch.present import Stage
    from tetris_cli.watch.request import Request

    request = Request(
        agent=agent,
        opponent=opponent,
        wrappers=wrappers or (),
        trust_pickle=trust_pickle,
        task=task,
        actions=actions,
        obs_type=obs_type,
        max_pieces=max_pieces,
        seed=seed_or_fresh(seed),
        overlay=overlay,
        rule_flags=RuleFlags.of(context),
        theme_flags=ThemeFlags(theme, config_tables(context).get("colors", {})),
        prepare_stage=lambda: Stage.prepare(record, headless, parse_speed(speed)),
    )
    with contextlib.ExitStack() as stack:
        entrants = stack.enter_context(contextlib.closing(Entrants(trust_pickle, nodes, think_ms)))
        with preparing() as preparation:
            stage, playback = request.open(entrants, preparation, stack)
            playback.picture()  # The agent may have to think for the first one.
        stage.present(playback, preparation.window, leave_at_end=max_pieces is not None or record is not None)
