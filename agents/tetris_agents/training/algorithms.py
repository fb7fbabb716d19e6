"""The table of algorithms, and starting or resuming a run of one."""

import dataclasses
import json
import os
from pathlib import Path
from typing import Protocol, cast

from tetris_agents.training import folders
from tetris_agents.training.runs import Run
from tetris_agents.training.settings import Budget, Machines, Settings
from tetris_env.support.checks import choose
from tetris_env.support.extras import require

ALGORITHMS = {
    name: f"tetris_agents.training.{name}" for name in ("ppo", "cma", "value", "rival", "nes", "dig")
}


class Algorithm(Protocol):
    """What each module in `ALGORITHMS` provides.

    It may also have `check_start(settings)`, for what a new run needs and a resumed one does not.
    """

    def complete(self, settings: Settings, machines: Machines) -> Settings:
        """Fill in the defaults, and raise `ValueError` for what cannot work, before any file is written.

        Completed settings must come back unchanged.
        """

    def train(self, run: Run) -> None:
        """Learn until `run.finished`."""


def train(
    folder: str | os.PathLike[str],
    settings: Settings,
    budget: Budget,
    machines: Machines | None = None,
    *,
    resume: bool = False,
    command: str = "",
) -> Run:
    """Train into a new or empty folder, or with `resume` go on with the run that it holds."""
    folder, machines = Path(folder), machines or Machines()
    if resume:
        stored, first_command = folders.read_settings(folder)
        try:
            algorithm, settings = _completed(settings, machines, stored)
        except ValueError as error:  # The fault may be in the folder's settings, or in a flag.
            raise ValueError(f"{folder} cannot resume: {error}") from None
        command = f"{first_command} && {command}" if first_command and command else command
    else:
        _check_unused(folder)
        algorithm, settings = _completed(settings, machines, None)
        if hasattr(algorithm, "check_start"):
            algorithm.check_start(settings)
        folder.mkdir(parents=True, exist_ok=True)
    with folders.locked(folder):
        # Another run may have come and gone since the checks above.
        if not (folders.read_settings(folder)[0] == stored if resume else folders.is_unused(folder)):
            raise ValueError(f"Another run has just taken {folder}. Choose another --out.")
        if not resume:
            folders.write_settings(folder, settings, command)
        with Run(folder, settings, budget, machines, command) as run:
            algorithm.train(run)
    return run


def _completed(settings: Settings, machines: Machines, stored: Settings | None) -> tuple[Algorithm, Settings]:
    """The algorithm and its full settings, which must be the stored ones, if there are any."""
    algo = choose("algo", settings.algo, ALGORITHMS)
    if stored is not None and stored.algo != algo:
        raise ValueError(f"its algo is {stored.algo!r}, not {algo!r}.")
    for module in ("tensorboard", "matplotlib", "filelock"):
        require(module, "train")
    algorithm = cast(Algorithm, require(ALGORITHMS[algo], "train"))
    if stored is not None:  # What is left open comes from the folder: its run may have had other defaults.
        reward = stored.reward if settings.reward is None else settings.reward
        settings = dataclasses.replace(
            settings, reward=reward, options={**stored.options, **settings.options}
        )
    completed = algorithm.complete(settings, machines).to_dict() | {"algo": algo}
    settings = Settings.from_dict(json.loads(json.dumps(completed)))  # just as a resumed run will read them
    if stored is not None and (differences := stored.differences(settings)):
        raise ValueError(f"its {'; '.join(differences)}.")
    return algorithm, settings


def _check_unused(folder: Path) -> None:
    if folders.is_unused(folder):
        return
    if (folder / folders.SETTINGS_FILE).exists():
        raise ValueError(
            f"{folder} already holds a run. Add --resume to continue it, or choose another --out."
        )
    raise ValueError(f"{folder} exists and is not an empty folder. Choose another --out.")
