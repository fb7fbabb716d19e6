"""The agent `ppo`."""

from tetris_agents.agent import Agent, Playable, Suggestion, game_of
from tetris_agents.networks import network_agent
from tetris_agents.shipped import shipped_weights
from tetris_env.game import Game

_MOST_ROWS_OF_A_SHORT_GRID = 20


class ShippedPPO(Agent):
    """Two networks: that of the 20×40 grid has learnt to stack higher than a short grid allows."""

    actions = "keys"

    def __init__(self, name: str) -> None:
        self.name = name
        self._tall = network_agent(name, shipped_weights("ppo"))
        self._short = network_agent(name, shipped_weights("ppo-short"))

    def act(self, env: Playable) -> int:
        game = game_of(env)
        return int(self._agent_for(game).act(game))

    def suggest(self, env: Playable, count: int = 3) -> list[Suggestion]:
        game = game_of(env)
        return self._agent_for(game).suggest(game, count)

    def _agent_for(self, game: Game) -> Agent:
        return self._short if game.rules.rows <= _MOST_ROWS_OF_A_SHORT_GRID else self._tall
