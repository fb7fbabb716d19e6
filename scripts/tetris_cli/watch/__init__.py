"""`bigtetris watch`: an agent's game or match, in a window or as a recording."""

import contextlib
import dataclasses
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
from tetris_cli.options import Nodes, Opponent, RuleFlags, Seed, ThinkMs, TrustPickle, Wrappers, config_tables
from tetris_env.render import THEMES
from tetris_env.rules import nearest_preset
from tetris_env.tasks import TASKS


def command(
    context: typer.Context,
    agent: Annotated[
        str,
        typer.Argument(
            metavar="[AGENT]",
            help="A built-in name, a run's folder, a weights file, an SB3 .zip, module:attribute, "
            "or tbp:COMMAND.",
        ),
    ] = "best",
    task: Annotated[
        str | None,
        typer.Option(metavar="NAME", help=f"One of {', '.join(TASKS)}; by default a run's own, or else big."),
    ] = None,
    opponent: Opponent = None,
    actions: Annotated[
        str | None,
        typer.Option(
            metavar="keys|placements|moves|frames",
            help="How to play; by keys if the agent can, or by frames where the rules have a timing.",
        ),
    ] = None,
    obs_type: Annotated[
        str | None, typer.Option(help="What a module:attribute policy is shown; by default the board.")
    ] = None,
    wrappers: Wrappers = None,
    trust_pickle: TrustPickle = False,
    nodes: Nodes = None,
    think_ms: ThinkMs = None,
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
    """Watch an agent play: pause it, step it, speed it up, and see what it thinks of each placement.

    With `--task versus --opponent AGENT`, it plays a match.
    """
    from tetris_agents.entrants import Entrants
    from tetris_agents.match_play import check_opponent
    from tetris_agents.run_rules import trained_task, warn_of_other_rules
    from tetris_agents.wrapped_play import checked_wrappers
    from tetris_cli.watch.opening import open_game, open_match
    from tetris_cli.watch.present import Stage

    rule_flags, tables = RuleFlags.of(context), config_tables(context)
    with contextlib.ExitStack() as stack:
        entrants = stack.enter_context(contextlib.closing(Entrants(trust_pickle, nodes, think_ms)))
        player, wrapping = entrants.add(agent), checked_wrappers(wrappers)
        if task is not None or opponent is not None:
            chosen = rule_flags.task("versus" if task is None else task)
        else:  # A run is shown on the rules that it learned. Of single files, only some kinds name theirs.
            own = trained_task(None if os.path.isfile(agent) else agent, player) or TASKS["big"]
            chosen = own.with_rules(rule_flags.resolve(own.rules))
        check_opponent(chosen, opponent, wrapping)
        look = ThemeFlags(theme, tables.get("colors", {})).resolve(
            THEMES[rule_flags.preset or nearest_preset(chosen.rules)], chosen.rules.piece_names
        )
        stage = Stage.prepare(record, headless, parse_speed(speed))
        warn_of_other_rules(agent, player, chosen)
        other = None if opponent is None else entrants.add_opponent(opponent)
        entrants.warn_of_unused_budgets()
        # A match's cap makes it a draw, so it holds in a window too.
        cap = chosen.max_pieces if max_pieces is None and (headless or chosen.is_match) else max_pieces
        setting = dataclasses.replace(chosen, max_pieces=cap), actions, obs_type, look, seed_or_fresh(seed)
        leave_at_end = max_pieces is not None or record is not None
        if other is None:
            show = stack.enter_context(open_game(player, wrapping, *setting))
            stage.present(show, overlay=overlay, leave_at_end=leave_at_end)
        else:
            warn_of_other_rules(opponent, other, chosen)
            stage.present(open_match(player, other, *setting), overlay=overlay, leave_at_end=leave_at_end)
