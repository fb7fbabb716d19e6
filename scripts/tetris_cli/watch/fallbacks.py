"""Compiles what our own agents need only now and then, so that it does not hold up the show."""

import numpy as np

from tetris_agents.agent import Agent, RandomAgent
from tetris_agents.placement.path_finder import PathFinder
from tetris_agents.placement.planning import PlanningAgent
from tetris_agents.playing.wrapped_play import plays_the_bare_game
from tetris_env import Game


def compile_fallbacks(agent: Agent, game: Game) -> None:
    """A first key may be a hold, and a network asks the path finder only once it is stuck."""
    if game.actions != "keys" or isinstance(agent, RandomAgent) or not plays_the_bare_game(agent):
        return
    PathFinder().plan(game, np.zeros(game.action_count("placements")))
    if not isinstance(agent, PlanningAgent):
        game.action_masks("keys")
        agent.suggest(game)
