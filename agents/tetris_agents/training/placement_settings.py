"""Checks on the settings of the algorithms that train placement agents: all but `ppo`."""

import dataclasses

from tetris_agents.placement.base import PLACEMENTS
from tetris_agents.training.settings import Machines, Settings
from tetris_env.support.checks import choose
from tetris_env.tasks import ENV_IDS


def check_one_core(algo: str, machines: Machines) -> None:
    if machines != Machines():
        raise ValueError(f"--algo {algo} runs on one core, so it takes no --workers, --ray or --device.")


def complete_for(actions: str, settings: Settings, options: object) -> Settings:
    """The full settings of an algorithm that plays by these actions, and takes no observation or reward."""
    PLACEMENTS.check_rules(settings.task.rules)
    for flag, value, own in (
        ("--actions", settings.actions and choose("actions", settings.actions, ENV_IDS), actions),
        ("--obs-type", settings.obs_type, None),
        ("--reward", settings.reward, None),
    ):
        if value not in (None, own):
            raise ValueError(f"--algo {settings.algo} cannot take {flag} {value}; that is for --algo ppo.")
    return dataclasses.replace(settings.with_actions(actions), options=vars(options))
