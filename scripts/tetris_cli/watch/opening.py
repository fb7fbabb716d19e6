"""From the flags of `watch` to a show that is ready to begin."""

import contextlib
import dataclasses
import functools
from collections.abc import Iterator, Sequence

from tetris_agents.agent import Agent, single_env, warn_of_other_actions
from tetris_agents.match_play import MatchPlay
from tetris_agents.wrapped_play import Wrapper, inferred_obs_type
from tetris_cli.arcade.loop import starting
from tetris_cli.watch.match_shows import MatchShow
from tetris_cli.watch.shows import AgentShow
from tetris_cli.watch.wrapped_show import WrappedShow
from tetris_env import Task
from tetris_env.render import Theme
from tetris_env.replays.matches import MOST_TURNS


@contextlib.contextmanager
def open_game(
    agent: Agent,
    wrappers: Sequence[Wrapper],
    task: Task,
    actions: str | None,
    obs_type: str | None,
    theme: Theme,
    seed: int,
) -> Iterator[AgentShow]:
    if actions is None:
        in_real_time = task.rules.timing is not None or task.tap_frames is not None
        actions = ("frames" if in_real_time else "keys") if agent.adapts_actions else agent.actions
    task = task.with_actions(actions or task.actions, agent.adapts_actions)
    make_env = functools.partial(task.make, max_pieces=None)
    shown = inferred_obs_type(agent, make_env, wrappers) if obs_type is None else {"obs_type": obs_type}
    with make_env(**{**agent.env_kwargs, **shown}) as env:
        warn_of_other_actions(agent, single_env(env).actions)
        with starting():
            setting = agent, env, theme, seed, task.max_pieces
            is_plain = not wrappers and "starts" not in agent.env_kwargs
            show = AgentShow(*setting) if is_plain else WrappedShow(*setting, wrappers)
        show.counts_attack = task.measure == "attack"
        with contextlib.closing(show):
            yield show


def open_match(
    agent: Agent,
    opponent: Agent,
    task: Task,
    actions: str | None,
    obs_type: str | None,
    theme: Theme,
    seed: int,
) -> MatchShow:
    task = dataclasses.replace(task, actions=task.actions if actions is None else actions)
    with starting():
        play = MatchPlay(task, (agent, opponent), {} if obs_type is None else {"obs_type": obs_type})
        # The seeds are paired as in an evaluation, so that any of its matches can be watched.
        return MatchShow(play, task.max_pieces or MOST_TURNS, theme, (seed, seed ^ 1))
