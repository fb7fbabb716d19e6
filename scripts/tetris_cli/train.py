"""`bigtetris train`: starts or resumes a training run."""

import dataclasses
import json
import os
import sys
import time
from pathlib import Path
from typing import Annotated, Any

import typer

from tetris_cli.messages import INTERRUPTED, shell_command
from tetris_cli.options import RayAddress, RuleFlags, WorkerCount
from tetris_env.support.checks import choose
from tetris_env.support.text import printable
from tetris_env.tasks import TASKS

DEFAULT_MINUTES = 2.0
_SOLO_TASKS = [name for name, task in TASKS.items() if not task.is_match]


def _flag(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text)


def command(
    context: typer.Context,
    algo: Annotated[
        str | None,
        _flag(
            "NAME",
            "ppo, the default, trains a policy network. cma searches for the weights of a linear agent, and "
            "value learns a value network. rival, nes and dig train the networks of our agents for versus, "
            "nes and big-storm.",
        ),
    ] = None,
    task: Annotated[str | None, _flag("NAME", f"The game: {', '.join(_SOLO_TASKS)}. Default: big.")] = None,
    actions: Annotated[
        str | None, _flag("KIND", "What one step is: keys, placements, moves or frames. Default: the task's.")
    ] = None,
    obs_type: Annotated[
        str | None,
        _flag("TYPE", "What ppo observes: afterstates, board, features or pixels. Default: afterstates."),
    ] = None,
    reward: Annotated[
        str | None,
        _flag(
            "NAME", "shaped, lines, score, or shaping weights such as holes=-1,piece=0.2. Default: shaped."
        ),
    ] = None,
    option: Annotated[
        list[str] | None,
        _flag(
            "NAME=VALUE", "A hyperparameter of the algorithm, such as gamma=0.9. May be repeated.", "--set"
        ),
    ] = None,
    minutes: Annotated[
        float | None,
        _flag("N", f"Train for this long. Default: {DEFAULT_MINUTES:g}, unless --steps is given."),
    ] = None,
    steps: Annotated[int | None, _flag("N", "Train for this many keys, frames or pieces.")] = None,
    seed: Annotated[int | None, _flag("N", "Seeds the games and the learner. Default: 0.")] = None,
    out: Annotated[Path | None, _flag("DIR", "The run's folder. Default: a new one in runs/.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Continue the run in --out.")] = False,
    device: Annotated[str, _flag("NAME", "The PyTorch device, such as cuda.")] = "cpu",
    workers: WorkerCount = 1,
    ray: RayAddress = None,
) -> None:
    """Train an agent.

    Its settings, weights and learning curve go into a folder, which other commands take as an agent:

        bigtetris train --out runs/first
        bigtetris evaluate runs/first
        bigtetris watch runs/first
    """
    from tetris_agents.playing.run_rules import config_advice, task_flags
    from tetris_agents.training import Budget, Machines, Settings, train
    from tetris_agents.training.folders import SETTINGS_FILE, read_settings

    rule_flags = RuleFlags.of(context)
    budget = Budget(DEFAULT_MINUTES if minutes is None and steps is None else minutes, steps)
    if resume and out is None:
        raise ValueError("--resume needs --out DIR, the folder of the run to continue.")
    base = read_settings(out)[0] if resume and out else Settings()
    named_task = base.task if task is None else TASKS[choose("task", task, TASKS)]
    given = {"algo": algo, "actions": actions, "obs_type": obs_type, "reward": _reward(reward), "seed": seed}
    settings = dataclasses.replace(
        base,
        task=named_task.with_rules(rule_flags.resolve(named_task.rules)),
        options={**base.options, **_assignments("--set", option or [])},
        **{name: value for name, value in given.items() if value is not None},
    )
    folder = out or _new_folder(f"{settings.algo.lower()}-{settings.task.name}-seed{settings.seed}")
    try:
        run = train(folder, settings, budget, Machines(device, workers, ray), resume=resume, command=_typed())
    except KeyboardInterrupt:
        if not (folder / SETTINGS_FILE).exists():
            raise
        print(
            f"Stopped. To go on: {_command('train', '--resume', '--out', _as_agent(folder))}", file=sys.stderr
        )
        raise typer.Exit(INTERRUPTED) from None
    print(f"Trained for {run.steps:,} steps. The weights and curve.png are saved. Next:")
    print(f"  {_command('evaluate', _as_agent(folder), *task_flags(settings.task))}")
    print(f"  {_command('watch', _as_agent(folder))}")
    if advice := config_advice(settings.task):
        print(f"Give evaluate those flags{advice}.")


def _command(*words: str) -> str:
    return printable(shell_command(["bigtetris", *words]))


def _as_agent(folder: Path) -> str:
    """So that it is taken neither for a built-in agent, nor for a flag, nor for the home folder."""
    from tetris_agents.loading import is_built_in

    name = str(folder)
    return os.path.join(os.curdir, name) if is_built_in(name) or name.startswith(("-", "~")) else name


def _typed() -> str:
    """The command as it was typed, whether through `bigtetris train` or scripts/train.py."""
    words = sys.argv[1:]
    return shell_command(["bigtetris", "train", *(words[1:] if words[:1] == ["train"] else words)])


def _new_folder(name: str) -> Path:
    return Path("runs", f"{name}-{time.strftime('%Y%m%d-%H%M%S')}")


def _reward(text: str | None) -> Any:
    return _assignments("--reward", text.split(",")) if text and "=" in text else text


def _assignments(flag: str, items: list[str]) -> dict[str, Any]:
    """`["epochs=3", "hidden=[64,64]"]` as a dict. What is not JSON is text."""
    values = {}
    for item in items:
        name, equals, text = (part.strip() for part in item.partition("="))
        if not equals:
            raise ValueError(f"{flag} takes NAME=VALUE; got {item!r}.")
        try:
            values[name] = json.loads(text)
        except (ValueError, RecursionError):
            values[name] = _number_or_text(text)
    return values


def _number_or_text(text: str) -> float | str:
    try:
        return float(text)  # JSON refuses ".5" and "+1"
    except ValueError:
        return text
