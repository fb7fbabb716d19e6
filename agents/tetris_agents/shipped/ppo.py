"""The agent `ppo`."""

from tetris_agents.agent import Agent, Playable, Suggestion, game_and_actions
from tetris_agents.networks import network_agent
from tetris_agents.shipped import shipped_weights

_MOST_ROWS_OF_A_SHORT_GRID = 20


class ShippedPPO(Agent):
    """Two networks: that of the 20×40 grid has learnt to stack higher than a short grid allows."""

    actions = "keys"

    def __init__(self, name: str) -> None:
        self.name = name
        self._tall = network_agent(name, shipped_weights("ppo"))
        self._short = network_agent(name, shipped_weights("ppo-short"))

    def act(self, env: Playable) -> int:
        return self._agent_for(env).act(env)

    def suggest(self, env: Playable, count: int = 3) -> list[Suggestion]:
        return self._agent_for(env).suggest(env, count)

    def _agent_for(self, env: Playable) -> Agent:
        rows = game_and_actions(env)[0].rules.rows
        return self._short if rows <= _MOST_ROWS_OF_A_SHORT_GRID else self._tall
