"""From an agent and an evaluation's options to the player that is measured."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from tetris_agents.agent import Agent, warn_of_other_actions
from tetris_agents.evaluation.games import SoloPlayer
from tetris_agents.evaluation.matches import MatchPlayer
from tetris_agents.playing.wrapped_play import Wrapper, inferred_obs_type
from tetris_env.env import plain_starts
from tetris_env.rules import RULE_FIELDS, resolve_rules
from tetris_env.rules.attack import resolve_attack_table
from tetris_env.support.checks import whole_number
from tetris_env.tasks import Task


def solo_player(
    agent: Agent, task: Task, actions: str | None, env_kwargs: Mapping[str, Any], wrappers: Sequence[Wrapper]
) -> SoloPlayer:
    if actions is None:
        actions = task.actions if agent.adapts_actions else agent.actions or task.actions
    task, keywords = _task_played(task, actions, {**agent.env_kwargs, **env_kwargs}, agent.adapts_actions)
    warn_of_other_actions(agent, task.actions)
    if "obs_type" not in env_kwargs:
        keywords |= inferred_obs_type(agent, task.make, wrappers)
    return SoloPlayer(agent, task, keywords, wrappers)


def match_player(
    agent: Agent, opponent: Agent, task: Task, actions: str | None, env_kwargs: Mapping[str, Any]
) -> MatchPlayer:
    task, keywords = _task_played(task, task.actions if actions is None else actions, dict(env_kwargs))
    return MatchPlayer(agent, opponent, task, keywords)


def _task_played(
    task: Task, actions: str, keywords: dict[str, Any], chooses_moves: bool = False
) -> tuple[Task, dict[str, Any]]:
    """Whatever changes the game moves into the task, so that the result says what was really played."""
    overrides = {name: keywords.pop(name) for name in RULE_FIELDS if name in keywords}
    task = task.with_rules(resolve_rules(keywords.pop("rules", task.rules), **overrides))
    if (cap := keywords.pop("max_pieces", task.max_pieces)) is not None:
        cap = whole_number("max_pieces", cap, 1)
    if limits := keywords.keys() & {"max_episode_steps", "max_steps_per_piece"}:
        raise ValueError(f"env_kwargs cannot set {min(limits)}: an evaluation is capped by max_pieces.")
    if "agent_tap_frames" in keywords:
        keywords["tap_frames"] = keywords.pop("agent_tap_frames")
    given = {name: keywords.pop(name) for name in ("max_lines", "tap_frames") if name in keywords}
    if (limited := dataclasses.replace(task, **given)) != task:
        task = dataclasses.replace(limited, name="custom")
    task = dataclasses.replace(task, max_pieces=cap).with_actions(actions, chooses_moves)
    if keywords.get("starts") is not None:
        keywords["starts"] = plain_starts(task.rules, keywords["starts"])
    if (table := resolve_attack_table(keywords.pop("attack_table", None))) != resolve_attack_table(None):
        keywords["attack_table"] = table.to_dict()
    if any(keywords.get(name) for name in ("starts", "attack_table")):
        task = dataclasses.replace(task, name="custom")
    return task, keywords
