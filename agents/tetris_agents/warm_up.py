"""Using every kernel once, which compiles it. One kernel serves all rules, sizes and weights."""

import functools
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

from tetris_agents.dig import games as dig_games
from tetris_agents.dig.rating import dig_model
from tetris_agents.loading import load
from tetris_agents.nes import games as nes_games
from tetris_agents.nes import network as nes_network
from tetris_agents.networks.board_view import BoardView
from tetris_agents.networks.move_view import MoveView
from tetris_agents.networks.pixel_view import IMAGE, PixelView
from tetris_agents.placement.backups import ExampleGames
from tetris_agents.placement.models import network_model
from tetris_agents.rival.games import TrainingGames
from tetris_agents.rival.network import network_of
from tetris_agents.shipped import shipped_weights
from tetris_agents.sparse.row_sums import sum_rows
from tetris_env.actions import VERSUS
from tetris_env.env import OBS_TYPES, BigTetrisMovesEnv, BigTetrisPlacementEnv
from tetris_env.game import Game
from tetris_env.tasks import ENV_IDS, TASKS
from tetris_env.vector import BigTetrisPlacementVectorEnv

_NETWORK_TASK = "research-10x10"
_TASKS_BY_MODEL = {"linear weights": "big", "a value network": _NETWORK_TASK}


def warm_ups() -> dict[str, Callable[[], None]]:
    """The jobs, each under a description of what it compiles."""
    jobs: dict[str, Callable[[], None]] = {}
    for env_id in ENV_IDS.values():
        for obs_type in OBS_TYPES:
            jobs[f"{env_id}, {obs_type}"] = functools.partial(_environment, env_id, obs_type=obs_type)
        for obs_type in ("board", "pixels"):  # Only a large board has a kernel of its own for `copy=False`.
            reused = {"obs_type": obs_type, "copy": False, "height": 100}
            jobs[f"{env_id}, {obs_type}, copy=False"] = functools.partial(_environment, env_id, **reused)
        named = {"obs_type": "afterstates", "afterstate_features": ["lines"]}
        jobs[f"{env_id}, named features"] = functools.partial(_environment, env_id, **named)
    jobs["afterstates, scenes, reset options and search"] = _queries
    for agent in ("best", "search"):
        for model, task in _TASKS_BY_MODEL.items():
            jobs[f"{agent}, with {model}"] = functools.partial(_placement_agent, agent, task)
    jobs["tap_frames, and the path finder for frames"] = _taps
    jobs["matches"] = _matches
    jobs["rival and its training"] = _rival
    jobs["best and search on nes, and their training"] = _nes
    jobs["best and search on big-storm, and their training"] = _storm
    jobs["networks and training"] = _networks
    return jobs


def _environment(env_id: str, **keywords: Any) -> None:
    envs: Any = gym.make_vec(env_id, 2, num_threads=2, **keywords)
    envs.reset(seed=0)
    envs.step(np.zeros(2, np.int64))
    envs.action_masks()
    envs.set_starts([None])
    envs.reset()
    envs.close()


def _queries() -> None:
    for env in (BigTetrisMovesEnv(), BigTetrisPlacementEnv()):
        env.reset(seed=0, options={"queue": "I"})
        env.afterstate_boards()
        env.placements()
    env.game.scene()
    envs = BigTetrisPlacementVectorEnv()
    envs.restore_state([env.clone_state()], seed=0)
    envs.copy_games([0], [0])
    envs.position_hashes()


def _taps() -> None:
    Game(seed=0, tap_frames=1).frames_for(0)


def _matches() -> None:
    for actions in ("moves", "placements"):
        envs = gym.make_vec(VERSUS.env_id, 1, actions=actions, obs_type="features")
        envs.reset(seed=0)
        envs.step([0])


def _placement_agent(name: str, task: str) -> None:
    agent = load(name)
    for actions in ENV_IDS:
        env = TASKS[task].make(actions)
        env.reset(seed=0)
        agent.play_out(env, 1)


def _rival() -> None:
    task = TASKS["attack"]
    env = task.make()
    env.reset(seed=0)
    load("rival", nodes=1).act(env)
    games = TrainingGames(task.rules, 1, 0, 0, np.random.default_rng(0))
    network = network_of(shipped_weights("rival"))
    sum_rows(network.codes, games.play(network, 1, 1, 0)[0])


def _nes() -> None:
    env = TASKS["nes"].make()
    env.reset(seed=0)
    load("search").act(env)
    games = nes_games.TrainingGames(TASKS["nes"], 1, 0, 0, np.random.default_rng(0))
    games.play(nes_network.network_of(shipped_weights("nes")))


def _storm() -> None:
    for agent in ("best", "search"):
        _placement_agent(agent, "big-storm")
    dig_games.TrainingGames(1, 0, np.random.default_rng(0)).play(dig_model(shipped_weights("big-storm")), 0)


def _networks() -> None:
    env = BigTetrisPlacementEnv()
    observation, _ = env.reset(seed=0)
    load("ppo").suggest(env)
    BoardView(len(env.rules.piece_names), None).drops(
        {name: part[None] for name, part in observation.items()}
    )
    observation, _ = BigTetrisMovesEnv().reset(seed=0)
    MoveView(len(env.rules.piece_names)).drops({name: part[None] for name, part in observation.items()})
    PixelView(env.rules).drops({IMAGE: env.game.observe("pixels")[None]})
    games = ExampleGames(TASKS[_NETWORK_TASK].rules, 1, 1.0, 1.0, np.random.default_rng(0))
    games.play(network_model(shipped_weights(_NETWORK_TASK)), 1, 1.0, 0.0)
