"""What the keyboard game asks of the agents. These run in an `AgentProcess`."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import gymnasium as gym

import tetris_agents
from tetris_env import Action, Game, Rules, Snapshot
from tetris_env.live import Lock
from tetris_env.tasks import ENV_IDS, MAX_STEPS_PER_PIECE

if TYPE_CHECKING:
    from tetris_agents.agent import Agent, Suggestion

COACH = "best"


def suggest(state: Snapshot) -> Suggestion | None:
    return next(iter(_agent(COACH).suggest(_game_at(state, "keys"), 1)), None)


def choose_keys(state: Snapshot) -> list[Action]:
    """Those that lock the next piece."""
    game, agent, keys = _game_at(state, "keys"), _agent(COACH), []
    for _ in range(MAX_STEPS_PER_PIECE):
        keys.append(Action(agent.act(game)))
        outcome = game.press(keys[-1])
        if outcome.locked or outcome.over:
            break
    return keys


def choose_lock(job: tuple[Snapshot, int | None]) -> Lock:
    """By `rival` with so many nodes, or without them by `search`."""
    state, nodes = job
    game = _game_at(state, "moves")
    return Lock.of(game, _agent("search" if nodes is None else "rival", nodes).act(game))


@functools.cache
def _agent(name: str, nodes: int | None = None) -> Agent:
    return tetris_agents.load(name, nodes=nodes)


def _game_at(state: Snapshot, actions: str) -> Game:
    game = _game(state.rules, actions)
    game.restore_state(state)
    return game


@functools.lru_cache(maxsize=4)
def _game(rules: Rules, actions: str) -> Game:
    """That of an environment, which tells the agent how it is played."""
    env: Any = gym.make(ENV_IDS[actions], rules=rules).unwrapped
    game: Game = env.game
    return game
