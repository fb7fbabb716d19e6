"""From the flags of `watch` and `replay` to a show that is ready to begin."""

import contextlib
import dataclasses
import functools
from collections.abc import Iterator, Sequence
from typing import Any

from tetris_agents.agent import Agent, single_env, warn_of_other_actions
from tetris_agents.playing.match_play import MatchPlay
from tetris_agents.playing.wrapped_play import Wrapper, inferred_obs_type
from tetris_cli.arcade.flags import ThemeFlags
from tetris_cli.arcade.loop import starting
from tetris_cli.watch.match_replay_show import MatchReplayShow
from tetris_cli.watch.match_shows import AgentMatchShow
from tetris_cli.watch.preparing import Preparation
from tetris_cli.watch.preparing_screen import Waiting
from tetris_cli.watch.present import Stage, window_size
from tetris_cli.watch.replay_kinds import GameReplayPlayback, LiveMatchPlayback, MatchReplayPlayback
from tetris_cli.watch.replay_playback import ReplayPlayback
from tetris_cli.watch.replay_shows import LiveMatchReplayShow, ReplayShow
from tetris_cli.watch.shows import AgentShow
from tetris_cli.watch.wrapped_show import WrappedShow
from tetris_env import Task
from tetris_env.render import Theme
from tetris_env.replays.format import Replay
from tetris_env.replays.live_matches import LiveMatchReplay
from tetris_env.replays.matches import MOST_TURNS, MatchReplay
from tetris_env.support.text import shortened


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
) -> AgentMatchShow:
    task = dataclasses.replace(task, actions=task.actions if actions is None else actions)
    with starting():
        play = MatchPlay(task, (agent, opponent), {} if obs_type is None else {"obs_type": obs_type})
        # The seeds are paired as in an evaluation, so that any of its matches can be watched.
        return AgentMatchShow(play, task.max_pieces or MOST_TURNS, theme, (seed, seed ^ 1))


def open_replay(
    replay: Replay | LiveMatchReplay | MatchReplay,
    flags: ThemeFlags,
    name: str,
    stage: Stage,
    preparation: Preparation,
) -> ReplayPlayback[Any]:
    stored = replay.replay if isinstance(replay, LiveMatchReplay) else replay
    header = stored if isinstance(stored, MatchReplay) else stored.opening
    theme = flags.resolve(header.theme, header.rules.piece_names)
    if not stage.headless:
        compiles = not isinstance(replay, LiveMatchReplay)
        size = window_size(header.rules, theme, is_match=not isinstance(replay, Replay), is_replay=True)
        preparation.show(Waiting(theme, shortened(name, 60), "Opening the replay", compiles), size)
    playback: ReplayPlayback[Any]
    setting = stage.recorder, stage.speed
    if isinstance(stored, MatchReplay):
        playback = MatchReplayPlayback(MatchReplayShow(dataclasses.replace(stored, theme=theme)), *setting)
    else:
        stored = dataclasses.replace(stored, opening=dataclasses.replace(stored.opening, theme=theme))
        if isinstance(replay, LiveMatchReplay):
            playback = LiveMatchPlayback(LiveMatchReplayShow(stored), *setting)
        else:
            playback = GameReplayPlayback(ReplayShow(stored), *setting)
    stage.check_length(playback.show.length_ms)
    return playback
