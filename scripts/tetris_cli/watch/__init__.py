"""`bigtetris watch`: an agent's game, in a window or as a recording."""

import contextlib
import functools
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
from tetris_cli.options import RuleFlags, Seed, TrustPickle, Wrappers, config_tables
from tetris_env.render import THEMES
from tetris_env.rules import nearest_preset
from tetris_env.tasks import TASKS


def command(
    context: typer.Context,
    agent: Annotated[
        str,
        typer.Argument(
            metavar="[AGENT]",
            help="A built-in name, a run's folder, a weights file, an SB3 .zip, or module:attribute.",
        ),
    ] = "best",
    task: Annotated[
        str | None,
        typer.Option(metavar="NAME", help=f"One of {', '.join(TASKS)}; by default a run's own, or else big."),
    ] = None,
    actions: Annotated[
        str | None,
        typer.Option(metavar="keys|placements|moves", help="How to play; by keys if the agent can."),
    ] = None,
    obs_type: Annotated[
        str | None, typer.Option(help="What a module:attribute policy is shown; by default the board.")
    ] = None,
    wrappers: Wrappers = None,
    trust_pickle: TrustPickle = False,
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
    from tetris_agents.run_rules import trained_task, warn_of_other_rules
    from tetris_agents.wrapped_play import checked_wrappers, inferred_obs_type
    from tetris_cli.arcade.loop import starting
    from tetris_cli.watch.present import Stage
    from tetris_cli.watch.shows import AgentShow
    from tetris_cli.watch.wrapped_show import WrappedShow

    rule_flags, tables = RuleFlags.of(context), config_tables(context)
    player, wrapping = tetris_agents.load(agent, trust_pickle=trust_pickle), checked_wrappers(wrappers)
    if task is not None:
        chosen = rule_flags.task(task)
    else:  # A run is shown on the rules that it learned. Of single files, only some kinds name their rules.
        own = trained_task(None if os.path.isfile(agent) else agent, player) or TASKS["big"]
        chosen = own.with_rules(rule_flags.resolve(own.rules))
    look = ThemeFlags(theme, tables.get("colors", {})).resolve(
        THEMES[rule_flags.preset or nearest_preset(chosen.rules)], chosen.rules.piece_names
    )
    stage = Stage.prepare(record, headless, parse_speed(speed))
    cap = chosen.max_pieces if max_pieces is None and headless else max_pieces
    if actions is None:
        actions = "keys" if player.adapts_actions else player.actions
    make_env = functools.partial(chosen.make, actions, max_pieces=None)
    shown = inferred_obs_type(player, make_env, wrapping) if obs_type is None else {"obs_type": obs_type}
    warn_of_other_rules(agent, player, chosen)
    with make_env(**{**player.env_kwargs, **shown}) as env:
        warn_of_other_actions(player, single_env(env).actions)
        with starting():
            setting = player, env, look, seed_or_fresh(seed), cap
            is_plain = not wrapping and "starts" not in player.env_kwargs
            show = AgentShow(*setting) if is_plain else WrappedShow(*setting, wrapping)
        with contextlib.closing(show):
            stage.present(show, overlay=overlay, leave_at_end=max_pieces is not None or record is not None)
