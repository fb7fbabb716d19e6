"""`bigtetris watch`: an agent's game, in a window or as a recording."""

import os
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
from tetris_cli.options import RuleFlags, Seed, config_tables
from tetris_env.render import THEMES
from tetris_env.rules import nearest_preset
from tetris_env.tasks import TASKS, Task


def command(
    context: typer.Context,
    agent: Annotated[
        str,
        typer.Argument(
            metavar="[AGENT]",
            help="A built-in agent's name, a training run's folder, a weights file, or module:attribute.",
        ),
    ] = "best",
    task: Annotated[
        str | None,
        typer.Option(metavar="NAME", help=f"One of {', '.join(TASKS)}; by default a run's own, or else big."),
    ] = None,
    actions: Annotated[
        str | None, typer.Option(metavar="keys|placements", help="How to play; by keys if the agent can.")
    ] = None,
    obs_type: Annotated[
        str | None, typer.Option(help="What a module:attribute policy is shown; by default the board.")
    ] = None,
    seed: Seed = None,
    max_pieces: Annotated[
        int | None,
        typer.Option(min=1, help="Stop after this many; with --headless, by default the task's cap."),
    ] = None,
    speed: Speed = "1",
    overlay: Annotated[bool, typer.Option(help="Show the agent's best placements and their values.")] = True,
    theme: ThemeName = None,
    record: RecordFile = None,
    headless: Headless = False,
) -> None:
    """Watch an agent play: pause it, step it, speed it up, and see what it thinks of each placement."""
    import tetris_agents
    from tetris_agents.agent import single_env, warn_of_other_actions
    from tetris_agents.run_rules import warn_of_other_rules
    from tetris_cli.arcade.loop import starting
    from tetris_cli.watch.present import Stage
    from tetris_cli.watch.shows import AgentShow

    rule_flags, tables = RuleFlags.of(context), config_tables(context)
    chosen = rule_flags.task(task) if task is not None else _own_task(agent, rule_flags)
    look = ThemeFlags(theme, tables.get("colors", {})).resolve(
        THEMES[rule_flags.preset or nearest_preset(chosen.rules)], chosen.rules.piece_names
    )
    player = tetris_agents.load(agent)
    stage = Stage.prepare(record, headless, parse_speed(speed))
    env_kwargs = {**player.env_kwargs, **({} if obs_type is None else {"obs_type": obs_type})}
    cap = chosen.max_pieces if max_pieces is None and headless else max_pieces
    if actions is None:
        actions = "keys" if isinstance(player, tetris_agents.PlacementAgent) else player.actions
    warn_of_other_rules(agent, chosen)
    with chosen.make(actions, max_pieces=None, **env_kwargs) as env:
        warn_of_other_actions(player, single_env(env).actions)
        with starting():
            show = AgentShow(player, env, look, seed_or_fresh(seed), cap)
        stage.present(show, overlay=overlay, leave_at_end=max_pieces is not None or record is not None)


def _own_task(agent: str, rule_flags: RuleFlags) -> Task:
    """A training run is shown on the rules that it learned."""
    from tetris_agents.run_rules import trained_task

    task = (None if os.path.isfile(agent) else trained_task(agent)) or TASKS["big"]
    return task.with_rules(rule_flags.resolve(task.rules))
