"""The game that a training run learnt, and saying so when it is given another."""

import os
import warnings
from pathlib import Path

from tetris_agents.agent import Agent
from tetris_agents.loading import is_built_in
from tetris_agents.training import folders
from tetris_agents.weights import BEST_FILE, LATEST_FILE
from tetris_env.rules import PRESETS, Rules
from tetris_env.tasks import TASKS, Task

PIECES_ADVICE = "and --config with the [piece_set] that it was trained on"


def trained_task(agent: object, loaded: Agent) -> Task | None:
    """The task of weights that name their rules, of a run's folder or of the weights in one; or `None`."""
    if isinstance(rules := getattr(loaded, "trained_rules", None), Rules):
        return TASKS["big"].with_rules(rules)
    if not isinstance(agent, str | os.PathLike) or is_built_in(agent):
        return None
    folder = Path(os.path.expanduser(agent))
    if folder.name in (BEST_FILE, LATEST_FILE) and os.path.isfile(folder):
        folder = folder.parent
    if not os.path.isfile(folder / folders.SETTINGS_FILE):
        return None
    try:
        return folders.read_settings(folder)[0].task
    except (ValueError, OSError) as error:  # The weights still play.
        warnings.warn(f"The rules that {agent} was trained on are unknown: {error}", stacklevel=1)
        return None


def warn_of_other_rules(agent: object, loaded: Agent, played: Task) -> None:
    trained = trained_task(agent, loaded)
    if trained is None or trained.rules == played.rules:
        return
    flags = " ".join(task_flags(trained)) or "--task big"
    if has_own_pieces(trained):
        flags += f", {PIECES_ADVICE}"
    warnings.warn(
        f"{loaded.name} plays the task {played.name} ({_size(played.rules)}) here, but was trained on "
        f"other rules ({_size(trained.rules)}). The flags for its own game: {flags}",
        stacklevel=1,
    )


def has_own_pieces(task: Task) -> bool:
    """Those have no flag."""
    return not isinstance(task.rules.piece_set, str)


def task_flags(task: Task) -> list[str]:
    """The fewest flags that give `evaluate` this task."""
    alike = [
        each for each in TASKS.values() if (each.max_pieces, each.measure) == (task.max_pieces, task.measure)
    ]
    choices = []
    for base in alike or TASKS.values():
        named = [] if base.name == "big" else ["--task", base.name]
        choices.append([*named, *_rule_flags(base.rules, task.rules)])
        choices += [
            [*named, "--rules", name, *_rule_flags(rules, task.rules)] for name, rules in PRESETS.items()
        ]
    return min(choices, key=len)


def _rule_flags(base: Rules, rules: Rules) -> list[str]:
    flags, given = [], base.to_dict()
    for name, value in rules.to_dict().items():
        if value != given[name] and isinstance(value, int | str):
            flag = name.replace("_", "-")
            flags += (
                [f"--{flag}" if value else f"--no-{flag}"]
                if isinstance(value, bool)
                else [f"--{flag}", str(value)]
            )
    return flags


def _size(rules: Rules) -> str:
    return f"width {rules.width}, height {rules.height}"
