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


def trained_task(agent: object, loaded: Agent | None) -> Task | None:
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
    flags = (" ".join(task_flags(trained)) or "--task big") + config_advice(trained)
    warnings.warn(
        f"{loaded.name} plays the task {played.name} ({_size(played.rules)}) here, but was trained on "
        f"other rules ({_size(trained.rules)}). The flags for its own game: {flags}",
        stacklevel=1,
    )


def config_advice(task: Task) -> str:
    """What follows the task's flags where it has pieces or a timing of its own, which no flag gives."""
    tables = [f"[{name}]" for name, value in task.rules.to_dict().items() if isinstance(value, dict)]
    return f", and --config with the {' and '.join(tables)} that it was trained on" if tables else ""


def task_flags(task: Task) -> list[str]:
    """The fewest flags that give `evaluate` this task."""
    alike = [each for each in TASKS.values() if _goal(each) == _goal(task)]
    choices = []
    for base in alike or TASKS.values():
        named = [] if base.name == "big" else ["--task", base.name]
        starts = [(named, base.rules), *(([*named, "--rules", name], PRESETS[name]) for name in PRESETS)]
        choices += [
            [*flags, *_rule_flags(rules, task.rules)]
            for flags, rules in starts
            if rules.timing is None or task.rules.timing is not None  # No flag takes a timing away.
        ]
    return min(choices, key=len)


def _goal(task: Task) -> tuple[object, ...]:
    return task.max_pieces, task.max_lines, task.measure


def _rule_flags(base: Rules, rules: Rules) -> list[str]:
    flags, given = [], base.to_dict()
    for name, value in rules.to_dict().items():
        if value != given.get(name) and isinstance(value, int | str):
            flag = name.replace("_", "-")
            flags += (
                [f"--{flag}" if value else f"--no-{flag}"]
                if isinstance(value, bool)
                else [f"--{flag}", str(value)]
            )
    return flags


def _size(rules: Rules) -> str:
    return f"width {rules.width}, height {rules.height}"
